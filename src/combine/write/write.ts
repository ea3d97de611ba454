import { meshoptOf } from '../../gltf/model';
import { findUnused, prune } from '../../gltf/prune';
import { writeModel, type NamedFile } from '../../gltf/write';
import type { Survey } from '../../scene/survey';
import type { Plan } from '../plan/types';
import { buildBatches } from './batches';
import { MaterialStore } from './materials';
import { attachPages, paintPages } from './pages';
import { GeometryStore } from './store';
import { convertImages, expandViews, recodePrimitives } from './transcode';

export interface Written {
  /** The model first. */
  files: NamedFile[];
  /** Whether an encoder left other vertices or triangles than it was given. */
  wasWelded: boolean;
}

/** Carries a plan out on its model, which is not usable afterwards for another. */
export async function writePlan(
  survey: Survey,
  plan: Plan,
  fileName: string,
  progress?: (stage: string) => void,
): Promise<Written> {
  const { model } = survey;
  const { codec, recodes, isPlain } = plan.storage;
  const keep = findUnused(model.json);
  const geometry = await GeometryStore.open(model, codec);
  const materials = new MaterialStore(model.json, plan.atlases);

  progress?.('Packing textures');
  const encodings = await paintPages(materials.pages, survey.images);

  progress?.('Merging meshes');
  if (recodes) recodePrimitives(survey, plan, geometry);
  const removedNodes = buildBatches(survey, plan, { geometry, materials });

  progress?.('Writing');
  const tidy = (removed: Set<number>): void =>
    prune(model, { removedNodes: removed, keep, fixed: plan.fixed }, geometry.compressView);
  tidy(removedNodes);
  const expands = codec !== 'meshopt' && model.json.bufferViews.some(meshoptOf);
  if (expands) expandViews(model);
  if (isPlain) await convertImages(model);
  if (expands || isPlain) tidy(new Set());

  const pages = (await Promise.all(encodings)).filter(({ image }) => model.json.images.includes(image));
  const images = attachPages(model, pages, fileName);
  return { files: [...writeModel(model, fileName), ...images], wasWelded: geometry.wasWelded };
}
