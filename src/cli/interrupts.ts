// An interrupt waits for the files that are being saved, so that it leaves no temporary one.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Storage } from '../files/storage';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The storage, with interrupts held back from a temporary file's first byte until none is left. */
export function holdingInterrupts(storage: Storage): Storage {
  const temporary = new Set<string>();
  let received: NodeJS.Signals | undefined;
  const note = (signal: NodeJS.Signals): void => void (received = signal);
  const listen = (how: 'on' | 'off'): void => SIGNALS.forEach((signal) => process[how](signal, note));
  const settle = async (url: URL): Promise<void> => {
    if (!temporary.has(url.href)) return;
    // Node hears of a signal only between turns of its event loop.
    if (temporary.size === 1) await nextTurn().then(() => nextTurn());
    temporary.delete(url.href);
    if (temporary.size) return;
    listen('off');
    if (received) process.kill(process.pid, received);
  };
  return {
    ...storage,
    write(url, chunks) {
      if (!temporary.size) listen('on');
      temporary.add(url.href);
      return storage.write(url, chunks);
    },
    rename: (from, to) => storage.rename(from, to).finally(() => settle(from)),
    remove: (url) => storage.remove(url).finally(() => settle(url)),
  };
}
