import { evenlySpread, range } from '../util/collections';
import { srgbToLinear } from '../util/colour';
import { areaOf } from '../util/rects';
import type { Pixels } from './codecs';

/** What planning needs to know of an image's texels. Channels are as stored, from 0 to 1. */
export interface ImageStatistics {
  /** Its one colour, where it has only one. */
  readonly solid?: number[];
  /** The mean of each channel as data, and as sRGB colour in linear light. */
  readonly mean: number[];
  readonly linearMean: number[];
  readonly isOpaque: boolean;
  /** The share of its texels that are neither nearly clear nor nearly opaque. */
  readonly translucency: number;
}

/** Lossy codecs move the texels of one colour by about this much. */
const LOSSY_NOISE = 2;
/** Means are taken from about this many texels. */
const SAMPLES = 2 ** 12;
/** Alpha within this of either end, out of 255, looks the same under a mask. */
const NEARLY = 32;

const AS_DATA = range(256).map((byte) => byte / 255);
const AS_LIGHT = AS_DATA.map(srgbToLinear);
const IS_TRANSLUCENT = range(256).map((byte) => Number(byte > NEARLY && byte < 255 - NEARLY));

function isSolid({ data, channels }: Pixels, tolerance: number): boolean {
  for (let at = 0; at < data.length; at += channels) {
    for (let c = 0; c < channels; c++) if (Math.abs(data[at + c] - data[c]) > tolerance) return false;
  }
  return true;
}

export function isOpaque({ data, channels }: Pixels): boolean {
  for (let at = 3; channels === 4 && at < data.length; at += 4) if (data[at] !== 255) return false;
  return true;
}

export function measureImage(pixels: Pixels, isLossless: boolean): ImageStatistics {
  const { data, channels } = pixels;
  const texels = areaOf(pixels);
  const count = Math.min(texels, SAMPLES);
  const histograms = range(4).map(() => new Uint32Array(256));
  for (let i = 0; i < count; i++) {
    const at = channels * (count < texels ? Math.floor(texels * evenlySpread(i)) : i);
    for (let c = 0; c < 4; c++) histograms[c][c < channels ? data[at + c] : 255]++;
  }
  const meanOf = (c: number, values: number[]): number =>
    histograms[c].reduce((total, found, byte) => total + found * values[byte], 0) / count;
  const mean = range(4).map((c) => meanOf(c, AS_DATA));
  return {
    solid: isSolid(pixels, isLossless ? 0 : LOSSY_NOISE) ? mean : undefined,
    mean,
    linearMean: mean.map((own, c) => (c < 3 ? meanOf(c, AS_LIGHT) : own)),
    isOpaque: isOpaque(pixels),
    translucency: meanOf(3, IS_TRANSLUCENT),
  };
}
