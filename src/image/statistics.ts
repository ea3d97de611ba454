import { evenlySpread, range, sum } from '../util/collections';
import { srgbToLinear } from '../util/colour';
import type { Pixels } from './codecs';

export interface Spread {
  readonly mean: number;
  /** The standard deviation of the means of the image's parts: large for a palette, and small for grass. */
  readonly deviation: number;
}

/** What planning needs to know of an image's texels. Channels are as stored, from 0 to 1. */
export interface ImageStatistics {
  /** Its one colour, where it has only one. */
  readonly solid?: number[];
  /** Each channel as data, and as sRGB colour in linear light. */
  readonly asData: Spread[];
  readonly asColour: Spread[];
  readonly isOpaque: boolean;
  /** The share of its texels that are neither nearly clear nor nearly opaque. */
  readonly translucency: number;
  /** For each axis, how much its edge texels differ on average from those just inside them. */
  readonly edgeContrast: number[];
}

/** Lossy codecs move the texels of one colour by about this much. */
const LOSSY_NOISE = 2;
/** Means are taken from about this many texels. */
const SAMPLES = 2 ** 12;
/** An image has this many parts each way. */
const PARTS = 4;
/** An edge is compared with this many texels inside it, at so many points. */
const EDGE_DEPTH = 8;
const EDGE_SAMPLES = 128;
/** Alpha within this of either end, out of 255, looks the same under a mask. */
const NEARLY = 32;

const AS_DATA = Float64Array.from(range(256), (byte) => byte / 255);
const AS_LIGHT = AS_DATA.map(srgbToLinear);
const IS_TRANSLUCENT = AS_DATA.map((_, byte) => Number(byte > NEARLY && byte < 255 - NEARLY));

function isSolid({ data, channels }: Pixels, tolerance: number): boolean {
  // Data that equals itself a texel further on is one texel throughout.
  if (Buffer.compare(data.subarray(channels), data.subarray(0, -channels)) === 0) return true;
  for (let at = 0; at < data.length; at += channels) {
    for (let c = 0; c < channels; c++) if (Math.abs(data[at + c] - data[c]) > tolerance) return false;
  }
  return true;
}

export function isOpaque({ data, channels }: Pixels): boolean {
  for (let at = 3; channels === 4 && at < data.length; at += 4) if (data[at] !== 255) return false;
  return true;
}

function edgeContrastOf({ data, width, height, channels }: Pixels, axis: number): number {
  const [depth, length] = axis ? [height, width] : [width, height];
  const [inward, along] = axis ? [width * channels, channels] : [channels, width * channels];
  let total = 0;
  for (let i = 0; i < EDGE_SAMPLES; i++) {
    const edge = (i % 2) * (depth - 1) * inward + along * Math.floor(length * evenlySpread(i));
    const inside = edge + (i % 2 ? -inward : inward) * Math.min(depth - 1, 1 + ((i >> 1) % EDGE_DEPTH));
    let contrast = 0;
    for (let c = 0; c < channels; c++) contrast = Math.max(contrast, Math.abs(data[edge + c] - data[inside + c]));
    total += contrast / 255;
  }
  return total / EDGE_SAMPLES;
}

/** For each part of an image that has some, the offsets of evenly spread texels. */
function sampleParts({ width, height, channels }: Pixels): number[][] {
  const texels = width * height;
  const parts = range(PARTS * PARTS).map((): number[] => []);
  for (let i = 0; i < Math.min(texels, SAMPLES); i++) {
    const texel = texels > SAMPLES ? Math.floor(texels * evenlySpread(i)) : i;
    const column = Math.floor(PARTS * ((texel % width) / width));
    parts[Math.floor(PARTS * (texel / texels)) * PARTS + column].push(texel * channels);
  }
  return parts.filter(({ length }) => length);
}

function meanAt(data: Uint8Array, offsets: number[], channel: number, values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < offsets.length; i++) total += values[data[offsets[i] + channel]];
  return total / offsets.length;
}

export function measureImage(pixels: Pixels, isLossless: boolean): ImageStatistics {
  const { data, channels } = pixels;
  const parts = sampleParts(pixels);
  const spreadOf = (c: number, values: Float64Array): Spread => {
    if (c >= channels) return { mean: values[255], deviation: 0 };
    const means = parts.map((part) => meanAt(data, part, c, values));
    const mean = sum(means, Number) / means.length;
    return { mean, deviation: Math.sqrt(sum(means, (own) => (own - mean) ** 2) / means.length) };
  };
  const asData = range(4).map((c) => spreadOf(c, AS_DATA));
  const exact = (c: number): number => (isLossless && c < channels ? data[c] / 255 : asData[c].mean);
  return {
    solid: isSolid(pixels, isLossless ? 0 : LOSSY_NOISE) ? range(4).map(exact) : undefined,
    asData,
    asColour: asData.map((own, c) => (c < 3 ? spreadOf(c, AS_LIGHT) : own)),
    isOpaque: isOpaque(pixels),
    edgeContrast: [0, 1].map((axis) => edgeContrastOf(pixels, axis)),
    translucency: spreadOf(3, IS_TRANSLUCENT).mean,
  };
}
