// Jobs on all cores. Threads only read: this one writes the files, so that an interrupt never meets half of one.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { type DigestedResult, runDigested } from '../files/build-record';
import { type Job, runJob } from '../files/job';
import type { Workspace } from '../files/open';
import { dracoCodec } from '../gltf/draco-threads';
import { basisCodec } from '../image/ktx2';
import { range } from '../util/collections';
import { LazyThread } from '../util/threads';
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

export const threadApi = { run: runHere, ...dracoCodec, ...basisCodec };

export const THREAD_SCRIPT = join(__dirname, 'cli.js');

function threadRunner(): Runner {
  const thread = new LazyThread(THREAD_SCRIPT);
  return (order) => thread.run((api: typeof threadApi) => api.run(order));
}

/** One for each core. This thread takes a share too, so one job needs no other. */
export function allRunners(): Runner[] {
  return [runHere, ...range(availableParallelism() - 1).map(threadRunner)];
}
