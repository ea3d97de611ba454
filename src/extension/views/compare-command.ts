import { Uri, window, type QuickPickItem } from 'vscode';
import { MODEL_SUFFIX } from '../../files/find';
import { pickText } from '../plain-text';
import { browseForModels } from '../targets';
import { hrefOf, nameOf, urlOf } from '../uris';
import { workspaceStorage } from '../workspace-storage';
import { compare } from './compare-view';

const isResult = (uri: Uri): boolean => /\.combined\.\w+$/i.test(uri.path);
const stemOf = (name: string): string => name.replace(/(\.combined)?\.\w+$/i, '');

/** Offers the models beside this one, its own source or result first. */
async function pickOther(model: Uri): Promise<Uri | undefined> {
  const folder = Uri.joinPath(model, '..');
  const own = nameOf(model);
  const rank = (name: string): number => (name === own ? 2 : stemOf(name) === stemOf(own) ? 0 : 1);
  const names = (await workspaceStorage.list(urlOf(folder)))
    .map(({ name }) => name)
    .filter((name) => MODEL_SUFFIX.test(name));
  const items: (QuickPickItem & { uri?: Uri })[] = names
    .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b))
    .map((name) => ({
      label: pickText(name),
      description: name === own ? 'itself' : undefined,
      uri: Uri.joinPath(folder, name),
    }));
  const picked = await window.showQuickPick([...items, { label: '$(folder-opened) Browse…' }], {
    title: `Compare ${own} with`,
  });
  return picked && (picked.uri ?? (await browseForModels('Compare', false))[0]);
}

export async function compareModels([first, second]: Uri[]): Promise<void> {
  const other = second ?? (await pickOther(first));
  if (!other) return;
  const [before, after] = isResult(first) && !isResult(other) ? [other, first] : [first, other];
  compare({ inputs: [hrefOf(before)] }, { inputs: [hrefOf(after)] });
}
