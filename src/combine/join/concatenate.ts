import { InputError } from '../../gltf/errors';
import { cannotKeep, possibleIndices, unknownExtensions } from '../../gltf/extensions';
import { sceneRoots } from '../../gltf/hierarchy';
import { COLLECTIONS, declareExtension, isObject, type Gltf, type JsonObject, type Model } from '../../gltf/model';
import { EXTENSION_LISTS, listOf, visitReferences, type Target } from '../../gltf/references';
import { unique } from '../../util/collections';

/** One input file, inside the joined model. */
export interface Source {
  name: string;
  /** The roots of its scene. */
  roots: number[];
  clips: number[];
}

/** Fills `target` with what it lacks of `source`. Returns false where both have a value and the values differ. */
export function mergeData(target: JsonObject, source: JsonObject): boolean {
  let agrees = true;
  for (const [key, value] of Object.entries(source)) {
    const own = Object.hasOwn(target, key) ? target[key] : undefined;
    if (own === undefined)
      Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
    else if (isObject(own) && isObject(value)) agrees = mergeData(own, value) && agrees;
    else agrees &&= JSON.stringify(own) === JSON.stringify(value);
  }
  return agrees;
}

const isVrm = ({ json }: Model): boolean => !!(json.extensions?.VRM ?? json.extensions?.VRMC_vrm);

function extensionWithIndices({ json }: Model): string | undefined {
  return unknownExtensions(json).find(({ holder, name }) => possibleIndices(holder.extensions[name]).length)?.name;
}

/** Only the first file keeps its indices, so a file that depends on them goes first. */
function orderByNeed(models: Model[]): Model[] {
  const [first, second] = models.filter((model) => isVrm(model) || extensionWithIndices(model));
  if (!second) return unique([first ?? models[0], ...models]);
  const blocked = [second, first].find(extensionWithIndices);
  if (blocked)
    throw cannotKeep(
      blocked,
      extensionWithIndices(blocked)!,
      'it may hold indices, which change when files are joined',
    );
  throw new InputError(
    `${second.name}: it is a VRM avatar, and so is ${first.name}. One model can be only one avatar.`,
  );
}

/** Appends an extension's top-level list, with variants of one name as one. Returns the new index of each item. */
function appendList(whole: Gltf, part: Gltf, target: keyof typeof EXTENSION_LISTS): number[] {
  const items = listOf(part, target) as { name?: string }[];
  if (!items.length) return [];
  const [extension, key] = EXTENSION_LISTS[target];
  const list = ((((whole.extensions ??= {})[extension] ??= {}) as JsonObject)[key] ??= []) as { name?: string }[];
  delete (part.extensions![extension] as JsonObject)[key];
  const unmatched = new Set(target === 'variants' ? list.keys() : []);
  return items.map((item) => {
    const same = [...unmatched].find((index) => list[index].name === item.name) ?? -1;
    return unmatched.delete(same) ? same : list.push(item) - 1;
  });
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
  const source = {
    name: part.name,
    roots: sceneRoots(part.json),
    clips: part.json.animations.map((_, clip) => clip + json.animations.length),
  };
  const [{ nodes, name, ...shown } = {}] = part.json.scenes.splice(part.json.scene ?? 0, 1);
  for (const collection of COLLECTIONS)
    (json[collection] as object[]) = (json[collection] as object[]).concat(part.json[collection]);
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
  whole.buffers = whole.buffers.concat(part.buffers);
  whole.fileBytes += part.fileBytes;
  return source;
}

/** Puts the models into the first of them, each with its own nodes. No scene lists the others' roots yet. */
export function concatenate(models: Model[]): { model: Model; sources: Map<Model, Source> } {
  const [model, ...others] = orderByNeed(models);
  const { json } = model;
  if (!json.scenes.length) json.scenes.push({ nodes: [] });
  model.lost = [];
  const sources = new Map([[model, { name: model.name, roots: sceneRoots(json), clips: [...json.animations.keys()] }]]);
  for (const part of others) sources.set(part, append(model, part));
  json.asset.copyright = unique(models.flatMap((part) => part.json.asset.copyright ?? [])).join('\n') || undefined;
  // VRM 0.x wants an entry for every material.
  const shading = (json.extensions?.VRM as { materialProperties?: object[] } | undefined)?.materialProperties;
  shading?.push(...json.materials.slice(shading.length).map(({ name }) => ({ name, shader: 'VRM_USE_GLTFSHADER' })));
  return { model, sources };
}
