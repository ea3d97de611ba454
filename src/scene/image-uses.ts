import { imagesOfTexture } from '../gltf/images';
import { NEAREST, REPEAT, texturesOf } from '../gltf/materials';
import type { Gltf } from '../gltf/model';
import { type Slot, SLOTS } from '../gltf/slots';
import type { Content } from '../image/formats';
import type { Sampling } from '../image/resample';
import { cached } from '../util/collections';

/** How materials sample an image. */
export interface ImageUse extends Sampling {
  /** The alpha cut-off, where it is a mask. */
  readonly cutoff?: number;
  readonly content: Content;
}

export function contentOf({ srgb, texture }: Pick<Slot, 'srgb' | 'texture'>): Content {
  if (srgb) return 'colour';
  return /(normalTexture|_BumpMap)$/i.test(texture) ? 'directions' : 'data';
}

/** MToon's textures that hold colours. */
const TOON_COLOURS =
  /(shadeMultiply|matcap|rimMultiply)Texture$|\/_(MainTex|ShadeTexture|EmissionMap|SphereAdd|RimTexture)$/;

/** By image, as its first material has it. Others, such as thumbnails and feature IDs, are not here. */
export function findImageUses(json: Gltf): Map<number, ImageUse> {
  const uses = new Map<number, ImageUse>();
  for (const material of json.materials) {
    for (const { path, info } of texturesOf(material)) {
      const slot = SLOTS.find(({ texture }) => texture === path);
      const {
        wrapS = REPEAT,
        wrapT = REPEAT,
        magFilter,
      } = json.samplers[json.textures[info.index].sampler ?? -1] ?? {};
      const isColour = slot?.srgb ?? TOON_COLOURS.test(path);
      const use: ImageUse = {
        wrap: [wrapS, wrapT],
        nearest: magFilter === NEAREST,
        isColour,
        content: contentOf({ srgb: isColour, texture: path }),
        cutoff: slot?.coverage && material.alphaMode === 'MASK' ? (material.alphaCutoff ?? 0.5) : undefined,
      };
      for (const image of imagesOfTexture(json, info.index)) cached(uses, image, () => use);
    }
  }
  return uses;
}
