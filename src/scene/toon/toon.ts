import { imagesOfTexture } from '../../gltf/images';
import type { TextureInfo } from '../../gltf/materials';
import { extensionOf, type Gltf, type JsonObject, type Material, type Model } from '../../gltf/model';
import { MTOON, TOON } from '../../gltf/slots';
import { shaderSettingsOf } from '../../gltf/vrm-materials';
import { type KnownImages, sourceImage } from '../slot-values';
import { readCurrent, writeCurrent } from './current';
import { LEGACY_SHADER, readLegacy, writeLegacy } from './legacy';
import { isLit, type ReadMatcap, type ToonView } from './view';

/** The first texture with the same image and sampler. A file of several parts may hold one matcap many times. */
function firstCopyOf(model: Model, info: TextureInfo): TextureInfo {
  const { textures, samplers } = model.json;
  const keyOf = (index: number): string =>
    JSON.stringify([sourceImage(model, { index }), { ...samplers[textures[index].sampler ?? -1], name: undefined }]);
  const key = keyOf(info.index);
  return { ...info, index: textures.findIndex((_, index) => keyOf(index) === key) };
}

/** Undefined for a material that glTF's own shader draws. */
export function readToon(model: Model, material: Material, known?: KnownImages): ToonView | undefined {
  const readMatcap: ReadMatcap = (info) => {
    const solid = info && known?.get(sourceImage(model, info) ?? -1)?.solid;
    return !info || (solid && !isLit(solid)) ? undefined : firstCopyOf(model, info);
  };
  const settings = shaderSettingsOf(material);
  if (!settings) return material.extensions?.[MTOON] ? readCurrent(material, readMatcap) : undefined;
  if (settings.shader === LEGACY_SHADER) return readLegacy(material, readMatcap);
  const fault = `has the shader "${settings.shader}", whose settings Combine does not know`;
  const alphaMode = settings.shader?.includes('Transparent') ? 'BLEND' : material.alphaMode;
  return { material: { ...material, alphaMode }, isLegacy: true, queue: NaN, fault };
}

/** A material as a file holds it, from the form that `readToon` gives. */
export function writeToon(view: Material): Material {
  const toon = extensionOf(view, TOON);
  if (!toon) return view;
  return toon.shader === LEGACY_SHADER ? writeLegacy(view) : writeCurrent(view);
}

/** The image of a matcap, which is sampled by the normal and so passes through any atlas. */
export function matcapImagesOf(json: Gltf, constants: Record<string, JsonObject>): number[] {
  const matcap = constants[TOON]?.matcapTexture as TextureInfo | undefined;
  return matcap ? imagesOfTexture(json, matcap.index) : [];
}
