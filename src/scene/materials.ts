import type { Geometry } from '../gltf/geometry';
import { textureAt } from '../gltf/materials';
import {
  extensionOf,
  labelOf,
  VARIANTS,
  type JsonObject,
  type Material,
  type Model,
  type Primitive,
} from '../gltf/model';
import {
  ANISOTROPY,
  BASE_COLOR,
  DIFFUSE,
  DIRECTIONAL_SLOTS,
  NORMAL,
  SLOTS,
  THICKNESS,
  TRANSMISSION,
  type Slot,
} from '../gltf/slots';
import { cached } from '../util/collections';
import type { Draw } from './draws';
import { constantsOf, materialKey, shadingKey } from './likeness';
import {
  readSlotValues,
  texturesIn,
  withValue,
  type Mapping,
  type SlotTexture,
  type SlotValue,
  type SlotValues,
  type SolidColours,
} from './slot-values';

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

/** Reduces alpha to what shows. A mask's factor goes into its cut-off, and a mask that cuts nothing away is opaque. */
function resolveAlpha({ alphaMode, alphaCutoff = 0.5 }: Material, slots: SlotValues, hasVertexAlpha: boolean): Alpha {
  if (alphaMode === 'BLEND') return { alphaMode, cutoff: 0 };
  const { value, texture } = coverageOf(slots);
  const cutoff = Math.min(alphaCutoff / value[3], UNREACHABLE_CUTOFF);
  const cutsAway = alphaCutoff > 0 && (cutoff > 1 || hasVertexAlpha || texture?.mayHaveAlpha);
  return alphaMode === 'MASK' && cutsAway ? { alphaMode, cutoff } : { alphaMode: 'OPAQUE', cutoff: 0 };
}

function hasVertexAlpha({ json }: Model, { attributes }: Primitive): boolean {
  return json.accessors[attributes.COLOR_0]?.type === 'VEC4';
}

function findUvFault(textures: SlotTexture[], { attributes, targets = [] }: Primitive): string | undefined {
  if (textures.some(({ mapping }) => attributes[`TEXCOORD_${mapping.texCoord}`] === undefined)) {
    return 'samples a UV set that the mesh lacks';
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

function resolveMaterial(model: Model, primitive: Primitive, solids: SolidColours, isKept: boolean): ResolvedMaterial {
  const { material: index, attributes } = primitive;
  const material = model.json.materials[index ?? -1] ?? {};
  const { slots, fault: slotFault } = readSlotValues(model, material, solids);
  const textures = texturesIn(slots, SLOTS);

  const alpha = resolveAlpha(material, slots, hasVertexAlpha(model, primitive));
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
    slots.has(ANISOTROPY) || DIRECTIONAL_SLOTS.some((slot) => slots.get(slot)?.texture || mayHave(slot));
  const hasTangents = attributes.TANGENT !== undefined && attributes.NORMAL !== undefined;
  const tangents = readsDirections ? (hasTangents ? 'stored' : 'derived') : undefined;
  const fault =
    slotFault ??
    findUvFault(textures, primitive) ??
    (tangents === 'derived' ? findDerivedTangentFault(slots) : undefined);
  const isBlended = alpha.alphaMode === 'BLEND' || possible.some((other) => other.alphaMode === 'BLEND');

  return {
    key: [materialKey(model, index), alpha.alphaMode, tangents, fault, isKept && JSON.stringify(variants)].join(),
    name: index === undefined ? 'default' : labelOf(material, 'material', index),
    index,
    slots,
    textures,
    ...alpha,
    doubleSided: !!material.doubleSided,
    constants: constantsOf(material),
    shading: shadingKey(material),
    tangents,
    isThick: !!slots.get(THICKNESS)?.value[1] || mayHave(THICKNESS),
    isSeeThrough: isBlended || !!slots.get(TRANSMISSION)?.value[0] || mayHave(TRANSMISSION),
    isFixed: isKept || !!fault,
    fault,
  };
}

/** What a primitive brings to its material: tangents, UV sets, vertex alpha, variants. */
function contextKey(model: Model, primitive: Primitive): string {
  const { material, attributes, targets, extensions } = primitive;
  let key = `${material} ${hasVertexAlpha(model, primitive)}`;
  for (const name in attributes) if (name.startsWith('T') || name === 'NORMAL') key += name;
  if (targets?.length) key += ` ${Object.keys(Object.assign({}, ...targets))}`;
  return extensions?.[VARIANTS] ? key + JSON.stringify(extensions[VARIANTS]) : key;
}

/** The material of each draw. `kept` has the indices of those that must stay as they are. */
export function resolveMaterials(
  model: Model,
  draws: Draw[],
  solids: SolidColours,
  kept: Set<number>,
): ResolvedMaterial[] {
  const byContext = new Map<string, ResolvedMaterial>();
  const byContent = new Map<string, ResolvedMaterial>();
  return draws.map(({ primitive, topology }) =>
    cached(byContext, contextKey(model, primitive) + topology, () => {
      // Something may tell these from an equal material by their index or name.
      const isAddressed = kept.has(primitive.material ?? -1) || !!primitive.extensions?.[VARIANTS];
      const resolved = resolveMaterial(model, primitive, solids, isAddressed || topology !== 'triangles');
      return cached(byContent, isAddressed ? `${primitive.material} ${resolved.key}` : resolved.key, () => resolved);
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
