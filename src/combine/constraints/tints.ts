import { textureAt } from '../../gltf/materials';
import type { Model } from '../../gltf/model';
import { BASE_COLOR, SPEC_GLOSS } from '../../gltf/slots';
import { untintedKey } from '../../scene/likeness';
import type { ResolvedMaterial } from '../../scene/materials';
import { withValue } from '../../scene/slot-values';
import type { Survey } from '../../scene/survey';
import { cached, groupBy, varies } from '../../util/collections';
import type { FreeDraw } from './parts';

type Tint = Pick<FreeDraw, 'material' | 'tint'>;

function isTintable({ json }: Model, { isFixed, constants, textures, slots, index }: ResolvedMaterial): boolean {
  if (isFixed || constants[SPEC_GLOSS] || !textures.length) return false;
  const { value, texture } = slots.get(BASE_COLOR)!;
  // A texture of one colour is part of the value already, and the untinted material would apply it again.
  const hasSolidTexture = !texture && textureAt(json.materials[index!], BASE_COLOR.texture);
  return !hasSolidTexture && value.every((channel) => channel <= 1);
}

/**
 * Textured materials that differ only in their colour factor would each need a copy of the texture.
 * Returns, for each, the untinted material that they share, and its tint, which goes into vertex colours.
 */
export function findTints(
  { model, materials: known }: Survey,
  materials: ResolvedMaterial[],
): Map<ResolvedMaterial, Tint> {
  const tintOf = ({ slots }: ResolvedMaterial): number[] => slots.get(BASE_COLOR)!.value.slice(0, 3);
  const keyOf = ({ index, alphaMode, tangents }: ResolvedMaterial): string =>
    [untintedKey(model, index!), alphaMode, tangents].join();
  const tints = new Map<ResolvedMaterial, Tint>();
  for (const [key, alike] of groupBy(
    materials.filter((material) => isTintable(model, material)),
    keyOf,
  )) {
    if (!varies(alike, (material) => tintOf(material).join())) continue;
    const base = alike[0].slots.get(BASE_COLOR)!;
    const slots = new Map(alike[0].slots).set(BASE_COLOR, withValue(base, [1, 1, 1, base.value[3]]));
    const untinted = cached(known, `untinted ${key}`, () => ({ ...alike[0], slots, key: `untinted ${key}` }));
    for (const material of alike) tints.set(material, { material: untinted, tint: tintOf(material) });
  }
  return tints;
}
