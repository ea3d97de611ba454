// Combines and saves without asking anything, as a script does.
import { fileURLToPath } from 'node:url';
import { InputError } from '../util/errors';
import type { Progress } from '../util/progress';
import { type Job, type JobControls, type JobResult, outputsOf, runJob } from './job';
import type { Workspace } from './open';
import { readRecipe, type RecipeTasks } from './recipe';
import { RECIPE_SUFFIX } from './recipe-format';
import type { CombineReport, WritePolicy } from './results';
import { findReplaced, saveResult } from './save';
import { fileName } from './storage';

export interface SaveControls extends WritePolicy {
  signal?: AbortSignal;
  progress?: Progress;
  /** Does the work, by default on this thread. */
  run?: (job: Job, controls: JobControls) => Promise<JobResult>;
}

/** The jobs of a recipe, where the job's one input is one. What the caller gave takes precedence. */
export async function expandRecipe({ storage }: Workspace, job: Job): Promise<RecipeTasks> {
  if (!job.inputs.length) throw new InputError('There is no model to combine.');
  const recipe = job.inputs.map((input) => new URL(input)).find(({ pathname }) => RECIPE_SUFFIX.test(pathname));
  if (!recipe) return { tasks: [{ job }], each: false, limits: {} };
  if (job.inputs.length > 1)
    throw new InputError(`${fileName(recipe)}: a recipe lists its own inputs, and is given alone.`);
  const saved = await readRecipe(storage, recipe, job.options);
  if (saved.each) {
    if (job.output || job.attachments?.length)
      throw new InputError(
        `${fileName(recipe)}: it makes a result for each input, so it takes no output and no props.`,
      );
    return saved;
  }
  const [{ job: own }] = saved.tasks;
  const attachments = [...(own.attachments ?? []), ...(job.attachments ?? [])];
  return { ...saved, tasks: [{ job: { ...own, attachments, output: job.output ?? own.output } }] };
}

/** One report for each model that the job makes. `written` holds URLs. */
export async function runAndSave(workspace: Workspace, job: Job, controls: SaveControls): Promise<CombineReport[]> {
  const { force, dryRun, signal, progress, run = (own, given) => runJob(workspace, own, given) } = controls;
  const refuseToReplace = async (outputs: string[], inputs: string[]): Promise<void> => {
    const [replaced] = await findReplaced(workspace.storage, outputs, inputs);
    if (replaced && !force) throw new InputError(`${fileName(replaced)} already exists. Use --force to replace it.`);
  };
  // The models' own names are checked before the work; the atlas files' names are known only after it.
  if (!dryRun)
    await refuseToReplace(
      outputsOf(job).map(({ href }) => href),
      job.inputs,
    );
  const result = await run(job, { dryRun, progress });
  await refuseToReplace(
    result.files.map(({ url }) => url),
    result.inputs,
  );
  signal?.throwIfAborted();
  await saveResult(workspace.storage, result, signal);
  return result.reports;
}

export async function onlyJobOf(workspace: Workspace, given: Job): Promise<Job> {
  const { tasks, each } = await expandRecipe(workspace, given);
  if (each)
    throw new InputError(
      `${fileName(new URL(given.inputs[0]))}: it makes a result for each input. Run it with onedraw build.`,
    );
  return tasks[0].job;
}

export async function combineFiles(workspace: Workspace, given: Job, controls: SaveControls): Promise<CombineReport> {
  return (await runAndSave(workspace, await onlyJobOf(workspace, given), controls))[0];
}

/** The report as users of the disk see it: with paths, not URLs. */
export function withPaths(report: CombineReport): CombineReport {
  return { ...report, written: report.written.map((url) => fileURLToPath(url)) };
}
