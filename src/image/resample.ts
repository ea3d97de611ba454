import { CLAMP, MIRROR } from '../gltf/materials';
import { clamp, range } from '../util/collections';
import { linearToSrgb, srgbToLinear } from '../util/colour';
import type { Rect, Size } from '../util/rects';
import type { Pixels } from './codecs';

function wrapIndex(index: number, size: number, wrap: number): number {
  if (wrap === CLAMP) return clamp(index, 0, size - 1);
  const period = wrap === MIRROR ? 2 * size : size;
  const folded = ((index % period) + period) % period;
  return folded < size ? folded : period - 1 - folded;
}

/** For each texel along one axis of a window: the source texels that it is made of, and their weights. */
interface Taps {
  count: number;
  indices: Int32Array;
  weights: Float32Array;
}

/** A tent filter: plain bilinear when enlarging, and as wide as the texels that it replaces when shrinking. */
function findTaps(
  start: number,
  length: number,
  size: number,
  sourceSize: number,
  wrap: number,
  nearest: boolean,
): Taps {
  const ratio = sourceSize / size;
  const radius = Math.max(1, ratio);
  const count = nearest || ratio === 1 ? 1 : Math.ceil(2 * radius);
  const indices = new Int32Array(length * count);
  const weights = new Float32Array(length * count);
  for (let i = 0; i < length; i++) {
    const centre = (start + i + 0.5) * ratio;
    const first = count === 1 ? Math.floor(centre) : Math.floor(centre - radius + 0.5);
    let total = 0;
    for (let k = 0; k < count; k++) {
      indices[i * count + k] = wrapIndex(first + k, sourceSize, wrap);
      total += weights[i * count + k] = count === 1 ? 1 : Math.max(0, 1 - Math.abs(first + k + 0.5 - centre) / radius);
    }
    for (let k = 0; k < count; k++) weights[i * count + k] /= total;
  }
  return { count, indices, weights };
}

/** Fills `row` with one row of a window onto a texture. */
export type RowReader = (y: number, row: Uint8Array) => void;

function copyRows({ data, width, channels }: Pixels, across: Taps, down: Taps): RowReader {
  const runs: [to: number, from: number, length: number][] = [];
  across.indices.forEach((column, x) => {
    const run = runs.at(-1);
    if (run && run[1] + run[2] === column * channels) run[2] += channels;
    else runs.push([x * channels, column * channels, channels]);
  });
  return (y, row) => {
    const start = down.indices[y] * width * channels;
    for (let run = 0; run < runs.length; run++) {
      const to = runs[run][0],
        from = runs[run][1],
        length = runs[run][2];
      if (length > 64) row.set(data.subarray(start + from, start + from + length), to);
      else for (let i = 0; i < length; i++) row[to + i] = data[start + from + i];
    }
  };
}

/** Steps of linear light in the table back to sRGB: enough to tell its darkest values apart. */
const LIGHT_STEPS = 2 ** 14;
const AS_DATA = Float32Array.from(range(256));
const AS_LIGHT = AS_DATA.map((stored) => LIGHT_STEPS * srgbToLinear(stored / 255));
const FROM_DATA = Uint8Array.from(AS_DATA);
let fromLight: Uint8Array | undefined;

/** A GPU filters colour in linear light, and alpha and data as they are stored. */
function filterRows({ data, width, channels }: Pixels, across: Taps, down: Taps, isColour: boolean): RowReader {
  fromLight ??= Uint8Array.from(range(LIGHT_STEPS + 1), (step) => Math.round(255 * linearToSrgb(step / LIGHT_STEPS)));
  const mixed = new Float32Array(width);
  const { count, indices, weights } = across;
  return (y, row) => {
    for (let c = 0; c < channels; c++) {
      const [decode, encode] = isColour && c < 3 ? [AS_LIGHT, fromLight!] : [AS_DATA, FROM_DATA];
      mixed.fill(0);
      for (let k = y * down.count; k < (y + 1) * down.count; k++) {
        const weight = down.weights[k];
        for (let x = 0, from = down.indices[k] * width * channels + c; x < width; x++, from += channels)
          mixed[x] += weight * decode[data[from]];
      }
      for (let x = 0, to = c; to < row.length; x += count, to += channels) {
        let value = 0.5;
        for (let k = x; k < x + count; k++) value += weights[k] * mixed[indices[k]];
        row[to] = encode[value | 0];
      }
    }
  };
}

export interface Sampling {
  readonly wrap: number[];
  readonly nearest: boolean;
  readonly isColour: boolean;
}

/**
 * Reads a window onto a texture as if it had the given size, continued past its edges by its wrap modes.
 * Colour is never multiplied by alpha, so it survives where alpha is zero.
 */
export function readWindow(source: Pixels, window: Rect, size: Size, { wrap, nearest, isColour }: Sampling): RowReader {
  const across = findTaps(window.x, window.width, size.width, source.width, wrap[0], nearest);
  const down = findTaps(window.y, window.height, size.height, source.height, wrap[1], nearest);
  return across.count === 1 && down.count === 1
    ? copyRows(source, across, down)
    : filterRows(source, across, down, isColour);
}
