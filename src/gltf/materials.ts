import { imagesOfTexture } from './images';
import { type Gltf, isObject, type JsonObject, type Material } from './model';
import { TEXTURE_PATHS } from './slots';

export const NEAREST = 9728;
export const LINEAR = 9729;
/** The most that three.js reads. */
export const MOST_UV_SETS = 4;
export const REPEAT = 10497;
export const CLAMP = 33071;
export const MIRROR = 33648;

export interface TextureTransform {
  offset?: number[];
  rotation?: number;
  scale?: number[];
  texCoord?: number;
}

export interface TextureInfo {
  index: number;
  texCoord?: number;
  extensions?: { KHR_texture_transform?: TextureTransform };
}

/** Paths come from fixed tables, and are followed for every material. */
const splitPaths = new Map<string, string[]>();

export function valueAt(object: unknown, path: string): unknown {
  let keys = splitPaths.get(path);
  if (!keys) splitPaths.set(path, (keys = path.split('/')));
  let value = object;
  for (let i = 0; i < keys.length && value !== undefined; i++) value = isObject(value) ? value[keys[i]] : undefined;
  return value;
}

export function setValueAt(object: object, path: string, value: unknown): void {
  const keys = path.split('/');
  let holder = object as JsonObject;
  for (const key of keys.slice(0, -1)) holder = (holder[key] ??= {}) as JsonObject;
  holder[keys.at(-1)!] = value;
}

export function textureAt(material: Material | undefined, path: string): TextureInfo | undefined {
  const info = valueAt(material, path);
  return isObject(info) && info.index !== undefined ? (info as unknown as TextureInfo) : undefined;
}

/** The UV set that a texture is sampled with; a transform may override it. */
export function texCoordOf(info: TextureInfo): number {
  return info.extensions?.KHR_texture_transform?.texCoord ?? info.texCoord ?? 0;
}

const SHADER_TEXTURES = 'extensions/VRM/textureProperties';
const CORE_TEXTURE_PATHS = TEXTURE_PATHS.filter((path) => !path.startsWith('extensions'));

export function texturesOf(material: Material | undefined): { path: string; info: TextureInfo }[] {
  const textures: { path: string; info: TextureInfo }[] = [];
  for (const path of material?.extensions ? TEXTURE_PATHS : CORE_TEXTURE_PATHS) {
    const info = textureAt(material, path);
    if (info) textures.push({ path, info });
  }
  // A VRM 0.x shader may have textures of any name.
  const named = valueAt(material, SHADER_TEXTURES) as Record<string, TextureInfo> | undefined;
  for (const name in named) textures.push({ path: `${SHADER_TEXTURES}/${name}`, info: named[name] });
  return textures;
}

export function imagesOf(json: Gltf, material: Material | undefined): number[] {
  return texturesOf(material).flatMap(({ info }) => imagesOfTexture(json, info.index));
}
