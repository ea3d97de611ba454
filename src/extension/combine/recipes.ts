import { Uri, window } from 'vscode';
import { OPTIONS } from '../../combine/options';
import { MODEL_SUFFIX } from '../../files/find';
import type { Job } from '../../files/job';
import { formatRecipe } from '../../files/recipe';
import { type Recipe, RECIPE_ENDING, RECIPE_SUFFIX } from '../../files/recipe-format';
import { valueAt } from '../../gltf/materials';
import { editRecipe, exists, saveText } from '../model-recipe';
import { uriOf, urlOf } from '../uris';

/** Writes the job's changes into the recipe that it came from. */
export function updateRecipe(recipe: Uri, job: Job, before: Job): Promise<void> {
  const [was, is] = [before, job].map((own) => JSON.parse(formatRecipe(own, urlOf(recipe))) as Recipe);
  const paths = [['inputs'], ['attachments'], ...Object.keys(OPTIONS).map((key) => ['options', key])];
  const valueIn = (own: Recipe, path: string[]): unknown => valueAt(own, path.join('/'));
  const changed = paths.filter((path) => JSON.stringify(valueIn(was, path)) !== JSON.stringify(valueIn(is, path)));
  return editRecipe(
    recipe,
    changed.map((path) => [path, valueIn(is, path)]),
  );
}

/** The new recipe's result is named after it, so that it replaces no other recipe's. */
export async function saveRecipe(job: Job): Promise<void> {
  const first = uriOf(job.inputs[0]);
  const named = (suffix: string): Uri => first.with({ path: first.path.replace(MODEL_SUFFIX, suffix + RECIPE_ENDING) });
  let defaultUri = named('');
  for (let count = 2; await exists(defaultUri); count++) defaultUri = named(`-${count}`);
  const chosen = await window.showSaveDialog({
    defaultUri,
    title: 'Save recipe',
    filters: { 'OneDraw recipe': ['json'] },
  });
  if (!chosen) return;
  // Only this suffix gets the schema and the menu entry.
  if (!RECIPE_SUFFIX.test(chosen.path)) {
    const retry = await window.showWarningMessage(
      `A recipe's name must end in ${RECIPE_ENDING}.`,
      { modal: true },
      'Choose another name',
    );
    return retry ? saveRecipe(job) : undefined;
  }
  await saveText(chosen, formatRecipe({ ...job, output: undefined }, urlOf(chosen)));
  await window.showTextDocument(chosen, { preview: false });
}
