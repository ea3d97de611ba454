import type { Gltf } from '../gltf/model';
import { memoryOf, trianglesOf } from '../scene/draws';
import { distinct, sum } from '../util/collections';
import type { Analysis } from './analysis';
import { RESIDENT_DRAWER } from './methods';
import { vertexBytes, type InspectedPart } from './parts';
import type { Stats } from './report-types';

export function boneCount(json: Gltf, parts: InspectedPart[]): number {
  return new Set(distinct(parts, ({ draw }) => draw.skin).flatMap((skin) => json.skins[skin ?? -1]?.joints ?? [])).size;
}

/** The uses of a mesh, after its first, that static batching would give vertices of their own. */
export function staticCopies({ parts, estimates }: Analysis): InspectedPart[] {
  const sizes = estimates.static?.sizes;
  return sizes ? parts.filter(({ draw, geometry }) => geometry !== draw.index && sizes[draw.index] > 1) : [];
}

export function readStats(analysis: Analysis): Stats {
  const { model, draws, parts, estimates, automatic, plan } = analysis;
  const materials = distinct(parts, ({ material }) => material);
  return {
    draws: draws.length,
    batches: Object.fromEntries(Object.entries(estimates).map(([kind, { calls }]) => [kind, calls])),
    savedByBatching: draws.length - (automatic?.calls ?? draws.length),
    materialSwitches: materials.length,
    ...(automatic?.method === RESIDENT_DRAWER && { srpBatches: distinct(materials, ({ variant }) => variant).length }),
    triangles: trianglesOf(draws),
    vertices: sum(draws, ({ vertices, instances }) => vertices * (instances ?? 1)),
    skinnedVertices: sum(draws, ({ vertices, skin }) => (skin === undefined ? 0 : vertices)),
    bones: boneCount(model.json, parts),
    ...memoryOf(model, draws),
    ...(estimates.static && { staticBatchingBytes: sum(staticCopies(analysis), vertexBytes) }),
    ...(plan && {
      afterCombine: { ...plan.after, draws: plan.drawsAfter, offers: plan.offers, nothingToGain: plan.nothingToGain },
    }),
  };
}
