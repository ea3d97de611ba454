// An interrupt waits for the files that are being saved, so that it leaves no temporary one.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Storage } from '../files/storage';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * The storage, with interrupts held back while a temporary file exists. It listens from the first write on, and for
 * good: a signal that arrives just before its listener is removed would be lost.
 */
export function holdingInterrupts(storage: Storage): Storage {
  const temporary = new Set<string>();
  let received: NodeJS.Signals | undefined;
  const endIfAsked = (): void => {
    if (!received || temporary.size) return;
    for (const signal of SIGNALS) process.off(signal, note);
    process.kill(process.pid, received);
  };
  const note = (signal: NodeJS.Signals): void => {
    received = signal;
    endIfAsked();
  };
  const settle = async (url: URL): Promise<void> => {
    temporary.delete(url.href);
    endIfAsked();
    // Node hears of a signal only between turns of its event loop.
    await nextTurn();
  };
  return {
    ...storage,
    write(url, chunks) {
      if (!process.listeners('SIGINT').includes(note)) for (const signal of SIGNALS) process.on(signal, note);
      temporary.add(url.href);
      return storage.write(url, chunks);
    },
    rename: (from, to) => storage.rename(from, to).finally(() => settle(from)),
    remove: (url) => storage.remove(url).finally(() => settle(url)),
  };
}
