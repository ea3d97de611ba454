// Both versions of MToon, as one form of material that an atlas can take.
//
// The form is a glTF material with up to three extensions, whose textures and factors are slots like any other:
// - "MToon", with the shade, the matcap and the settings that no texel can vary;
// - "MToon rim", where there is one. A black texel switches it off, so materials with and without it can merge;
// - "MToon outline", where there is one. Even at no width its back faces are drawn, so those cannot.
// Settings of a part that is off are left out, so that they keep nothing apart.
import type { TextureInfo } from '../../gltf/materials';
import type { JsonObject, Material } from '../../gltf/model';
import { MTOON, TOON, TOON_OUTLINE, TOON_RIM } from '../../gltf/slots';

export interface ToonView {
  readonly material: Material;
  /** From VRM 0.x, whose importers disagree on the colour space of its glow, rim and outline width. */
  readonly isLegacy: boolean;
  /** A see-through material of a lower queue is drawn first, wherever it is. */
  readonly queue: number;
  /** What about it no atlas can hold, to follow its name in a sentence. */
  readonly fault?: string;
}

/** Gives a matcap as the one texture that stands for all its copies, or nothing where it is black. */
export type ReadMatcap = (info: TextureInfo | undefined) => TextureInfo | undefined;

export const ANIMATES_UVS = 'scrolls or turns its UVs';

export const isLit = (colour: unknown): boolean =>
  Array.isArray(colour) && colour.slice(0, 3).some((channel) => channel > 0);

/** Lighting changes an outline that is darker than this, in linear light, by too little to see. */
const DARK_OUTLINE = 0.02;

/** three-vrm lights an outline from the other side where its material has a normal map, even a flat one. */
export function litByNormalMap({ normalTexture }: Material, colour: number[], lightingMix: number): true | undefined {
  return (normalTexture && lightingMix * Math.max(...colour.slice(0, 3)) > DARK_OUTLINE) || undefined;
}

/** Splits settings into those whose names match, and the rest. */
export function take<T>(settings: Record<string, T>, names: RegExp): [Record<string, T>, Record<string, T>] {
  const entries = Object.entries(settings).sort(([a], [b]) => (a < b ? -1 : 1));
  const where = (matches: boolean): Record<string, T> =>
    Object.fromEntries(entries.filter(([name]) => names.test(name) === matches));
  return [where(true), where(false)];
}

/** The material with these extensions in place of its own shader's. Viewers without MToon show the rest of it. */
export function withToon(material: Material, toon: Record<string, JsonObject | false>): Material {
  const extensions = Object.entries({ ...material.extensions, [MTOON]: false, VRM: false, ...toon }).filter(
    ([, data]) => data,
  );
  const view = { ...material, extensions: Object.fromEntries(extensions) };
  if (!view.extensions.KHR_materials_unlit) return view;
  // Neither MToon nor an unlit material reads these.
  const { baseColorFactor, baseColorTexture } = material.pbrMetallicRoughness ?? {};
  return {
    ...view,
    occlusionTexture: undefined,
    pbrMetallicRoughness: { baseColorFactor, baseColorTexture, metallicFactor: 0 },
  };
}

/** The three extensions of a view, and the material without them. */
export function splitToon({ extensions, ...core }: Material): [Material, JsonObject, JsonObject?, JsonObject?] {
  const {
    [TOON]: toon,
    [TOON_RIM]: rim,
    [TOON_OUTLINE]: outline,
    ...others
  } = extensions as Record<string, JsonObject>;
  return [{ ...core, extensions: others }, toon, rim, outline && { ...outline, litByNormalMap: undefined }];
}
