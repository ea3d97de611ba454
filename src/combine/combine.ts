import type { PlanSummary } from '../report/summary';
import type { Model } from '../gltf/model';
import { findUnused, prune } from '../gltf/prune';
import { sizeOf, writeModel, type NamedFile } from '../gltf/write';
import { ENCODER_STEPS } from '../image/codecs';
import { budgetFor } from './plan/budget';
import { buildBatches } from './write/batches';
import { MaterialStore } from './write/materials';
import { attachPages, encodePage, paintPages, type EncodedPage } from './write/pages';
import { GeometryStore } from './write/store';
import { transcodeGeometry, transcodeImages } from './write/transcode';
import type { CombineOptions, Selection } from './options';
import { planCombine } from './plan/plan';
import { summarize } from './summary';
import { listLosses, mapNodes } from './report';
import { Survey } from '../scene/survey';

export type Progress = (stage: string) => void;

export interface CombineRequest {
  /** The result's name: its suffix decides the form, and the atlas files are named after it. */
  fileName: string;
  selection?: Selection;
  /** Write the model even where nothing merges. */
  evenWithoutGain?: boolean;
  progress?: Progress;
}

export interface Combined {
  plan: PlanSummary;
  /** The model first. */
  files: NamedFile[];
  nodes: { node: string; batches: string[] }[];
  lost: string[];
}

/** Writes the model with its pages, compressing those harder for as long as the file is over its budget. */
async function writeWithin(model: Model, pages: EncodedPage[], fileName: string, limit: number): Promise<NamedFile[]> {
  const { bufferViews } = model.json;
  const viewsWithoutPages = bufferViews.length;
  for (let step = 1; ; step++) {
    bufferViews.length = viewsWithoutPages;
    const images = attachPages(model, pages, fileName);
    const files = writeModel(model, fileName);
    const size = sizeOf(files) + (/\.gltf$/i.test(fileName) ? sizeOf(images) : 0);
    if (size <= limit || step === ENCODER_STEPS || !pages.length) return [...files, ...images];
    pages = await Promise.all(pages.map((page) => encodePage(page, step)));
  }
}

/**
 * Merges a model's meshes and packs its textures. The model is edited in place, and is not usable afterwards.
 *
 *     const { files, plan } = await combineModel(model, resolveOptions(), { fileName: 'level.combined.glb' });
 */
export async function combineModel(
  model: Model,
  options: CombineOptions,
  { fileName, selection, evenWithoutGain, progress }: CombineRequest,
): Promise<Combined> {
  progress?.('Planning');
  const survey = await Survey.of(model, options.atlas);
  const plan = planCombine(survey, options, selection);
  const summary = summarize(survey, options, selection, plan);
  const report = { plan: summary, nodes: mapNodes(survey, summary), lost: listLosses(survey, plan) };
  if (summary.nothingToGain && !evenWithoutGain) return { ...report, files: [] };

  progress?.('Packing textures');
  const keep = findUnused(model.json);
  const sourceAccessors = new Set(options.compression === 'source' ? [] : model.json.accessors);
  const stores = {
    geometry: await GeometryStore.open(model, plan.codec),
    materials: new MaterialStore(model.json, plan.atlases),
  };
  const recompress = stores.geometry.compressView;
  const encodings = await paintPages(stores.materials.pages, survey);
  progress?.('Merging meshes');
  const removedNodes = buildBatches(survey, plan, stores);

  progress?.('Writing');
  prune(model, { removedNodes, keep, fixed: plan.fixed }, recompress);
  if (options.compression !== 'source') {
    transcodeGeometry(model, plan.codec, stores.geometry, sourceAccessors);
    if (options.compression === 'none') await transcodeImages(model);
    prune(model, { removedNodes: new Set(), keep, fixed: plan.fixed }, recompress);
  }
  const used = (await Promise.all(encodings)).filter(({ image }) => model.json.images.includes(image));
  const limit =
    options.compression === 'source' ? budgetFor({ ...plan.before, fileBytes: model.fileBytes }).fileBytes : Infinity;
  return { ...report, files: await writeWithin(model, used, fileName, limit) };
}
