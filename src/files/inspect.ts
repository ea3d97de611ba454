import { type CombineOptions, patternsOf, resolveOptions } from '../combine/options';
import type { Model } from '../gltf/model';
import { buildReport } from '../report/report';
import type { ReportSettings } from '../report/report-types';
import { resolveReportSettings } from '../report/settings';
import type { PlanSummary, ReasonCode } from '../report/summary';
import { InputError } from '../util/errors';
import { type Job, outputsOf, runJob } from './job';
import { openModel, withFiles, withRoots, type Workspace } from './open';
import type { Inspection } from './results';
import { commonFolder } from './storage';

async function tryPlan(
  model: Model,
  options: Partial<CombineOptions>,
): Promise<{ plan?: PlanSummary; cannotCombine?: string }> {
  const { previewCombine } = await import('../combine/preview');
  try {
    return { plan: await previewCombine(model, resolveOptions(options), { sharedPatterns: patternsOf(options) }) };
  } catch (error) {
    if (error instanceof InputError) return { cannotCombine: error.message };
    throw error;
  }
}

/** Reads a model, plans Combine at its defaults for the target, and explains the draw calls. Nothing is written. */
export async function inspectFile(
  workspace: Workspace,
  url: URL,
  given: Partial<ReportSettings> = {},
): Promise<Inspection> {
  const settings = resolveReportSettings(given);
  return inspectModel((await openModel(workspace, url)).model, settings, { target: settings.target });
}

/** What the user set apart on purpose. */
const ASKED_FOR: (ReasonCode | undefined)[] = ['kept', 'kept-material', 'not-selected', 'group', 'cell', 'option'];

/** Makes a job's results in memory, and explains each, but for what the job itself keeps apart. */
export async function inspectJob(
  workspace: Workspace,
  job: Job,
  settings: ReportSettings,
): Promise<Map<string, Inspection>> {
  const outputs = outputsOf(job);
  const { files } = await runJob(workspace, { ...job, output: outputs[0].href });
  const made = withFiles(workspace, new Map(files.map(({ url, chunks }) => [url, Buffer.concat(chunks)])));
  // What a result has already lost or gained is not asked for again.
  const options = { ...job.options, remove: [], scene: '', partIds: false };
  const inspections = new Map<string, Inspection>();
  for (const output of outputs) {
    const { model } = await openModel(withRoots(made, [commonFolder(outputs).href]), output);
    const inspection = await inspectModel(
      model,
      { ...settings, target: job.options?.target ?? settings.target },
      options,
    );
    const isFree = (draw: number): boolean =>
      !ASKED_FOR.includes(inspection.combinedMeshes[inspection.meshes[draw].batch ?? -1]?.reason?.code);
    const findings = inspection.findings.filter(
      ({ draws }) => draws.filter(isFree).length >= Math.min(2, draws.length),
    );
    inspections.set(output.href, { ...inspection, findings });
  }
  return inspections;
}

async function inspectModel(
  model: Model,
  settings: ReportSettings,
  options: Partial<CombineOptions>,
): Promise<Inspection> {
  const { plan, cannotCombine } = await tryPlan(model, options);
  const report = buildReport(model, settings, plan);
  const { draws, ...figures } = report.stats;
  return {
    file: model.name,
    target: report.target,
    draws,
    drawsAfterCombine: plan?.drawsAfter ?? null,
    cannotCombine,
    ...figures,
    note: report.note,
    findings: report.findings,
    meshes: report.draws.map(({ layout, verdict, lines, ...row }) => ({
      ...row,
      attributes: report.layouts[layout].attributes,
      vertexBytes: row.vertices * report.layouts[layout].bytesPerVertex,
      verdict: report.verdicts[verdict],
      notes: lines.map((line) => report.texts[line]),
    })),
    combinedMeshes: report.batches,
    materials: report.materials.map(({ lines, ...row }) => row),
    textures: report.textures,
  };
}
