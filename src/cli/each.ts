import { runAndSave } from '../files/combine';
import type { Task } from '../files/each';
import type { CombineReport, WritePolicy } from '../files/results';
import { causeOf, fileName } from '../files/storage';
import { InputError, messageOf } from '../util/errors';
import { pathOf, workspace } from './terminal';
import { allRunners, type Runner } from './threads';

export interface Outcome {
  input: string;
  report?: CombineReport;
  error?: string;
}

async function attempt({ job, fault }: Task, policy: WritePolicy, runner: Runner): Promise<Outcome[]> {
  try {
    if (fault) throw new InputError(fault);
    const reports = await runAndSave(workspace, job, {
      ...policy,
      run: (own, { dryRun }) => runner({ job: own, dryRun }),
    });
    return reports.map((report, i) => ({ input: job.inputs[i], report }));
  } catch (error) {
    // A kit's message names the model at fault.
    const url =
      job.inputs.map((href) => new URL(href)).find((own) => messageOf(error).startsWith(`${fileName(own)}: `)) ??
      new URL(job.inputs[0]);
    return [{ input: url.href, error: `${pathOf(url)}: ${causeOf(url, error)}` }];
  }
}

/** Does the tasks on all cores. Outcomes come in their order. */
export async function* combineEach(tasks: Task[], policy: WritePolicy): AsyncGenerator<Outcome> {
  const settle: ((outcomes: Outcome[]) => void)[] = [];
  const outcomes = tasks.map(() => new Promise<Outcome[]>((resolve) => settle.push(resolve)));
  const queue = tasks.entries();
  const work = async (runner: Runner): Promise<void> => {
    for (const [index, task] of queue) settle[index](await attempt(task, policy, runner));
  };
  allRunners().forEach(work);
  for (const own of outcomes) yield* await own;
}
