import { textureAt } from '../../gltf/materials';
import type { Model } from '../../gltf/model';
import { BASE_COLOR, SPEC_GLOSS } from '../../gltf/slots';
import { untintedKey } from '../../scene/likeness';
import { withValue, type ResolvedMaterial } from '../../scene/materials';
import { groupBy } from '../../util/collections';

/**
 * Textured looks that differ only in their colour factor would each need a copy of the texture.
 * Returns, for each such look, the untinted look that they share, and the tint, which goes into vertex colours.
 */
export function findTints(
  model: Model,
  materials: ResolvedMaterial[],
  firstFreeId: number,
): Map<ResolvedMaterial, { material: ResolvedMaterial; tint: number[] }> {
  const tintable = materials.filter(({ fixed, constants, textures, slots, index }) => {
    if (fixed || constants[SPEC_GLOSS] || !textures.length) return false;
    const { value, texture } = slots.get(BASE_COLOR)!;
    // A texture of one colour is part of the value already, and the untinted material would apply it again.
    return (
      value.every((part) => part <= 1) && (!!texture || !textureAt(model.json.materials[index!], BASE_COLOR.texture))
    );
  });
  const untinted = (material: ResolvedMaterial): ResolvedMaterial => {
    const base = material.slots.get(BASE_COLOR)!;
    return { ...material, slots: new Map(material.slots).set(BASE_COLOR, withValue(base, [1, 1, 1, base.value[3]])) };
  };
  const tints = new Map<ResolvedMaterial, { material: ResolvedMaterial; tint: number[] }>();
  for (const group of groupBy(tintable, ({ index, traits, alphaMode }) =>
    [untintedKey(model, index!), traits.tangents, alphaMode].join(),
  ).values()) {
    const tintOf = (material: ResolvedMaterial): number[] => material.slots.get(BASE_COLOR)!.value.slice(0, 3);
    if (new Set(group.map((material) => tintOf(material).join())).size < 2) continue;
    const shared = { ...untinted(group[0]), id: firstFreeId + tints.size };
    for (const material of group) tints.set(material, { material: shared, tint: tintOf(material) });
  }
  return tints;
}
