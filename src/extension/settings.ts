import { isAbsolute } from 'node:path';
import { ConfigurationTarget, Uri, workspace } from 'vscode';
import { OPTIONS, patternsOf, resolveOptions } from '../combine/options';
import type { Job } from '../files/job';
import { RULES, SEVERITIES, TARGETS } from '../report/catalog';
import type { ReportSettings, Target } from '../report/report-types';
import { resolveReportSettings } from '../report/settings';
import { notify } from './messages';
import { hrefOf } from './uris';

export const SECTION = 'onedraw';

/** Plain copies: VS Code hands out proxies, which cannot cross threads. */
function read(scope: Uri, keys: string[], prefix = ''): object {
  const configuration = workspace.getConfiguration(SECTION, scope);
  return JSON.parse(JSON.stringify(Object.fromEntries(keys.map((key) => [key, configuration.get(prefix + key)]))));
}

/** Combines these files as Settings say. Their patterns are for every model, so they need not match in these. */
export function jobFromSettings(files: Uri[]): Job {
  const options = resolveOptions(read(files[0], Object.keys(OPTIONS)));
  const folder = workspace.getWorkspaceFolder(files[0])?.uri ?? Uri.joinPath(files[0], '..');
  options.root = rootsAt(files[0], folder);
  return { inputs: files.map(hrefOf), options, selection: { sharedPatterns: patternsOf(options) } };
}

/** The mistakes that the user has been told of. */
const told = new Set<string>();

/** The settings that have one of the choices. A mistyped one is named, and its default applies. */
function readValid(scope: Uri, keys: string[], choices: readonly unknown[], prefix = ''): object {
  const entries = Object.entries(read(scope, keys, prefix));
  for (const [key, value] of entries.filter(([, own]) => !choices.includes(own))) {
    const message = `The setting ${SECTION}.${prefix}${key} is ${JSON.stringify(value)}, so its default applies. Choose from ${choices.join(', ')}.`;
    if (!told.has(message)) notify('Warning', message);
    told.add(message);
  }
  return Object.fromEntries(entries.filter(([, value]) => choices.includes(value)));
}

export function reportSettings(scope: Uri): ReportSettings {
  return resolveReportSettings({
    ...readValid(scope, ['target'], Object.keys(TARGETS)),
    ...readValid(scope, ['secondUvIsLightmap'], [true, false]),
    severities: readValid(scope, Object.keys(RULES), SEVERITIES, 'rules.'),
  });
}

/** Writes a setting where it is defined now, so that the change takes effect; else in the user's settings. */
async function change(scope: Uri, key: string, value: string): Promise<void> {
  const configuration = workspace.getConfiguration(SECTION, scope);
  const { workspaceValue, workspaceFolderValue } = configuration.inspect(key)!;
  const { WorkspaceFolder, Workspace, Global } = ConfigurationTarget;
  await configuration.update(
    key,
    value,
    workspaceFolderValue !== undefined ? WorkspaceFolder : workspaceValue !== undefined ? Workspace : Global,
  );
}

export const setTarget = (scope: Uri, target: Target): Promise<void> => change(scope, 'target', target);
export const turnRuleOff = (scope: Uri, rule: string): Promise<void> => change(scope, `rules.${rule}`, 'off');

/** The workspace's folders, and those that Settings allow besides. */
export function allowedRoots(): string[] {
  return (workspace.workspaceFolders ?? []).flatMap(({ uri }) => [hrefOf(uri), ...rootsAt(uri, uri)]);
}

function rootsAt(scope: Uri, folder: Uri): string[] {
  const paths = [workspace.getConfiguration(SECTION, scope).get('root')]
    .flat()
    .filter((path) => typeof path === 'string');
  return paths.map((path) => hrefOf(isAbsolute(path) ? Uri.file(path) : Uri.joinPath(folder, path)));
}
