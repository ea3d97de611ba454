import { CancellationError, QuickPickItemKind, Uri, window, type QuickPickItem } from 'vscode';
import { findModels } from '../../files/find';
import type { Job } from '../../files/job';
import { RECIPE_SUFFIX } from '../../files/recipe';
import { InputError } from '../../gltf/errors';
import type { OpenModels } from '../open-models';
import { pickText } from '../plain-text';
import { jobFromSettings } from '../settings';
import { hrefOf, nameOf, uriOf } from '../uris';
import { inWorker } from '../workers';
import { workspaceStorage } from '../workspace-storage';
import { combineEach } from './each';
import { combineOne } from './one';
import { showOptionsDialog } from './options-dialog';
import { withProgress, type Outcome } from './run';

async function modelsIn(targets: Uri[]): Promise<Uri[]> {
  const found = await findModels(
    workspaceStorage,
    targets.map((uri) => new URL(hrefOf(uri))),
  );
  if (!found.length)
    throw new InputError(`${nameOf(targets[0])}: there is no .glb, .gltf or .vrm model in this folder.`);
  return found.map(uriOf);
}

async function jobOf(models: OpenModels, file: Uri): Promise<Job> {
  return RECIPE_SUFFIX.test(file.path) ? inWorker((worker) => worker.readRecipe(hrefOf(file))) : models.jobFor(file);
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
export async function combine(models: OpenModels, targets: Uri[]): Promise<Outcome[]> {
  const jobs = await Promise.all((await modelsIn(targets)).map((file) => jobOf(models, file)));
  return jobs.length > 1 ? combineEach(jobs) : [await combineOne(jobs[0])].filter((outcome) => outcome !== undefined);
}

export async function combineWithOptions(models: OpenModels, targets: Uri[]): Promise<void> {
  const files = await modelsIn(targets);
  showOptionsDialog(files.length > 1 ? jobFromSettings(files) : await jobOf(models, files[0]));
}

export async function combineIntoOne(targets: Uri[]): Promise<Outcome | undefined> {
  const job = jobFromSettings(await modelsIn(targets));
  if (job.inputs.length < 2) throw new InputError('Select two or more models to combine into one.');
  const { bones, props, base } = await withProgress('Reading the models', ({ worker }) => worker.rig(job));
  const attachments: Job['attachments'] = [];
  for (const { file, name } of props) {
    const bone = await pickBone(name, bones);
    if (bone !== undefined) attachments.push({ file, bone });
  }
  return combineOne({ ...job, inputs: [base, ...job.inputs.filter((input) => input !== base)], attachments });
}

export function combineNodes(models: OpenModels, model: string, onlyNodes: number[]): Promise<Outcome | undefined> {
  const job = models.jobFor(Uri.parse(model));
  return combineOne({ ...job, selection: { ...job.selection, onlyNodes } });
}
