import type { Model } from '../gltf/model';
import { isGltfName, type NamedFile, writeModel } from '../gltf/write';
import type { NodeSummary, PlanSummary } from '../report/summary';
import { memoryOf, readScene, trianglesOf } from '../scene/draws';
import { Survey } from '../scene/survey';
import { formatBytes, plural } from '../util/format';
import type { Progress } from '../util/progress';
import { importNotes } from './notes';
import type { CombineOptions, Selection } from './options';
import { planCombine } from './plan/plan';
import { listLosses, mapNodes } from './report';
import { summarize } from './summary';
import { attachPages, paintPages } from './write/pages';
import { buildPlan } from './write/write';

export interface CombineRequest {
  /** The result's name. Its suffix decides the form. */
  fileName: string;
  /** What the names of the atlas files begin with. */
  atlasName?: string;
  selection?: Selection;
  /** Write the model even where nothing merges. */
  evenWithoutGain?: boolean;
  progress?: Progress;
}

export interface Combined {
  plan: PlanSummary;
  /** The model first. */
  files: NamedFile[];
  nodes: NodeSummary[];
  lost: string[];
}

/** Draco decides for itself which vertices and triangles to keep, so its result is counted again. */
function recount(model: Model, planned: PlanSummary): { plan: PlanSummary; sentence: string } {
  const { draws } = readScene(model);
  const plan = { ...planned, after: memoryOf(model, draws), trianglesAfter: trianglesOf(draws) };
  const dropped = planned.trianglesAfter - plan.trianglesAfter;
  const [was, is] = [planned, plan].map(({ after }) => formatBytes(after.geometryBytes));
  const welds = `Draco's encoder chooses its own vertices${is === was ? '' : `, so geometry takes ${is} and not the planned ${was}`}.`;
  return {
    plan,
    sentence: dropped ? `${plural(dropped, 'degenerate triangle')}. ${welds}` : `The vertex count. ${welds}`,
  };
}

/**
 * Merges a model's meshes and packs its textures. The model is edited in place, and is not usable afterwards.
 *
 *     const { files, plan } = await combineModel(model, resolveOptions(), { fileName: 'level.combined.glb' });
 */
export async function combineModel(
  model: Model,
  options: CombineOptions,
  { fileName, atlasName = 'model', selection, evenWithoutGain, progress }: CombineRequest,
): Promise<Combined> {
  await progress?.('Planning');
  const planning = await planCombine(await Survey.of(model, options.atlas, true), options, selection);
  const { survey, takes } = planning.chooser.candidates;
  await progress?.('Packing textures');
  // Offers are worked out while other threads encode the pages.
  const encodings = await paintPages(planning.plan, survey.images.decoder);
  const plan = summarize(planning);
  plan.notes.push(...importNotes(takes, plan.pages, fileName));
  const report = { plan, nodes: mapNodes(survey, plan, planning.plan), lost: listLosses(planning) };
  if (plan.nothingToGain && !evenWithoutGain) return { ...report, files: [] };

  const { pages, wasWelded } = await buildPlan(survey, planning.plan, encodings, progress);
  const images = attachPages(survey.model, pages, atlasName, isGltfName(fileName));
  const files = [...writeModel(survey.model, fileName), ...images];
  if (!wasWelded) return { ...report, files };
  const written = recount(survey.model, plan);
  return { ...report, plan: written.plan, lost: [...report.lost, written.sentence], files };
}
