// --max-texture-size: larger textures are scaled down before anything is planned.
import { checkImages } from '../../gltf/check-data';
import { imageBytes, imageHeader, imageMemory } from '../../gltf/images';
import { addView, isObject, type Model } from '../../gltf/model';
import { decodeImage, encodeImage, type Encoding } from '../../image/codecs';
import { readMaskWindow } from '../../image/coverage';
import { DECODES_AT_ONCE } from '../../image/decoder';
import { qualityOf, reencodingQuality } from '../../image/quality';
import { readWindow } from '../../image/resample';
import { findImageUses, type ImageUse } from '../../scene/image-uses';
import { inParallel, sum } from '../../util/collections';
import { plural } from '../../util/format';
import { areaOf } from '../../util/rects';
import type { CombineOptions } from '../options';

/** In whole blocks, as GPU formats need. */
const sideAt = (side: number, scale: number): number =>
  Math.max(1, Math.floor((side * scale) / 4) * 4 || Math.round(side * scale));

async function downscale(
  model: Model,
  image: number,
  use: ImageUse,
  longest: number,
  staysLossless: boolean,
): Promise<void> {
  const header = imageHeader(model, image)!;
  const scale = longest / Math.max(header.width, header.height);
  const size = { width: sideAt(header.width, scale), height: sideAt(header.height, scale) };
  const [source, window] = [await decodeImage(model, image), { ...size, x: 0, y: 0 }];
  const sampling = { ...use, nearest: false };
  const readRow = use.cutoff
    ? readMaskWindow(source, window, size, sampling, use.cutoff)
    : readWindow(source, window, size, sampling);
  const data = new Uint8Array(areaOf(size) * source.channels);
  const rowBytes = size.width * source.channels;
  for (let y = 0; y < size.height; y++) readRow(y, data.subarray(y * rowBytes, (y + 1) * rowBytes));

  const { format, lossless } = header;
  const quality = lossless ? undefined : reencodingQuality([qualityOf(imageBytes(model, image), format)]);
  const encoding: Encoding = staysLossless && format === 'jpeg' ? { format: 'png' } : { format, quality };
  const bytes = await encodeImage({ ...size, data, channels: source.channels }, encoding, use.isColour);
  // Tiles that an earlier Combine listed are no longer where they were.
  const { extras } = model.json.images[image];
  if (isObject(extras)) delete extras.atlasTiles;
  Object.assign(model.json.images[image], { bufferView: addView(model, bytes), mimeType: `image/${encoding.format}` });
}

export async function downscaleTextures(model: Model, { maxTextureSize, textures }: CombineOptions): Promise<void> {
  if (!maxTextureSize) return;
  checkImages(model);
  const isLarge = (image: number): boolean => {
    const header = imageHeader(model, image);
    return !!header && Math.max(header.width, header.height) > maxTextureSize;
  };
  const large = [...findImageUses(model.json)].filter(([image]) => isLarge(image));
  if (!large.length) return;
  const memory = (): number => sum(large, ([image]) => imageMemory(model, image));
  const before = memory();
  // An image that will be encoded again should not lose twice.
  await inParallel(large, DECODES_AT_ONCE, ([image, use]) =>
    downscale(model, image, use, maxTextureSize, textures !== 'source'),
  );
  model.downscaledBytes = Math.round(before - memory());
  // What was known of the old images no longer holds.
  model.json.images = [...model.json.images];
  (model.lost ??= []).push(
    `The resolution of ${plural(large.length, 'texture')} past ${maxTextureSize} texels, as asked.`,
  );
}
