// A model's own recipe: the one home of its marks and options. Where there is none, Settings apply.
import { applyEdits, modify } from 'jsonc-parser';
import { Range, Uri, workspace, WorkspaceEdit } from 'vscode';
import type { CombineOptions } from '../combine/options';
import type { Task } from '../files/each';
import { MODEL_SUFFIX } from '../files/find';
import { inputsOf, type Job, outputOf, withOptions } from '../files/job';
import { formatRecipe, parseRecipe, readRecipe } from '../files/recipe';
import { RECIPE_ENDING } from '../files/recipe-format';
import { saveFiles } from '../files/save';
import { InputError } from '../util/errors';
import { jobFromSettings } from './settings';
import { hrefOf, nameOf, uriOf, urlOf } from './uris';
import { editedStorage, unsavedDocument, workspaceStorage } from './workspace-storage';

export interface ModelJob {
  job: Job;
  recipe?: Uri;
}

/** NAME.onedraw.json, or NAME.glb.onedraw.json where that one is for other files. */
export function recipePlaces(model: Uri): Uri[] {
  return [model.path.replace(MODEL_SUFFIX, ''), model.path].map((stem) => model.with({ path: stem + RECIPE_ENDING }));
}

export const exists = async (file: Uri): Promise<boolean> => !!(await workspaceStorage.stat(urlOf(file)));

async function isRecipeOf(recipe: Uri, model: Uri): Promise<boolean> {
  if (!(await exists(recipe))) return false;
  const { inputs, attachments = [], each } = await parseRecipe(editedStorage, urlOf(recipe));
  const path = typeof inputs[0] === 'string' ? inputs[0] : inputs[0].file;
  return !each && inputs.length + attachments.length === 1 && Uri.joinPath(recipe, '..', path).path === model.path;
}

export async function tasksOfRecipe(recipe: Uri): Promise<Task[]> {
  return (await readRecipe(editedStorage, urlOf(recipe))).tasks;
}

/** What plain "Combine meshes" does with a model. */
export async function jobOfModel(model: Uri): Promise<ModelJob> {
  for (const recipe of recipePlaces(model)) {
    if (!(await isRecipeOf(recipe, model))) continue;
    const [{ job }] = await tasksOfRecipe(recipe);
    // Without an output, a model with nothing to gain is not written.
    const usual = { ...job, output: undefined };
    return { recipe, job: outputOf(usual).href === job.output ? usual : job };
  }
  return { job: jobFromSettings([model]) };
}

/** The job, with each file's own marks. Its other options are for that file alone. */
export async function withOwnMarks(job: Job): Promise<Job> {
  const rules = { ...job.rules };
  for (const file of inputsOf(job)) {
    const { job: own, recipe } = await jobOfModel(uriOf(file));
    if (recipe && own.options?.keep?.length) rules[file] = { ...rules[file], keep: own.options.keep };
  }
  return { ...job, rules };
}

/** Sets some values of a recipe, and leaves the rest of its text as it is. An undefined value is removed. */
export async function editRecipe(recipe: Uri, values: [path: string[], value: unknown][]): Promise<void> {
  let text = new TextDecoder().decode(await editedStorage.read(urlOf(recipe)));
  for (const [path, value] of values) {
    // A value cannot be removed from an object that is not there.
    if (value === undefined && !text.includes(`"${path.at(-1)}"`)) continue;
    text = applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  }
  const unsaved = unsavedDocument(recipe);
  if (!unsaved) return saveText(recipe, text);
  const edit = new WorkspaceEdit();
  edit.replace(recipe, new Range(0, 0, unsaved.lineCount, 0), text);
  await workspace.applyEdit(edit);
}

export function saveText(file: Uri, text: string): Promise<void> {
  return saveFiles(workspaceStorage, [{ url: hrefOf(file), chunks: [Buffer.from(text)] }]);
}

/** Changes options in a model's recipe. A new recipe starts from Settings, so that a build gives what the editor showed. */
export async function changeRecipe(model: Uri, options: Partial<CombineOptions>): Promise<void> {
  const { job, recipe } = await jobOfModel(model);
  if (recipe)
    return editRecipe(
      recipe,
      Object.entries(options).map(([key, value]) => [['options', key], value]),
    );
  const [usual, other] = recipePlaces(model);
  const place = (await exists(usual)) ? other : usual;
  if (await exists(place)) throw new InputError(`${nameOf(place)} is a recipe for other files. Rename it.`);
  await saveText(place, formatRecipe(withOptions(job, options), urlOf(place)));
}
