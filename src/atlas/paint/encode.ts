import type { Pixels } from '../../image/codecs';
import { encodeWithin } from '../../image/within';
import { range } from '../../util/collections';
import { type Rect, scaleRect } from '../../util/rects';
import type { Layer, Page } from '../layout/types';

/** A swatch may be this far from its colour, in steps of 255. JPEG's own change of colour space moves it by one or two. */
const SWATCH_ERROR = 2;

function keepsSwatches(was: Pixels, is: Pixels, swatches: Rect[]): boolean {
  return swatches.every(({ x, y, width, height }) => {
    const at = Math.floor(y + height / 2) * was.width + Math.floor(x + width / 2);
    return range(3).every(
      (channel) =>
        Math.abs(was.data[at * was.channels + channel] - is.data[at * is.channels + channel]) <= SWATCH_ERROR,
    );
  });
}

export function encodePage(pixels: Pixels, layer: Layer, page: Page): Promise<Uint8Array> {
  const swatches = [...layer.tiles].flatMap(([{ used }, tiles]) =>
    used ? [] : tiles.map(({ place }) => scaleRect(place, 1 / page.reduction)),
  );
  return encodeWithin(pixels, page, page.slots[0].srgb, (decoded) => keepsSwatches(pixels, decoded, swatches));
}
