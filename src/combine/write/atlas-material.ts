import { factorsOf } from '../../atlas/layout/factors';
import { glowScaleOf } from '../../atlas/layout/traits';
import type { Atlas, Layer, Page } from '../../atlas/layout/types';
import { CLAMP, LINEAR, setValueAt } from '../../gltf/materials';
import { declareExtension, type Gltf, hasExtras, type JsonObject, type Material } from '../../gltf/model';
import { CLEARCOAT_NORMAL, EMISSIVE, EMISSIVE_STRENGTH, type Slot, SLOTS } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { type SlotTexture, texturesIn } from '../../scene/slot-values';
import { writeToon } from '../../scene/toon/toon';
import { max } from '../../util/collections';

/** The texture of each page. */
export type PageTextures = Map<Page, number>;

/**
 * The sampler that a page's sources had, but clamped where tiles carry their own wrapping. Godot samples a whole
 * material with one sampler, so what a page is free to choose, it takes from the material's other textures.
 */
export function samplerOf({ shared, layers }: Atlas, layer: Layer, page: Page): JsonObject {
  const texturesOn = ({ tileSets }: Layer, slots: Slot[]): SlotTexture[] =>
    tileSets.flatMap(({ values, used }) => (used ? texturesIn(values, slots) : []));
  const [own] = texturesOn(layer, page.slots);
  const [passedThrough] = texturesIn(shared, SLOTS);
  const [other] = layers.flatMap((any) => texturesOn(any, any.slots));
  const { magFilter, minFilter } = own ?? other ?? passedThrough ?? { magFilter: LINEAR, minFilter: LINEAR };
  const [wrapS, wrapT] = (layer.inlay ? (own ?? other) : passedThrough)?.wrap ?? [CLAMP, CLAMP];
  return { magFilter, minFilter, wrapS, wrapT };
}

function writeFactors(json: Gltf, { sources }: Atlas, material: Material, slot: Slot, value: number[]): void {
  const strength = slot === EMISSIVE ? max(sources, (source) => glowScaleOf(source.material)) || 1 : 1;
  if (strength > 1) {
    setValueAt(material, `extensions/${EMISSIVE_STRENGTH}/emissiveStrength`, strength);
    declareExtension(json, EMISSIVE_STRENGTH, false);
  }
  for (const { path, channels, default: fallback } of slot.factors) {
    const parts = channels.map((channel) => value[channel] / strength);
    if (parts.join() !== String(fallback)) setValueAt(material, path, Array.isArray(fallback) ? parts : parts[0]);
  }
}

/** What a batch needs of its material, beyond the atlas. A batch pays only for the features that its own parts use. */
export interface MaterialState {
  alphaMode: ResolvedMaterial['alphaMode'];
  doubleSided: boolean;
  /** That map is valid only on a mesh with a tangent space, which a batch without it may lack. */
  hasClearcoatNormals: boolean;
  constants: ResolvedMaterial['constants'];
}

export function atlasMaterial(json: Gltf, atlas: Atlas, state: MaterialState, textures: PageTextures): Material {
  const material: Material = { pbrMetallicRoughness: {} };
  if (Object.keys(state.constants).length) material.extensions = structuredClone(state.constants);
  for (const slot of SLOTS.filter(({ extension }) => !extension || state.constants[extension])) {
    if (slot === CLEARCOAT_NORMAL && !state.hasClearcoatNormals) continue;
    const shared = atlas.shared.get(slot);
    if (shared) {
      writeFactors(json, atlas, material, slot, shared.value);
      if (shared.texture) setValueAt(material, slot.texture, structuredClone(shared.texture.info));
      continue;
    }
    const layer = atlas.layers.find(({ slots }) => slots.includes(slot))!;
    const { factor, strength } = factorsOf(layer, slot);
    writeFactors(json, atlas, material, slot, factor);
    const info: JsonObject = {
      index: textures.get(layer.pages.find(({ slots }) => slots.includes(slot))!),
      texCoord: layer.texCoord || undefined,
    };
    if (strength !== 1) info[slot.strength!] = strength;
    setValueAt(material, slot.texture, info);
  }
  if (state.alphaMode !== 'OPAQUE') material.alphaMode = state.alphaMode;
  if (state.alphaMode === 'MASK') material.alphaCutoff = atlas.cutoff;
  if (state.doubleSided) material.doubleSided = true;
  const source = json.materials[atlas.sources[0].material.index ?? -1] ?? {};
  if (hasExtras(source)) material.extras = source.extras;
  return writeToon(material);
}
