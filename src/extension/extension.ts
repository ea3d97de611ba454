import { commands, Uri, ViewColumn, workspace, type ExtensionContext } from 'vscode';
import { withOptions } from '../files/job';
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
import { combineOne } from './combine/one';
import { registerOptionsPages } from './combine/options-page';
import { reportingErrors } from './messages';
import { jobOfModel } from './model-recipe';
import { OpenModels } from './open-models';
import type { MenuContext } from './protocol';
import { turnRuleOff } from './settings';
import { givenFiles, pickModels, targetsOf } from './targets';
import { registerDiagnostics } from './text/diagnostics';
import { registerHovers } from './text/hovers';
import { registerJsonView, showJson } from './text/json-view';
import { compareModels } from './views/compare-command';
import { registerComparisons } from './views/compare-view';
import { ModelEditor, openInEditor, reopenOnFirstRun } from './views/model-editor';
import { placeSample } from './walkthrough';

/** Only registers. Models, codecs and the combiner load in workers, when a model is opened or combined. */
export function activate({ subscriptions, globalState, globalStorageUri }: ExtensionContext): void {
  const models = new OpenModels();
  const editor = new ModelEditor(models);
  const onFiles = (action: (files: Uri[]) => unknown) => async (clicked: unknown, selected: unknown) =>
    action(await targetsOf(clicked, selected));
  const mark =
    (kept: boolean) =>
    ({ model, selectedNodes }: MenuContext) =>
      models.find(Uri.parse(model))?.mark(selectedNodes, kept);
  const handlers: Record<string, (...args: never[]) => unknown> = {
    combine: onFiles(combine),
    rebuildRecipe: onFiles(combine),
    combineWithOptions: onFiles(combineWithOptions),
    combineIntoOne: async (clicked: unknown, selected: unknown) => {
      const given = givenFiles(clicked, selected);
      const files = given.length ? given : await pickModels('Combine into one model');
      return files.length ? combineIntoOne(files) : undefined;
    },
    shareAtlas: onFiles(shareAtlas),
    buildRecipes: (clicked: unknown, selected: unknown) => {
      const given = givenFiles(clicked, selected);
      return build(given.length ? given : (workspace.workspaceFolders ?? []).map(({ uri }) => uri));
    },
    compare: onFiles(compareModels),
    open: onFiles(([file]) => openInEditor(file)),
    openSample: async () => openInEditor(await placeSample(globalStorageUri), ViewColumn.Beside),
    showJson: onFiles(([file]) => showJson(file)),
    combineSubtree: ({ model, node }: MenuContext) => combineNodes(model, [node]),
    combineSelection: ({ model, selectedNodes }: MenuContext) => combineNodes(model, selectedNodes),
    combineGroup: ({ model, selectedNodes }: MenuContext) => combineGroups(model, selectedNodes),
    takeOffer: async (model: Uri, options: Offer['options']) =>
      combineOne(withOptions((await jobOfModel(model)).job, options)),
    keepSeparate: mark(true),
    allowMerging: mark(false),
    reveal: (model: string, finding: number) => editor.revealFinding(Uri.parse(model), finding),
    turnRuleOff,
  };
  subscriptions.push(
    models,
    editor.register(),
    registerComparisons(),
    registerOptionsPages(),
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
