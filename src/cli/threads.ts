// Jobs on all cores. Threads only read: this one writes the files, so that an interrupt never meets half of one.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type DigestedResult, runDigested } from '../files/build-record';
import { type Job, runJob } from '../files/job';
import type { Workspace } from '../files/open';
import { range } from '../util/collections';
import { InputError } from '../util/errors';
import { workspace } from './terminal';

export interface Order {
  job: Job;
  dryRun?: boolean;
  /** Note the digest of each input, for a build. */
  digested?: boolean;
}

export type Answer = { result: DigestedResult } | { error: string };
export type Runner = (order: Order) => Promise<DigestedResult>;

const forMany: Workspace = { ...workspace, pageUsers: new Map() };

export const runHere: Runner = async ({ job, dryRun, digested }) =>
  digested ? runDigested(forMany, job) : { ...(await runJob(forMany, job, { dryRun })), digests: {} };

/** Starts its thread at the first job, and a new one after a job that kills it. */
function threadRunner(): Runner {
  let worker: Worker | undefined;
  return async (order) => {
    const own = (worker ??= new Worker(join(__dirname, 'cli.js')));
    own.ref();
    own.postMessage(order);
    const [answer] = (await once(own, 'message').catch((error: unknown) => {
      worker = undefined;
      throw error;
    })) as [Answer];
    own.unref();
    if ('error' in answer) throw new InputError(answer.error);
    return answer.result;
  };
}

/** One for each core. This thread takes a share too, so one job needs no other. */
export const allRunners = (): Runner[] => [runHere, ...range(availableParallelism() - 1).map(threadRunner)];
