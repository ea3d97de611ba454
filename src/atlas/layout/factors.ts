import { max } from '../../util/collections';
import type { Atlas } from './types';
import type { Slot } from '../../gltf/slots';

/** What stays in the material for a repacked slot; the rest is baked into the texels. */
export interface SlotFactors {
  /** The highest value of each channel, so that the texels use their whole range. */
  factor: number[];
  strength: number;
}

export function factorsOf(atlas: Atlas, slot: Slot): SlotFactors {
  const values = [...atlas.values.values()].flatMap((slots) => slots.get(slot) ?? []);
  const factor = [0, 1, 2, 3].map((channel) => {
    const hasFactor = slot.factors.some(({ channels }) => channels.includes(channel));
    // Alpha is baked whole: opaque, masked and blended materials may share the page.
    return hasFactor && channel < 3 ? max(values, ({ value }) => value[channel]) : 1;
  });
  // A neutral texel is the same at any strength.
  const strengths = new Set(
    values
      .filter(
        ({ texture, value }) => texture || slot.channels.some((channel) => value[channel] !== slot.neutral[channel]),
      )
      .map(({ strength }) => strength),
  );
  return { factor, strength: strengths.size === 1 ? [...strengths][0] : 1 };
}
