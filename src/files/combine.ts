import { fileURLToPath } from 'node:url';
import { InputError } from '../gltf/errors';
import { outputOf, planJob, runJob, type Job } from './job';
import type { Workspace } from './open';
import { readRecipe, RECIPE_SUFFIX } from './recipe';
import type { CombineReport, WritePolicy } from './results';
import { findReplaced, saveFiles } from './save';
import { fileName } from './storage';

/** A job whose one input is a recipe becomes that recipe's job. What the caller gave takes precedence. */
async function expandRecipe(workspace: Workspace, job: Job): Promise<Job> {
  const recipe = job.inputs.map((input) => new URL(input)).find(({ pathname }) => RECIPE_SUFFIX.test(pathname));
  if (!recipe) return job;
  if (job.inputs.length > 1)
    throw new InputError(`${fileName(recipe)}: a recipe lists its own inputs, and is given alone.`);
  const saved = await readRecipe(workspace.storage, recipe);
  return {
    ...saved,
    attachments: [...(saved.attachments ?? []), ...(job.attachments ?? [])],
    options: { ...saved.options, ...job.options },
    output: job.output ?? saved.output,
  };
}

/** Combines and saves without asking anything, as a build does. `written` holds URLs. */
export async function combineFiles(
  workspace: Workspace,
  given: Job,
  { force, dryRun }: WritePolicy,
): Promise<CombineReport> {
  if (!given.inputs.length) throw new InputError('There is no model to combine.');
  const job = await expandRecipe(workspace, given);
  const output = outputOf(job).href;
  if (dryRun) return { ...(await planJob(workspace, job)), nodes: [], lost: [], written: [] };
  const refuseToReplace = async (outputs: string[], inputs: string[]): Promise<void> => {
    const [replaced] = await findReplaced(workspace.storage, outputs, inputs);
    if (replaced && !force) throw new InputError(`${fileName(replaced)} already exists. Use --force to replace it.`);
  };
  // The model's own name is checked before the work; the atlas files' names are known only after it.
  await refuseToReplace([output], job.inputs);
  const { plan, files, inputs, nodes, lost } = await runJob(workspace, job);
  const written = files.map(({ url }) => url);
  await refuseToReplace(written, inputs);
  await saveFiles(workspace.storage, files);
  return { ...plan, nodes, lost, written };
}

/** The report as users of the disk see it: with paths, not URLs. */
export function withPaths(report: CombineReport): CombineReport {
  return { ...report, written: report.written.map((url) => fileURLToPath(url)) };
}
