import { meshoptOf } from '../../gltf/model';
import { findUnused, prune } from '../../gltf/prune';
import type { Survey } from '../../scene/survey';
import type { Progress } from '../../util/progress';
import type { Plan } from '../plan/types';
import { buildBatches } from './batches';
import { convertImages } from './convert-images';
import { FeatureStore } from './features';
import { MaterialStore } from './materials';
import type { EncodedPage, Encodings } from './pages';
import { quantizeClips } from './quantize-clips';
import { GeometryStore } from './store';
import { expandViews, recodePrimitives } from './transcode';

export interface Built {
  /** Whether an encoder left other vertices or triangles than it was given. */
  wasWelded: boolean;
  /** The atlas pages that the model uses. Their images have no data yet. */
  pages: EncodedPage[];
}

/** Carries a plan out on its model, which is not usable afterwards for another. `paintPages` comes first. */
export async function buildPlan(survey: Survey, plan: Plan, encodings: Encodings, progress?: Progress): Promise<Built> {
  const { model } = survey;
  const { codec, recodes, isPlain, imageFormat, quantizes } = plan.storage;
  const keep = findUnused(model.json);
  const geometry = await GeometryStore.open(model, codec, quantizes);
  const materials = new MaterialStore(model.json, plan.atlases);

  const features = new FeatureStore(model, survey.scene, plan.hasPartIds);

  await progress?.('Merging meshes');
  if (recodes) await recodePrimitives(survey, plan, geometry);
  const removedNodes = await buildBatches(survey, plan, { geometry, materials, features });

  if (quantizes && !plan.fixed.any.length) quantizeClips(model, geometry.compressor);
  await progress?.('Writing');
  const tidy = (removed: Set<number>): void =>
    prune(model, { removedNodes: removed, keep, fixed: plan.fixed }, geometry.compressor?.compress);
  tidy(removedNodes);
  const expands = codec !== 'meshopt' && model.json.bufferViews.some(meshoptOf);
  if (expands) expandViews(model);
  if (isPlain || imageFormat) await convertImages(model, imageFormat);
  if (expands || isPlain || imageFormat) tidy(new Set());

  const shown = materials.pages.filter(({ image }) => model.json.images.includes(image));
  const pages = await Promise.all(shown.map(async (entry) => ({ ...entry, bytes: await encodings.get(entry.page)! })));
  return { pages, wasWelded: geometry.wasWelded };
}
