// VRM 0.x lists each material's shader settings at the top level, in the order of the materials. In a Model they sit
// on the material itself, as its extension "VRM", so that they follow it as any other extension does.
import { removeExtension } from './extensions';
import { mapValues } from './geometry';
import type { TextureInfo } from './materials';
import { extensionOf, type Gltf, type JsonObject, type Material } from './model';

export interface ShaderSettings {
  name?: string;
  shader?: string;
  renderQueue?: number;
  floatProperties?: Record<string, number>;
  vectorProperties?: Record<string, number[]>;
  /** In a file these are bare indices. */
  textureProperties?: Record<string, TextureInfo>;
  keywordMap?: Record<string, boolean>;
  tagMap?: Record<string, string>;
}

const GLTF_SHADER = 'VRM_USE_GLTFSHADER';

export const shaderSettingsOf = (material: Material | undefined): ShaderSettings | undefined =>
  extensionOf(material, 'VRM');

export function attachShaderSettings(json: Gltf): void {
  const avatar = extensionOf<{ materialProperties?: JsonObject[] }>(json, 'VRM');
  if (!avatar) return;
  json.materials.forEach((material, index) => {
    removeExtension(material, 'VRM');
    const settings = avatar.materialProperties?.[index];
    if (!settings || settings.shader === GLTF_SHADER) return;
    // -1 is "none".
    const textures = Object.entries(settings.textureProperties ?? {}).filter(([, texture]) => texture !== -1);
    const textureProperties = Object.fromEntries(textures.map(([name, texture]) => [name, { index: texture }]));
    (material.extensions ??= {}).VRM = { ...settings, textureProperties };
  });
  delete avatar.materialProperties;
}

/** The materials and top-level extensions as a file has them. */
export function detachShaderSettings({ materials, extensions }: Gltf): Pick<Gltf, 'materials' | 'extensions'> {
  if (!extensions?.VRM) return { materials, extensions };
  const materialProperties = materials.map((material) => {
    const { textureProperties = {}, ...settings } = shaderSettingsOf(material) ?? {};
    const blank = { renderQueue: -1, floatProperties: {}, vectorProperties: {}, keywordMap: {}, tagMap: {} };
    const textures = mapValues(textureProperties, ({ index }) => index);
    return { name: material.name, shader: GLTF_SHADER, ...blank, ...settings, textureProperties: textures };
  });
  const plain = materials.map((material) => ({ ...material, extensions: { ...material.extensions } }));
  for (const material of plain) removeExtension(material, 'VRM');
  return { materials: plain, extensions: { ...extensions, VRM: { ...extensions.VRM, materialProperties } } };
}
