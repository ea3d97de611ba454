import { texCoordOf, texturesOf, valueAt } from '../gltf/materials';
import { labelOf, type Model } from '../gltf/model';
import { TOON_OUTLINE } from '../gltf/slots';
import { materialKey, shadingKey } from '../scene/likeness';
import { readToon } from '../scene/toon/toon';

/** What batching needs to know of a material. */
export interface MaterialTraits {
  /** NO_MATERIAL for the default one. */
  index: number;
  name: string;
  /** The first material that looks the same: often this one. */
  original: number;
  /** Equal for materials that differ only in what an atlas can hold. */
  shading: string;
  /** Equal for materials that turn on the same shader features. */
  variant: string;
  blended: boolean;
  doubleSided: boolean;
  outlined: boolean;
  transmissive: boolean;
  /** The names of the attributes that its shader reads. */
  reads: Set<string>;
}

export const NO_MATERIAL = -1;

function readTraits(model: Model, index: number, original: number): MaterialTraits {
  const stored = model.json.materials[index] ?? {};
  const toon = readToon(model, stored);
  const material = toon?.material ?? stored;
  const { alphaMode = 'OPAQUE', doubleSided = false, extensions = {} } = material;
  const textures = [...texturesOf(stored), ...(toon ? texturesOf(material) : [])];
  // Toon materials declare themselves unlit only as a fallback.
  const lit = toon !== undefined || !extensions.KHR_materials_unlit;
  const reads = new Set(['POSITION', 'COLOR_0', ...textures.map(({ info }) => `TEXCOORD_${texCoordOf(info)}`)]);
  if (lit) reads.add('NORMAL');
  if (lit && (extensions.KHR_materials_anisotropy || textures.some(({ path }) => /normalTexture$/i.test(path))))
    reads.add('TANGENT');
  return {
    index,
    name: index === NO_MATERIAL ? 'default material' : labelOf(material, 'material', index),
    original,
    shading: shadingKey(material),
    variant: [alphaMode, doubleSided, ...Object.keys(extensions).sort(), ...textures.map(({ path }) => path)].join(),
    blended: alphaMode === 'BLEND',
    doubleSided,
    outlined: !!extensions[TOON_OUTLINE],
    transmissive: Number(valueAt(extensions, 'KHR_materials_transmission/transmissionFactor')) > 0,
    reads,
  };
}

/** By material index, with the default material at NO_MATERIAL. */
export function readMaterialTraits(model: Model): Map<number, MaterialTraits> {
  const firstByKey = new Map<string, number>();
  const traits = new Map([[NO_MATERIAL, readTraits(model, NO_MATERIAL, NO_MATERIAL)]]);
  for (const index of model.json.materials.keys()) {
    const key = materialKey(model, index);
    if (!firstByKey.has(key)) firstByKey.set(key, index);
    traits.set(index, readTraits(model, index, firstByKey.get(key)!));
  }
  return traits;
}
