import type { ImageHeader } from '../gltf/image-header';
import { imageBytes, imageHeader, imagesOfTexture } from '../gltf/images';
import { REPEAT, texCoordOf, textureAt, valueAt, type TextureInfo } from '../gltf/materials';
import { extensionOf, labelOf, VARIANTS, type JsonObject, type Material, type Model } from '../gltf/model';
import {
  ANISOTROPY,
  CLEARCOAT_NORMAL,
  EMISSIVE,
  EMISSIVE_STRENGTH,
  NORMAL,
  SLOTS,
  THICKNESS,
  toLinear,
  TRANSMISSION,
  type Slot,
} from '../gltf/slots';
import type { Reason } from '../report/summary';
import { cached } from '../util/collections';
import type { Draw } from './draws';
import { constantsOf, imageIdentity, materialKey, shadingKey } from './likeness';

export const NEAREST = 9728;

/** How a surface's vertices find their place in a texture. */
export interface Mapping {
  texCoord: number;
  /** `[a, b, c, d, e, f]`: u' = a u + c v + e, v' = b u + d v + f. */
  transform: number[];
  wrap: number[];
  key: string;
}

export interface SlotTexture extends ImageHeader {
  /** The first of the images with these bytes. */
  image: number;
  fileBytes: number;
  mapping: Mapping;
  nearest: boolean;
  isColour: boolean;
  info: TextureInfo;
}

export interface SlotValue {
  /** Linear RGBA: what multiplies the texture or, without one, the slot's value. */
  value: number[];
  texture?: SlotTexture;
  /** Normal scale or occlusion strength. */
  strength: number;
  /** Set by `valueKey`. */
  key?: string;
}

/** A material as it shows on a primitive. Materials that look alike are one Look. */
export interface ResolvedMaterial {
  id: number;
  name: string;
  /** The first material with this look; undefined for glTF's default material. */
  index: number | undefined;
  /** A slot is absent where its value has no effect. */
  slots: Map<Slot, SlotValue>;
  textures: SlotTexture[];
  alphaMode: 'OPAQUE' | 'MASK' | 'BLEND';
  /** The texture alpha below which a masked surface is cut away. */
  cutoff: number;
  doubleSided: boolean;
  /** Each extension's properties that no texture can vary. */
  constants: Record<string, JsonObject>;
  /** Looks of different families never become one material. */
  shading: string;
  /** Looks share an atlas only if they agree on each demand that both make. */
  traits: Record<string, string | number>;
  /** It reads directions from a texture and has no tangents, so renderers derive them from its UVs. */
  derivesTangents: boolean;
  /** It has a volume, whose thickness scales with the node. */
  isThick: boolean;
  /** It is blended or transmissive, so engines sort it. */
  isSeeThrough: boolean;
  /** Why its material must stay as it is. */
  fixed?: Reason;
}

function readMapping(info: TextureInfo, wrap: number[]): Mapping {
  const { offset = [0, 0], rotation = 0, scale = [1, 1] } = info.extensions?.KHR_texture_transform ?? {};
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  const transform = [cos * scale[0], -sin * scale[0], sin * scale[1], cos * scale[1], offset[0], offset[1]];
  const texCoord = texCoordOf(info);
  return { texCoord, transform, wrap, key: [texCoord, transform, wrap].join() };
}

/** The image that an atlas would be made from: the core one, where a texture offers several. */
export function sourceImage(model: Model, info: TextureInfo): number | undefined {
  return imageIdentity(model)[imagesOfTexture(model.json, info.index)[0]];
}

/** The one colour of each image that has only one, as stored RGBA from 0 to 1. */
export type Solids = Map<number, number[]>;

class MaterialReader {
  readonly traits: ResolvedMaterial['traits'] = {};
  /** Why no atlas can hold the material's textures. */
  fault: string | undefined;

  constructor(
    private readonly model: Model,
    private readonly material: Material,
    private readonly solids: Solids,
  ) {}

  readSlot(slot: Slot): SlotValue | undefined {
    const value = [1, 1, 1, 1];
    if (slot.extension && !this.material.extensions?.[slot.extension])
      return slot.off === undefined ? undefined : { value: value.fill(slot.off), strength: 1 };
    for (const { path, channels, default: fallback } of slot.factors) {
      const factor = [valueAt(this.material, path) ?? fallback].flat() as number[];
      channels.forEach((channel, i) => (value[channel] = factor[i] ?? 1));
    }
    if (slot === EMISSIVE)
      for (const channel of slot.channels)
        value[channel] *=
          extensionOf<{ emissiveStrength?: number }>(this.material, EMISSIVE_STRENGTH)?.emissiveStrength ?? 1;
    const info = textureAt(this.material, slot.texture);
    const strength = ((slot.strength && (info as JsonObject | undefined)?.[slot.strength]) ?? 1) as number;
    if (![...value, strength].every(Number.isFinite) || value.some((part) => part < 0))
      this.fault = 'has a factor that is not a valid number';
    const plain = (texel: number[]): SlotValue => ({
      value: value.map((part, channel) => part * texel[channel]),
      strength: 1,
    });
    if (!info || strength === 0 || slot.channels.every((channel) => value[channel] === 0)) return plain(slot.neutral);
    const image = sourceImage(this.model, info);
    const solid = this.solids.get(image ?? -1);
    if (solid && !slot.directional)
      return plain(solid.map((stored, channel) => 1 + strength * (toLinear(slot, channel, stored) - 1)));
    if (solid && slot.channels.every((channel) => Math.abs(solid[channel] - slot.neutral[channel]) < 0.01))
      return plain(slot.neutral);
    return { value, strength, texture: this.readTexture(slot, info, image) };
  }

  private readTexture(slot: Slot, info: TextureInfo, image: number | undefined): SlotTexture | undefined {
    const { json } = this.model;
    const header = image === undefined ? undefined : imageHeader(this.model, image);
    const {
      wrapS = REPEAT,
      wrapT = REPEAT,
      magFilter,
      minFilter,
    } = json.samplers[json.textures[info.index].sampler ?? -1] ?? {};
    const mapping = readMapping(info, [wrapS, wrapT]);
    if (!header || !mapping.transform.every(Number.isFinite)) {
      this.fault = 'has a texture that Combine cannot read';
      return undefined;
    }
    const hasMipmaps = minFilter === undefined || minFilter >= 9984;
    this.traits[`filter ${slot.name}`] = [magFilter === NEAREST, hasMipmaps].join();
    this.traits[`format ${slot.page}`] = Number(header.format === 'ktx2');
    return {
      ...header,
      image: image!,
      fileBytes: imageBytes(this.model, image!).length,
      mapping,
      nearest: magFilter === NEAREST,
      isColour: slot.srgb,
      info,
    };
  }
}

/** Reduces alpha to what shows: nothing where it is opaque, and a single threshold where it is masked. */
function settleAlpha(resolved: ResolvedMaterial, material: Material, hasVertexAlpha: boolean): void {
  const surfaces = [...resolved.slots].filter(([slot]) => slot.coverage).map(([, value]) => value);
  if (resolved.alphaMode === 'BLEND') return;
  if (resolved.alphaMode === 'MASK') {
    const { value, texture } = surfaces.at(-1)!;
    const cutoff = material.alphaCutoff ?? 0.5;
    resolved.cutoff = Math.min(cutoff / value[3], 1e6);
    if (!(cutoff > 0) || (resolved.cutoff <= 1 && !hasVertexAlpha && !texture?.mayHaveAlpha))
      resolved.alphaMode = 'OPAQUE';
    // Alpha is rescaled to the lowest threshold of an atlas, which costs precision.
    else resolved.traits.cutoff = Math.ceil(Math.log2(Math.min(1, resolved.cutoff)) / 2);
  }
  for (const { value } of surfaces) value[3] = 1;
}

/** The UV sets past the first that a draw has and its material does not sample: lightmap UVs, as a rule. */
export function spareSetsOf(resolved: ResolvedMaterial, { primitive }: Draw): number[] {
  const sets: number[] = [];
  for (let set = 1; primitive.attributes[`TEXCOORD_${set}`] !== undefined; set++) {
    if (!resolved.textures.some(({ mapping }) => mapping.texCoord === set)) sets.push(set);
  }
  return sets;
}

function findFault(resolved: ResolvedMaterial, draw: Draw): string | undefined {
  const textures = resolved.textures;
  if (textures.some(({ mapping }) => draw.primitive.attributes[`TEXCOORD_${mapping.texCoord}`] === undefined))
    return 'samples a UV set that the mesh lacks';
  if (draw.primitive.targets?.some((target) => Object.keys(target).some((name) => name.startsWith('TEXCOORD'))))
    return 'is on a mesh whose UVs morph';
  const isPowerApart = (a: number, b: number): boolean => Number.isInteger(Math.log2(a / b));
  if (
    textures.some(
      (a) => a.nearest && textures.some((b) => !isPowerApart(a.width, b.width) || !isPowerApart(a.height, b.height)),
    )
  ) {
    return 'has unfiltered textures whose sizes do not divide each other';
  }
  if (!resolved.derivesTangents) return undefined;
  if (resolved.slots.has(ANISOTROPY)) return 'is anisotropic, and the mesh has no tangents';
  if (resolved.slots.get(CLEARCOAT_NORMAL)?.texture && !resolved.slots.get(NORMAL)?.texture)
    return 'has a normal map on its clearcoat alone, and the mesh has no tangents';
  const isTurned = ({ transform: [a, b, c, d] }: Mapping): boolean => b !== 0 || c !== 0 || a < 0 || d < 0;
  const turned = [...resolved.slots].some(
    ([slot, { texture }]) => slot.directional && texture && isTurned(texture.mapping),
  );
  return turned ? 'turns its normal map, and the mesh has no tangents' : undefined;
}

function resolveMaterial(
  model: Model,
  draw: Draw,
  solids: Solids,
  id: number,
  protectedItems: Reason | undefined,
): ResolvedMaterial {
  const { material: index, attributes } = draw.primitive;
  const material = model.json.materials[index ?? -1] ?? {};
  const name = index === undefined ? 'default' : labelOf(material, 'material', index);
  const reader = new MaterialReader(model, material, solids);
  const slots: ResolvedMaterial['slots'] = new Map();
  const textures: SlotTexture[] = [];
  for (const slot of SLOTS) {
    const value = reader.readSlot(slot);
    if (value) slots.set(slot, value);
    if (value?.texture) textures.push(value.texture);
  }
  const constants = constantsOf(material);
  const { traits } = reader;
  // A variant may swap a held material, and a clip or a program may raise its factors.
  const mappings = extensionOf<{ mappings?: { material: number }[] }>(draw.primitive, VARIANTS)?.mappings ?? [];
  const possible = protectedItems
    ? [material, ...mappings.map((mapping) => model.json.materials[mapping.material] ?? {})]
    : [];
  const mayHave = (slot: Slot): boolean =>
    possible.some((other) => (slot.strength ? textureAt(other, slot.texture) : other.extensions?.[slot.extension!]));
  const directional =
    slots.has(ANISOTROPY) || SLOTS.some((slot) => slot.directional && (slots.get(slot)?.texture || mayHave(slot)));
  const isThick = !!slots.get(THICKNESS)?.value[1] || mayHave(THICKNESS);
  const isSeeThrough =
    [material, ...possible].some((other) => other.alphaMode === 'BLEND') ||
    !!slots.get(TRANSMISSION)?.value[0] ||
    mayHave(TRANSMISSION);
  const derivesTangents = directional && (attributes.TANGENT === undefined || attributes.NORMAL === undefined);
  if (directional) traits.tangents = Number(derivesTangents);
  for (const extension in constants) traits[extension] = JSON.stringify(constants[extension]);
  // Eight bits cannot hold a dim glow beside a very bright one.
  const glow = Math.max(...slots.get(EMISSIVE)!.value.slice(0, 3));
  if (glow > 0) traits.glow = glow <= 32 ? 0 : Math.ceil(Math.log2(glow) / 3);
  const alphaMode = material.alphaMode === 'MASK' || material.alphaMode === 'BLEND' ? material.alphaMode : 'OPAQUE';
  const shading = shadingKey(material);
  const resolved: ResolvedMaterial = {
    id,
    name,
    index,
    slots,
    textures,
    alphaMode,
    cutoff: 0,
    doubleSided: !!material.doubleSided,
    constants,
    shading,
    traits,
    derivesTangents,
    isThick,
    isSeeThrough,
  };
  settleAlpha(resolved, material, hasVertexAlpha(model, draw));
  const fault = reader.fault ?? findFault(resolved, draw);
  resolved.fixed =
    protectedItems ?? (fault ? { code: 'texture', message: `The material "${name}" ${fault}.` } : undefined);
  return resolved;
}

export function hasVertexAlpha({ json }: Model, { primitive }: Draw): boolean {
  return primitive.attributes.COLOR_0 !== undefined && json.accessors[primitive.attributes.COLOR_0].type === 'VEC4';
}

const VARIES: Reason = { code: 'variants', message: 'Material variants swap its material.' };
const NOT_A_SURFACE: Reason = {
  code: 'primitive-mode',
  message: 'Points and lines merge only with those of the same material.',
};

/** The look of each draw. */
export function resolveMaterials(
  model: Model,
  draws: Draw[],
  solids: Solids,
  heldMaterials: Map<number, Reason>,
): ResolvedMaterial[] {
  const materials = new Map<string, ResolvedMaterial>();
  const byMaterial = new Map<string, ResolvedMaterial>();
  return draws.map((draw) => {
    const { material = -1, attributes, targets, extensions } = draw.primitive;
    const variants = extensions?.[VARIANTS];
    const protectedItems =
      heldMaterials.get(material) ?? (variants ? VARIES : draw.topology === 'triangles' ? undefined : NOT_A_SURFACE);
    // What the primitive brings to the look: tangents, vertex alpha, UV sets.
    let traits = hasVertexAlpha(model, draw) ? 'alpha' : '';
    for (const name in attributes) if (name.startsWith('T') || name === 'NORMAL') traits += name;
    if (targets?.length) traits += Object.keys(Object.assign({}, ...targets)).join();
    if (protectedItems) traits += protectedItems.code + JSON.stringify(variants);
    return cached(byMaterial, `${material} ${traits}`, () => {
      const resolved = resolveMaterial(model, draw, solids, materials.size, protectedItems);
      const identity =
        heldMaterials.has(material) || variants || material < 0 ? material : materialKey(model, material);
      return cached(
        materials,
        [
          identity,
          resolved.alphaMode,
          resolved.traits.tangents,
          resolved.fixed?.message,
          JSON.stringify(variants),
        ].join(),
        () => resolved,
      );
    });
  });
}

export function withValue({ texture, strength }: SlotValue, value: number[]): SlotValue {
  return { value, texture, strength };
}

export function valueKey(slot: SlotValue): string {
  return (slot.key ??= `${slot.value} ${slot.strength} ${slot.texture?.image}`);
}
