import { checkNoImageMissing } from '../../gltf/check-data';
import { decodeDraco } from '../../gltf/draco';
import { cannotKeep, possibleIndices, unknownExtensions } from '../../gltf/extensions';
import { sceneRoots } from '../../gltf/hierarchy';
import { METADATA } from '../../gltf/metadata';
import {
  COLLECTIONS,
  declareExtension,
  extensionOf,
  type Gltf,
  isAvatar,
  type JsonObject,
  mergeData,
  type Model,
} from '../../gltf/model';
import { EXTENSION_LISTS, listOf, openList, type Target, visitReferences } from '../../gltf/references';
import { humanBonesOf } from '../../gltf/vrm';
import { imageIdentity, materialKey } from '../../scene/likeness';
import { cached, unique } from '../../util/collections';
import { ExtensionError } from '../../util/errors';
import { appendAvatar, type Collider, collidersOf, keepMaterialsApart } from './avatars';

/** One input file, inside the joined model. */
export interface Source {
  name: string;
  /** The roots of its scene. */
  roots: number[];
  clips: number[];
  /** It is the avatar that the others join. */
  isAvatar?: boolean;
  /** For a VRM file, the node of each humanoid bone. */
  humanBones: Map<string, number>;
  colliders: Collider[];
  /** The skeleton's bone for some of its own, as the user gave them. Null grafts one. */
  bones?: Record<string, string | null>;
}

function sourceOf({ name, json }: Model, firstClip: number): Source {
  const clips = json.animations.map((_, clip) => firstClip + clip);
  return { name, roots: [...sceneRoots(json)], clips, humanBones: humanBonesOf(json), colliders: collidersOf(json) };
}

export function extensionWithIndices({ json }: Model): string | undefined {
  return unknownExtensions(json).find(({ holder, name }) => possibleIndices(holder.extensions[name]).length)?.name;
}

/** Only the first file keeps its indices, so a file that depends on them goes first. */
function orderByNeed(models: Model[], avatar: Model | undefined): Model[] {
  const [first = models[0], second] = unique([avatar ?? [], models.filter(extensionWithIndices)].flat());
  if (second)
    throw cannotKeep(second, extensionWithIndices(second)!, 'it may hold indices, which change when files are joined');
  return unique([first, ...models]);
}

/** Appends an extension's top-level list, with variants of one name as one. Returns the new index of each item. */
function appendList(whole: Gltf, part: Gltf, target: keyof typeof EXTENSION_LISTS): number[] {
  const items = listOf(part, target) as { name?: string }[];
  if (!items.length) return [];
  const list = openList(whole, target) as { name?: string }[];
  const unmatched = new Set(target === 'variants' ? list.keys() : []);
  return items.map((item) => {
    const same = [...unmatched].find((index) => list[index].name === item.name) ?? -1;
    return unmatched.delete(same) ? same : list.push(item) - 1;
  });
}

/** Tables of two files can stand side by side only under one schema. */
function checkSchemas(whole: Gltf, part: Model): void {
  const [own, theirs] = [whole, part.json].map((json) =>
    extensionOf<{ schema?: JsonObject; schemaUri?: string }>(json, METADATA),
  );
  if (!own || !theirs || !(own.schema ?? own.schemaUri)) return;
  for (const key of ['id', 'name', 'description', 'version']) delete theirs.schema?.[key];
  if (own.schemaUri === theirs.schemaUri && mergeData(structuredClone(own.schema ?? {}), theirs.schema ?? {})) return;
  const advice = `Use --drop-extension ${METADATA} to go on without it.`;
  throw new ExtensionError(`${part.name}: its metadata schema disagrees with another file's. ${advice}`, METADATA);
}

function append(whole: Model, part: Model): Source {
  const { json } = whole;
  const lists = Object.fromEntries(
    Object.keys(EXTENSION_LISTS).map((target) => [
      target,
      appendList(json, part.json, target as keyof typeof EXTENSION_LISTS),
    ]),
  );
  visitReferences(part.json, (index, { target }) =>
    target === 'scenes' ? index : (lists[target as Target]?.[index] ?? index + listOf(json, target).length),
  );
  // Only now: the lists' items hold indices too.
  for (const [extension, key] of Object.values(EXTENSION_LISTS)) delete extensionOf(part.json, extension)?.[key];
  const source = sourceOf(part, json.animations.length);
  checkSchemas(json, part);
  keepMaterialsApart(json, part);
  if (isAvatar(part.json)) appendAvatar(json, part.json);
  const [{ nodes, name, ...shown } = {}] = part.json.scenes.splice(part.json.scene ?? 0, 1);
  for (const name of COLLECTIONS) for (const item of part.json[name]) (json[name] as object[]).push(item);
  const { extras, extensions, asset } = part.json;
  const agreements = [
    mergeData(
      json as unknown as JsonObject,
      JSON.parse(
        JSON.stringify({ extras, extensions, asset: { extras: asset.extras, extensions: asset.extensions } }),
      ) as JsonObject,
    ),
    mergeData(json.scenes[json.scene ?? 0] as unknown as JsonObject, shown),
  ];
  if (agreements.includes(false))
    whole.lost!.push(`Top-level data of ${part.name}, where another file had other values under the same names.`);
  for (const extension of part.json.extensionsUsed ?? [])
    declareExtension(json, extension, !!part.json.extensionsRequired?.includes(extension));
  for (const buffer of part.buffers) whole.buffers.push(buffer);
  part.removed?.forEach((node) => (whole.removed ??= new Set()).add(node));
  part.kept?.forEach((node) => (whole.kept ??= new Set()).add(node));
  for (const image of part.json.images) (whole.imageFiles ??= new Map()).set(image, part.name);
  whole.fileBytes += part.fileBytes;
  return source;
}

/** Comes before anything else looks at the models' accessors, since Draco may add some. */
export async function readyToJoin(models: Model[]): Promise<void> {
  for (const model of models) {
    checkNoImageMissing(model);
    await decodeDraco(model);
  }
}

/** Puts the models into the first of them, each with its own nodes. No scene lists the others' roots yet. */
export async function concatenate(
  models: Model[],
  avatar?: Model,
): Promise<{ model: Model; sources: Map<Model, Source> }> {
  const [model, ...others] = orderByNeed(models, avatar);
  const { json } = model;
  if (!json.scenes.length) json.scenes.push({ nodes: [] });
  model.lost = [];
  const sources = new Map<Model, Source>([[model, { ...sourceOf(model, 0), isAvatar: model === avatar }]]);
  for (const part of others) sources.set(part, append(model, part));
  json.asset.copyright = unique(models.flatMap((part) => part.json.asset.copyright ?? [])).join('\n') || undefined;
  if (models.some(({ expandView }) => expandView)) await (await import('../../gltf/meshopt')).enableMeshopt(model);
  return { model, sources };
}

/** Parts bring their own copies of the images and materials that they share. An avatar's expressions tell its materials apart. */
export function shareCopies(model: Model, mattersByName: (name?: string) => boolean = () => true): void {
  const images = imageIdentity(model);
  const firsts = new Map<string, number>();
  const materials = model.json.materials.map(({ name }, index) =>
    cached(firsts, `${mattersByName(name) && name} ${materialKey(model, index)}`, () => index),
  );
  visitReferences(
    model.json,
    (index, { target }) => (target === 'images' ? images : materials)[index],
    ({ owner, target }) =>
      (owner === 'textures' && target === 'images') ||
      (owner === 'meshes' && target === 'materials' && !isAvatar(model.json)),
  );
}
