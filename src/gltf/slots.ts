import { linearToSrgb, srgbToLinear } from '../util/colour';

/** One texture slot of a material, and the factors that multiply its channels. */
export interface Slot {
  name: string;
  /** Where its texture sits in a material. */
  texture: string;
  factors: { path: string; channels: number[]; default: number | number[] }[];
  /** The channels that a shader reads. */
  channels: number[];
  /** The texel that has the same effect as no texture. */
  neutral: number[];
  /** Whether red, green and blue are stored as sRGB. */
  srgb: boolean;
  /** The property of the texture reference that scales its effect. */
  strength?: 'scale' | 'strength';
  /** Its texels are directions in the tangent frame. */
  directional: boolean;
  /** Its alpha channel is the material's coverage. */
  coverage: boolean;
  /** Slots that read different channels share the page of this name. */
  page: string;
  extension?: string;
  /** The factor under which a material looks as it would without the extension. */
  off?: number;
}

const [R, G, B, A] = [[0], [1], [2], [3]];
const RGB = [0, 1, 2];
const RGBA = [0, 1, 2, 3];
const FLAT_NORMAL = { neutral: [0.5, 0.5, 1, 1], strength: 'scale', directional: true } as const;

type Factor = [name: string, channels: number[], fallback: number | number[]];

function slot(
  home: string,
  name: string,
  channels: number[],
  factors: Factor[],
  more: Partial<Omit<Slot, 'neutral'>> & { neutral?: readonly number[] } = {},
): Slot {
  const extension = /^(KHR_|MToon)/.test(home) ? home : undefined;
  const prefix = extension ? `extensions/${home}/` : home && `${home}/`;
  return {
    name,
    channels,
    extension,
    srgb: false,
    directional: false,
    coverage: false,
    page: name,
    texture: `${prefix}${name}Texture`,
    factors: factors.map(([path, factorChannels, fallback]) => ({
      path: prefix + path,
      channels: factorChannels,
      default: fallback,
    })),
    ...more,
    neutral: [...(more.neutral ?? [1, 1, 1, 1])],
  };
}

const scalar = (home: string, name: string, channels: number[], fallback: number, more?: Partial<Slot>): Slot =>
  slot(home, name, channels, [[`${name}Factor`, channels, fallback]], more);
const colour = (home: string, name: string, fallback: number, more?: Partial<Slot>): Slot =>
  slot(home, name, RGB, [[`${name}Factor`, RGB, [fallback, fallback, fallback]]], { srgb: true, ...more });
const surface = (home: string, name: string): Slot =>
  slot(home, name, RGBA, [[`${name}Factor`, RGBA, [1, 1, 1, 1]]], { srgb: true, coverage: true });

const PBR = 'pbrMetallicRoughness';
export const SPEC_GLOSS = 'KHR_materials_pbrSpecularGlossiness';
export const EMISSIVE_STRENGTH = 'KHR_materials_emissive_strength';

export const BASE_COLOR = surface(PBR, 'baseColor');
export const DIFFUSE = surface(SPEC_GLOSS, 'diffuse');
export const METALLIC_ROUGHNESS = slot(
  PBR,
  'metallicRoughness',
  [1, 2],
  [
    ['roughnessFactor', G, 1],
    ['metallicFactor', B, 1],
  ],
);
export const NORMAL = slot('', 'normal', RGB, [], FLAT_NORMAL);
export const CLEARCOAT_NORMAL = slot('KHR_materials_clearcoat', 'clearcoatNormal', RGB, [], FLAT_NORMAL);
export const EMISSIVE = colour('', 'emissive', 0);
export const TRANSMISSION = scalar('KHR_materials_transmission', 'transmission', R, 0);
export const THICKNESS = scalar('KHR_materials_volume', 'thickness', G, 0);
export const ANISOTROPY = slot('KHR_materials_anisotropy', 'anisotropy', RGB, [['anisotropyStrength', B, 0]], {
  neutral: [1, 0.5, 1, 1],
  directional: true,
});

export const MTOON = 'VRMC_materials_mtoon';

// Both versions of MToon are read as these three extensions, which no file has. See scene/toon.
export const [TOON, TOON_RIM, TOON_OUTLINE] = ['MToon', 'MToon rim', 'MToon outline'];
export const SHADE = colour(TOON, 'shade', 1);
export const RIM = colour(TOON_RIM, 'rim', 0, { off: 0 });
/** MToon 1.0 reads green, and 0.x in Unity reads red. */
export const OUTLINE_WIDTH = scalar(TOON_OUTLINE, 'outlineWidth', [1, 0, 2], 0);
export const TOON_SLOTS = [SHADE, RIM, OUTLINE_WIDTH];

export const SLOTS: Slot[] = [
  BASE_COLOR,
  METALLIC_ROUGHNESS,
  NORMAL,
  slot('', 'occlusion', R, [], { strength: 'strength', page: 'metallicRoughness' }),
  EMISSIVE,
  scalar('KHR_materials_clearcoat', 'clearcoat', R, 0, { off: 0 }),
  scalar('KHR_materials_clearcoat', 'clearcoatRoughness', G, 0, { page: 'clearcoat' }),
  CLEARCOAT_NORMAL,
  colour('KHR_materials_sheen', 'sheenColor', 0, { off: 0 }),
  scalar('KHR_materials_sheen', 'sheenRoughness', A, 0),
  scalar('KHR_materials_specular', 'specular', A, 1, { off: 1 }),
  colour('KHR_materials_specular', 'specularColor', 1, { off: 1 }),
  scalar('KHR_materials_iridescence', 'iridescence', R, 0, { off: 0 }),
  slot('KHR_materials_iridescence', 'iridescenceThickness', G, [], { page: 'iridescence' }),
  scalar('KHR_materials_diffuse_transmission', 'diffuseTransmission', A, 0, { off: 0 }),
  colour('KHR_materials_diffuse_transmission', 'diffuseTransmissionColor', 1),
  TRANSMISSION,
  THICKNESS,
  ANISOTROPY,
  DIFFUSE,
  slot(
    SPEC_GLOSS,
    'specularGlossiness',
    RGBA,
    [
      ['specularFactor', RGB, [1, 1, 1]],
      ['glossinessFactor', A, 1],
    ],
    { srgb: true },
  ),
  ...TOON_SLOTS,
];

export const DIRECTIONAL_SLOTS = SLOTS.filter(({ directional }) => directional);

export function hasFactor({ factors }: Slot, channel: number): boolean {
  return factors.some(({ channels }) => channels.includes(channel));
}

const MTOON_TEXTURES = [
  'shadeMultiply',
  'shadingShift',
  'matcap',
  'rimMultiply',
  'outlineWidthMultiply',
  'uvAnimationMask',
];

/** Everywhere that a material may refer to a texture. */
export const TEXTURE_PATHS: string[] = [
  ...SLOTS.flatMap((own) => (TOON_SLOTS.includes(own) ? [] : own.texture)),
  ...MTOON_TEXTURES.map((name) => `extensions/${MTOON}/${name}Texture`),
];

/** Extensions that a texel can switch off, so that materials with and without them can become one. */
export const OPTIONAL_EXTENSIONS = new Set(
  SLOTS.flatMap(({ off, extension }) => (off === undefined ? [] : [extension!])),
);

export function toLinear({ srgb }: Slot, channel: number, stored: number): number {
  return srgb && channel < 3 ? srgbToLinear(stored) : stored;
}

export function toStored({ srgb }: Slot, channel: number, linear: number): number {
  return srgb && channel < 3 ? linearToSrgb(linear) : linear;
}
