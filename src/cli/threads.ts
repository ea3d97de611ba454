// Jobs on all cores. Threads only read: this one writes the files, so that an interrupt never meets half of one.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type DigestedResult, runDigested } from '../files/build-record';
import { type Job, runJob } from '../files/job';
import type { Workspace } from '../files/open';
import { dracoCodec, useDracoThreads } from '../gltf/draco-threads';
import { range } from '../util/collections';
import { connect, type Remote } from '../util/rpc';
import { workspace } from './terminal';

export interface Order {
  job: Job;
  dryRun?: boolean;
  /** Note the digest of each input, for a build. */
  digested?: boolean;
}

export type Runner = (order: Order) => Promise<DigestedResult>;

const forMany: Workspace = { ...workspace, pageUsers: new Map() };

export const runHere: Runner = async ({ job, dryRun, digested }) =>
  digested ? runDigested(forMany, job) : { ...(await runJob(forMany, job, { dryRun })), digests: {} };

/** What each thread offers. */
export const threadApi = { run: runHere, ...dracoCodec };
type Thread = Remote<typeof threadApi>;

/** Starts its thread at the first call, and a new one after a call that kills it. It takes one call at a time. */
function lazyThread(): <T>(call: (thread: Thread) => Promise<T>) => Promise<T> {
  let current: { worker: Worker; remote: Thread } | undefined;
  const start = (): typeof current & object => {
    const worker = new Worker(join(__dirname, 'cli.js'));
    const { remote, close } = connect<typeof threadApi>(worker, {});
    worker.on('error', (error) => {
      current = undefined;
      close(error);
    });
    return { worker, remote };
  };
  return (call) => {
    const { worker, remote } = (current ??= start());
    worker.ref();
    return call(remote).finally(() => worker.unref());
  };
}

const otherThreads = (): ReturnType<typeof lazyThread>[] => range(availableParallelism() - 1).map(lazyThread);

/** One for each core. This thread takes a share too, so one job needs no other. */
export function allRunners(): Runner[] {
  return [
    runHere,
    ...otherThreads().map(
      (on): Runner =>
        (order) =>
          on((thread) => thread.run(order)),
    ),
  ];
}

/** For a single job, which leaves the other cores free. */
export function shareDraco(): void {
  useDracoThreads(
    otherThreads().map((on) => ({
      decodeMeshes: (meshes) => on((thread) => thread.decodeMeshes(meshes)),
      encodeMeshes: (meshes) => on((thread) => thread.encodeMeshes(meshes)),
    })),
  );
}
