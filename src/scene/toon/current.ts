// MToon 1.0, the extension VRMC_materials_mtoon, to and from the form in view.ts.
import { texCoordOf, type TextureInfo, texturesOf } from '../../gltf/materials';
import { extensionOf, type JsonObject, type Material } from '../../gltf/model';
import { MTOON, TOON, TOON_OUTLINE, TOON_RIM } from '../../gltf/slots';
import { ANIMATES_UVS, isLit, litByNormalMap, type ReadMatcap, splitToon, take, type ToonView, withToon } from './view';

/** Exporters may leave these out or spell them out. Defaults on which importers disagree are not here. */
const DEFAULTS: JsonObject = {
  transparentWithZWrite: false,
  renderQueueOffsetNumber: 0,
  shadingShiftFactor: 0,
  shadingToonyFactor: 0.9,
  giEqualizationFactor: 0.9,
  parametricRimLiftFactor: 0,
  outlineColorFactor: [0, 0, 0],
  outlineLightingMixFactor: 1,
};

/** The render queues that the specification gives blended materials with and without depth writes. */
const QUEUES = { withZWrite: 2501, without: 3000 };

export function readCurrent(material: Material, readMatcap: ReadMatcap): ToonView {
  const given: JsonObject = { ...DEFAULTS, ...extensionOf(material, MTOON) };
  const [uvAnimation, still] = take(given, /^uvAnimation/);
  const [blending, solid] = take(still, /^(transparentWithZWrite|renderQueue)/);
  const [outline, flat] = take(solid, /^outline/);
  const [{ parametricRimColorFactor: rimColour, rimMultiplyTexture, ...rim }, matt] = take(
    flat,
    /^(rim|parametricRim)/,
  );
  const { shadeColorFactor, shadeMultiplyTexture, matcapFactor, matcapTexture, ...lighting } = matt;
  const { outlineWidthMultiplyTexture, ...outlineSettings } = outline;

  const matcap = matcapFactor && !isLit(matcapFactor) ? undefined : readMatcap(matcapTexture as TextureInfo);
  const isOutlined = (outline.outlineWidthMode ?? 'none') !== 'none' && Number(outline.outlineWidthFactor) > 0;
  const view = withToon(material, {
    [TOON]: {
      ...lighting,
      ...(material.alphaMode === 'BLEND' && blending),
      // The rim's texture multiplies the matcap too, so it cannot take the rim's colour.
      ...(matcap && { matcapTexture: matcap, matcapFactor, parametricRimColorFactor: rimColour, ...rim }),
      // Importers disagree on the default, so it stays left out.
      lacksShadeColor: !shadeColorFactor || undefined,
      shadeFactor: shadeColorFactor,
      shadeTexture: shadeMultiplyTexture,
    },
    [TOON_RIM]: (!!matcap || isLit(rimColour)) && {
      ...rim,
      rimFactor: matcap ? [1, 1, 1] : rimColour,
      rimTexture: rimMultiplyTexture,
    },
    [TOON_OUTLINE]: isOutlined && {
      ...outlineSettings,
      outlineWidthTexture: outlineWidthMultiplyTexture,
      litByNormalMap: litByNormalMap(
        material,
        [outline.outlineColorFactor].flat() as number[],
        Number(outline.outlineLightingMixFactor),
      ),
    },
  });

  const faults = [
    Object.values(take(uvAnimation, /Factor$/)[0]).some(Boolean) && ANIMATES_UVS,
    given.shadingShiftTexture && 'shifts its shading by a texture',
    texturesOf(material).some(({ info }) => texCoordOf(info)) && 'samples a second UV set, which MToon ignores',
  ];
  const queue =
    QUEUES[blending.transparentWithZWrite ? 'withZWrite' : 'without'] + Number(blending.renderQueueOffsetNumber);
  return { material: view, isLegacy: false, queue, fault: faults.find((fault) => typeof fault === 'string') };
}

export function writeCurrent(view: Material): Material {
  const [material, { shadeFactor = [1, 1, 1], shadeTexture, lacksShadeColor, ...toon }, rim = {}, outline = {}] =
    splitToon(view);
  const { rimFactor, rimTexture, ...rimSettings } = rim;
  const { outlineWidthTexture, ...outlineSettings } = outline;
  material.extensions![MTOON] = {
    ...rimSettings,
    ...outlineSettings,
    ...toon,
    shadeColorFactor: lacksShadeColor && String(shadeFactor) === '1,1,1' ? undefined : shadeFactor,
    shadeMultiplyTexture: shadeTexture,
    parametricRimColorFactor: toon.matcapTexture ? toon.parametricRimColorFactor : rimFactor,
    rimMultiplyTexture: rimTexture,
    outlineWidthMultiplyTexture: outlineWidthTexture,
  };
  return material;
}
