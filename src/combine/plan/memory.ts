// What a draft costs. The written file has exactly these figures, unless Draco welds some of it.
import type { AtlasDesign } from '../../atlas/layout/types';
import { bytesOfFormat, formatOf } from '../../gltf/accessors';
import { accessorsOf, storedBytes } from '../../gltf/geometry';
import { imageHeader, imageMemory, imagesOfTexture, textureMemory } from '../../gltf/images';
import { imagesOf } from '../../gltf/materials';
import type { Model } from '../../gltf/model';
import { findUnused } from '../../gltf/prune';
import { visitReferences } from '../../gltf/references';
import { SLOTS } from '../../gltf/slots';
import { instanceAttributes, offstagePrimitives, trianglesOf, type Draw, type Scene } from '../../scene/draws';
import { texturesIn } from '../../scene/slot-values';
import { distinct, groupBy, sum, unique } from '../../util/collections';
import type { Candidates, Inventory } from './candidates';
import type { Draft } from './draft';
import { batchBytes } from './layout';
import type { BatchDraft, UntouchedDraw } from './types';

/** Translation, rotation and scale, as floats. */
const INSTANCE_BYTES = 40;

/** Equal for batches that rewrite the same primitives of one mesh: its nodes go on sharing the result. */
export function sharingKey(batch: BatchDraft): string | BatchDraft {
  return batch.inPlace ? `${batch.parts[0].draw.mesh}: ${batch.parts.map(({ draw }) => draw.slot)}` : batch;
}

export const batchesOf = ({ draws }: Draft): BatchDraft[] => draws.flatMap(({ batch }) => batch ?? []);

function untouchedOf({ pinned }: Inventory, { draws }: Draft): Draw[] {
  return [...pinned.map(({ draw }) => draw), ...draws.flatMap(({ batch, parts }) => (batch ? [] : parts[0].draw))];
}

export function geometryAfter(inventory: Inventory, draft: Draft): number {
  const { survey, recoding } = inventory;
  const { json } = survey.model;
  const primitives = distinct(untouchedOf(inventory, draft), ({ primitive }) => primitive);
  const inDraco = new Set(primitives.flatMap((primitive) => recoding?.dracoGeometry.get(primitive) ?? []));
  // A node keeps its instances, whatever becomes of its primitives.
  const instanced = survey.scene.draws.filter(({ instances, corners }) => instances !== undefined && corners);
  const accessors = new Set([
    ...primitives.filter((primitive) => !recoding?.dracoGeometry.has(primitive)).flatMap(accessorsOf),
    ...instanced.flatMap(({ node }) => instanceAttributes(json, node)),
  ]);
  const bytesOfAccessor = (index: number): number =>
    json.accessors[index].count * bytesOfFormat(recoding?.formats.get(index) ?? formatOf(json.accessors[index]));
  return (
    sum(groupBy(batchesOf(draft), sharingKey).values(), ([batch]) => batchBytes(batch)) +
    sum(accessors, bytesOfAccessor) +
    sum(inDraco, storedBytes) +
    sum(draft.instanceSets, ({ nodes }) => nodes.length * INSTANCE_BYTES)
  );
}

export function trianglesAfter({ survey }: Inventory, draft: Draft): number {
  const usesOf = new Map(draft.instanceSets.map(({ nodes }) => [nodes[0], nodes.length]));
  const added = sum(batchesOf(draft), ({ parts, corners }) => {
    const [{ draw }] = parts;
    return ((corners - sum(parts, (part) => part.draw.corners)) / 3) * (usesOf.get(draw.node) ?? draw.instances ?? 1);
  });
  return trianglesOf(survey.scene.draws) + added;
}

/** The images that something other than a free draw needs. */
export function findStayingImages({ json }: Model, scene: Scene, pinned: readonly UntouchedDraw[]): Set<number> {
  if (!json.images.length) return new Set();
  const unused = findUnused(json);
  const staying = { images: new Set<number>(), textures: new Set<number>(), materials: new Set<number | undefined>() };
  for (const [name, indices] of Object.entries(staying)) {
    json[name as keyof typeof staying].forEach((item, index) => unused.has(item) && indices.add(index));
  }
  visitReferences(
    json,
    (index, { target }) => void staying[target as keyof typeof staying].add(index),
    ({ owner, target, extension }) =>
      target in staying && (owner === 'root' || (target === 'materials' && !!extension)),
  );
  if (json.extensions?.VRM) json.materials.forEach((_, index) => staying.materials.add(index));
  for (const { material } of [...offstagePrimitives(json, scene), ...pinned.map(({ draw }) => draw.primitive)])
    staying.materials.add(material);
  return new Set([
    ...staying.images,
    ...[...staying.textures].flatMap((texture) => imagesOfTexture(json, texture)),
    ...[...staying.materials].flatMap((material) => imagesOf(json, json.materials[material ?? -1])),
  ]);
}

export const atlasesOf = (draft: Draft): AtlasDesign[] => unique(batchesOf(draft).flatMap(({ atlas }) => atlas ?? []));

/** The memory of the source's images that the draft keeps. */
export function imagesAfter({ survey: { model }, stayingImages, options }: Candidates, draft: Draft): number {
  const { json } = model;
  const materials = draft.draws.flatMap(({ batch, parts: [first] }) =>
    batch?.atlas ? [] : [batch?.addsTints ? first.material.index : first.draw.primitive.material],
  );
  const sharedTextures = atlasesOf(draft).flatMap(({ shared }) => texturesIn(shared, SLOTS));
  const live = new Set([
    ...stayingImages,
    ...unique(materials).flatMap((material) => imagesOf(json, json.materials[material ?? -1])),
    ...sharedTextures.flatMap(({ info }) => imagesOfTexture(json, info.index)),
  ]);
  if (options.compression !== 'none') return sum(live, (image) => imageMemory(model, image));

  // Plain glTF keeps one image for each texture, as PNG or JPEG.
  for (const texture of json.textures.keys())
    for (const image of imagesOfTexture(json, texture).slice(1)) live.delete(image);
  const headers = [...live].flatMap((image) => imageHeader(model, image) ?? []);
  return sum(headers, (header) => textureMemory({ ...header, format: 'png' }));
}
