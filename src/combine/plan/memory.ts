import { geometryMemory, type Draw } from '../../scene/draws';
import { accessorBytes, bytesOfFormat, formatOf, type Format } from '../../gltf/accessors';
import type { DracoData } from '../../gltf/draco';
import { mapValues } from '../../gltf/geometry';
import { imageHeader, imagesOfTexture, textureMemory } from '../../gltf/images';
import { imagesOf } from '../../gltf/materials';
import { DRACO, extensionOf, meshoptOf, type Gltf, type Model } from '../../gltf/model';
import { findUnused } from '../../gltf/prune';
import { visitReferences } from '../../gltf/references';
import { atlasMemory } from '../../atlas/layout/placement';
import { cached, groupBy, sum, unique } from '../../util/collections';
import type { ResolvedMaterial } from '../../scene/materials';
import { batchBytes, plainLayout } from './layout';
import type { Batch, Part, Plan } from './types';

/** Equal for batches that rewrite the same primitives of one mesh: its nodes go on sharing the result. */
export function sharingKey(batch: Batch): string | Batch {
  return batch.inPlace ? `${batch.parts[0].draw.mesh}: ${batch.parts.map(({ draw }) => draw.slot)}` : batch;
}

/** The bytes of an instance: translation, rotation and scale. */
const INSTANCE_BYTES = 40;

/** What a draw that is in no batch takes once `--compression none` has rewritten it. */
function plainBytes({ accessors }: Gltf, { primitive: { attributes, targets = [] }, vertices, corners }: Draw): number {
  const formatsOf = (set: Record<string, number> = {}): Record<string, Format> =>
    mapValues(set, (accessor) => formatOf(accessors[accessor]));
  return batchBytes({
    layout: plainLayout({
      attributes: formatsOf(attributes),
      targets: formatsOf(targets[0]),
      rescalesPositions: false,
    }),
    vertices,
    corners,
    morphTargets: targets,
  });
}

export function geometryAfter(
  json: Gltf,
  { batches, untouched, instanceSets }: Pick<Plan, 'batches' | 'untouched' | 'instanceSets'>,
  plainOnly: boolean,
): number {
  const left = untouched.map(({ draw }) => draw);
  const rewritten = plainOnly ? left : [];
  const built =
    sum(groupBy(batches, sharingKey).values(), ([batch]) => batchBytes(batch)) +
    sum(groupBy(rewritten, ({ primitive }) => primitive).values(), ([draw]) => plainBytes(json, draw));
  // A node keeps its instances, whatever becomes of its primitives.
  const instanced = [...batches.map(({ parts }) => parts[0].draw), ...rewritten].flatMap((draw) =>
    draw.instances ? [{ ...draw, primitive: { attributes: {} } }] : [],
  );
  return (
    built +
    geometryMemory(json, [...(plainOnly ? [] : left), ...instanced]) +
    INSTANCE_BYTES * sum(instanceSets, ({ nodes }) => nodes.length)
  );
}

/** How many more bytes of vertices and indices the file must hold, before compression. Morph targets are left out, since their padding is not stored. */
export function storedGrowth(
  json: Gltf,
  draws: Draw[],
  { batches, untouched, codec }: Pick<Plan, 'batches' | 'untouched' | 'codec'>,
): number {
  const bytesOf = (own: Draw[]): number =>
    geometryMemory(
      json,
      own.map((draw) =>
        draw.primitive.targets ? { ...draw, primitive: { ...draw.primitive, targets: undefined } } : draw,
      ),
    );
  // A codec stores filled-in attributes and wider indices for next to nothing.
  const ownBytes = ({ geometry: { count, attributes, indices } }: Part): number =>
    count * sum(Object.values(attributes), bytesOfFormat) + 2 * indices.length;
  const built = sum(groupBy(batches, sharingKey).values(), ([batch]) =>
    codec === 'none' ? batchBytes({ ...batch, morphTargets: [] }) : sum(batch.parts, ownBytes),
  );
  return built + bytesOf(untouched.map(({ draw }) => draw)) - bytesOf(draws);
}

/** How many bytes of the file the draws' geometry takes, for each byte that it takes in memory. */
export function geometryFileRatio(json: Gltf, draws: Draw[]): number {
  let [stored, memory] = [0, 0];
  for (const primitive of unique(draws.map((draw) => draw.primitive))) {
    const draco = extensionOf<DracoData>(primitive, DRACO);
    if (draco) stored += json.bufferViews[draco.bufferView].byteLength;
    for (const index of [
      ...Object.values(primitive.attributes),
      ...(primitive.indices === undefined ? [] : [primitive.indices]),
    ]) {
      const accessor = json.accessors[index];
      const view = json.bufferViews[accessor.bufferView ?? -1];
      memory += accessorBytes(accessor);
      if (view && !draco) stored += (accessorBytes(accessor) * (meshoptOf(view) ?? view).byteLength) / view.byteLength;
    }
  }
  return memory ? stored / memory : 1;
}

/** For each image that only the given draws show, the looks that hold it. Other images stay whatever the plan does. */
export function findHolders(
  model: Model,
  drawsOf: Map<ResolvedMaterial, Draw[]>,
  allDraws: Draw[],
): Map<number, ResolvedMaterial[]> {
  const { json } = model;
  const holders = new Map<number, ResolvedMaterial[]>();
  if (!json.images.length) return holders;
  const free = new Set([...drawsOf.values()].flat());
  const freeMeshes = new Set([...free].map(({ mesh }) => mesh));
  const usedMaterials = new Set<number | undefined>();
  for (const [resolved, draws] of drawsOf) {
    const materials = unique(draws.map(({ primitive }) => primitive.material));
    materials.forEach((material) => usedMaterials.add(material));
    for (const image of unique(materials.flatMap((material) => imagesOf(json, json.materials[material ?? -1]))))
      cached(holders, image, () => []).push(resolved);
  }
  const staying = [
    ...allDraws.filter((draw) => !free.has(draw)).map(({ primitive }) => primitive.material),
    ...json.meshes.flatMap(({ primitives }, mesh) =>
      freeMeshes.has(mesh) ? [] : primitives.map(({ material }) => material),
    ),
    ...json.materials.map((_, material) => (usedMaterials.has(material) ? undefined : material)),
  ];
  for (const material of unique(staying))
    for (const image of imagesOf(json, json.materials[material ?? -1])) holders.delete(image);
  const unused = findUnused(json);
  json.textures.forEach(
    (texture, index) => unused.has(texture) && imagesOfTexture(json, index).forEach((image) => holders.delete(image)),
  );
  visitReferences(
    json,
    (index, { target }) =>
      (target === 'images' ? [index] : imagesOfTexture(json, index)).forEach((image) => holders.delete(image)),
    ({ owner, target }) => owner === 'root' && (target === 'images' || target === 'textures'),
  );
  return holders;
}

export function textureAfter(
  model: Model,
  holders: Map<number, ResolvedMaterial[]>,
  { batches, untouched, atlases }: Pick<Plan, 'batches' | 'untouched' | 'atlases'>,
  plainOnly: boolean,
): number {
  const { json } = model;
  const materials = unique([
    ...untouched.map(({ draw }) => draw.primitive.material),
    ...batches.flatMap(({ atlas, parts }) =>
      atlas ? [] : [parts[0].tint ? parts[0].material.index : parts[0].draw.primitive.material],
    ),
  ]);
  const live = new Set([
    ...materials.flatMap((material) => imagesOf(json, json.materials[material ?? -1])),
    ...atlases.flatMap(({ shared }) =>
      [...shared.values()].flatMap(({ texture }) => (texture ? imagesOfTexture(json, texture.info.index) : [])),
    ),
  ]);
  // Plain glTF keeps one image for each texture, as PNG or JPEG.
  const dropped = new Set(
    plainOnly ? json.textures.flatMap((_, texture) => imagesOfTexture(json, texture).slice(1)) : [],
  );
  const kept = sum(json.images.keys(), (image) => {
    const header = (live.has(image) || !holders.has(image)) && !dropped.has(image) && imageHeader(model, image);
    return header ? textureMemory(plainOnly ? { ...header, format: 'png' } : header) : 0;
  });
  return Math.round(kept + sum(atlases, atlasMemory));
}
