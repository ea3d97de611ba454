// An avatar with something to see: bulging panels in MToon materials, in either version of VRM.
import sharp from 'sharp';
import { seeded, times } from '../combine/support/fixture';
import { vrm0, vrm1 } from './avatars';

const CELLS = 6;

/** Skin and hair shade with their own colour texture, as most avatars do. `glow` is the same wherever there is one. */
export const SIX_MATERIALS = [
  {
    name: 'Face',
    base: true,
    shade: 'base',
    colour: [1, 0.9, 0.8],
    shadeColour: [0.9, 0.6, 0.6],
    morphs: true,
    flag: 'thirdPersonOnly',
  },
  {
    name: 'Eyes',
    base: true,
    glow: true,
    mask: true,
    shadeColour: [0.5, 0.5, 0.5],
    morphs: true,
    flag: 'thirdPersonOnly',
  },
  { name: 'Hair', base: true, shade: true, rim: true, colour: [0.9, 0.5, 0.3], joint: 15, flag: 'thirdPersonOnly' },
  { name: 'Body', base: true, shade: 'base', normal: true, morphs: true },
  { name: 'Coat', base: true, normal: true, width: true, rim: true, shadeColour: [0.3, 0.4, 0.9] },
  { name: 'Shoes', colour: [0.3, 0.7, 0.4], shadeColour: [0.6, 0.3, 0.5] },
];

function panel(raw, place, { joint = 1, morphs }, material) {
  const points = times((CELLS + 1) ** 2, (i) =>
    [i % (CELLS + 1), Math.floor(i / (CELLS + 1))].map((step) => step / CELLS),
  );
  // A piece of a sphere that turns past its own silhouette, so that its rim and outline show.
  const normals = points.map(([u, v]) => {
    const [around, up] = [4.4 * (u - 0.5), 2.6 * (v - 0.5)];
    return [Math.sin(around) * Math.cos(up), Math.sin(up), Math.cos(around) * Math.cos(up)];
  });
  const centre = [(place % 3) - 1, Math.floor(place / 3) - 0.5, 0];
  const each = (type, row, Type) => raw.accessor(type, points.flatMap(row), Type);
  const shape = (axis) => ({
    POSITION: raw.positions(points.flatMap(([u]) => times(3, (own) => (own === axis ? 0.2 * u : 0)))),
  });
  const corners = times(CELLS ** 2, (i) => i + Math.floor(i / CELLS));
  return {
    material,
    attributes: {
      POSITION: raw.positions(
        normals.flatMap((normal) => normal.map((part, axis) => Math.fround(centre[axis] + 0.35 * part))),
      ),
      NORMAL: raw.accessor('VEC3', normals.flat()),
      TEXCOORD_0: each('VEC2', (point) => point),
      JOINTS_0: each('VEC4', () => [joint, 0, 0, 0], Uint8Array),
      WEIGHTS_0: each('VEC4', () => [1, 0, 0, 0]),
    },
    indices: raw.accessor(
      'SCALAR',
      corners.flatMap((at) => [0, 1, CELLS + 2, 0, CELLS + 2, CELLS + 1].map((step) => at + step)),
      Uint16Array,
    ),
    ...(morphs && { targets: [shape(0), shape(1)], extras: { targetNames: ['Smile', 'Blink'] } }),
  };
}

async function waves(raw, random, { middle = [150, 150, 150], swing = 90, alpha = false, grey = false } = {}) {
  const phases = times(4, () => random.vector(2, 0, 6));
  const wave = (i, channel) =>
    (Math.sin((i % 32) / 4 + phases[channel][0]) + Math.sin(i / 160 + phases[channel][1])) / 2;
  const texels = times(32 * 32, (i) => [
    ...middle.map((level, channel) => level + swing * wave(i, grey ? 0 : channel)),
    ...(alpha ? [150 + 100 * wave(i, 3)] : []),
  ]);
  const image = sharp(Uint8ClampedArray.from(texels.flat()), {
    raw: { width: 32, height: 32, channels: alpha ? 4 : 3 },
  });
  return raw.texture(await image.png().toBuffer());
}

async function texturesOf(raw, part) {
  const random = seeded(part.name.charCodeAt(0) + part.name.length);
  const make = async (isWanted, look) => (isWanted ? waves(raw, random, look) : undefined);
  const base = await make(part.base, { alpha: part.mask });
  return {
    base,
    shade: part.shade === 'base' ? base : await make(part.shade),
    normal: await make(part.normal, { middle: [128, 128, 225], swing: 30 }),
    glow: await make(part.glow, { middle: [90, 90, 90] }),
    rim: await make(part.rim),
    width: await make(part.width, { grey: true }),
    matcap: await make(part.matcap, { middle: [60, 60, 60], swing: 50 }),
  };
}

const linear = (colour) => colour.map((value) => ((value + 0.055) / 1.055) ** 2.4);
const [GLOW, RIM, OUTLINE] = [
  [1, 0.5, 0],
  [0.4, 0.8, 1],
  [0.9, 0.1, 0.5],
];

function addMaterial(raw, isLegacy, part, textures) {
  const {
    name,
    colour = [1, 1, 1],
    shadeColour = [0.7, 0.7, 0.7],
    mask,
    blend,
    glow,
    rim,
    toony = 0.5,
    scroll = 0,
    queue = 0,
    outline = true,
    lit = 0,
  } = part;
  const info = (index) => (index === undefined ? undefined : { index });
  const alphaMode = blend ? 'BLEND' : mask ? 'MASK' : 'OPAQUE';
  const material = {
    name,
    alphaMode,
    pbrMetallicRoughness: {
      baseColorFactor: [...linear(colour), blend ? 0.6 : 1],
      baseColorTexture: info(textures.base),
    },
    extensions: { KHR_materials_unlit: {} },
  };
  if (isLegacy) {
    raw.json.extensions.VRM.materialProperties.push({
      name,
      shader: 'VRM/MToon',
      renderQueue: { OPAQUE: 2000, MASK: 2450, BLEND: 3000 + queue }[alphaMode],
      keywordMap: { _ALPHATEST_ON: !!mask || undefined, _ALPHABLEND_ON: blend, MTOON_OUTLINE_WIDTH_WORLD: outline },
      floatProperties: {
        _ShadeToony: toony,
        _RimFresnelPower: rim ? 2 : 1,
        _OutlineWidthMode: Number(outline),
        _OutlineWidth: 4,
        _OutlineColorMode: lit,
        _UvAnimScrollX: scroll,
      },
      vectorProperties: {
        _Color: [...colour, blend ? 0.6 : 1],
        _ShadeColor: [...shadeColour, 1],
        _EmissionColor: [...(glow ? (glow.length ? glow : GLOW) : [0, 0, 0]), 1],
        _RimColor: [...(rim ? RIM : [0, 0, 0]), 1],
        _OutlineColor: [...OUTLINE, 1],
        _MainTex: part.tiling ? [0.25, 0.1, 2, 0.5] : [0, 0, 1, 1],
      },
      textureProperties: {
        _MainTex: textures.base,
        _ShadeTexture: textures.shade,
        _BumpMap: textures.normal,
        _EmissionMap: textures.glow,
        _RimTexture: textures.rim,
        _OutlineWidthTexture: textures.width,
        _SphereAdd: textures.matcap,
      },
    });
  } else {
    Object.assign(material, {
      normalTexture: info(textures.normal),
      emissiveTexture: info(textures.glow),
      emissiveFactor: glow && (glow.length ? glow : GLOW),
    });
    material.extensions.VRMC_materials_mtoon = {
      specVersion: '1.0',
      renderQueueOffsetNumber: queue,
      shadingToonyFactor: toony,
      shadeColorFactor: linear(shadeColour),
      shadeMultiplyTexture: info(textures.shade),
      matcapTexture: info(textures.matcap),
      matcapFactor: [1, 1, 1],
      parametricRimColorFactor: rim ? RIM.map((value) => (value * name.charCodeAt(0)) / 80) : [0, 0, 0],
      parametricRimFresnelPowerFactor: rim ? 2 : 1,
      rimMultiplyTexture: info(textures.rim),
      outlineWidthMode: outline ? 'worldCoordinates' : 'none',
      outlineWidthFactor: 0.01 * name.length,
      outlineWidthMultiplyTexture: info(textures.width),
      outlineColorFactor: OUTLINE,
      outlineLightingMixFactor: lit,
      uvAnimationScrollXSpeedFactor: scroll,
    };
  }
  return raw.add('materials', material);
}

/** "happy" drives the first shape of every morphing part, and "blink" the second shape of the first part alone. */
export async function toonAvatar(version, parts = SIX_MATERIALS, { firstPlace = 0 } = {}) {
  const isLegacy = version === '0.x';
  const raw = await (isLegacy ? vrm0() : vrm1());
  const { json } = raw;
  for (const node of json.nodes) node.mesh = node.skin = undefined;
  Object.assign(json, { meshes: [], materials: [] });
  json.extensionsUsed.push('KHR_materials_unlit');
  if (isLegacy) json.extensions.VRM.materialProperties = [];
  // Every bone is a quarter of a metre above its parent.
  const depthOf = (node) => 1 + (depthOf.parents.has(node) ? depthOf(depthOf.parents.get(node)) : 0);
  depthOf.parents = new Map(
    json.nodes.flatMap(({ children = [] }, parent) => children.map((child) => [child, parent])),
  );
  const binds = json.skins[0].joints.flatMap((joint) => [
    1,
    0,
    0,
    0,
    0,
    1,
    0,
    0,
    0,
    0,
    1,
    0,
    0,
    -0.25 * depthOf(joint),
    0,
    1,
  ]);
  json.skins[0].inverseBindMatrices = raw.accessor('MAT4', binds);

  const worn = [];
  for (const [place, part] of parts.entries()) {
    const material = addMaterial(raw, isLegacy, part, await texturesOf(raw, part));
    const node = raw.part(`${part.name}Mesh`, {
      primitives: [panel(raw, firstPlace + (part.place ?? place), part, material)],
      skin: 0,
    });
    worn.push({ ...part, material, address: isLegacy ? { mesh: json.nodes[node].mesh } : { node } });
  }
  const morphing = worn.filter(({ morphs }) => morphs);
  const bind =
    (index) =>
    ({ address }) => ({ ...address, index, weight: isLegacy ? 80 : 0.8 });
  const [happy, blink] = [morphing.map(bind(0)), morphing.slice(0, 1).map(bind(1))];
  const blushing = worn.filter(({ blushes }) => blushes);
  const flagged = worn.filter(({ flag }) => flag);
  if (isLegacy) {
    const { VRM } = json.extensions;
    const materialValues = blushing.map(({ name }) => ({
      materialName: name,
      propertyName: '_Color',
      targetValue: [1, 0, 0, 1],
    }));
    VRM.blendShapeMaster.blendShapeGroups = [
      { name: 'Joy', presetName: 'joy', binds: happy, materialValues },
      { name: 'Blink', presetName: 'blink', binds: blink },
    ];
    VRM.firstPerson.meshAnnotations = flagged.map(({ address }) => ({
      ...address,
      firstPersonFlag: 'ThirdPersonOnly',
    }));
  } else {
    const { VRMC_vrm: vrm } = json.extensions;
    const materialColorBinds = blushing.map(({ material }) => ({ material, type: 'color', targetValue: [1, 0, 0, 1] }));
    vrm.expressions = {
      preset: { happy: { morphTargetBinds: happy, materialColorBinds }, blink: { morphTargetBinds: blink } },
    };
    vrm.firstPerson.meshAnnotations = flagged.map(({ address, flag }) => ({ ...address, type: flag }));
  }
  return raw;
}
