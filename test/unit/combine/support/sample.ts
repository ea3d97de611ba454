// Samples textures as a GPU does: in linear light, and from the mip levels that a pixel's size picks.
import sharp from 'sharp';
import { decodeKtx2 } from '../../../../src/image/ktx2';
import { CLAMP, MIRROR, times } from './fixture';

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

const chains = new WeakMap();

/** Each texel of a level is the mean of the area that it covers in the level before. */
function halve({ width, height, read }) {
  const size = { width: Math.max(1, width >> 1), height: Math.max(1, height >> 1) };
  const covered = (index, ratio) => {
    const [from, to] = [index * ratio, (index + 1) * ratio];
    return times(Math.ceil(to - 1e-9) - Math.floor(from), (k) => Math.floor(from) + k).map((at) => [
      at,
      (Math.min(to, at + 1) - Math.max(from, at)) / ratio,
    ]);
  };
  const data = new Float32Array(4 * size.width * size.height);
  const columns = times(size.width, (x) => covered(x, width / size.width));
  for (let y = 0; y < size.height; y++) {
    for (const [row, down] of covered(y, height / size.height)) {
      columns.forEach((own, x) => {
        for (const [column, across] of own)
          for (let c = 0; c < 4; c++)
            data[4 * (y * size.width + x) + c] += across * down * read(4 * (row * width + column) + c);
      });
    }
  }
  return { ...size, read: (at) => data[at] };
}

const LINEAR_OF_BYTE = times(256, (byte) => toLinear(byte / 255));

export function levelOf(texture, isColour, level) {
  if (!chains.has(texture)) chains.set(texture, [[], []]);
  const chain = chains.get(texture)[Number(isColour)];
  const { data, width, height } = decoded.get(texture);
  chain[0] ??= { width, height, read: (at) => (isColour && at % 4 < 3 ? LINEAR_OF_BYTE[data[at]] : data[at] / 255) };
  while (chain.length <= level) chain.push(halve(chain.at(-1)));
  return chain[level];
}

function filter({ width, height, read }, [u, v], sampler, isNearest) {
  const taps = (at) =>
    isNearest
      ? [[Math.floor(at), 1]]
      : [0, 1].map((step) => [Math.floor(at - 0.5) + step, 1 - Math.abs(Math.floor(at - 0.5) + step + 0.5 - at)]);
  const result = [0, 0, 0, 0];
  for (const [column, across] of taps(u * width)) {
    for (const [row, down] of taps(v * height)) {
      const at = 4 * (wrap(row, height, sampler.getWrapT()) * width + wrap(column, width, sampler.getWrapS()));
      for (let c = 0; c < 4; c++) result[c] += across * down * read(at + c);
    }
  }
  return result;
}

function transformed(info, [u, v]) {
  const transform = info.getExtension('KHR_texture_transform');
  if (!transform) return [u, v];
  const [[sx, sy], turn, [ox, oy]] = [transform.getScale(), transform.getRotation(), transform.getOffset()];
  return [
    Math.cos(turn) * sx * u + Math.sin(turn) * sy * v + ox,
    Math.cos(turn) * sy * v - Math.sin(turn) * sx * u + oy,
  ];
}

/** `uvs` are the coordinates of a pixel and, if it has a size, of its neighbours. `info` has the sampler and transform. */
export function sample(texture, info, uvs, { isColour, isPointFiltered }) {
  const [uv, ...beside] = uvs.map((own) => transformed(info, own));
  const full = levelOf(texture, isColour, 0);
  const span = Math.max(0, ...beside.map(([u, v]) => Math.hypot((u - uv[0]) * full.width, (v - uv[1]) * full.height)));
  if (span <= 1) return filter(full, uv, info, isPointFiltered || info.getMagFilter() === 9728);

  const minFilter = info.getMinFilter() ?? 9987;
  const level = minFilter < 9984 ? 0 : Math.log2(Math.min(span, Math.max(full.width, full.height)));
  const [finer, coarser] = [Math.floor(level), Math.ceil(level)].map((own) =>
    filter(levelOf(texture, isColour, own), uv, info, minFilter % 2 === 0),
  );
  return finer.map((value, c) => value + (coarser[c] - value) * (level % 1));
}
