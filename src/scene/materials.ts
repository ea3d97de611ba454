import { sharedBounds } from '../gltf/accessors';
import { hasUnknownExtension } from '../gltf/extensions';
import type { Geometry } from '../gltf/geometry';
import { MOST_UV_SETS, textureAt } from '../gltf/materials';
import { extensionOf, type JsonObject, labelOf, type Material, type Primitive, VARIANTS } from '../gltf/model';
import { hasBlendHint } from '../gltf/name-hints';
import {
  ANISOTROPY,
  BASE_COLOR,
  DIFFUSE,
  DIRECTIONAL_SLOTS,
  NORMAL,
  type Slot,
  SLOTS,
  THICKNESS,
  TOON_OUTLINE,
  TRANSMISSION,
} from '../gltf/slots';
import { cached, range } from '../util/collections';
import type { Draw } from './draws';
import { constantsOf, materialKey, shadingKey } from './likeness';
import {
  emissiveStrengthOf,
  type Mapping,
  readSlotValues,
  type SlotTexture,
  type SlotValue,
  type SlotValues,
  texturesIn,
  withValue,
} from './slot-values';
import type { Survey } from './survey';
import { readToon } from './toon/toon';
import type { ToonView } from './toon/view';

/** A material as it shows on a primitive. Equal materials resolve to the same object. */
export interface ResolvedMaterial {
  /** Made of its content, so that sorting by it gives one order however the file lists its materials. */
  readonly key: string;
  readonly name: string;
  /** The first of the file's materials that resolves to this; undefined for glTF's default material. */
  readonly index: number | undefined;
  readonly slots: SlotValues;
  readonly textures: SlotTexture[];
  readonly alphaMode: 'OPAQUE' | 'MASK' | 'BLEND';
  /** The texture alpha below which a masked surface is cut away. */
  readonly cutoff: number;
  /** The part of its emissive value that KHR_materials_emissive_strength supplies. */
  readonly emissiveStrength: number;
  readonly doubleSided: boolean;
  /** Each extension's properties that no texel can vary. */
  readonly constants: Record<string, JsonObject>;
  /** Its `shadingKey`. */
  readonly shading: string;
  /** Where it reads directions from a texture: whether its meshes store tangents, or renderers derive them from UVs. */
  readonly tangents?: 'stored' | 'derived';
  /** It has a volume, whose thickness scales with the node. */
  readonly isThick: boolean;
  /** It is blended or transmissive, so engines sort it. */
  readonly isSeeThrough: boolean;
  /** Set for MToon, and for any other shader of VRM 0.x. */
  readonly toon?: Pick<ToonView, 'isLegacy' | 'queue'>;
  /** It stays as it is, outside any atlas. */
  readonly isFixed: boolean;
  /** What about it no atlas can hold, to follow its name in a sentence. */
  readonly fault?: string;
}

/** Stands in for the cut-off of a material whose alpha factor is zero: no alpha reaches it. */
const UNREACHABLE_CUTOFF = 1e6;

type Alpha = Pick<ResolvedMaterial, 'alphaMode' | 'cutoff'>;

/** The slot whose alpha is the material's coverage. */
export function coverageOf(slots: SlotValues): SlotValue {
  return slots.get(DIFFUSE) ?? slots.get(BASE_COLOR)!;
}

/** Reduces alpha to what shows. A mask's factor goes into its cut-off, and a material whose every alpha is 1 is opaque. */
function resolveAlpha(
  { alphaMode, alphaCutoff = 0.5 }: Material,
  slots: SlotValues,
  hasAlpha: (texture?: SlotTexture) => boolean,
  isKept: boolean,
): Alpha {
  const { value, texture } = coverageOf(slots);
  if (alphaMode === 'BLEND')
    return { alphaMode: isKept || value[3] < 1 || hasAlpha(texture) ? alphaMode : 'OPAQUE', cutoff: 0 };
  const cutoff = Math.min(alphaCutoff / value[3], UNREACHABLE_CUTOFF);
  const cutsAway = alphaCutoff > 0 && (cutoff > 1 || hasAlpha(texture));
  return alphaMode === 'MASK' && cutsAway ? { alphaMode, cutoff } : { alphaMode: 'OPAQUE', cutoff: 0 };
}

/** Opaque materials ignore alpha, so their meshes need not be searched. */
function hasVertexAlpha(survey: Survey, draw: Draw): boolean {
  const { accessors, materials } = survey.model.json;
  const { attributes, material = -1, targets } = draw.primitive;
  if (accessors[attributes.COLOR_0]?.type !== 'VEC4' || (materials[material]?.alphaMode ?? 'OPAQUE') === 'OPAQUE')
    return false;
  return (
    !draw.vertices ||
    !!targets?.some((target) => 'COLOR_0' in target) ||
    !(sharedBounds(survey.geometry(draw).attributes.COLOR_0).min[3] >= 1)
  );
}

function findUvFault(textures: SlotTexture[], { targets = [] }: Primitive): string | undefined {
  if (textures.some(({ mapping }) => !range(MOST_UV_SETS).includes(mapping.texCoord))) {
    return 'samples a UV set past the fourth';
  }
  if (targets.some((target) => Object.keys(target).some((name) => name.startsWith('TEXCOORD')))) {
    return 'is on a mesh whose UVs morph';
  }
  const divides = (a: SlotTexture, b: SlotTexture): boolean =>
    Number.isInteger(Math.log2(a.width / b.width)) && Number.isInteger(Math.log2(a.height / b.height));
  const isUneven = textures.some((a) => a.nearest && !textures.every((b) => divides(a, b)));
  return isUneven ? 'has unfiltered textures whose sizes do not divide each other' : undefined;
}

/** Derived tangents follow the UVs, so baking a turn into those would turn the directions that a texture holds. */
function findDerivedTangentFault(slots: SlotValues): string | undefined {
  if (slots.has(ANISOTROPY)) return 'is anisotropic, and the mesh has no tangents';
  if (!slots.get(NORMAL)!.texture) return 'has a normal map on its clearcoat alone, and the mesh has no tangents';
  const isTurned = ({ transform: [a, b, c, d] }: Mapping): boolean => b !== 0 || c !== 0 || a < 0 || d < 0;
  const turns = texturesIn(slots, DIRECTIONAL_SLOTS).some(({ mapping }) => isTurned(mapping));
  return turns ? 'turns its normal map, and the mesh has no tangents' : undefined;
}

function resolveMaterial(survey: Survey, draw: Draw, isKept: boolean): ResolvedMaterial {
  const { model, images } = survey;
  const { primitive } = draw;
  const { material: index, attributes } = primitive;
  const stored = model.json.materials[index ?? -1] ?? {};
  const toon = readToon(model, stored, images.statistics);
  const material = toon?.material ?? stored;
  const { slots, fault: slotFault } = readSlotValues(model, material, images.statistics, toon?.isLegacy);
  const textures = texturesIn(slots, SLOTS);

  const hasAlpha = (texture?: SlotTexture): boolean =>
    hasVertexAlpha(survey, draw) || (!!texture?.mayHaveAlpha && !images.statistics.get(texture.image)?.isOpaque);
  // A blended toon material has its place in a render queue, however opaque it is.
  const alpha = resolveAlpha(material, slots, hasAlpha, isKept || !!toon);
  for (const [slot, value] of alpha.alphaMode === 'BLEND' ? [] : slots) {
    if (slot.coverage && value.value[3] !== 1) slots.set(slot, withValue(value, value.value.with(3, 1)));
  }

  // A variant may swap a kept material, and a clip or a program may raise its factors.
  const variants = extensionOf<{ mappings?: { material: number }[] }>(primitive, VARIANTS);
  const swapped = (variants?.mappings ?? []).map((mapping) => model.json.materials[mapping.material] ?? {});
  const possible = isKept ? [material, ...swapped] : [];
  const mayHave = (slot: Slot): boolean =>
    possible.some((other) => (slot.strength ? textureAt(other, slot.texture) : other.extensions?.[slot.extension!]));

  const readsDirections =
    slots.has(ANISOTROPY) ||
    (isKept && hasUnknownExtension(stored)) ||
    DIRECTIONAL_SLOTS.some((slot) => slots.get(slot)?.texture || mayHave(slot));
  const hasTangents = attributes.TANGENT !== undefined && attributes.NORMAL !== undefined;
  const tangents = readsDirections ? (hasTangents ? 'stored' : 'derived') : undefined;
  const fault =
    toon?.fault ??
    slotFault ??
    findUvFault(textures, primitive) ??
    (tangents === 'derived' ? findDerivedTangentFault(slots) : undefined);
  const isBlended =
    alpha.alphaMode === 'BLEND' || possible.some((other) => other.alphaMode === 'BLEND' || hasBlendHint(other.name));

  return {
    key: [materialKey(model, index), alpha.alphaMode, tangents, fault, isKept, JSON.stringify(variants)].join(),
    name: index === undefined ? 'default' : labelOf(material, 'material', index),
    index,
    slots,
    textures,
    ...alpha,
    emissiveStrength: emissiveStrengthOf(material),
    doubleSided: !!material.doubleSided,
    constants: constantsOf(material),
    shading: shadingKey(material, alpha.alphaMode === 'BLEND'),
    tangents,
    isThick: !!slots.get(THICKNESS)?.value[1] || mayHave(THICKNESS),
    isSeeThrough: isBlended || !!slots.get(TRANSMISSION)?.value[0] || mayHave(TRANSMISSION),
    toon,
    isFixed: isKept || !!fault,
    fault,
  };
}

/** What a primitive brings to its material: tangents, vertex alpha, variants. */
function contextKey(survey: Survey, draw: Draw): string {
  const { material, attributes, targets, extensions } = draw.primitive;
  let key = `${material} ${draw.topology} ${hasVertexAlpha(survey, draw)}`;
  for (const name in attributes) if (name === 'TANGENT' || name === 'NORMAL') key += name;
  if (targets?.length) key += ` ${Object.keys(Object.assign({}, ...targets))}`;
  return extensions?.[VARIANTS] ? key + JSON.stringify(extensions[VARIANTS]) : key;
}

/** The material of each draw. `kept` has the indices of those that must stay as they are. */
export function resolveMaterials(survey: Survey, kept: Set<number>): ResolvedMaterial[] {
  const byContext = new Map<string, ResolvedMaterial>();
  return survey.scene.draws.map((draw) =>
    cached(byContext, contextKey(survey, draw), () => {
      const { material = -1, extensions } = draw.primitive;
      // Something may tell these from an equal material by their index or name.
      const isAddressed = kept.has(material) || !!extensions?.[VARIANTS];
      const resolved = resolveMaterial(survey, draw, isAddressed || draw.topology !== 'triangles');
      return cached(survey.materials, isAddressed ? `${material} ${resolved.key}` : resolved.key, () => resolved);
    }),
  );
}

/** The UV sets past the first that a draw has and its material does not sample: lightmap UVs, as a rule. */
export function spareSetsOf({ textures }: ResolvedMaterial, { attributes }: Geometry): number[] {
  const sets: number[] = [];
  for (let set = 1; attributes[`TEXCOORD_${set}`]; set++) {
    if (!textures.some(({ mapping }) => mapping.texCoord === set)) sets.push(set);
  }
  return sets;
}

/**
 * Whether back faces of its own look as its two sides did. Renderers draw a see-through double-sided mesh in two passes,
 * and disagree on derived tangents for its back; and a back face would get an outline of its own.
 */
export function allowsBackFaces({ isSeeThrough, tangents, constants }: ResolvedMaterial): boolean {
  return !isSeeThrough && tangents !== 'derived' && !constants[TOON_OUTLINE];
}
