import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { CancellationError } from 'vscode';
import type { Stage } from '../util/progress';
import { connect, type Remote } from '../util/rpc';
import { allowedRoots } from './settings';
import { hrefOf } from './uris';
import type { HostApi } from './worker/host';
import type { WorkerApi } from './worker/main';
import { editedStorage, unsavedDocuments, workspaceStorage } from './workspace-storage';

export type ModelWorker = Remote<WorkerApi>;

export interface WorkerListeners {
  onProgress?: (stage: Stage) => void;
}

/** A spare that nobody has asked for in this long gives its memory back. */
const SPARE_LIFE_MS = 10 * 60_000;

/** Starting a spare takes both cores for a moment, so it waits until the last task's result has been shown. */
const SPARE_DELAY_MS = 500;

/** One thread, with what it may ask of the host. */
class Thread {
  listeners: WorkerListeners = {};
  readonly api: ModelWorker;
  private readonly worker = new Worker(join(__dirname, 'worker.js'));
  private readonly close: (reason: unknown) => void;

  constructor() {
    const host: HostApi = {
      surroundings: () => ({
        roots: allowedRoots(),
        unsaved: unsavedDocuments().map(({ uri }) => hrefOf(uri)),
      }),
      stat: (href) => workspaceStorage.stat(new URL(href)),
      list: (href) => workspaceStorage.list(new URL(href)),
      read: (href) => editedStorage.read(new URL(href)),
      progress: (stage) => this.listeners.onProgress?.(stage),
    };
    ({ remote: this.api, close: this.close } = connect<WorkerApi>(this.worker, host));
    this.worker.on('error', this.close);
    this.worker.unref();
  }

  end(): void {
    this.close(new CancellationError());
    void this.worker.terminate();
  }
}

let spare: { thread: Thread; expiry: NodeJS.Timeout } | undefined;

function takeSpare(): Thread | undefined {
  const taken = spare;
  spare = undefined;
  clearTimeout(taken?.expiry);
  return taken?.thread;
}

/** Has a thread ready for the next task. Starting one, and its image codecs, takes longer than a small model does. */
function prepareSpare(): void {
  if (spare) return;
  spare = { thread: new Thread(), expiry: setTimeout(() => takeSpare()?.end(), SPARE_LIFE_MS).unref() };
  // A task meets the same fault, and reports it.
  spare.thread.api.warmUp().catch(() => {});
}

/**
 * Gives a thread for reading and combining models. Aborting ends it at once, wherever it is, and fails its calls
 * with a CancellationError. That is safe because workers only read: the host writes the files.
 */
export function startWorker(signal: AbortSignal, listeners: WorkerListeners = {}, usesImages = false): ModelWorker {
  if (signal.aborted) throw new CancellationError();
  const thread = (usesImages && takeSpare()) || new Thread();
  thread.listeners = listeners;
  signal.addEventListener('abort', () => thread.end());
  return thread.api;
}

/** Runs a task on a thread of its own, which ends with it and so gives all its memory back. */
export async function inWorker<T>(
  task: (api: ModelWorker, life: AbortSignal) => Promise<T>,
  signal?: AbortSignal,
  listeners?: WorkerListeners,
): Promise<T> {
  const done = new AbortController();
  const life = signal ? AbortSignal.any([signal, done.signal]) : done.signal;
  try {
    return await task(startWorker(life, listeners, true), life);
  } finally {
    done.abort();
    setTimeout(prepareSpare, SPARE_DELAY_MS).unref();
  }
}

/** Hands out signals, each of which aborts the one before. */
export class Latest {
  private controller = new AbortController();

  next(): AbortSignal {
    this.controller.abort();
    return (this.controller = new AbortController()).signal;
  }

  dispose(): void {
    this.controller.abort();
  }
}
