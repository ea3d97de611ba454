import type { ImageHeader } from '../gltf/image-header';
import { imageBytes, imageHeader, imagesOfTexture } from '../gltf/images';
import { CLAMP, MIRROR, NEAREST, REPEAT, texCoordOf, textureAt, type TextureInfo, valueAt } from '../gltf/materials';
import { extensionOf, labelOf, type Material, type Model } from '../gltf/model';
import {
  EMISSIVE,
  EMISSIVE_STRENGTH,
  NORMAL,
  OUTLINE_WIDTH,
  RIM,
  type Slot,
  SLOTS,
  toLinear,
  TOON_OUTLINE,
} from '../gltf/slots';
import { qualityOf } from '../image/quality';
import type { ImageStatistics } from '../image/statistics';
import { groupSome, varies } from '../util/collections';
import { imageIdentity } from './likeness';

/** Minification filters from here on read mip levels. */
const FIRST_MIPMAP_FILTER = 9984;
const NEAREST_MIN_FILTERS = [NEAREST, 9984, 9986];
/** Textures that repeat beside textures that are clamped have no period in common. */
export const NO_WRAP = 0;
/** A normal map this close to flat tilts normals by about a degree. */
const NEARLY_NEUTRAL = 0.01;

/** How a surface's vertices find their place in a texture. */
export interface Mapping {
  readonly texCoord: number;
  /** `[a, b, c, d, e, f]`: u' = a u + c v + e, v' = b u + d v + f. */
  readonly transform: number[];
  /** For each axis, the wrap mode that all its textures allow, or `NO_WRAP`. */
  readonly wrap: number[];
  readonly key: string;
}

export interface SlotTexture extends ImageHeader {
  /** The first of the images with these bytes. */
  readonly image: number;
  readonly imageName: string;
  /** The encoder quality of a lossy image, from 0 to 100, where its bytes tell. */
  readonly quality?: number;
  readonly mapping: Mapping;
  readonly wrap: number[];
  readonly magFilter?: number;
  readonly minFilter?: number;
  /** It is unfiltered when magnified. */
  readonly nearest: boolean;
  /** It is unfiltered within a mip level. Some importers then do not filter it at all. */
  readonly minifiesNearest: boolean;
  readonly hasMipmaps: boolean;
  readonly isColour: boolean;
  readonly info: TextureInfo;
}

/** What a material has in one slot. */
export interface SlotValue {
  /** Linear RGBA: what multiplies the texture or, without one, the slot's value. */
  readonly value: number[];
  readonly texture?: SlotTexture;
  /** Normal scale or occlusion strength. */
  readonly strength: number;
  /** Equal for values that put the same texels on a page. */
  readonly key: string;
}

/** A slot is absent where its value has no effect. */
export type SlotValues = ReadonlyMap<Slot, SlotValue>;

/** By image, for those that have been decoded. */
export type KnownImages = ReadonlyMap<number, ImageStatistics>;

export function slotValue(value: number[], texture?: SlotTexture, strength = 1): SlotValue {
  return { value, texture, strength, key: `${value} ${strength} ${texture?.image} ${texture?.wrap}` };
}

export function withValue({ texture, strength }: SlotValue, value: number[]): SlotValue {
  return slotValue(value, texture, strength);
}

export function texturesIn(values: SlotValues, slots: readonly Slot[]): SlotTexture[] {
  return slots.map((slot) => values.get(slot)?.texture).filter((texture) => texture !== undefined);
}

/** The image that an atlas would be made from: the core one, where a texture offers several. */
export function sourceImage(model: Model, info: TextureInfo): number | undefined {
  return imageIdentity(model)[imagesOfTexture(model.json, info.index)[0]];
}

function newMapping(texCoord: number, transform: number[], wrap: number[]): Mapping {
  return { texCoord, transform, wrap, key: [texCoord, transform, wrap].join() };
}

function readMapping(info: TextureInfo, wrap: number[]): Mapping {
  const { offset = [0, 0], rotation = 0, scale = [1, 1] } = info.extensions?.KHR_texture_transform ?? {};
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  const transform = [cos * scale[0], -sin * scale[0], sin * scale[1], cos * scale[1], offset[0], offset[1]];
  return newMapping(texCoordOf(info), transform, wrap);
}

function commonWrap(modes: number[]): number {
  if (!varies(modes, Number)) return modes[0];
  return modes.includes(CLAMP) ? NO_WRAP : MIRROR;
}

/** Gives one mapping to textures whose mappings differ in wrap modes alone, so that they can share a tile. */
function shareMappings(slots: Map<Slot, SlotValue>): void {
  const placeOf = ([, { texture }]: [Slot, SlotValue]): string | undefined =>
    texture && [texture.mapping.texCoord, texture.mapping.transform].join();
  for (const alike of groupSome(slots, placeOf).values()) {
    const textures = alike.map(([, { texture }]) => texture!);
    const wrap = [0, 1].map((axis) => commonWrap(textures.map((texture) => texture.wrap[axis])));
    const mapping = newMapping(textures[0].mapping.texCoord, textures[0].mapping.transform, wrap);
    for (const [slot, own] of alike) slots.set(slot, { ...own, texture: { ...own.texture!, mapping } });
  }
}

function readTexture(model: Model, slot: Slot, info: TextureInfo, image: number): SlotTexture | undefined {
  const { samplers, textures } = model.json;
  const { wrapS = REPEAT, wrapT = REPEAT, magFilter, minFilter } = samplers[textures[info.index].sampler ?? -1] ?? {};
  const header = imageHeader(model, image);
  const mapping = readMapping(info, [wrapS, wrapT]);
  if (!header || !mapping.transform.every(Number.isFinite)) return undefined;
  return {
    ...header,
    image,
    imageName: labelOf(model.json.images[image], 'image', image),
    quality: header.lossless ? undefined : qualityOf(imageBytes(model, image), header.format),
    mapping,
    wrap: mapping.wrap,
    magFilter,
    minFilter,
    nearest: magFilter === NEAREST,
    minifiesNearest: NEAREST_MIN_FILTERS.includes(minFilter!),
    hasMipmaps: (minFilter ?? FIRST_MIPMAP_FILTER) >= FIRST_MIPMAP_FILTER,
    isColour: slot.srgb,
    info,
  };
}

export function emissiveStrengthOf(material: Material): number {
  return extensionOf<{ emissiveStrength?: number }>(material, EMISSIVE_STRENGTH)?.emissiveStrength ?? 1;
}

function readFactors(material: Material, slot: Slot): number[] {
  const value = [1, 1, 1, 1];
  const gain = slot === EMISSIVE ? emissiveStrengthOf(material) : 1;
  for (const { path, channels, default: fallback } of slot.factors) {
    const factor = (valueAt(material, path) ?? fallback) as number | number[];
    channels.forEach((channel, i) => (value[channel] = gain * (Array.isArray(factor) ? (factor[i] ?? 1) : factor)));
  }
  return value;
}

/** For the slots of an extension that a material lacks: the values under which it would look the same with it. */
const SWITCHED_OFF = new Map(
  SLOTS.flatMap((slot) => (slot.off === undefined ? [] : [[slot, slotValue(Array(4).fill(slot.off))]])),
);

/** Importers of MToon 0.x disagree on the colour space of these, so only 0 and 1 may move between factor and texel. */
export const AMBIGUOUS_SLOTS = [EMISSIVE, RIM, OUTLINE_WIDTH];

/** Reads every slot of a material. `fault` says why no atlas can hold it, where that is so. */
export function readSlotValues(
  model: Model,
  material: Material,
  known: KnownImages,
  isLegacyToon = false,
): { slots: Map<Slot, SlotValue>; fault?: string } {
  let fault: string | undefined;

  const read = (slot: Slot): SlotValue | undefined => {
    if (slot.extension && !material.extensions?.[slot.extension]) return SWITCHED_OFF.get(slot);
    const factors = readFactors(material, slot);
    const info = textureAt(material, slot.texture);
    const strength = ((slot.strength && valueAt(info, slot.strength)) ?? 1) as number;
    const isValid = Number.isFinite(strength) && factors.every((factor) => factor >= 0 && factor < Infinity);
    if (!isValid) fault = 'has a factor that is not a valid number';

    const plain = (texel: number[]): SlotValue => slotValue(factors.map((factor, channel) => factor * texel[channel]));
    const mustStay = slot === NORMAL && extensionOf(material, TOON_OUTLINE)?.litByNormalMap;
    if (!info || (strength === 0 && !mustStay) || slot.channels.every((channel) => factors[channel] === 0))
      return plain(slot.neutral);

    const image = sourceImage(model, info);
    const solid = mustStay ? undefined : known.get(image ?? -1)?.solid;
    const isAmbiguous = isLegacyToon && AMBIGUOUS_SLOTS.includes(slot) && solid?.some((stored) => stored % 1);
    if (solid && !slot.directional && !isAmbiguous) {
      return plain(solid.map((stored, channel) => 1 + strength * (toLinear(slot, channel, stored) - 1)));
    }
    if (solid && slot.channels.every((channel) => Math.abs(solid[channel] - slot.neutral[channel]) < NEARLY_NEUTRAL)) {
      return plain(slot.neutral);
    }
    const texture = image === undefined ? undefined : readTexture(model, slot, info, image);
    if (!texture) fault = 'has a texture that Combine cannot read';
    return slotValue(factors, texture, strength);
  };

  const slots = new Map<Slot, SlotValue>();
  for (const slot of SLOTS) {
    const value = read(slot);
    if (value) slots.set(slot, value);
  }
  shareMappings(slots);
  return { slots, fault };
}
