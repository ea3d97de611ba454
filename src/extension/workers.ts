import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { CancellationError } from 'vscode';
import { connect, type Remote } from './rpc';
import { allowedRoots } from './settings';
import { hrefOf } from './uris';
import type { HostApi } from './worker/host';
import type { WorkerApi } from './worker/main';
import { editedStorage, unsavedDocuments, workspaceStorage } from './workspace-storage';

export type ModelWorker = Remote<WorkerApi>;

export interface WorkerListeners {
  onProgress?: (stage: string) => void;
}

/**
 * Starts a thread for reading and combining models. Aborting ends it at once, wherever it is, and fails its calls
 * with a CancellationError. That is safe because workers only read: the host writes the files.
 */
export function startWorker(signal: AbortSignal, { onProgress }: WorkerListeners = {}): ModelWorker {
  if (signal.aborted) throw new CancellationError();
  const host: HostApi = {
    surroundings: () => ({
      roots: allowedRoots(),
      unsaved: unsavedDocuments().map(({ uri }) => hrefOf(uri)),
    }),
    stat: (href) => workspaceStorage.stat(new URL(href)),
    list: (href) => workspaceStorage.list(new URL(href)),
    read: (href) => editedStorage.read(new URL(href)),
    progress: (stage) => onProgress?.(stage),
  };
  const worker = new Worker(join(__dirname, 'worker.js'));
  const { remote, close } = connect<WorkerApi>(worker, host);
  worker.on('error', close);
  signal.addEventListener('abort', () => {
    close(new CancellationError());
    void worker.terminate();
  });
  return remote;
}

/** Runs a task on a thread of its own, which ends with it and so gives all its memory back. */
export async function inWorker<T>(
  task: (api: ModelWorker) => Promise<T>,
  signal?: AbortSignal,
  listeners?: WorkerListeners,
): Promise<T> {
  const done = new AbortController();
  try {
    return await task(startWorker(signal ? AbortSignal.any([signal, done.signal]) : done.signal, listeners));
  } finally {
    done.abort();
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
