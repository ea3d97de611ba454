// The one definition of "these materials are alike", for the report and for Combine. It has two degrees:
// equal materials are interchangeable, and materials that shade alike can become one through an atlas.
import { ANIMATION_POINTER } from '../gltf/animation';
import { FORMAT_EXTENSIONS, imageBytes, imagesOfTexture } from '../gltf/images';
import { REPEAT, setValueAt, texCoordOf, type TextureInfo, texturesOf, valueAt } from '../gltf/materials';
import { extensionOf, type Gltf, hasExtras, isObject, type JsonObject, type Material, type Model } from '../gltf/model';
import { EMISSIVE_STRENGTH, OPTIONAL_EXTENSIONS, SLOTS, TOON } from '../gltf/slots';
import { shaderSettingsOf } from '../gltf/vrm-materials';

const MATERIAL_DEFAULTS = Object.entries({
  'pbrMetallicRoughness/baseColorFactor': [1, 1, 1, 1],
  'pbrMetallicRoughness/metallicFactor': 1,
  'pbrMetallicRoughness/roughnessFactor': 1,
  emissiveFactor: [0, 0, 0],
  alphaMode: 'OPAQUE',
  alphaCutoff: 0.5,
  doubleSided: false,
  extensions: {},
});

interface Cache {
  images: Gltf['images'];
  identity: number[];
  /** For each image, a number that depends on its bytes and not on its place in the file. */
  ranks: number[];
  animated: Set<number>;
  keys: Map<Material | undefined, string>;
}

const caches = new WeakMap<Model, Cache>();

/** Sorting finds equal images without hashing them: most comparisons end at the length or in the first bytes. */
function identifyImages(model: Model): Pick<Cache, 'identity' | 'ranks'> {
  const bytes = model.json.images.map((_, image) => imageBytes(model, image));
  const compare = (a: number, b: number): number =>
    bytes[a].length - bytes[b].length || Buffer.compare(bytes[a], bytes[b]);
  const identity = [...bytes.keys()];
  // Missing images have no bytes, which does not make them equal.
  const sorted = identity.filter((image) => bytes[image].length).sort(compare);
  for (let i = 1; i < sorted.length; i++)
    if (!compare(sorted[i - 1], sorted[i])) identity[sorted[i]] = identity[sorted[i - 1]];
  const ranks = identity.map((image) => -1 - image);
  sorted.forEach((image, rank) => (ranks[image] = identity[image] === image ? rank : ranks[identity[image]]));
  return { identity, ranks };
}

export function animatedMaterials(json: Gltf): Set<number> {
  const pointers = json.animations.flatMap(({ channels }) =>
    channels.map(({ target }) => extensionOf(target, ANIMATION_POINTER)?.pointer),
  );
  return new Set(
    pointers.flatMap((pointer) => /^\/materials\/(\d+)\//.exec(String(pointer))?.slice(1).map(Number) ?? []),
  );
}

function cacheOf(model: Model): Cache {
  const { images } = model.json;
  let cache = caches.get(model);
  if (cache?.images !== images || cache.identity.length !== images.length) {
    caches.set(
      model,
      (cache = { images, ...identifyImages(model), animated: animatedMaterials(model.json), keys: new Map() }),
    );
  }
  return cache;
}

/** For each image, the first image with the same bytes. */
export function imageIdentity(model: Model): number[] {
  return cacheOf(model).identity;
}

function resolveTexture(
  json: Gltf,
  ranks: number[],
  info: TextureInfo & { scale?: number; strength?: number },
): JsonObject {
  const texture = json.textures[info.index];
  const { name, wrapS = REPEAT, wrapT = REPEAT, ...filters } = json.samplers[texture.sampler ?? -1] ?? {};
  const { KHR_texture_transform: transform, ...extensions } = info.extensions ?? {};
  const formats = Object.values(FORMAT_EXTENSIONS);
  return {
    ...info,
    index: imagesOfTexture(json, info.index).map((image) => ranks[image]),
    texCoord: texCoordOf(info),
    scale: info.scale ?? 1,
    strength: info.strength ?? 1,
    extensions,
    transform: [transform?.offset ?? [0, 0], transform?.rotation ?? 0, transform?.scale ?? [1, 1]],
    sampler: { ...filters, wrapS, wrapT },
    textureExtensions: Object.entries(texture.extensions ?? {}).filter(([extension]) => !formats.includes(extension)),
  };
}

function sortKeys(_: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

function computeKey({ json }: Model, { ranks, animated }: Cache, material: Material, index: number): string {
  const resolved = JSON.parse(JSON.stringify({ ...material, name: undefined })) as Material;
  if (!isObject(resolved.pbrMetallicRoughness)) resolved.pbrMetallicRoughness = {};
  if (!hasExtras(resolved)) delete resolved.extras;
  if (resolved.alphaMode !== 'MASK') delete resolved.alphaCutoff;
  for (const [path, value] of MATERIAL_DEFAULTS)
    if (valueAt(resolved, path) === undefined) setValueAt(resolved, path, value);
  for (const { path, info } of texturesOf(material)) setValueAt(resolved, path, resolveTexture(json, ranks, info));
  delete shaderSettingsOf(resolved)?.name;
  return JSON.stringify([resolved, animated.has(index) ? index : undefined], sortKeys);
}

/**
 * Equal for materials that look the same, whatever their names, and for no material that a clip animates.
 * No index means the default material. Keys are cached: ask before editing a material in place.
 */
export function materialKey(model: Model, index: number | undefined): string {
  const cache = cacheOf(model);
  const material = model.json.materials[index ?? -1];
  if (!cache.keys.has(material)) cache.keys.set(material, computeKey(model, cache, material ?? {}, index ?? -1));
  return cache.keys.get(material)!;
}

/** Equal for materials that would be equal but for the red, green and blue of their base colour factor. */
export function untintedKey(model: Model, index: number): string {
  return computeKey(model, cacheOf(model), withoutTint(model.json.materials[index]), index);
}

export function withoutTint(material: Material): Material {
  const alpha = material.pbrMetallicRoughness?.baseColorFactor?.[3] ?? 1;
  return { ...material, pbrMetallicRoughness: { ...material.pbrMetallicRoughness, baseColorFactor: [1, 1, 1, alpha] } };
}

const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);

/** For each extension of a material, the properties that no texel can vary. */
export function constantsOf(material: Material): Record<string, JsonObject> {
  const constants: Record<string, JsonObject> = {};
  for (const [name, data] of Object.entries(material.extensions ?? {}).sort(byKey)) {
    const isDefaultIor = name === 'KHR_materials_ior' && ((data as JsonObject)?.ior ?? 1.5) === 1.5;
    if (isDefaultIor || name === EMISSIVE_STRENGTH) continue;
    const slots = SLOTS.filter(({ extension }) => extension === name);
    const paths = slots.flatMap(({ texture, factors }) => [texture, ...factors.map(({ path }) => path)]);
    const properties = Object.entries(data ?? {}).filter(([key]) => !paths.includes(`extensions/${name}/${key}`));
    constants[name] = Object.fromEntries(properties.sort(byKey));
  }
  return constants;
}

function shadingOf(material: Material, isBlended: boolean): JsonObject {
  const required = Object.entries(constantsOf(material)).filter(([name]) => !OPTIONAL_EXTENSIONS.has(name));
  const extras = hasExtras(material) ? material.extras : null;
  return { blending: isBlended, ...Object.fromEntries(required), extras };
}

/** Equal for materials that differ only in what an atlas can hold. */
export function shadingKey(material: Material, isBlended = material.alphaMode === 'BLEND'): string {
  return JSON.stringify(shadingOf(material, isBlended));
}

function differences(first: JsonObject, second: JsonObject): string[] {
  return Object.keys({ ...first, ...second }).filter(
    (name) => JSON.stringify(first[name]) !== JSON.stringify(second[name]),
  );
}

/** What sets two shading keys apart, in words. MToon has so many settings that they are named one by one. */
export function shadingDifferences(a: string, b: string): string[] {
  const [first, second] = [a, b].map((key) => JSON.parse(key) as JsonObject);
  return differences(first, second).flatMap((name) => {
    const [own, other] = [first[name], second[name]];
    return name.startsWith(TOON) && isObject(own) && isObject(other) ? differences(own, other) : name;
  });
}
