// The one open model that this worker answers for.
import { NodeSelectors } from '../../combine/selectors';
import { openModel, readFile } from '../../files/open';
import { readContainer } from '../../gltf/container';
import type { Model } from '../../gltf/model';
import { TARGETS } from '../../report/catalog';
import { hoverFor } from '../../report/hover';
import { capitalize } from '../../report/phrases';
import { buildReport } from '../../report/report';
import type { Hover, Report, ReportSettings } from '../../report/report-types';
import type { PlanSummary } from '../../report/summary';
import { handOver } from '../../util/rpc';
import type { Inspection, Listed } from '../protocol';
import { displayGlb } from './display/display';
import { displayImages } from './display/images';
import { jsonBytes } from './host';
import { JsonText, prettyJson, type Span } from './json-text';
import { uniqueLabels } from './labels';
import { withMarks, withoutMarks } from './marks';
import { describeMaterial } from './material-details';
import { listTree } from './tree';
import { type FileError, findingOf } from './validation';
import { withVariant } from './variants';
import { currentWorkspace } from './workspace';

/** A finding without its list of draws. `index` is its place in the panel's list. */
export type Problem = Omit<Listed, 'draws'> & { index: number; hasDraws: boolean; span?: Span };

/** What the figures depend on, besides the file. */
export interface Viewpoint {
  settings: ReportSettings;
  variant?: string;
  /** The name of the model's own recipe. */
  recipe?: string;
  keep: string[];
}

interface Facts {
  model: Model;
  bytes: Uint8Array;
  isDefaultScene: boolean;
  selectors: NodeSelectors;
  viewpoint: Viewpoint;
  errors: FileError[];
  plan?: PlanSummary;
  planFault?: string;
  text?: JsonText;
}

const OTHER_SCENE = 'Combine works on the default scene, and leaves this one as it is.';

let state: Facts & { report: Report; findings: Listed[] };

function update(change: Partial<Facts>): void {
  const facts = { ...state, ...change };
  const { model, viewpoint, plan, isDefaultScene, errors } = facts;
  const report = buildReport(
    withVariant(model, viewpoint.variant),
    viewpoint.settings,
    isDefaultScene ? plan : undefined,
  );
  const findings = [...errors.map((error) => findingOf(error, model.json, report)), ...report.findings];
  state = { ...facts, report, findings };
}

function jsonText(): JsonText {
  if (state.text) return state.text;
  const { text } = readContainer(state.bytes);
  return (state.text = new JsonText(/\.gltf$/i.test(state.model.name) ? text : prettyJson(text)));
}

/** VS Code shows the findings at a place above any hover there. */
function withoutFindingsAt(line: number, character: number, lines: string[]): string[] {
  const holds = ([top, left, bottom, right]: Span): boolean =>
    (line > top || (line === top && character >= left)) && (line < bottom || (line === bottom && character <= right));
  const shown = state.findings.filter(({ pointer }) => {
    const span = jsonText().spanOfPointer(pointer);
    return span && holds(span);
  });
  return lines.filter((text) => !shown.some(({ message }) => message.includes(text.replace(/^Fix: /, ''))));
}

export const inspector = {
  async open(href: string, scene: string | undefined, viewpoint: Viewpoint): Promise<void> {
    const workspace = await currentWorkspace();
    const url = new URL(href);
    const bytes = await readFile(workspace.storage, url);
    const { model } = await openModel(workspace, url, bytes);
    const { json } = model;
    const chosen = uniqueLabels(json.scenes, 'Scene').indexOf(scene!);
    const isDefaultScene = chosen < 0 || chosen === (json.scene ?? 0);
    if (!isDefaultScene) json.scene = chosen;
    const fresh = { errors: [], plan: undefined, planFault: undefined, text: undefined };
    update({ ...fresh, model, bytes, isDefaultScene, selectors: new NodeSelectors(json), viewpoint });
  },

  configure: (viewpoint: Viewpoint, dropsPlan: boolean): void =>
    update({ viewpoint, ...(dropsPlan && { plan: undefined, planFault: undefined }) }),

  setPlan: (plan: Uint8Array): void =>
    update({ plan: JSON.parse(new TextDecoder().decode(plan)), planFault: undefined }),

  setPlanFault: (planFault: string): void => update({ plan: undefined, planFault }),

  setErrors: (errors: FileError[]): void => update({ errors }),

  marked: (patterns: string[], nodes: number[], kept: boolean): string[] =>
    (kept ? withMarks : withoutMarks)(state.model.json, patterns, nodes),

  inspection(): Uint8Array {
    const { model, report, findings, selectors, viewpoint, planFault, isDefaultScene } = state;
    const { json, fileBytes, missingImages } = model;
    const scenes = uniqueLabels(json.scenes, 'Scene');
    const inspection: Inspection = {
      fileBytes,
      scene: scenes[json.scene ?? 0],
      scenes,
      targets: TARGETS,
      tree: listTree(json, selectors),
      report: { ...report, findings: [] },
      findings,
      materials: json.materials.map((material) => describeMaterial(json, material)),
      recipe: viewpoint.recipe,
      marks: viewpoint.keep.map((pattern) => ({ pattern, nodes: selectors.find(pattern) })),
      warnings: [...missingImages.values()].map((cause) => `${capitalize(cause)}.`),
      planFault: isDefaultScene ? planFault : OTHER_SCENE,
    };
    return jsonBytes(inspection);
  },

  async display(): Promise<Uint8Array> {
    const glb = await displayGlb(state.model);
    return handOver(glb, [glb]);
  },

  async displayImages(): ReturnType<typeof displayImages> {
    const shown = await displayImages(state.model);
    return handOver(shown, [shown.bytes]);
  },

  problems: (withSpans: boolean): Problem[] =>
    state.findings.map(({ draws, ...finding }, index) => ({
      ...finding,
      index,
      hasDraws: draws.length > 0,
      span: withSpans ? jsonText().spanOfPointer(finding.pointer) : undefined,
    })),

  drawsOfFinding: (index: number): Uint8Array => jsonBytes(state.findings[index]?.draws ?? []),

  text: (): string => jsonText().text,

  hover(line: number, character: number): (Hover & { span: Span }) | undefined {
    const found = jsonText().subjectAt(line, character);
    const hover = found && hoverFor(state.report, found.subject);
    return hover && { ...hover, lines: withoutFindingsAt(line, character, hover.lines), span: found.span };
  },
};
