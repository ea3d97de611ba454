import type { Sharp } from 'sharp';
import type { ImageFormat } from '../gltf/image-header';
import { imageBytes, imageHeader } from '../gltf/images';
import { LIMITS } from '../gltf/limits';
import { labelOf, type Model, modelError } from '../gltf/model';
import { range } from '../util/collections';
import { messageOf } from '../util/errors';
import { decodeKtx2, encodeKtx2 } from './ktx2';
import { encodePng } from './png';

export interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
  channels: 3 | 4;
}

type SharpModule = typeof import('sharp').default;

let sharpModule: SharpModule | undefined;

function loadSharp(): SharpModule {
  if (!sharpModule) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would start the ES module loader, which takes as long again.
    sharpModule = require('sharp') as SharpModule;
    // Each image is used once.
    sharpModule.cache(false);
  }
  return sharpModule;
}

/** libuv's default, which sharp's WebAssembly build follows. */
const CODEC_THREADS = 4;

/** The WebAssembly build starts a thread when an image first needs it. This has them all started ahead of need. */
export async function startCodecs(): Promise<void> {
  const texel: Pixels = { data: new Uint8Array(3), width: 1, height: 1, channels: 3 };
  const jpeg = await encodeImage(texel, { format: 'jpeg' }, true);
  await Promise.all(range(CODEC_THREADS).map(() => decodeBytes(jpeg, 'jpeg')));
}

export async function decodeBytes(bytes: Uint8Array, format: ImageFormat, wantedWidth?: number): Promise<Pixels> {
  if (format === 'ktx2') return { ...(await decodeKtx2(bytes, wantedWidth)), channels: 4 };
  const sharp = loadSharp();
  // The WebAssembly build copies the whole buffer under a view at each call, and that may be the whole model.
  const own = 'emscripten' in sharp.versions ? Buffer.from(bytes) : bytes;
  // glTF has loaders ignore colour profiles and EXIF turns; sharp turns an image only when asked.
  const image = sharp(own, { ignoreIcc: true, limitInputPixels: LIMITS.imagePixels, failOn: 'error' });
  const { data, info } = await image
    .toColourspace('srgb')
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height, channels: info.channels as 3 | 4 };
}

/** The stored values of an image, as 8-bit RGB or RGBA. One that holds mip levels may give one near `wantedWidth`. */
export async function decodeImage(model: Model, image: number, wantedWidth?: number): Promise<Pixels> {
  try {
    return await decodeBytes(imageBytes(model, image), imageHeader(model, image)!.format, wantedWidth);
  } catch (error) {
    const definition = model.json.images[image];
    throw modelError(
      { name: model.imageFiles?.get(definition) ?? model.name },
      `the image "${labelOf(definition, 'image', image)}" is damaged (${messageOf(error).split('\n')[0]}).`,
    );
  }
}

export interface Encoding {
  readonly format: ImageFormat;
  /** From 0 to 100, for JPEG, WebP and AVIF. WebP without one is lossless. */
  readonly quality?: number;
  /** Take longer for a smaller file. */
  readonly isThorough?: boolean;
  /** For WebP without a quality: a channel may be 2 of 255 off, for a smaller file. */
  readonly isNearlyExact?: boolean;
  /** The error, as a root mean square in steps of 255, past which `encodeWithin` raises the quality. */
  readonly tolerance?: number;
}

// Chroma is kept at full resolution where the format allows: a page may hold directions, and swatches.
const ENCODERS: Record<'jpeg' | 'webp' | 'avif', (image: Sharp, encoding: Encoding) => Sharp> = {
  // Tables of its own make a JPEG an eighth smaller. They take four times as long, and two more copies of the image.
  jpeg: (image, { quality, isThorough = false }) =>
    image.jpeg({ quality, chromaSubsampling: '4:4:4', optimiseCoding: isThorough }),
  webp: (image, { quality, isThorough, isNearlyExact }) =>
    image.webp({
      // In the near-lossless mode, the quality says how many low bits may change.
      ...(isNearlyExact ? { nearLossless: true, quality: 60 } : { lossless: !quality, quality }),
      alphaQuality: 100,
      // This is most of the time taken, and without it coloured edges fringe.
      smartSubsample: true,
      exact: true,
      effort: isThorough ? 4 : 2,
    }),
  avif: (image, { quality }) => image.avif({ quality, effort: 2 }),
};

/** glTF wants a JPEG to begin with a JFIF segment, which sharp leaves out. */
const JFIF_START = Buffer.from('ffd8ffe000104a46494600010100000100010000', 'hex');

export async function encodeImage(pixels: Pixels, encoding: Encoding, srgb: boolean): Promise<Uint8Array> {
  const { format } = encoding;
  if (format === 'png') return encodePng(pixels);
  const { data, width, height, channels } = pixels;
  const image = loadSharp()(data, { raw: { width, height, channels }, limitInputPixels: false });
  if (format === 'ktx2')
    return encodeKtx2({ data: await image.ensureAlpha().raw().toBuffer(), width, height }, { srgb });
  const bytes = await ENCODERS[format](image, encoding).toBuffer();
  return format === 'jpeg' ? Buffer.concat([JFIF_START, bytes.subarray(2)]) : bytes;
}
