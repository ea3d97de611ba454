// MToon 0.x, whose settings are those of its Unity shader, to and from the form in view.ts.
import { removeExtension } from '../../gltf/extensions';
import type { TextureInfo } from '../../gltf/materials';
import type { JsonObject, Material } from '../../gltf/model';
import { EMISSIVE_STRENGTH, TOON, TOON_OUTLINE, TOON_RIM } from '../../gltf/slots';
import { type ShaderSettings, shaderSettingsOf } from '../../gltf/vrm-materials';
import { linearToSrgb, srgbToLinear } from '../../util/colour';
import { emissiveStrengthOf } from '../slot-values';
import { ANIMATES_UVS, isLit, litByNormalMap, type ReadMatcap, splitToon, take, type ToonView, withToon } from './view';

export const LEGACY_SHADER = 'VRM/MToon';

type AlphaMode = NonNullable<Material['alphaMode']>;

/** What the shader's own inspector sets for each rendering type. */
const ALPHA_STATES = {
  OPAQUE: {
    queue: 2000,
    type: 'Opaque',
    floats: { _BlendMode: 0, _SrcBlend: 1, _DstBlend: 0, _ZWrite: 1, _AlphaToMask: 0 },
  },
  MASK: {
    queue: 2450,
    type: 'TransparentCutout',
    floats: { _BlendMode: 1, _SrcBlend: 1, _DstBlend: 0, _ZWrite: 1, _AlphaToMask: 1 },
  },
  BLEND: {
    queue: 3000,
    type: 'Transparent',
    floats: { _BlendMode: 2, _SrcBlend: 5, _DstBlend: 10, _ZWrite: 0, _AlphaToMask: 0 },
  },
};
const CULL = { off: 0, front: 1, back: 2 };
const DEFAULT_SHADE = [0.97, 0.81, 0.86];

/** The settings, for another alpha mode. */
export function withAlphaMode(settings: ShaderSettings, mode: AlphaMode): ShaderSettings {
  const { queue, type, floats } = ALPHA_STATES[mode];
  const keywords = { ...settings.keywordMap, _ALPHATEST_ON: mode === 'MASK', _ALPHABLEND_ON: mode === 'BLEND' };
  return {
    ...settings,
    renderQueue: queue,
    floatProperties: { ...settings.floatProperties, ...floats },
    keywordMap: onlyOn(keywords),
    tagMap: { ...settings.tagMap, RenderType: type },
  };
}

const onlyOn = (keywords: Record<string, boolean>): Record<string, boolean> =>
  Object.fromEntries(Object.entries(keywords).filter(([, isOn]) => isOn));

/** Unity keeps these colours as sRGB. Alpha is linear. */
const convertColour = (colour: number[], convert: (value: number) => number): number[] =>
  colour.map((value, channel) => (channel < 3 ? convert(value) : value));

/** Unity's V runs upward. Turning it over is its own inverse. */
const flipOffset = ([u, v]: number[], [, height]: number[]): number[] => [u, 1 - height - v];

export function readLegacy(material: Material, readMatcap: ReadMatcap): ToonView {
  const {
    renderQueue = -1,
    floatProperties = {},
    vectorProperties = {},
    textureProperties = {},
    keywordMap = {},
  } = shaderSettingsOf(material)!;
  const vector = (name: string, fallback: number[]): number[] =>
    Array.isArray(vectorProperties[name]) ? fallback.map((value, i) => vectorProperties[name][i] ?? value) : fallback;
  // The first texture's transform serves all.
  const [u, v, ...scale] = vector('_MainTex', [0, 0, 1, 1]);
  const isMoved = [u, v, ...scale].join() !== '0,0,1,1';
  const extensions = isMoved ? { KHR_texture_transform: { offset: flipOffset([u, v], scale), scale } } : undefined;
  const texture = (name: string): TextureInfo | undefined =>
    textureProperties[name] && { ...textureProperties[name], extensions };

  const alphaMode = keywordMap._ALPHABLEND_ON ? 'BLEND' : keywordMap._ALPHATEST_ON ? 'MASK' : 'OPAQUE';
  const [uvAnimation, still] = take(floatProperties, /^_UvAnim/);
  const [blending, solid] = take(still, /^_(BlendMode|SrcBlend|DstBlend|ZWrite|AlphaToMask)$/);
  const [{ _OutlineWidth: width = 0, ...outline }, flat] = take(solid, /^_Outline/);
  const [rim, { _Cutoff = 0.5, _BumpScale = 1, _CullMode = CULL.back, ...lighting }] = take(flat, /^_Rim/);
  const [outlineKeywords, keywords] = take(onlyOn(keywordMap), /^MTOON_OUTLINE/);
  const hasOwnQueue =
    alphaMode === 'BLEND' || ![-1, ALPHA_STATES.OPAQUE.queue, ALPHA_STATES.MASK.queue].includes(renderQueue);
  const matcap = readMatcap(textureProperties._SphereAdd);
  const outlineColour = vector('_OutlineColor', [0, 0, 0, 1]);
  const rimColour = vector('_RimColor', [0, 0, 0]);

  const core = {
    ...material,
    alphaMode,
    alphaCutoff: _Cutoff,
    doubleSided: _CullMode === CULL.off,
    pbrMetallicRoughness: {
      ...material.pbrMetallicRoughness,
      baseColorFactor: convertColour(vector('_Color', [1, 1, 1, 1]), srgbToLinear),
      baseColorTexture: texture('_MainTex'),
    },
    normalTexture: textureProperties._BumpMap && { ...texture('_BumpMap'), scale: _BumpScale },
    emissiveFactor: vector('_EmissionColor', [0, 0, 0]),
    emissiveTexture: texture('_EmissionMap'),
  } as Material;
  const view = withToon(core, {
    [EMISSIVE_STRENGTH]: false,
    [TOON]: {
      shader: LEGACY_SHADER,
      ...lighting,
      ...take(keywords, /^_(ALPHATEST_ON|ALPHABLEND_ON|NORMALMAP)$/)[1],
      ...((alphaMode === 'BLEND' || blending._ZWrite === 0) && blending),
      ...(_CullMode === CULL.front && { _CullMode }),
      ...(hasOwnQueue && { renderQueue }),
      // In three-vrm the rim's texture and its lighting apply to the matcap too.
      ...(matcap && { matcapTexture: matcap, _RimColor: [...rimColour, 1], ...rim }),
      shadeFactor: convertColour(vector('_ShadeColor', DEFAULT_SHADE), srgbToLinear),
      shadeTexture: texture('_ShadeTexture'),
    },
    [TOON_RIM]: (!!matcap || isLit(rimColour)) && {
      ...rim,
      rimFactor: matcap ? [1, 1, 1] : rimColour,
      rimTexture: texture('_RimTexture'),
    },
    [TOON_OUTLINE]: outline._OutlineWidthMode > 0 &&
      width > 0 && {
        ...outline,
        ...outlineKeywords,
        _OutlineColor: outlineColour,
        litByNormalMap: litByNormalMap(
          core,
          outlineColour.map(srgbToLinear),
          outline._OutlineColorMode ? (outline._OutlineLightingMix ?? 1) : 0,
        ),
        outlineWidthFactor: width,
        outlineWidthTexture: texture('_OutlineWidthTexture'),
      },
  });

  const [, others] = take(
    textureProperties,
    /^_(MainTex|ShadeTexture|BumpMap|EmissionMap|SphereAdd|RimTexture|OutlineWidthTexture|UvAnimMaskTexture)$/,
  );
  const [other] = Object.keys(others);
  const fault = Object.values(uvAnimation).some(Boolean)
    ? ANIMATES_UVS
    : other && `has a ${other}, which no atlas holds`;
  return {
    material: view,
    isLegacy: true,
    queue: renderQueue < 0 ? ALPHA_STATES[alphaMode].queue : renderQueue,
    fault,
  };
}

export function writeLegacy(view: Material): Material {
  const [material, toon, rim, outline] = splitToon(view);
  const {
    alphaMode = 'OPAQUE',
    alphaCutoff = 0.5,
    normalTexture,
    emissiveTexture,
    emissiveFactor = [0, 0, 0],
  } = material;
  const { baseColorFactor = [1, 1, 1, 1], baseColorTexture } = material.pbrMetallicRoughness!;
  const {
    shadeFactor = [1, 1, 1],
    shadeTexture,
    rimFactor = [0, 0, 0],
    rimTexture,
    matcapTexture,
    ...rest
  }: JsonObject = { ...rim, ...outline, ...toon };
  const { outlineWidthFactor = 0, outlineWidthTexture, shader, renderQueue, ...constants } = rest;
  const ofType = <T>(type: string): Record<string, T> =>
    Object.fromEntries(Object.entries(constants).filter(([, value]) => typeof value === type)) as Record<string, T>;

  const given = {
    _MainTex: baseColorTexture,
    _ShadeTexture: shadeTexture,
    _BumpMap: normalTexture,
    _EmissionMap: emissiveTexture,
    _RimTexture: rimTexture,
    _OutlineWidthTexture: outlineWidthTexture,
    _SphereAdd: matcapTexture,
  };
  const textures = Object.entries(given).filter((entry): entry is [string, TextureInfo] => !!entry[1]);
  const { offset = [0, 0], scale = [1, 1] } = textures[0]?.[1].extensions?.KHR_texture_transform ?? {};
  const strength = emissiveStrengthOf(material);
  removeExtension(material, EMISSIVE_STRENGTH);

  const keywordMap = { ...ofType<boolean>('boolean'), _NORMALMAP: !!normalTexture };
  const alpha = withAlphaMode({ shader: LEGACY_SHADER, keywordMap }, alphaMode);
  const settings: ShaderSettings = {
    ...alpha,
    renderQueue: (renderQueue as number | undefined) ?? alpha.renderQueue,
    floatProperties: {
      ...alpha.floatProperties,
      _Cutoff: alphaCutoff,
      _BumpScale: normalTexture?.scale ?? 1,
      _CullMode: material.doubleSided ? CULL.off : CULL.back,
      _OutlineWidthMode: 0,
      _OutlineWidth: outlineWidthFactor as number,
      ...ofType<number>('number'),
    },
    vectorProperties: {
      _Color: convertColour(baseColorFactor, linearToSrgb),
      _ShadeColor: [...convertColour(shadeFactor as number[], linearToSrgb), 1],
      _EmissionColor: [...emissiveFactor.map((channel) => channel * strength), 1],
      _RimColor: [...(rimFactor as number[]), 1],
      ...Object.fromEntries(textures.map(([name]) => [name, [0, 0, 1, 1]])),
      _MainTex: [...flipOffset(offset, scale), ...scale],
      ...ofType<number[]>('object'),
    },
    textureProperties: Object.fromEntries(textures.map(([name, { index }]) => [name, { index }])),
  };
  return { ...material, extensions: { ...material.extensions, VRM: settings } };
}
