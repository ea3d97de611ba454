// Gives the images that passed through the format that --textures or --compression none asks for.
import { removeExtension } from '../../gltf/extensions';
import { FORMAT_EXTENSIONS, imageBytes, imageHeader, imagesOfTexture } from '../../gltf/images';
import { addView, type Model } from '../../gltf/model';
import { decodeImage, type Encoding } from '../../image/codecs';
import { DECODES_AT_ONCE } from '../../image/decoder';
import { askedEncoding, type AskedFormat, possibleFormat } from '../../image/formats';
import { qualityOf, reencodingQuality } from '../../image/quality';
import { isOpaque } from '../../image/statistics';
import { encodeWithin } from '../../image/within';
import { findImageUses, type ImageUse } from '../../scene/image-uses';
import { inParallel, unique } from '../../util/collections';
import { areaOf } from '../../util/rects';
import { pointTextureAt } from './materials';

/** A lossless image of fewer bytes a texel than this is a palette or a drawing, which stays small without loss. */
const FLAT_BYTES_PER_TEXEL = 0.1;

async function convert(
  model: Model,
  image: number,
  asked: AskedFormat | undefined,
  use: ImageUse | undefined,
): Promise<void> {
  const header = imageHeader(model, image);
  const format = header && asked && use ? possibleFormat(asked, header) : undefined;
  const isAsWanted = format ? header!.format === format : !header || !FORMAT_EXTENSIONS[header.format];
  if (!header || isAsWanted) return;
  const [stored, pixels] = [imageBytes(model, image), await decodeImage(model, image)];
  const isFlat = header.lossless && stored.length < Math.max(4096, FLAT_BYTES_PER_TEXEL * areaOf(header));
  const hasAlpha = !isOpaque(pixels);
  const plain: Encoding =
    header.lossless || hasAlpha
      ? { format: 'png' }
      : { format: 'jpeg', quality: reencodingQuality([qualityOf(stored, header.format)]) };
  const encoding = format ? askedEncoding(format, use!.content, hasAlpha, isFlat || use!.nearest) : plain;
  if (encoding.format === header.format) return;
  const bufferView = addView(model, await encodeWithin(pixels, encoding, !!use?.isColour));
  Object.assign(model.json.images[image], { mimeType: `image/${encoding.format}`, bufferView });
}

/** Leaves every texture one image. Call it once unused textures are gone. */
export async function convertImages(model: Model, asked: AskedFormat | undefined): Promise<void> {
  const { json } = model;
  const uses = findImageUses(json);
  // Pages have no data yet, and are in the right format.
  const textures = [...json.textures.keys()].filter(
    (texture) => json.images[imagesOfTexture(json, texture)[0]]?.bufferView !== undefined,
  );
  const images = textures.map((texture) => imagesOfTexture(json, texture)[0]);
  await inParallel(unique(images), DECODES_AT_ONCE, (image) => convert(model, image, asked, uses.get(image)));
  textures.forEach((index, i) => {
    const texture = json.textures[index];
    texture.source = undefined;
    for (const name of Object.values(FORMAT_EXTENSIONS)) removeExtension(texture, name);
    pointTextureAt(json, texture, images[i], imageHeader(model, images[i])?.format ?? 'png');
  });
}
