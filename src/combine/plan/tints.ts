import { groupBy } from '../../util/collections';
import { textureAt } from '../../gltf/materials';
import type { Model } from '../../gltf/model';
import { BASE_COLOR, SPEC_GLOSS } from '../../gltf/slots';
import { valueKey, withValue, type Look } from '../../scene/materials';

/**
 * Textured looks that differ only in their colour factor would each need a copy of the texture.
 * Returns, for each such look, the untinted look that they share, and the tint, which goes into vertex colours.
 */
export function findTints(
  { json }: Model,
  looks: Look[],
  firstFreeId: number,
): Map<Look, { look: Look; tint: number[] }> {
  const tintable = looks.filter(({ fixed, constants, textures, slots, material }) => {
    if (fixed || constants[SPEC_GLOSS] || !textures.length) return false;
    const { value, texture } = slots.get(BASE_COLOR)!;
    // A texture of one colour is part of the value already, and the untinted material would apply it again.
    return value.every((part) => part <= 1) && (!!texture || !textureAt(json.materials[material!], BASE_COLOR.texture));
  });
  const untinted = (look: Look): Look => {
    const base = look.slots.get(BASE_COLOR)!;
    return { ...look, slots: new Map(look.slots).set(BASE_COLOR, withValue(base, [1, 1, 1, base.value[3]])) };
  };
  const keyOf = (look: Look): string =>
    JSON.stringify([
      look.family,
      look.demands,
      look.alphaMode,
      look.cutoff,
      look.doubleSided,
      [...untinted(look).slots].map(([slot, value]) => [slot.name, valueKey(value), value.texture?.mapping.key]),
    ]);
  const tints = new Map<Look, { look: Look; tint: number[] }>();
  for (const group of groupBy(tintable, keyOf).values()) {
    const tintOf = (look: Look): number[] => look.slots.get(BASE_COLOR)!.value.slice(0, 3);
    if (new Set(group.map((look) => tintOf(look).join())).size < 2) continue;
    const shared = { ...untinted(group[0]), id: firstFreeId + tints.size };
    for (const look of group) tints.set(look, { look: shared, tint: tintOf(look) });
  }
  return tints;
}
