import { imageBytes, imageHeader } from '../../../gltf/images';
import { isObject, type Model } from '../../../gltf/model';
import { decodeImage, encodeImage } from '../../../image/codecs';
import { joinChunks } from '../../../util/bytes';
import type { AtlasTile, DisplayImage } from '../../protocol';

interface Encoded {
  bytes: Uint8Array;
  mimeType: string;
}

/** No browser can decode this, so the viewer shows the material without it. */
const UNREADABLE: Encoded = { bytes: new Uint8Array(4), mimeType: 'image/png' };

/** KTX2 becomes PNG here, since the Basis transcoder cannot run in a page that forbids eval. */
async function browserImage(model: Model, image: number): Promise<Encoded> {
  const format = imageHeader(model, image)?.format;
  if (!format) return UNREADABLE;
  if (format !== 'ktx2') return { bytes: imageBytes(model, image), mimeType: `image/${format}` };
  const pixels = await decodeImage(model, image).catch(() => undefined);
  return pixels ? { bytes: await encodeImage(pixels, { format: 'png' }, true), mimeType: 'image/png' } : UNREADABLE;
}

function tilesIn(extras: unknown): AtlasTile[] {
  return isObject(extras) && Array.isArray(extras.atlasTiles) ? (extras.atlasTiles.filter(isObject) as never) : [];
}

/** The model's images for the viewer, one after another in `bytes`. A last one stands for all that are missing. */
export async function displayImages(model: Model): Promise<{ images: DisplayImage[]; bytes: Uint8Array<ArrayBuffer> }> {
  const own = await Promise.all(model.json.images.map((_, index) => browserImage(model, index)));
  const encoded = [...own, UNREADABLE];
  return {
    images: encoded.map(({ bytes, mimeType }, index) => ({
      mimeType,
      byteLength: bytes.length,
      tiles: tilesIn(model.json.images[index]?.extras),
    })),
    bytes: joinChunks(encoded.map(({ bytes }) => bytes)),
  };
}
