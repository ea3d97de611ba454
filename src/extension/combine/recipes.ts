import { Uri, window, workspace } from 'vscode';
import { MODEL_SUFFIX } from '../../files/find';
import type { Job } from '../../files/job';
import { RECIPE_SUFFIX } from '../../files/recipe-format';
import { hrefOf, nameOf, uriOf } from '../uris';
import { inWorker } from '../workers';

const SUFFIX = '.onedraw.json';

export async function saveRecipe(job: Job): Promise<void> {
  const first = uriOf(job.inputs[0]);
  const defaultUri = Uri.joinPath(first, '..', nameOf(first).replace(MODEL_SUFFIX, SUFFIX));
  const chosen = await window.showSaveDialog({
    defaultUri,
    title: 'Save recipe',
    filters: { 'OneDraw recipe': ['json'] },
  });
  if (!chosen) return;
  // Only this suffix gets the schema and the menu entry.
  if (!RECIPE_SUFFIX.test(chosen.path)) {
    const retry = await window.showWarningMessage(
      `A recipe's name must end in ${SUFFIX}.`,
      { modal: true },
      'Choose another name',
    );
    return retry ? saveRecipe(job) : undefined;
  }
  await workspace.fs.writeFile(chosen, Buffer.from(await inWorker((worker) => worker.recipeText(job, hrefOf(chosen)))));
  await window.showTextDocument(chosen, { preview: false });
}
