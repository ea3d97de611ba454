import { MaxRectsPacker } from 'maxrects-packer';
import { clamp, max, sum, unique } from '../../util/collections';
import { areaOf, type Rect, type Size } from '../../util/rects';

export interface Packing extends Size {
  /** In the order of the sizes given. */
  places: Rect[];
}

export interface PageShape {
  longestSide: number;
  /** Width over height, where it is not free. */
  aspect?: number;
  powerOfTwo?: boolean;
}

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
const MANY_TILES = 100;
/** Past this the packer's time grows too fast, and plain rows waste little. */
const VERY_MANY_TILES = 300;

/** A page this little larger than its tiles is not worth improving on. */
const TIGHT = 1.04;
/** Nor is a side worth searching more finely than this share of it. */
const PRECISION = 0.01;
/** Pages as wide as a row of up to this many of the largest tiles are tried. */
const LONGEST_ROW = 8;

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
function tryPage(sizes: Size[], width: number, height: number): Packing | undefined {
  if (sum(sizes, areaOf) > width * height) return undefined;
  if (sizes.some((size) => size.width > width || size.height > height)) return undefined;
  const places = sizes.map((size) => ({ x: 0, y: 0, width: size.width, height: size.height }));
  const tiles = places.filter((place) => !isCell(place));
  if (packRows(tiles, width).height <= height) return { width, height, places };
  if (tiles.length > VERY_MANY_TILES) return undefined;
  for (const order of tiles.length < MANY_TILES ? ORDERS : ORDERS.slice(0, 1)) {
    const packer = new MaxRectsPacker<Rect>(width, height, 0, { smart: false, pot: false, square: false });
    const largestFirst = tiles.toSorted((a, b) => order(b) - order(a) || areaOf(b) - areaOf(a));
    if (largestFirst.every((place) => packer.add(place) && packer.bins.length === 1)) return { width, height, places };
  }
  return undefined;
}

/** Fills the gaps with the single cells, two by two, so that four which follow each other lie together. */
function placeCells(packing: Packing): Packing {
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

/** The lowest value in a range for which `attempt` succeeds. */
function lowest(low: number, high: number, attempt: (value: number) => Packing | undefined): Packing | undefined {
  let found = low <= high ? attempt(high) : undefined;
  while (found && high - low > high * PRECISION) {
    const middle = (low + high) >> 1;
    const packing = attempt(middle);
    if (packing) [found, high] = [packing, middle];
    else low = middle + 1;
  }
  return found;
}

function largestPage({ longestSide, aspect = 1, powerOfTwo }: PageShape): Size {
  const side = powerOfTwo ? 2 ** Math.floor(Math.log2(longestSide)) : longestSide;
  return { width: Math.floor(side * Math.min(1, aspect)), height: Math.floor(side / Math.max(1, aspect)) };
}

export function fitsPage(sizes: Size[], shape: PageShape): boolean {
  const { width, height } = largestPage(shape);
  return tryPage(sizes, width, height) !== undefined;
}

function packPowerOfTwo(sizes: Size[], shape: PageShape): Packing | undefined {
  const sides = Array.from({ length: Math.floor(Math.log2(shape.longestSide)) + 1 }, (_, power) => 2 ** power);
  const pages = sides
    .flatMap((width) => sides.map((height) => ({ width, height })))
    .filter(({ width, height }) => !shape.aspect || width / height === shape.aspect);
  pages.sort((a, b) => areaOf(a) - areaOf(b) || a.width + a.height - b.width - b.height || b.width - a.width);
  for (const { width, height } of pages) {
    const packing = tryPage(sizes, width, height);
    if (packing) return packing;
  }
  return undefined;
}

function packInProportion(sizes: Size[], shape: PageShape): Packing | undefined {
  const largest = largestPage(shape);
  const widthAt = (height: number): number => clamp(Math.round(height * shape.aspect!), 1, largest.width);
  return lowest(1, largest.height, (height) => tryPage(sizes, widthAt(height), height));
}

function packFreely(sizes: Size[], { longestSide }: PageShape): Packing | undefined {
  const area = sum(sizes, areaOf);
  const [widest, tallest] = [max(sizes, ({ width }) => width), max(sizes, ({ height }) => height)];
  // Few large tiles pack best in a page as wide as a row of them; many small ones in any page that is about square.
  const rows = sizes
    .filter((size) => !isCell(size) && sizes.length < MANY_TILES)
    .toSorted((a, b) => areaOf(b) - areaOf(a))
    .slice(0, LONGEST_ROW);
  const widths = [
    Math.ceil(Math.sqrt(area * TIGHT)),
    ...rows.map((_, i) => sum(rows.slice(0, i + 1), ({ width }) => width)),
    longestSide,
  ];
  let found: Packing | undefined;
  for (const width of unique(widths.map((candidate) => Math.max(widest, candidate))).filter(
    (candidate) => candidate <= longestSide,
  )) {
    if (found && areaOf(found) <= area * TIGHT) break;
    const highest = Math.min(longestSide, found ? Math.floor((areaOf(found) * (1 - PRECISION)) / width) : Infinity);
    found =
      lowest(Math.max(tallest, Math.ceil(area / width)), highest, (height) => tryPage(sizes, width, height)) ?? found;
  }
  return found;
}

/** A page of a prescribed shape has room to spare along one side. Spreading the places over it makes each of them larger. */
function spread(packing: Packing): Packing {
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

/** The smallest page found for sizes that pass `fitsPage`, in whole cells. A place may be larger than its size. */
export function pack(sizes: Size[], shape: PageShape): Packing {
  const { aspect, powerOfTwo } = shape;
  const packing = powerOfTwo ? packPowerOfTwo(sizes, shape) : (aspect ? packInProportion : packFreely)(sizes, shape);
  return spread(placeCells(packing!));
}
