import { EMISSIVE, hasFactor, type Slot } from '../../gltf/slots';
import { distinct, max, range } from '../../util/collections';
import { glowScaleOf } from './traits';
import type { LayerDesign } from './types';

/** What stays in the material for a repacked slot; the rest is baked into the texels. */
export interface SlotFactors {
  /** The highest value of each channel, so that the texels use their whole range. */
  factor: number[];
  strength: number;
}

export function factorsOf({ tileSets }: LayerDesign, slot: Slot): SlotFactors {
  const values = tileSets.flatMap((tileSet) => tileSet.values.get(slot) ?? []);
  const glowScale = max(tileSets, ({ sources }) => max(sources, ({ material }) => glowScaleOf(material)));
  // Godot drops the emissive colour where there is a texture, so that colour stays white.
  const staysWhite = slot === EMISSIVE && !tileSets[0].sources[0].material.toon?.isLegacy;
  const highest = (channel: number): number =>
    staysWhite && channel < 3 ? glowScale : max(values, ({ value }) => value[channel]);
  const factor = range(4).map((channel) => (hasFactor(slot, channel) ? highest(channel) : 1));
  // A neutral texel is the same at any strength.
  const active = values.filter(
    ({ texture, value }) => texture || slot.channels.some((channel) => value[channel] !== slot.neutral[channel]),
  );
  const strengths = distinct(active, ({ strength }) => strength);
  return { factor, strength: strengths.length === 1 ? strengths[0] : 1 };
}
