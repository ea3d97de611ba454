// Packs rectangles on a page of a given size. All lengths are cells.
import { MaxRectsPacker } from 'maxrects-packer';
import { max, sum } from '../../util/collections';
import { areaOf, type Rect, type Size } from '../../util/rects';
import type { Packing } from './pack';

/** Which cells of a page the rectangles cover. */
export function coverage(rects: Rect[], { width, height }: Size): Uint8Array {
  const covered = new Uint8Array(width * height);
  for (const rect of rects)
    for (let y = rect.y; y < rect.y + rect.height; y++)
      covered.fill(1, y * width + rect.x, y * width + rect.x + rect.width);
  return covered;
}

const isCell = (size: Size): boolean => areaOf(size) === 1;

/** No one order packs best. Many tiles pack well in any, and would make trying several slow. */
const ORDERS: ((size: Size) => number)[] = [
  ({ width, height }) => Math.max(width, height),
  areaOf,
  ({ height }) => height,
  ({ width }) => width,
];
export const MANY_TILES = 100;
/** Past this the packer's time grows too fast, and plain rows waste little. */
export const VERY_MANY_TILES = 300;

/** Sets rectangles out in rows of at most the given width, the tallest first. Returns the room that they take. */
export function packRows(rects: Rect[], width: number): Size {
  const used = { width: 0, height: 0 };
  let [x, y] = [0, 0];
  for (const rect of rects.toSorted((a, b) => b.height - a.height)) {
    if (x + rect.width > width) [x, y] = [0, used.height];
    [rect.x, rect.y] = [x, y];
    x += rect.width;
    [used.width, used.height] = [Math.max(used.width, x), Math.max(used.height, y + rect.height)];
  }
  return used;
}

/** Places all but the single cells, which fit any gap and so need only be counted. */
export function packRectangles(sizes: Size[], { width, height }: Size): Rect[] | undefined {
  if (sum(sizes, areaOf) > width * height) return undefined;
  if (sizes.some((size) => size.width > width || size.height > height)) return undefined;
  const places = sizes.map((size) => ({ x: 0, y: 0, width: size.width, height: size.height }));
  const tiles = places.filter((place) => !isCell(place));
  if (packRows(tiles, width).height <= height) return places;
  if (tiles.length > VERY_MANY_TILES) return undefined;
  for (const order of tiles.length < MANY_TILES ? ORDERS : ORDERS.slice(0, 1)) {
    const packer = new MaxRectsPacker<Rect>(width, height, 0, { smart: false, pot: false, square: false });
    const largestFirst = tiles.toSorted((a, b) => order(b) - order(a) || areaOf(b) - areaOf(a));
    if (largestFirst.every((place) => packer.add(place) && packer.bins.length === 1)) return places;
  }
  return undefined;
}

/** Fills the gaps with the single cells, two by two, so that four which follow each other lie together. */
export function placeCells(packing: Packing): Packing {
  const { width, height, places } = packing;
  const tiles = places.filter((place) => !isCell(place));
  const covered = coverage(tiles, packing);
  const cells = places.filter(isCell);
  for (let step = 0, next = 0; next < cells.length; step++) {
    const x = (step >> 1) % width;
    const y = 2 * Math.floor(step / 2 / width) + (step & 1);
    if (y < height && !covered[y * width + x]) Object.assign(cells[next++], { x, y });
  }
  return packing;
}

/** A page of a prescribed shape has room to spare along one side. Spreading the places over it makes each of them larger. */
export function spread(packing: Packing): Packing {
  for (const [start, length] of [
    ['x', 'width'],
    ['y', 'height'],
  ] as const) {
    const stretch = packing[length] / max(packing.places, (place) => place[start] + place[length]);
    for (const place of packing.places) {
      const end = Math.floor((place[start] + place[length]) * stretch + 1e-9);
      place[start] = Math.floor(place[start] * stretch + 1e-9);
      place[length] = end - place[start];
    }
  }
  return packing;
}
