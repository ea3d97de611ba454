// The default light: a sky, a floor and a few soft boxes. Each box is a spherical Gaussian, whose blur has a closed form,
// so every roughness level is computed directly. Prefiltering a room on the GPU instead took seconds without a graphics card.
import {
  CompressedCubeTexture,
  DataUtils,
  HalfFloatType,
  LinearMipmapLinearFilter,
  PMREMGenerator,
  RGBAFormat,
  Vector3,
  type Texture,
} from 'three';

const SIZE = 128;
const ROUGHEST_LEVEL = 4;
const [FLOOR, SKY] = [0.2, 0.52];
/** The Gaussian that is closest to a cosine lobe, which is what diffuse light is blurred by. */
const DIFFUSE_SHARPNESS = 2.13;

const SOFT_BOXES = [
  { towards: new Vector3(-0.35, 0.75, 0.75).normalize(), sharpness: 45, power: 2.4 },
  { towards: new Vector3(1, 0.3, 0.25).normalize(), sharpness: 30, power: 0.9 },
  { towards: new Vector3(0.2, 0.6, -1).normalize(), sharpness: 60, power: 1.2 },
  { towards: new Vector3(-1, 0.2, -0.3).normalize(), sharpness: 25, power: 0.5 },
];

/** The direction through a point of each face, in WebGL's order. */
const FACES: ((u: number, v: number) => [number, number, number])[] = [
  (u, v) => [1, -v, -u],
  (u, v) => [-1, -v, u],
  (u, v) => [u, 1, v],
  (u, v) => [u, -1, -v],
  (u, v) => [u, -v, 1],
  (u, v) => [-u, -v, -1],
];

function radianceAt(roughness: number): (direction: Vector3) => number {
  const blur = Math.max(DIFFUSE_SHARPNESS, 1 / (2 * Math.max(roughness, 0.1) ** 4));
  const lobes = SOFT_BOXES.map(({ towards, sharpness, power }) => {
    const blurred = (sharpness * blur) / (sharpness + blur);
    return { towards, blurred, peak: (power * blurred) / (2 * Math.PI * (1 - Math.exp(-2 * blurred))) };
  });
  const horizon = Math.min(12, Math.sqrt(blur) * 0.6);
  return (direction) => {
    let radiance = FLOOR + ((SKY - FLOOR) * (1 + Math.tanh(direction.y * horizon))) / 2;
    for (const { towards, blurred, peak } of lobes) radiance += peak * Math.exp(blurred * (direction.dot(towards) - 1));
    return radiance;
  };
}

function faceLevel(face: (typeof FACES)[number], level: number): { data: Uint16Array; width: number; height: number } {
  const size = SIZE >> level;
  const radiance = radianceAt(PMREMGenerator.lodToRoughness(level, ROUGHEST_LEVEL));
  const data = new Uint16Array(4 * size * size);
  const direction = new Vector3();
  for (let texel = 0; texel < size * size; texel++) {
    direction
      .fromArray(face((2 * (texel % size) + 1) / size - 1, (2 * Math.floor(texel / size) + 1) / size - 1))
      .normalize();
    data[4 * texel] = data[4 * texel + 1] = data[4 * texel + 2] = DataUtils.toHalfFloat(radiance(direction));
  }
  return { data, width: size, height: size };
}

export function studioLight(): Texture {
  const faces = FACES.map((face) => ({
    width: SIZE,
    height: SIZE,
    mipmaps: Array.from({ length: ROUGHEST_LEVEL + 1 }, (_, level) => faceLevel(face, level)),
  }));
  // This class takes ready-made levels, compressed or not.
  const texture = new CompressedCubeTexture(faces as never, RGBAFormat as never, HalfFloatType);
  return Object.assign(texture, { isPMREMTexture: true, minFilter: LinearMipmapLinearFilter, needsUpdate: true });
}
