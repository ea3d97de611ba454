import { buildReport } from '../report/report';
import type { ReportSettings } from '../report/report-types';
import { resolveReportSettings } from '../report/settings';
import type { PlanSummary } from '../report/summary';
import { resolveOptions } from '../combine/options';
import { InputError } from '../gltf/errors';
import type { Model } from '../gltf/model';
import { openModel, type Workspace } from './open';
import type { Inspection } from './results';

async function tryPlan(
  model: Model,
  { target }: ReportSettings,
): Promise<{ plan?: PlanSummary; cannotCombine?: string }> {
  const { previewCombine } = await import('../combine/preview');
  try {
    return { plan: await previewCombine(model, resolveOptions({ target })) };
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
  const { model } = await openModel(workspace, url);
  const { plan, cannotCombine } = await tryPlan(model, settings);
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
