import { CancellationError, type QuickPickItem, TabInputText, Uri, window, workspace } from 'vscode';
import { findFiles, isSourceName } from '../files/find';
import { RECIPE_SUFFIX } from '../files/recipe-format';
import { modelOfTab, openTabs } from './open-models';
import { pickText } from './plain-text';
import { modelOfText } from './text/json-uri';
import { pathOf, uriOf, urlOf } from './uris';
import { workspaceStorage } from './workspace-storage';

export async function browseForModels(openLabel: string, canSelectMany: boolean): Promise<Uri[]> {
  return (
    (await window.showOpenDialog({ openLabel, canSelectMany, filters: { 'glTF models': ['glb', 'gltf', 'vrm'] } })) ??
    []
  );
}

/** Asks for several models. The file dialog of a remote window takes only one, so the workspace's are listed. */
export async function pickModels(title: string): Promise<Uri[]> {
  const folders = (workspace.workspaceFolders ?? []).map(({ uri }) => urlOf(uri));
  if (!folders.length) return browseForModels(title, true);
  const listModels = async (): Promise<(QuickPickItem & { uri?: Uri })[]> => [
    ...(await findFiles(workspaceStorage, folders, isSourceName)).map((url) => ({
      label: pickText(pathOf(url.href)),
      uri: uriOf(url),
    })),
    { label: '$(folder-opened) Browse for others…' },
  ];
  const picked = (await window.showQuickPick(listModels(), { title, canPickMany: true, ignoreFocusOut: true })) ?? [];
  const browsed = picked.some(({ uri }) => !uri) ? await browseForModels(title, true) : [];
  return [...picked.flatMap(({ uri }) => uri ?? []), ...browsed];
}

/** The model that the user is looking at. A page such as the walkthrough stands for the model beside or behind it. */
function modelAtHand(): Uri | undefined {
  const { activeTabGroup, all } = window.tabGroups;
  const { activeTab } = activeTabGroup;
  if (activeTab?.input instanceof TabInputText && RECIPE_SUFFIX.test(activeTab.input.uri.path))
    return activeTab.input.uri;
  if (activeTab?.input) return modelOfTab(activeTab);
  const tabs = [...all.map((group) => group.activeTab), ...openTabs().reverse()];
  return tabs.map(modelOfTab).find(Boolean);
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
  const active = modelAtHand();
  const files = active ? [active] : await browseForModels('Select', true);
  if (!files.length) throw new CancellationError();
  return files;
}
