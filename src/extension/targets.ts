import { CancellationError, Uri, window } from 'vscode';
import { RECIPE_SUFFIX } from '../files/recipe-format';
import { modelOfTab } from './open-models';
import { modelOfText } from './text/json-uri';

export async function browseForModels(openLabel: string, canSelectMany: boolean): Promise<Uri[]> {
  return (
    (await window.showOpenDialog({ openLabel, canSelectMany, filters: { 'glTF models': ['glb', 'gltf', 'vrm'] } })) ??
    []
  );
}

/** The files that a command was given: by the explorer (one and then all), a menu, or a link (as text). */
export function givenFiles(clicked: unknown, selected: unknown): Uri[] {
  const given =
    Array.isArray(selected) && selected[0] instanceof Uri
      ? selected
      : [typeof clicked === 'string' ? Uri.parse(clicked, true) : clicked];
  return given.filter((item) => item instanceof Uri).map((uri) => modelOfText(uri) ?? uri);
}

/** The files that a command is to work on. From the palette that is the active tab's, or else the user is asked. */
export async function targetsOf(clicked: unknown, selected: unknown): Promise<Uri[]> {
  const given = givenFiles(clicked, selected);
  if (given.length) return given;
  const text = window.activeTextEditor?.document.uri;
  const active =
    modelOfTab(window.tabGroups.activeTabGroup.activeTab) ?? (text && RECIPE_SUFFIX.test(text.path) ? text : undefined);
  const files = active ? [active] : await browseForModels('Select', true);
  if (!files.length) throw new CancellationError();
  return files;
}
