// The one open model that this worker answers for.
import { TARGETS } from '../../report/catalog';
import { hoverFor } from '../../report/hover';
import { buildReport } from '../../report/report';
import type { Finding, Hover, Report, ReportSettings } from '../../report/report-types';
import type { PlanSummary } from '../../report/summary';
import { openModel, readFile } from '../../files/open';
import { readContainer } from '../../gltf/container';
import { labelOf, type Model } from '../../gltf/model';
import type { Inspection } from '../protocol';
import { handOver } from '../rpc';
import { displayGlb } from './display/display';
import { jsonBytes } from './host';
import { JsonText, prettyJson, type Span } from './json-text';
import { listTree } from './tree';
import { currentWorkspace } from './workspace';

/** A finding without its list of draws. `index` is its place in the report. */
export type Problem = Omit<Finding, 'draws'> & { index: number; span?: Span };

interface State {
  model: Model;
  bytes: Uint8Array;
  isDefaultScene: boolean;
  settings: ReportSettings;
  report: Report;
  plan?: PlanSummary;
  planFault?: string;
  text?: JsonText;
}

const OTHER_SCENE = 'Combine works on the default scene, and leaves this one as it is.';

let state: State;

function update(change: Partial<State>): void {
  const { model, settings, plan, isDefaultScene } = Object.assign(state, change);
  state.report = buildReport(model, settings, isDefaultScene ? plan : undefined);
}

function jsonText(): JsonText {
  if (state.text) return state.text;
  const { text } = readContainer(state.bytes);
  return (state.text = new JsonText(/\.gltf$/i.test(state.model.name) ? text : prettyJson(text)));
}

export const inspector = {
  async open(href: string, scene: number | undefined, settings: ReportSettings): Promise<void> {
    const workspace = await currentWorkspace();
    const url = new URL(href);
    const bytes = await readFile(workspace.storage, url);
    const { model } = await openModel(workspace, url, bytes);
    const { json } = model;
    const isDefaultScene = scene === undefined || scene === (json.scene ?? 0) || scene >= json.scenes.length;
    if (!isDefaultScene) json.scene = scene;
    state = { model, bytes, isDefaultScene, settings, report: buildReport(model, settings) };
  },

  configure: (settings: ReportSettings): void => update({ settings }),
  setPlan: (plan: Uint8Array): void =>
    update({ plan: JSON.parse(new TextDecoder().decode(plan)), planFault: undefined }),
  setPlanFault: (planFault: string): void => update({ plan: undefined, planFault }),

  inspection(): Uint8Array {
    const {
      model: { json, fileBytes, missingImages },
      report,
      planFault,
      isDefaultScene,
    } = state;
    const inspection: Inspection = {
      fileBytes,
      scene: json.scene ?? 0,
      scenes: json.scenes.map((scene, index) => labelOf(scene, 'Scene', index)),
      targets: TARGETS,
      tree: listTree(json),
      report,
      warnings: [...missingImages.values()].map((cause) => `${cause[0].toUpperCase()}${cause.slice(1)}.`),
      planFault: isDefaultScene ? planFault : OTHER_SCENE,
    };
    return jsonBytes(inspection);
  },

  async display(): Promise<Uint8Array> {
    const glb = await displayGlb(state.model);
    return handOver(glb, [glb]);
  },

  problems: (withSpans: boolean): Problem[] =>
    state.report.findings.map(({ draws, ...finding }, index) => ({
      ...finding,
      index,
      span: withSpans ? jsonText().spanOfPointer(finding.pointer) : undefined,
    })),

  drawsOfFinding: (index: number): Uint8Array => jsonBytes(state.report.findings[index]?.draws ?? []),

  text: (): string => jsonText().text,

  hover(line: number, character: number): (Hover & { span: Span }) | undefined {
    const found = jsonText().subjectAt(line, character);
    const hover = found && hoverFor(state.report, found.subject);
    return hover && { ...hover, span: found.span };
  },
};
