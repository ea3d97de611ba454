import * as vscode from 'vscode';
import { drawsOfGlb } from '../browser/glb';

export const uri = (path: string) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders![0].uri, path);
export const list = async (folder: vscode.Uri) =>
  (await vscode.workspace.fs.readDirectory(folder)).map(([name]) => name).sort();
export const drawsOf = async (file: vscode.Uri) => drawsOfGlb(await vscode.workspace.fs.readFile(file));

const originalWindow = Object.getOwnPropertyDescriptors(vscode.window);
const replaced = new Set<keyof typeof originalWindow>();

export function replaceInWindow(name: keyof typeof vscode.window, value: unknown) {
  replaced.add(name);
  Object.defineProperty(vscode.window, name, { value, configurable: true });
}

/** Records the messages that the user would see, and presses `button` on those that have it. */
export function watchMessages(button?: string) {
  const messages: string[] = [];
  for (const kind of ['Information', 'Warning', 'Error'] as const) {
    replaceInWindow(`show${kind}Message`, async (text: string, ...items: unknown[]) => {
      messages.push(`${kind}: ${text}`);
      return items.find((item) => item === button);
    });
  }
  return messages;
}

afterEach(async () => {
  for (const name of replaced) Object.defineProperty(vscode.window, name, originalWindow[name]);
  await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
});

/** Runs a test with a workspace setting changed. */
export async function withSetting(key: string, value: unknown, test: () => Promise<void>) {
  const update = (to: unknown) =>
    vscode.workspace.getConfiguration('onedraw').update(key, to, vscode.ConfigurationTarget.Workspace);
  await update(value);
  await test().finally(() => update(undefined));
}
