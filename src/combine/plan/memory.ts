// What a draft costs. The written file has exactly these figures, unless Draco welds some of it.
import { bytesOfFormat, floats, type Format, formatOf } from '../../gltf/accessors';
import { accessorsOf, storedBytes } from '../../gltf/geometry';
import { imagesOfTexture } from '../../gltf/images';
import { imagesOf } from '../../gltf/materials';
import { SLOTS } from '../../gltf/slots';
import { instanceAttributes, type Scene, trianglesOf } from '../../scene/draws';
import { texturesIn } from '../../scene/slot-values';
import { matcapImagesOf } from '../../scene/toon/toon';
import { distinct, groupBy, sum } from '../../util/collections';
import type { Candidates } from './candidates';
import type { Draft } from './draft';
import { batchBytes } from './layout';
import type { BatchDraft } from './types';

/** Translation, rotation and scale, as floats. */
const INSTANCE_BYTES = 40;

/** Equal for batches that rewrite the same primitives of one mesh: its nodes go on sharing the result. */
export function sharingKey(batch: BatchDraft): string | BatchDraft {
  return batch.inPlace ? `${batch.parts[0].draw.mesh}: ${batch.parts.map(({ draw }) => draw.slot)}` : batch;
}

export function geometryAfter({ survey, storage, pinned, options }: Candidates, draft: Draft): number {
  const { json } = survey.model;
  const alone = draft.draws.flatMap(({ batch, parts }) => (batch ? [] : parts[0]));
  const primitives = distinct([...pinned, ...alone], ({ draw }) => draw.primitive);
  const inDraco = new Set(primitives.flatMap((primitive) => storage.dracoGeometry.get(primitive) ?? []));
  const accessors = new Set(
    primitives.filter((primitive) => !storage.dracoGeometry.has(primitive)).flatMap(accessorsOf),
  );
  // A node keeps its instances, whatever becomes of its primitives.
  for (const { node, instances, corners } of survey.scene.draws) {
    if (instances && corners && !survey.model.removed?.has(json.nodes[node]))
      instanceAttributes(json, node).forEach((index) => accessors.add(index));
  }
  const formatAt = (index: number): Format => storage.formats.get(index) ?? formatOf(json.accessors[index]);
  const passedThrough = sum(accessors, (index) => json.accessors[index].count * bytesOfFormat(formatAt(index)));
  const built = sum(groupBy(draft.batches, sharingKey).values(), ([batch]) => batchBytes(batch));
  const instanceBytes = INSTANCE_BYTES + (options.partIds ? bytesOfFormat(floats(1)) : 0);
  const instances = sum(draft.instanceSets, ({ uses }) => uses.length * instanceBytes);
  return passedThrough + sum(inDraco, storedBytes) + built + instances;
}

export function trianglesAfter({ draws }: Scene, { batches, instanceSets }: Draft): number {
  const usesOf = new Map(instanceSets.map(({ uses }) => [uses[0].draw.node, uses.length]));
  const added = sum(batches, ({ parts, corners }) => {
    const { node, instances = 1 } = parts[0].draw;
    return (
      ((corners - sum(parts, ({ draw, pieceCorners }) => pieceCorners ?? draw.corners)) / 3) *
      (usesOf.get(node) ?? instances)
    );
  });
  return trianglesOf(draws) + added;
}

/** The memory of the source's images that the draft keeps. */
export function imagesAfter({ survey, storage }: Candidates, { draws, atlases }: Draft): number {
  const { json } = survey.model;
  const outside = draws.filter(({ batch }) => !batch?.atlas);
  const materials = distinct(outside, ({ batch, parts: [{ material, draw }] }) =>
    batch?.addsTints ? material.index : draw.primitive.material,
  );
  const shared = atlases.flatMap((atlas) => texturesIn(atlas.shared, SLOTS));
  const live = new Set([
    ...materials.flatMap((material) => imagesOf(json, json.materials[material ?? -1])),
    ...atlases.flatMap(({ sources }) => matcapImagesOf(json, sources[0].material.constants)),
    ...shared.flatMap(({ info }) => imagesOfTexture(json, info.index)),
  ]);
  return storage.stayingBytes + sum(live, (image) => storage.freeableBytes[image]);
}
