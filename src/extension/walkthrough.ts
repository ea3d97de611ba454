import { commands, Uri, workspace } from 'vscode';

const SAMPLE = 'village.glb';

/** Ticks a step of the walkthrough. Its links alone must not: their dialogs can be cancelled. */
export function completeStep(step: 'opened' | 'combined' | 'planned' | 'compared'): void {
  // VS Code never ticks a step whose context was true before it first showed a walkthrough.
  for (const value of [true, false]) void commands.executeCommand('setContext', `onedraw.${step}`, value);
}

/** Copies the sample to the extension's own storage, where results can be written beside it. */
export async function placeSample(storage: Uri): Promise<Uri> {
  const sample = Uri.joinPath(Uri.file(storage.fsPath), 'sample', SAMPLE);
  await workspace.fs.writeFile(sample, await workspace.fs.readFile(Uri.joinPath(Uri.file(__dirname), SAMPLE)));
  return sample;
}
