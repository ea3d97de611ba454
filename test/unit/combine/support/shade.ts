// Evaluates every input of the shading model at a point of a face.
import { Vector3 } from 'three';
import { sample } from './sample';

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

/** The weights of a point, and of two that lie a pixel from it along the face. */
function pixelAround({ triangle, facing }, weights, pixel) {
  const point = [triangle.a, triangle.b, triangle.c].reduce(
    (sum, corner, k) => sum.addScaledVector(corner, weights[k]),
    new Vector3(),
  );
  const steps = [new Vector3(1, 0.3, 0.2).cross(facing).setLength(pixel)];
  steps.push(steps[0].clone().cross(facing));
  return [weights, ...steps.map((step) => triangle.getBarycoord(step.add(point), new Vector3()).toArray())];
}

/**
 * `pixel` is the length that a pixel covers. `weak` gives the renderer the shortcomings of all the importers in
 * docs/engines.md at once.
 */
export function shade(face, weights, { pixel = 0, weak = false } = {}) {
  const { primitive, material, corners, side, facing } = face;
  const mix = (read, at = weights) =>
    read(corners[0]).map((_, c) => corners.reduce((sum, corner, k) => sum + at[k] * read(corner)[c], 0));
  const attribute = (name, at = weights) => {
    const accessor = primitive.getAttribute(name);
    const gain = weak && name.startsWith('TEXCOORD') && accessor?.getNormalized() ? 65535 : 1;
    return accessor && mix(({ vertex }) => accessor.getElement(vertex, []), at).map((value) => gain * value);
  };
  const points = pixel ? pixelAround(face, weights, pixel) : [weights];
  const texel = (owner, name, isColour = false) => {
    const texture = owner?.[`get${name}Texture`]();
    if (!texture || (weak && owner !== material)) return undefined;
    const info = (weak && material.getBaseColorTextureInfo()) || owner[`get${name}TextureInfo`]();
    const set = weak ? 0 : (info.getExtension('KHR_texture_transform')?.getTexCoord() ?? info.getTexCoord());
    const uvs = points.map((at) => attribute(`TEXCOORD_${set}`, at) ?? [0, 0]);
    const values = sample(texture, info, uvs, { isColour, isPointFiltered: weak && info.getMinFilter() === 9986 });
    return weak && name === 'BaseColor' ? values.with(3, values[3] ** 2.2) : values;
  };
  const product = (...factors) =>
    factors[0].map((_, c) => factors.reduce((value, factor) => value * (factor?.[c] ?? 1), 1));
  const direction = (name) => new Vector3(...mix((corner) => corner[name].toArray())).normalize().multiplyScalar(side);

  const colour = product(
    material?.getBaseColorFactor() ?? [1, 1, 1, 1],
    texel(material, 'BaseColor', true),
    weak ? undefined : attribute('COLOR_0'),
  );
  const surface = texel(material, 'MetallicRoughness') ?? [1, 1, 1];
  const bump = texel(material, 'Normal')?.map((value) => 2 * value - 1) ?? [0, 0, 1];
  const tilt = new Vector3(
    bump[0] * (material?.getNormalScale() ?? 1),
    bump[1] * (material?.getNormalScale() ?? 1),
    bump[2],
  ).normalize();
  const normal = corners[0].normal ? direction('normal') : facing;
  const glow = weak ? 1 : (material?.getExtension('KHR_materials_emissive_strength')?.getEmissiveStrength() ?? 1);
  const glowColour = weak && material?.getEmissiveTexture() ? [1, 1, 1] : (material?.getEmissiveFactor() ?? [0, 0, 0]);
  const mode = material?.getAlphaMode();
  const inputs = {
    colour: colour.slice(0, 3),
    alpha: [mode === 'BLEND' ? colour[3] : 1],
    // Positive where the surface shows. Only its sign matters.
    coverage: mode === 'MASK' ? colour[3] / material.getAlphaCutoff() - 1 : 1,
    metallic: [(material?.getMetallicFactor() ?? 1) * surface[2]],
    roughness: [(material?.getRoughnessFactor() ?? 1) * surface[1]],
    occlusion: [1 + (material?.getOcclusionStrength() ?? 1) * ((texel(material, 'Occlusion')?.[0] ?? 1) - 1)],
    emissive: product(glowColour, texel(material, 'Emissive', true), [glow, glow, glow]),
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
