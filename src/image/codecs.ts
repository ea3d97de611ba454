import type { Sharp } from 'sharp';
import { messageOf } from '../gltf/errors';
import type { ImageFormat } from '../gltf/image-header';
import { imageBytes, imageHeader } from '../gltf/images';
import { LIMITS } from '../gltf/limits';
import { labelOf, modelError, type Model } from '../gltf/model';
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

async function decode(bytes: Uint8Array, format: ImageFormat): Promise<Pixels> {
  if (format === 'ktx2') return { ...(await decodeKtx2(bytes)), channels: 4 };
  const sharp = loadSharp();
  // glTF has loaders ignore colour profiles and EXIF turns; sharp turns an image only when asked.
  const image = sharp(bytes, { ignoreIcc: true, limitInputPixels: LIMITS.imagePixels, failOn: 'error' });
  const { data, info } = await image
    .toColourspace('srgb')
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height, channels: info.channels as 3 | 4 };
}

/** The stored values of an image, as 8-bit RGB or RGBA. */
export async function decodeImage(model: Model, image: number): Promise<Pixels> {
  try {
    return await decode(imageBytes(model, image), imageHeader(model, image)!.format);
  } catch (error) {
    throw modelError(
      model,
      `the image "${labelOf(model.json.images[image], 'image', image)}" is damaged (${messageOf(error).split('\n')[0]}).`,
    );
  }
}

/** Step 0 is the fastest and best; later steps are smaller, for when the file would pass its budget. */
export const ENCODER_STEPS = 5;
/** The last is reached only by sources that were compressed harder still, since the plan forecasts from their size. */
const QUALITIES = [95, 92, 88, 84, 72];

const ENCODERS: Record<Exclude<ImageFormat, 'ktx2'>, (image: Sharp, step: number) => Sharp> = {
  png: (image, step) =>
    image.png({ compressionLevel: step === 1 ? 6 : 9, adaptiveFiltering: step === 1 || step === 3 }),
  jpeg: (image, step) => image.jpeg({ quality: QUALITIES[step], chromaSubsampling: '4:4:4' }),
  webp: (image, step) =>
    image.webp({
      quality: QUALITIES[step],
      alphaQuality: 100,
      smartSubsample: true,
      exact: true,
      effort: step ? 4 : 2,
    }),
  avif: (image, step) => image.avif({ quality: [90, 85, 80, 75, 65][step], effort: 2 }),
};

/** glTF wants a JPEG to begin with a JFIF segment, which sharp leaves out. */
const JFIF_START = Buffer.from('ffd8ffe000104a46494600010100000100010000', 'hex');

export async function encodeImage(pixels: Pixels, format: ImageFormat, srgb: boolean, step = 0): Promise<Uint8Array> {
  if (format === 'png' && step === 0) return encodePng(pixels);
  const { data, width, height, channels } = pixels;
  const image = loadSharp()(data, { raw: { width, height, channels }, limitInputPixels: false });
  if (format === 'jpeg') return Buffer.concat([JFIF_START, (await ENCODERS.jpeg(image, step).toBuffer()).subarray(2)]);
  if (format !== 'ktx2') return ENCODERS[format](image, step).toBuffer();
  return encodeKtx2({ data: await image.ensureAlpha().raw().toBuffer(), width, height }, { srgb, uastc: step === 0 });
}
