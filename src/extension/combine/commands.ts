import { CancellationError, QuickPickItemKind, Uri, window, type QuickPickItem } from 'vscode';
import { findTasks, markClashes, type Task } from '../../files/each';
import { findFiles, findSources, isSourceName } from '../../files/find';
import { type Job, withOptions } from '../../files/job';
import { RECIPE_SUFFIX } from '../../files/recipe-format';
import { InputError } from '../../util/errors';
import { explain } from '../messages';
import { jobOfModel, tasksOfRecipe, withOwnMarks } from '../model-recipe';
import { pickText } from '../plain-text';
import { jobFromSettings } from '../settings';
import { hrefOf, nameOf, uriOf, urlOf } from '../uris';
import { workspaceStorage } from '../workspace-storage';
import { combineEach } from './each';
import { combineOne } from './one';
import { showOptionsPage } from './options-page';
import { type Outcome, withProgress } from './run';

const noModelIn = ([folder]: Uri[]): InputError =>
  new InputError(`${nameOf(folder)}: there is no .glb, .gltf or .vrm model in this folder.`);

async function modelsIn(targets: Uri[]): Promise<Uri[]> {
  const found = await findFiles(workspaceStorage, targets.map(urlOf), isSourceName);
  if (!found.length) throw noModelIn(targets);
  return found.map(uriOf);
}

async function tasksOf(file: Uri): Promise<Task[]> {
  if (RECIPE_SUFFIX.test(file.path)) return tasksOfRecipe(file);
  return [{ job: (await jobOfModel(file)).job }];
}

/** One model's broken recipe does not stop the others. */
async function tasksOfMany(files: Uri[]): Promise<Task[]> {
  const tasks = await Promise.all(
    files.map((file) =>
      tasksOf(file).catch((error: unknown) => [{ job: { inputs: [hrefOf(file)] }, fault: explain(error) }]),
    ),
  );
  return tasks.flat();
}

async function pickBone(prop: string, bones: string[]): Promise<string | undefined> {
  const items: (QuickPickItem & { bone?: string })[] = [
    { label: 'No bone', description: 'It joins the scene where it stands' },
    { label: 'Bones', kind: QuickPickItemKind.Separator },
    ...bones.map((bone) => ({ label: pickText(bone), bone })),
  ];
  const picked = await window.showQuickPick(items, {
    title: `Hang ${prop} on a bone`,
    placeHolder: 'Type to find a bone',
    ignoreFocusOut: true,
  });
  if (!picked) throw new CancellationError();
  return picked.bone;
}

/** "Combine meshes": each model, recipe, or model in a folder, on its own. */
export async function combine(targets: Uri[]): Promise<Outcome[]> {
  const { models: found, foreign } = await findSources(workspaceStorage, targets.map(urlOf));
  const files = found.map(uriOf);
  if (!files.length) throw noModelIn(targets);
  const tasks = markClashes(await (files.length > 1 ? tasksOfMany(files) : tasksOf(files[0])));
  if (tasks.length > 1 || tasks[0].job.kit || tasks[0].fault || foreign.length) return combineEach(tasks, foreign);
  return [await combineOne(tasks[0].job)].filter((outcome) => outcome !== undefined);
}

/** "Share one atlas": a result for each model, all on one atlas. */
export async function shareAtlas(targets: Uri[]): Promise<Outcome[]> {
  const { inputs, ...shared } = jobFromSettings(targets);
  const { tasks, foreign } = await findTasks(workspaceStorage, targets.map(urlOf), { sharedAtlas: true }, shared);
  if (!(tasks[0]?.job.inputs.length > 1))
    throw new InputError('Select two or more models, or a folder of them, to share one atlas.');
  return combineEach([{ ...tasks[0], job: await withOwnMarks(tasks[0].job) }], foreign);
}

export async function combineWithOptions(targets: Uri[]): Promise<void> {
  await showOptionsPage(await modelsIn(targets));
}

export async function combineIntoOne(targets: Uri[]): Promise<Outcome | undefined> {
  const job = await withOwnMarks(jobFromSettings(await modelsIn(targets)));
  if (job.inputs.length < 2) throw new InputError('Select two or more models to combine into one.');
  const { bones, props, base } = await withProgress('Reading the models', ({ worker }) => worker.rig(job));
  const attachments: Job['attachments'] = [];
  for (const { file, name } of props) {
    const bone = await pickBone(name, bones);
    if (bone !== undefined) attachments.push({ file, bone });
  }
  return combineOne({ ...job, inputs: [base, ...job.inputs.filter((input) => input !== base)], attachments });
}

/** Combines only these nodes, whatever else Settings or the recipe choose. */
export async function combineNodes(model: string, onlyNodes: number[]): Promise<Outcome | undefined> {
  const { job } = await jobOfModel(Uri.parse(model));
  return combineOne({ ...withOptions(job, { only: [] }), selection: { ...job.selection, onlyNodes } });
}

/** Combines the whole model, with each of these nodes as a group. */
export async function combineGroups(model: string, groupNodes: number[]): Promise<Outcome | undefined> {
  const { job } = await jobOfModel(Uri.parse(model));
  return combineOne({ ...job, selection: { ...job.selection, groupNodes } });
}
