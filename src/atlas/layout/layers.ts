// Which slots of an atlas need pages, and which of those share a UV set.
import { MOST_UV_SETS } from '../../gltf/materials';
import { hasFactor, SLOTS, type Slot } from '../../gltf/slots';
import type { Takes } from '../../report/targets';
import type { ResolvedMaterial } from '../../scene/materials';
import { texturesIn, type SlotTexture, type SlotValue, type SlotValues } from '../../scene/slot-values';
import { clamp, max, range, sortBy, varies } from '../../util/collections';
import type { TileSource } from '../uv/tile-source';
import { needsLaterUvSet, tooFewUvSets, type AtlasObstacle } from './obstacles';

/** glTF promises this many UV sets. More are used only where the source already needed them. */
const SURE_UV_SETS = 2;

export interface SlotDivision {
  shared: SlotValues;
  /** The slots of each layer. */
  groups: Slot[][];
  /** The UV sets that layers may take, the lowest first. */
  freeSets: number[];
}

/** The value of a slot that needs no page, since all materials have it. */
function sharedValue(slot: Slot, materials: ResolvedMaterial[], values: SlotValues[]): SlotValue | undefined {
  const first = values.find((own) => own.has(slot))!.get(slot)!;
  const isSame = (other: SlotValue | undefined): boolean => {
    if (other === first) return true;
    // The meshes of a material without the slot may lack the UV set of its texture.
    if (!other) return !first.texture;
    return (
      slot.channels.every((channel) => other.value[channel] === first.value[channel]) &&
      other.strength === first.strength &&
      other.texture?.image === first.texture?.image &&
      other.texture?.mapping.key === first.texture?.mapping.key &&
      other.texture?.wrap.join() === first.texture?.wrap.join()
    );
  };
  if (!values.every((own) => isSame(own.get(slot)))) return undefined;

  if (!first.texture) {
    // A channel without a factor can be constant only at its neutral value.
    const fitsFactors = slot.channels.every(
      (channel) => hasFactor(slot, channel) || first.value[channel] === slot.neutral[channel],
    );
    return fitsFactors ? first : undefined;
  }
  // One material has an atlas only to leave out the texels that it does not use.
  if (materials.length === 1) return undefined;
  // An opaque material ignores the alpha that a masked one reads.
  const alphaDiffers =
    slot.coverage && first.texture.mayHaveAlpha && varies(materials, ({ alphaMode }) => alphaMode === 'OPAQUE');
  return alphaDiffers ? undefined : first;
}

/**
 * Some engines sample every slot of a material with its first UV set. So a shared texture is repacked too where a
 * repacked slot has the same UV set; only then does the result need no more of an engine than the source did.
 */
function dropEntangled(shared: Map<Slot, SlotValue>, varying: Slot[], textured: ResolvedMaterial[]): void {
  const setsOf = (slot: Slot): number[] =>
    textured.flatMap(({ slots }) => slots.get(slot)?.texture?.mapping.texCoord ?? []);
  // Swatches go on the first set.
  const repackedSets = new Set(varying.map(setsOf).flatMap((sets) => (sets.length ? sets : [0])));
  for (const [slot, { texture }] of shared) {
    if (texture && repackedSets.has(texture.mapping.texCoord)) shared.delete(slot);
  }
}

/** Groups slots that each material samples with one mapping. Slots that are plain everywhere join the first group. */
function groupByMapping(slots: Slot[], textured: ResolvedMaterial[]): Slot[][] {
  const keyOf = ({ mapping }: SlotTexture): string => mapping.key;
  const mixed = textured.filter(({ textures }) => varies(textures, keyOf));
  const isPlain = (slot: Slot): boolean => !textured.some((material) => material.slots.get(slot)?.texture);
  const groups: Slot[][] = [];
  for (const slot of sortBy(slots, (candidate) => Number(isPlain(candidate)))) {
    const group = groups.find(
      (own) => !mixed.some((material) => varies(texturesIn(material.slots, [...own, slot]), keyOf)),
    );
    if (group) group.push(slot);
    else groups.push([slot]);
  }
  return groups;
}

const setOf = ({ mapping }: SlotTexture): number => mapping.texCoord;

/** Whether a material already needed an importer to sample these slots with a later UV set. */
function samplesLaterSet({ slots, textures }: ResolvedMaterial, group: Slot[]): boolean {
  return texturesIn(slots, group).every(setOf) && textures.some(setOf);
}

/** `values` has the slots of each source. */
export function divideSlots(
  sources: readonly TileSource[],
  values: SlotValues[],
  { uvSetForEachSlot }: Takes,
): SlotDivision | AtlasObstacle {
  const materials = sources.map(({ material }) => material);
  const textured = materials.filter(({ textures }) => textures.length);
  const slots = SLOTS.filter((slot) => values.some((own) => own.has(slot)));

  const shared = new Map<Slot, SlotValue>();
  for (const slot of slots) {
    const value = sharedValue(slot, materials, values);
    if (value) shared.set(slot, value);
  }
  const varying = (): Slot[] => slots.filter((slot) => !shared.has(slot));
  if (!uvSetForEachSlot) dropEntangled(shared, varying(), textured);
  const groups = groupByMapping(varying(), textured);

  const taken = new Set([...texturesIn(shared, slots).map(setOf), ...sources.flatMap(({ spareSets }) => spareSets)]);
  const needed = clamp(1 + max(textured, ({ textures }) => max(textures, setOf)), SURE_UV_SETS, MOST_UV_SETS);
  const freeSets = range(uvSetForEachSlot ? MOST_UV_SETS : needed).filter((set) => !taken.has(set));
  if (freeSets.length < groups.length) return tooFewUvSets;
  const later = uvSetForEachSlot ? [] : groups.filter((_, i) => freeSets[i] > 0);
  const moved = materials.find((material) => !later.every((group) => samplesLaterSet(material, group)));
  return moved ? needsLaterUvSet(moved.name) : { shared, groups, freeSets };
}
