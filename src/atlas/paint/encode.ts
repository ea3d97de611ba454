import { decodeBytes, encodeImage, type Pixels } from '../../image/codecs';
import { range } from '../../util/collections';
import { type Rect, scaleRect } from '../../util/rects';
import type { Layer, Page } from '../layout/types';

/** A swatch may be this far from its colour, in steps of 255. JPEG's own change of colour space moves it by one or two. */
const SWATCH_ERROR = 2;
/** Tried in turn. The last is lossless, where the format has that. */
const HIGHER_QUALITIES = [92, 98, 100, undefined];

function keepsSwatches(was: Pixels, is: Pixels, swatches: Rect[]): boolean {
  return swatches.every(({ x, y, width, height }) => {
    const at = Math.floor(y + height / 2) * was.width + Math.floor(x + width / 2);
    return range(3).every(
      (channel) =>
        Math.abs(was.data[at * was.channels + channel] - is.data[at * is.channels + channel]) <= SWATCH_ERROR,
    );
  });
}

export async function encodePage(pixels: Pixels, layer: Layer, page: Page): Promise<Uint8Array> {
  const { format, quality, slots, guardsSwatches } = page;
  const swatches = [...layer.tiles].flatMap(([{ used }, tiles]) =>
    used ? [] : tiles.map(({ place }) => scaleRect(place, 1 / page.reduction)),
  );
  let bytes = await encodeImage(pixels, page, slots[0].srgb);
  if (!guardsSwatches || !quality || !swatches.length) return bytes;
  for (const higher of HIGHER_QUALITIES.filter((own) => (own ? own > quality : format === 'webp'))) {
    if (keepsSwatches(pixels, await decodeBytes(bytes, format), swatches)) break;
    bytes = await encodeImage(pixels, { ...page, quality: higher }, slots[0].srgb);
  }
  return bytes;
}
