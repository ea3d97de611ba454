import { EMISSIVE, NORMAL, SPEC_GLOSS, TOON_SLOTS } from '../../gltf/slots';
import type { Takes } from '../../report/targets';
import { coverageOf, type ResolvedMaterial } from '../../scene/materials';
import { AMBIGUOUS_SLOTS, type SlotTexture } from '../../scene/slot-values';
import { cached, max } from '../../util/collections';
import type { TileSource } from '../uv/tile-source';
import type { AtlasObstacle } from './obstacles';

/** Eight bits of sRGB hold glows up to this strength beside dim ones; each further eightfold needs its own page. */
const ORDINARY_GLOW = 32;
/** Filtering may round an alpha of 1 to just under it, so no cut-off is higher than this. */
export const HIGHEST_CUTOFF = 254.5 / 255;

/** What engines use where a sampler names no minification filter. */
const TRILINEAR = 9987;

/** By what it is called in a sentence. */
export type Traits = Map<string, unknown>;
type Trait = [name: string, value: unknown];

/** The emissive strength under which a material's glow fits texels from 0 to 1. Zero where it does not glow. */
export function glowScaleOf({ slots, emissiveStrength }: ResolvedMaterial): number {
  const glow = Math.max(...slots.get(EMISSIVE)!.value.slice(0, 3));
  return glow && Math.max(1, glow, emissiveStrength);
}

/** The cut-off of a masked material, unless it cuts all of it away. */
export function cutoffOf({ alphaMode, cutoff }: ResolvedMaterial): number | undefined {
  return alphaMode === 'MASK' && cutoff <= 1 ? Math.min(cutoff, HIGHEST_CUTOFF) : undefined;
}

export const filterOf = ({ nearest, minFilter = TRILINEAR }: SlotTexture): string => `${nearest} ${minFilter}`;

function samplingTraits({ slots, textures }: ResolvedMaterial, takes: Takes): Trait[] {
  if (!textures.length) return [];
  const bySlot = [...slots].map(([{ name }, { texture }]): Trait => [
    `the filter of their ${name} textures`,
    texture && filterOf(texture),
  ]);
  // Godot samples all of a material's textures as it does the first.
  return takes.uvSetForEachSlot ? bySlot : [...bySlot, ['the filter of their textures', filterOf(textures[0])]];
}

function tangentTraits({ slots, textures, tangents }: ResolvedMaterial): Trait[] {
  const kind: Trait = ['whether their meshes have tangents for their normal maps', tangents];
  if (tangents !== 'derived') return [kind];
  const { mapping } = slots.get(NORMAL)!.texture!;
  const together = textures.filter((texture) => texture.mapping.key === mapping.key);
  const aspect = max(together, ({ width }) => width) / max(together, ({ height }) => height);
  return [kind, ['the proportions of their normal maps, which have no tangents', aspect]];
}

/** Factors go into texels, as far as 8 bits hold them. */
function precisionTraits(material: ResolvedMaterial): Trait[] {
  const [cutoff, glow] = [cutoffOf(material), glowScaleOf(material)];
  // Alpha is rescaled to the lowest cut-off, by at most fourfold. The highest leaves no room for rounding.
  const cutoffClass = cutoff === HIGHEST_CUTOFF ? 'highest' : cutoff && Math.ceil(Math.log2(cutoff) / 2);
  const glowClass = glow <= ORDINARY_GLOW ? 0 : Math.ceil(Math.log2(glow) / 3);
  return [
    ['their alpha cut-offs, by too much for 8 bits', cutoffClass],
    ['their glow, by too much for 8 bits', glow ? glowClass : undefined],
  ];
}

/** Factors that some importer applies otherwise than it would apply the same value in a texture. */
function factorTraits(material: ResolvedMaterial): Trait[] {
  const { slots, alphaMode } = material;
  const traits: Trait[] = [
    ['their opacity', alphaMode === 'BLEND' ? coverageOf(slots).value[3] : undefined],
    ['their alpha cut-offs', cutoffOf(material)],
    ['their emissive strength', glowScaleOf(material) || undefined],
  ];
  for (const [slot, { value, texture, strength }] of slots) {
    if (slot.strength === 'scale' && texture) traits.push([`the scale of their ${slot.name} maps`, strength]);
    if (slot.extension && slot.extension !== SPEC_GLOSS && !TOON_SLOTS.includes(slot))
      traits.push([`their ${slot.name} factors`, slot.channels.map((channel) => value[channel]).join()]);
  }
  return traits.map(([name, value]) => [`${name}, which only --target web puts in a texture`, value]);
}

function legacyToonTraits({ slots, toon }: ResolvedMaterial): Trait[] {
  return (toon?.isLegacy ? AMBIGUOUS_SLOTS : []).flatMap((slot) =>
    slot.channels.map((channel): Trait => [
      `the ${['red', 'green', 'blue'][channel]} of their ${slot.name} factors, whose colour space VRM 0.x leaves open`,
      slots.get(slot)?.value[channel] || undefined,
    ]),
  );
}

/** What an atlas has only one of. Materials can share one if they agree on each trait that both have. */
export function traitsOf(material: ResolvedMaterial, takes: Takes): Traits {
  const settings = Object.entries(material.constants).map(([extension, own]): Trait => [
    `their settings for ${extension}`,
    JSON.stringify(own),
  ]);
  const traits = [
    ...samplingTraits(material, takes),
    ...settings,
    ...tangentTraits(material),
    ...precisionTraits(material),
    ...legacyToonTraits(material),
    ...(takes.bakedFactors ? [] : factorTraits(material)),
  ];
  return new Map(traits.filter(([, value]) => value !== undefined));
}

export function findConflict(
  sources: readonly TileSource[],
  known: (material: ResolvedMaterial) => Traits,
): AtlasObstacle | undefined {
  const firsts = new Map<string, ResolvedMaterial>();
  for (const { material } of sources) {
    for (const [trait, value] of known(material)) {
      const first = cached(firsts, trait, () => material);
      if (known(first).get(trait) === value) continue;
      return { code: 'texture', cause: `"${first.name}" and "${material.name}" differ in ${trait}` };
    }
  }
  return undefined;
}
