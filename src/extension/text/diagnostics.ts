import {
  CodeAction,
  CodeActionKind,
  Diagnostic,
  DiagnosticSeverity,
  Disposable,
  languages,
  Range,
  TabInputText,
  window,
  type CodeActionContext,
  type TextDocument,
  type Uri,
} from 'vscode';
import { RULES } from '../../report/catalog';
import { ignoreCancellation } from '../messages';
import type { OpenModel } from '../open-model';
import { modelOfTab, type OpenModels, openTabs } from '../open-models';
import { isTextModel } from '../uris';
import type { Problem } from '../worker/inspector';
import { MODEL_TEXT } from './hovers';
import { jsonViewOf, modelOfText } from './json-uri';
import { commandUri } from './links';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};
const WHAT_TO_CLICK = 'To select its meshes, click the link in this row.';
const TOP = new Range(0, 0, 0, 1);

class ModelDiagnostic extends Diagnostic {
  override source = 'OneDraw';
}

class FindingDiagnostic extends ModelDiagnostic {
  constructor(
    model: Uri,
    readonly problem: Problem,
  ) {
    const { span, message, hasDraws, severity } = problem;
    super(
      span ? new Range(...span) : TOP,
      span || !hasDraws ? message : `${message}\n${WHAT_TO_CLICK}`,
      SEVERITIES[severity],
    );
    // A click on an entry passes no selection to a custom editor; the code's link can.
    this.code = { value: problem.rule, target: commandUri('onedraw.reveal', model.toString(), problem.index) };
  }
}

function quickFixes({ uri }: TextDocument, _: Range, { diagnostics }: CodeActionContext): CodeAction[] {
  const model = modelOfText(uri)!;
  const findings = diagnostics
    .filter((diagnostic) => diagnostic instanceof FindingDiagnostic)
    .filter(({ problem }) => problem.rule in RULES);
  const fixable = findings.filter(({ problem }) => problem.fixedByCombine);
  const fix = (title: string, command: string, solves: Diagnostic[], ...args: unknown[]): CodeAction =>
    Object.assign(new CodeAction(title, CodeActionKind.QuickFix), {
      diagnostics: solves,
      command: { title, command, arguments: [model, ...args] },
    });
  return [
    ...(fixable.length
      ? [Object.assign(fix('Combine meshes', 'onedraw.combine', fixable), { isPreferred: true })]
      : []),
    ...(findings.length ? [fix('Combine meshes with options…', 'onedraw.combineWithOptions', findings)] : []),
    ...findings.map((finding) =>
      fix(`Turn off the rule ${finding.problem.rule}`, 'onedraw.turnRuleOff', [finding], finding.problem.rule),
    ),
  ];
}

/** Lists each open model's findings in Problems: on its text where that is open, so that they have squiggles. */
export function registerDiagnostics(models: OpenModels): Disposable {
  const collection = languages.createDiagnosticCollection('onedraw');
  const clear = ({ uri }: OpenModel): void => [uri, jsonViewOf(uri)].forEach((place) => collection.delete(place));
  const publish = async (model: OpenModel): Promise<void> => {
    await model.loaded;
    const { uri, fault } = model;
    const inJsonView =
      !isTextModel(uri) &&
      openTabs().some((tab) => tab.input instanceof TabInputText && models.find(modelOfTab(tab)) === model);
    const diagnostics = fault
      ? [new ModelDiagnostic(TOP, fault)]
      : (await model.worker.problems(inJsonView || isTextModel(uri))).map(
          (problem) => new FindingDiagnostic(uri, problem),
        );
    if (models.find(uri) !== model) return;
    collection.delete(inJsonView ? uri : jsonViewOf(uri));
    collection.set(inJsonView ? jsonViewOf(uri) : uri, diagnostics);
  };
  const refresh = (model: OpenModel | undefined): void => void (model && publish(model).catch(ignoreCancellation));
  return Disposable.from(
    collection,
    models.onDidOpen((model) => model.onDidChange(() => refresh(model))),
    models.onDidClose(clear),
    window.tabGroups.onDidChangeTabs(({ opened, closed }) =>
      [...opened, ...closed].forEach((tab) => refresh(models.find(modelOfTab(tab)))),
    ),
    languages.registerCodeActionsProvider(
      MODEL_TEXT,
      { provideCodeActions: quickFixes },
      { providedCodeActionKinds: [CodeActionKind.QuickFix] },
    ),
  );
}
