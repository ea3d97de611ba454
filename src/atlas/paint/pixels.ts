import type { Pixels } from '../../image/codecs';
import type { Rect, Size } from '../../util/rects';

export function newPixels({ width, height }: Size, channels: Pixels['channels']): Pixels {
  return { data: new Uint8Array(width * height * channels), width, height, channels };
}

export function forEachRow(
  { data, width, channels }: Pixels,
  place: Rect,
  paint: (row: Uint8Array, y: number) => void,
): void {
  for (let y = 0; y < place.height; y++) {
    const start = ((place.y + y) * width + place.x) * channels;
    paint(data.subarray(start, start + place.width * channels), y);
  }
}

export function fill(page: Pixels, place: Rect, texel: number[]): void {
  const pattern = Buffer.alloc(place.width * page.channels, Uint8Array.from(texel));
  forEachRow(page, place, (row) => row.set(pattern));
}

/** Copies part of a tile to its place on a page. `part` is measured on the page, from that place's corner. */
export function copyPart(tile: Pixels, part: Rect, page: Pixels, place: Rect, isTurned = false): void {
  const { data, width, channels } = tile;
  forEachRow(page, { ...part, x: place.x + part.x, y: place.y + part.y }, (row, y) => {
    let from = channels * (isTurned ? part.x * width + part.y + y : (part.y + y) * width + part.x);
    if (!isTurned) return row.set(data.subarray(from, from + row.length));
    for (let to = 0; to < row.length; to += channels, from += width * channels) {
      row[to] = data[from];
      row[to + 1] = data[from + 1];
      row[to + 2] = data[from + 2];
      if (channels === 4) row[to + 3] = data[from + 3];
    }
  });
}
