import { commands, Uri, workspace, type ExtensionContext } from 'vscode';
import type { Offer } from '../report/summary';
import { build } from './combine/build';
import {
  combine,
  combineGroups,
  combineIntoOne,
  combineNodes,
  combineWithOptions,
  shareAtlas,
} from './combine/commands';
import { combineOne, withOptions } from './combine/one';
import { reportingErrors } from './messages';
import { OpenModels } from './open-models';
import type { MenuContext } from './protocol';
import { turnRuleOff } from './settings';
import { browseForModels, givenFiles, targetsOf } from './targets';
import { registerDiagnostics } from './text/diagnostics';
import { registerHovers } from './text/hovers';
import { registerJsonView, showJson } from './text/json-view';
import { compareModels } from './views/compare-command';
import { registerComparisons } from './views/compare-view';
import { ModelEditor, openInEditor, reopenOnFirstRun } from './views/model-editor';

/** Only registers. Models, codecs and the combiner load in workers, when a model is opened or combined. */
export function activate({ subscriptions, globalState }: ExtensionContext): void {
  const models = new OpenModels();
  const editor = new ModelEditor(models);
  const onFiles = (action: (files: Uri[]) => unknown) => async (clicked: unknown, selected: unknown) =>
    action(await targetsOf(clicked, selected));
  const mark =
    (kept: boolean) =>
    ({ model, selectedNodes }: MenuContext) =>
      editor.viewOf(Uri.parse(model))?.mark(selectedNodes, kept);
  const handlers: Record<string, (...args: never[]) => unknown> = {
    combine: onFiles((files) => combine(models, files)),
    rebuildRecipe: onFiles((files) => combine(models, files)),
    combineWithOptions: onFiles((files) => combineWithOptions(models, files)),
    combineIntoOne: async (clicked: unknown, selected: unknown) => {
      const given = givenFiles(clicked, selected);
      const files = given.length ? given : await browseForModels('Combine into one model', true);
      return files.length ? combineIntoOne(files) : undefined;
    },
    shareAtlas: onFiles(shareAtlas),
    buildRecipes: (clicked: unknown, selected: unknown) => {
      const given = givenFiles(clicked, selected);
      return build(given.length ? given : (workspace.workspaceFolders ?? []).map(({ uri }) => uri));
    },
    compare: onFiles(compareModels),
    open: onFiles(([file]) => openInEditor(file)),
    showJson: onFiles(([file]) => showJson(file)),
    combineSubtree: ({ model, node }: MenuContext) => combineNodes(models, model, [node]),
    combineSelection: ({ model, selectedNodes }: MenuContext) => combineNodes(models, model, selectedNodes),
    combineGroup: ({ model, selectedNodes }: MenuContext) => combineGroups(models, model, selectedNodes),
    takeOffer: (model: Uri, options: Offer['options']) => combineOne(withOptions(models.jobFor(model), options)),
    keepSeparate: mark(true),
    allowMerging: mark(false),
    reveal: (model: string, finding: number) => editor.revealFinding(Uri.parse(model), finding),
    turnRuleOff,
  };
  subscriptions.push(
    models,
    editor.register(),
    registerComparisons(),
    registerJsonView(models),
    registerDiagnostics(models),
    registerHovers(models),
    ...Object.entries(handlers).map(([name, handler]) =>
      commands.registerCommand(`onedraw.${name}`, reportingErrors(handler)),
    ),
  );
  models.followTabs();
  void reportingErrors(reopenOnFirstRun)(globalState);
}
