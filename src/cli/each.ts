import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { patternsOf, type CombineOptions } from '../combine/options';
import { combineFiles } from '../files/combine';
import { MODEL_SUFFIX } from '../files/find';
import { outputOf } from '../files/job';
import type { CombineReport, WritePolicy } from '../files/results';
import { fileName } from '../files/storage';
import { causeOf, pathOf, workspace } from './terminal';

export interface Task {
  input: string;
  options: Partial<CombineOptions>;
  policy: WritePolicy;
}

export interface Outcome {
  input: string;
  report?: CombineReport;
  error?: string;
}

function failure(input: string, error: unknown): Outcome {
  const url = new URL(input);
  return { input, error: `${pathOf(url)}: ${causeOf(url, error)}` };
}

export function runTask({ input, options, policy }: Task): Promise<Outcome> {
  const selection = { sharedPatterns: patternsOf(options) };
  return combineFiles(workspace, { inputs: [input], options, selection }, policy).then(
    (report) => ({ input, report }),
    (error: unknown) => failure(input, error),
  );
}

/** Runs tasks in a thread, and starts a new one after a task that kills it. */
function threadRunner(): { run: (task: Task) => Promise<Outcome>; stop: () => void } {
  let worker: Worker | undefined;
  return {
    async run(task) {
      (worker ??= new Worker(join(__dirname, 'each-worker.js'))).postMessage(task);
      try {
        return (await once(worker, 'message'))[0] as Outcome;
      } catch (error) {
        worker = undefined;
        return failure(task.input, error);
      }
    },
    stop: () => void worker?.terminate(),
  };
}

/** For each model, why it cannot have its usual output names. */
function findClashes(models: URL[]): (string | undefined)[] {
  const inputs = new Set(models.map(({ href }) => href));
  const owners = new Map<string, URL>();
  return models.map((url) => {
    // a.glb and a.gltf would both become a.combined.glb, and a.vrm would share their atlas files.
    const stem = url.href.replace(MODEL_SUFFIX, '');
    const owner = owners.get(stem);
    if (owner) return `its result would have the same name as that of ${fileName(owner)}.`;
    owners.set(stem, url);
    const output = outputOf({ inputs: [url.href] });
    return inputs.has(output.href) ? `its result would replace ${fileName(output)}, which is an input.` : undefined;
  });
}

/** Combines each model on its own, on all cores. Outcomes come in the order of the models. */
export async function* combineEach(models: URL[], shared: Omit<Task, 'input'>): AsyncGenerator<Outcome> {
  const settle: ((outcome: Outcome) => void)[] = [];
  const outcomes = models.map(() => new Promise<Outcome>((resolve) => settle.push(resolve)));
  const clashes = findClashes(models);
  const queue = models.entries();
  const work = async ({ run, stop }: ReturnType<typeof threadRunner>): Promise<void> => {
    for (const [index, url] of queue) {
      const clash = clashes[index];
      settle[index](
        clash ? failure(url.href, `${clash} Combine it with --output.`) : await run({ ...shared, input: url.href }),
      );
    }
    stop();
  };
  // This thread takes a share too, so one model needs no other.
  for (let thread = Math.min(availableParallelism(), models.length); thread > 1; thread--) void work(threadRunner());
  void work({ run: runTask, stop: () => undefined });
  yield* outcomes;
}
