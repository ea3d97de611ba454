// Evaluates every input of the shading model at a point of a face, sampling textures as a GPU does at full resolution.
import sharp from 'sharp';
import { Vector3 } from 'three';
import { decodeKtx2 } from '../../../../src/image/ktx2';
import { CLAMP, MIRROR } from './fixture';

const decoded = new WeakMap();

export async function decodeTextures(doc) {
  for (const texture of doc.getRoot().listTextures()) {
    const raw = async () =>
      sharp(texture.getImage())
        .toColourspace('srgb')
        .ensureAlpha()
        .raw()
        .toBuffer({ resolveWithObject: true })
        .then(({ data, info }) => ({ data, ...info }));
    decoded.set(texture, await (texture.getMimeType() === 'image/ktx2' ? decodeKtx2(texture.getImage()) : raw()));
  }
}

const toLinear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);

function wrap(index, size, mode) {
  if (mode === CLAMP) return Math.min(size - 1, Math.max(0, index));
  const within = index - size * Math.floor(index / size);
  return mode === MIRROR && Math.floor(index / size) % 2 ? size - 1 - within : within;
}

function sample(texture, info, [u0, v0], isColour) {
  const transform = info.getExtension('KHR_texture_transform');
  const [[sx, sy], turn, [ox, oy]] = transform
    ? [transform.getScale(), transform.getRotation(), transform.getOffset()]
    : [[1, 1], 0, [0, 0]];
  const { data, width, height } = decoded.get(texture);
  const x = (Math.cos(turn) * sx * u0 + Math.sin(turn) * sy * v0 + ox) * width;
  const y = (Math.cos(turn) * sy * v0 - Math.sin(turn) * sx * u0 + oy) * height;
  const taps = (at) =>
    info.getMagFilter() === 9728
      ? [[Math.floor(at), 1]]
      : [0, 1].map((step) => [Math.floor(at - 0.5) + step, 1 - Math.abs(Math.floor(at - 0.5) + step + 0.5 - at)]);
  const result = [0, 0, 0, 0];
  for (const [column, across] of taps(x)) {
    for (const [row, down] of taps(y)) {
      const at = 4 * (wrap(row, height, info.getWrapT()) * width + wrap(column, width, info.getWrapS()));
      for (let c = 0; c < 4; c++)
        result[c] += across * down * (isColour && c < 3 ? toLinear(data[at + c] / 255) : data[at + c] / 255);
    }
  }
  return result;
}

/** Extension, property, channels read, and the value without the extension (undefined: it then has no effect). */
const EXTENSION_INPUTS = [
  ['clearcoat', 'Clearcoat', [0], 0],
  ['clearcoat', 'ClearcoatRoughness', [1]],
  ['sheen', 'SheenColor', [0, 1, 2], 0],
  ['sheen', 'SheenRoughness', [3]],
  ['specular', 'Specular', [3], 1],
  ['specular', 'SpecularColor', [0, 1, 2], 1],
  ['transmission', 'Transmission', [0], 0],
  ['iridescence', 'Iridescence', [0], 0],
  ['pbrSpecularGlossiness', 'Diffuse', [0, 1, 2]],
];

export function shade({ primitive, material, corners, side, facing }, weights) {
  const mix = (read) =>
    read(corners[0]).map((_, c) => corners.reduce((sum, corner, k) => sum + weights[k] * read(corner)[c], 0));
  const attribute = (name) =>
    primitive.getAttribute(name) && mix(({ vertex }) => primitive.getAttribute(name).getElement(vertex, []));
  const texel = (owner, name, isColour = false) => {
    const [texture, info] = [owner?.[`get${name}Texture`](), owner?.[`get${name}TextureInfo`]()];
    const set = info?.getExtension('KHR_texture_transform')?.getTexCoord() ?? info?.getTexCoord();
    return texture ? sample(texture, info, attribute(`TEXCOORD_${set}`) ?? [0, 0], isColour) : undefined;
  };
  const product = (...factors) =>
    factors[0].map((_, c) => factors.reduce((value, factor) => value * (factor?.[c] ?? 1), 1));
  const direction = (name) => new Vector3(...mix((corner) => corner[name].toArray())).normalize().multiplyScalar(side);

  const colour = product(
    material?.getBaseColorFactor() ?? [1, 1, 1, 1],
    texel(material, 'BaseColor', true),
    attribute('COLOR_0'),
  );
  const surface = texel(material, 'MetallicRoughness') ?? [1, 1, 1];
  const bump = texel(material, 'Normal')?.map((value) => 2 * value - 1) ?? [0, 0, 1];
  const tilt = new Vector3(
    bump[0] * (material?.getNormalScale() ?? 1),
    bump[1] * (material?.getNormalScale() ?? 1),
    bump[2],
  ).normalize();
  const normal = corners[0].normal ? direction('normal') : facing;
  const glow = material?.getExtension('KHR_materials_emissive_strength')?.getEmissiveStrength() ?? 1;
  const mode = material?.getAlphaMode();
  const inputs = {
    colour: colour.slice(0, 3),
    alpha: [mode === 'BLEND' ? colour[3] : 1],
    // Positive where the surface shows. Only its sign matters.
    coverage: mode === 'MASK' ? colour[3] / material.getAlphaCutoff() - 1 : 1,
    metallic: [(material?.getMetallicFactor() ?? 1) * surface[2]],
    roughness: [(material?.getRoughnessFactor() ?? 1) * surface[1]],
    occlusion: [1 + (material?.getOcclusionStrength() ?? 1) * ((texel(material, 'Occlusion')?.[0] ?? 1) - 1)],
    emissive: product(material?.getEmissiveFactor() ?? [0, 0, 0], texel(material, 'Emissive', true), [
      glow,
      glow,
      glow,
    ]),
    normal: normal.toArray(),
    tilt: tilt.toArray(),
    unlit: [Number(!!material?.getExtension('KHR_materials_unlit'))],
  };
  if (corners[0].tangent && material?.getNormalTexture()) {
    const bitangent = normal
      .clone()
      .cross(direction('tangent'))
      .multiplyScalar(corners[0].handedness * side);
    inputs.bumpedNormal = direction('tangent')
      .multiplyScalar(tilt.x)
      .addScaledVector(bitangent, tilt.y)
      .addScaledVector(normal, tilt.z)
      .normalize()
      .toArray();
  } else inputs.bumpedNormal = material?.getNormalTexture() ? undefined : inputs.normal;
  for (const [name, property, channels, fallback] of EXTENSION_INPUTS) {
    const extension = material?.getExtension(`KHR_materials_${name}`);
    const values = texel(extension ?? undefined, property, channels.length > 1);
    const factor = extension
      ? [extension[`get${property}Factor`]()].flat()
      : fallback === undefined
        ? undefined
        : channels.map(() => fallback);
    inputs[property] = factor && channels.map((channel, i) => factor[i] * (values?.[channel] ?? 1));
  }
  return inputs;
}
