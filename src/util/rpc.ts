import { ExtensionError, InputError, messageOf, OptionError } from './errors';

interface Port {
  postMessage(message: unknown, transfer?: ArrayBuffer[]): void;
  on(event: 'message', listener: (message: Packet) => void): unknown;
}

interface Fault {
  message: string;
  stack?: string;
  isInput: boolean;
  extension?: string;
  option?: string;
}

type Packet = { id: number; method: string; args: unknown[] } | { id: number; value?: unknown; fault?: Fault };

/** The other thread's functions, as they are called from this one. */
export type Remote<T> = {
  [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never;
};

const transfers = new WeakMap<object, ArrayBuffer[]>();

/** Marks a result so that these arrays move to the other thread instead of being copied. Each must own its buffer. */
export function handOver<T extends object>(result: T, arrays: Uint8Array<ArrayBuffer>[]): T {
  transfers.set(
    result,
    arrays.map(({ buffer }) => buffer),
  );
  return result;
}

function faultOf(error: unknown): Fault {
  const extension = error instanceof ExtensionError ? error.extension : undefined;
  const option = error instanceof OptionError ? error.option : undefined;
  return {
    message: messageOf(error),
    stack: (error as Error).stack,
    isInput: error instanceof InputError,
    extension,
    option,
  };
}

function errorOf({ message, stack, isInput, extension, option }: Fault): Error {
  if (option !== undefined) return new OptionError(message, option);
  if (extension !== undefined) return new ExtensionError(message, extension);
  return isInput ? new InputError(message) : Object.assign(new Error(message), { stack });
}

/** Serves `local` over a port, and gives the other side's functions. `close` fails every call, waiting or still to come. */
export function connect<Theirs>(
  port: Port,
  local: object,
): { remote: Remote<Theirs>; close: (reason: unknown) => void } {
  const waiting = new Map<number, { resolve: (value: unknown) => void; reject: (reason: unknown) => void }>();
  const closing = new AbortController();
  let nextId = 0;
  port.on('message', async (packet) => {
    const { id } = packet;
    if (!('method' in packet)) {
      if (packet.fault) waiting.get(id)?.reject(errorOf(packet.fault));
      else waiting.get(id)?.resolve(packet.value);
      waiting.delete(id);
      return;
    }
    try {
      const value = await (local as Record<string, (...args: unknown[]) => object>)[packet.method](...packet.args);
      port.postMessage({ id, value }, transfers.get(value));
    } catch (error) {
      port.postMessage({ id, fault: faultOf(error) });
    }
  });
  const call = (method: string, args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      closing.signal.throwIfAborted();
      waiting.set(nextId, { resolve, reject });
      port.postMessage({ id: nextId++, method, args });
    });
  return {
    remote: new Proxy({} as Remote<Theirs>, {
      get:
        (_, method: string) =>
        (...args: unknown[]) =>
          call(method, args),
    }),
    close(reason) {
      closing.abort(reason);
      for (const { reject } of waiting.values()) reject(reason);
      waiting.clear();
    },
  };
}
