// Threads that work for this one.
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { range } from './collections';
import { connect, type Remote } from './rpc';

/** Starts at its first call, and anew after a call that kills it. It keeps the process alive only while it works. */
export class LazyThread {
  private current?: { worker: Worker; remote: unknown };
  private calls = 0;

  constructor(private readonly script: string) {}

  get isStarted(): boolean {
    return !!this.current;
  }

  /** `Api` is some of what the script serves. */
  async run<Api, T>(call: (api: Remote<Api>) => Promise<T>): Promise<T> {
    const { worker, remote } = (this.current ??= this.start());
    this.calls++;
    worker.ref();
    try {
      return await call(remote as Remote<Api>);
    } finally {
      if (!--this.calls) worker.unref();
    }
  }

  private start(): { worker: Worker; remote: unknown } {
    const worker = new Worker(this.script);
    const { remote, close } = connect(worker, {});
    worker.on('error', (error) => {
      this.current = undefined;
      close(error);
    });
    return { worker, remote };
  }
}

/** As many as libuv gives the other codecs. Each may hold hundreds of megabytes. */
const MOST_CODEC_THREADS = 4;

/** Where the WebAssembly codecs may run. Without any, they run on the thread that calls them. */
export let codecThreads: readonly LazyThread[] = [];

/** For a job that has the machine to itself. The script must serve `dracoCodec` and `basisCodec`. */
export function useCodecThreads(script: string): void {
  const cores = Math.min(availableParallelism(), MOST_CODEC_THREADS);
  codecThreads = range(cores > 1 ? cores : 0).map(() => new LazyThread(script));
}
