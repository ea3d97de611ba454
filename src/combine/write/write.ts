import { meshoptOf } from '../../gltf/model';
import { findUnused, prune } from '../../gltf/prune';
import { isGltfName, type NamedFile, writeModel } from '../../gltf/write';
import type { Survey } from '../../scene/survey';
import type { Progress } from '../../util/progress';
import type { Plan } from '../plan/types';
import { buildBatches } from './batches';
import { convertImages } from './convert-images';
import { FeatureStore } from './features';
import { MaterialStore } from './materials';
import { attachPages, type EncodedPage, paintPages } from './pages';
import { quantizeClips } from './quantize-clips';
import { GeometryStore } from './store';
import { expandViews, recodePrimitives } from './transcode';

export interface Written {
  /** The model first. */
  files: NamedFile[];
  /** Whether an encoder left other vertices or triangles than it was given. */
  wasWelded: boolean;
}

export interface Built extends Pick<Written, 'wasWelded'> {
  /** The atlas pages that the model uses. Their images have no data yet. */
  pages: EncodedPage[];
}

/** Carries a plan out on its model, which is not usable afterwards for another. */
export async function buildPlan(survey: Survey, plan: Plan, progress?: Progress): Promise<Built> {
  const { model } = survey;
  const { codec, recodes, isPlain, imageFormat, quantizes } = plan.storage;
  const keep = findUnused(model.json);
  const geometry = await GeometryStore.open(model, codec, quantizes);
  const materials = new MaterialStore(model.json, plan.atlases);

  const features = new FeatureStore(model, survey.scene, plan.hasPartIds);
  await progress?.('Packing textures');
  const encodings = await paintPages(materials.pages, survey.images);

  await progress?.('Merging meshes');
  if (recodes) recodePrimitives(survey, plan, geometry);
  const removedNodes = buildBatches(survey, plan, { geometry, materials, features });

  if (quantizes && !plan.fixed.any.length) quantizeClips(model, geometry.compressor);
  await progress?.('Writing');
  const tidy = (removed: Set<number>): void =>
    prune(model, { removedNodes: removed, keep, fixed: plan.fixed }, geometry.compressor?.compress);
  tidy(removedNodes);
  const expands = codec !== 'meshopt' && model.json.bufferViews.some(meshoptOf);
  if (expands) expandViews(model);
  if (isPlain || imageFormat) await convertImages(model, imageFormat);
  if (expands || isPlain || imageFormat) tidy(new Set());

  const pages = (await Promise.all(encodings)).filter(({ image }) => model.json.images.includes(image));
  return { pages, wasWelded: geometry.wasWelded };
}

export async function writePlan(
  survey: Survey,
  plan: Plan,
  { fileName, atlasName }: { fileName: string; atlasName: string },
  progress?: Progress,
): Promise<Written> {
  const { pages, wasWelded } = await buildPlan(survey, plan, progress);
  const images = attachPages(survey.model, pages, atlasName, isGltfName(fileName));
  return { files: [...writeModel(survey.model, fileName), ...images], wasWelded };
}
