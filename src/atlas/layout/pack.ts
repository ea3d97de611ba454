// Searches for the smallest page on which a packer fits some tiles. All lengths are cells.
import { clamp, max, range, sortBy, sum, unique } from '../../util/collections';
import { areaOf, type Rect, type Size } from '../../util/rects';
import { MANY_TILES } from './rectangles';

export interface Packing<Place = Rect> extends Size {
  /** In the order of the tiles. */
  places: Place[];
}

export interface PageShape {
  longestSide: number;
  /** Width over height, where it is not free. */
  aspect?: number;
  powerOfTwo?: boolean;
}

/** Some tiles, and a way to place them. */
export interface Packer<Place> {
  readonly sizes: Size[];
  /** The cells that they need. */
  readonly area: number;
  place(page: Size): Place[] | undefined;
}

/** A page this little larger than its tiles is not worth improving on. */
const TIGHT = 1.04;
/** Nor is a side worth searching more finely than this share of it. */
const PRECISION = 0.01;
/** Pages as wide as a row of up to this many of the largest tiles are tried. */
const LONGEST_ROW = 8;

function attempt<Place>(packer: Packer<Place>, width: number, height: number): Packing<Place> | undefined {
  const places = packer.place({ width, height });
  return places && { width, height, places };
}

/** The lowest value in a range for which `tryAt` succeeds. */
function lowest<T>(low: number, high: number, tryAt: (value: number) => T | undefined): T | undefined {
  let found = low <= high ? tryAt(high) : undefined;
  while (found && high - low > high * PRECISION) {
    const middle = (low + high) >> 1;
    const packing = tryAt(middle);
    if (packing) [found, high] = [packing, middle];
    else low = middle + 1;
  }
  return found;
}

export function largestPage({ longestSide, aspect = 1, powerOfTwo }: PageShape): Size {
  const side = powerOfTwo ? 2 ** Math.floor(Math.log2(longestSide)) : longestSide;
  return { width: Math.floor(side * Math.min(1, aspect)), height: Math.floor(side / Math.max(1, aspect)) };
}

function packPowerOfTwo<Place>(packer: Packer<Place>, shape: PageShape, mostArea: number): Packing<Place> | undefined {
  const sides = range(Math.floor(Math.log2(shape.longestSide)) + 1).map((power) => 2 ** power);
  const pages = sides
    .flatMap((width) => sides.map((height) => ({ width, height })))
    .filter((page) => areaOf(page) <= mostArea && (!shape.aspect || page.width / page.height === shape.aspect));
  pages.sort((a, b) => areaOf(a) - areaOf(b) || a.width + a.height - b.width - b.height || b.width - a.width);
  for (const { width, height } of pages) {
    const packing = attempt(packer, width, height);
    if (packing) return packing;
  }
  return undefined;
}

function packInProportion<Place>(
  packer: Packer<Place>,
  shape: PageShape,
  mostArea: number,
): Packing<Place> | undefined {
  const largest = largestPage(shape);
  const widthAt = (height: number): number => clamp(Math.round(height * shape.aspect!), 1, largest.width);
  const highest = Math.min(largest.height, Math.floor(Math.sqrt(mostArea / shape.aspect!)));
  return lowest(1, highest, (height) => attempt(packer, widthAt(height), height));
}

function packFreely<Place>(
  packer: Packer<Place>,
  { longestSide }: PageShape,
  mostArea: number,
): Packing<Place> | undefined {
  const { sizes, area } = packer;
  const widest = max(sizes, ({ width }) => width);
  // Few large tiles pack best in a page as wide as a row of them; many small ones in any page that is about square.
  const large = sizes.length < MANY_TILES ? sizes.filter((size) => areaOf(size) > 1) : [];
  const row = sortBy(large, (size) => -areaOf(size)).slice(0, LONGEST_ROW);
  const rowWidths = row.map((_, i) => sum(row.slice(0, i + 1), ({ width }) => width));
  const widths = [Math.ceil(Math.sqrt(area * TIGHT)), ...rowWidths, longestSide].map((width) =>
    Math.max(widest, width),
  );
  let found: Packing<Place> | undefined;
  for (const width of unique(widths).filter((candidate) => candidate <= longestSide)) {
    if (found && areaOf(found) <= area * TIGHT) break;
    const highest = Math.min(longestSide, Math.floor((found ? areaOf(found) * (1 - PRECISION) : mostArea) / width));
    found = lowest(Math.ceil(area / width), highest, (height) => attempt(packer, width, height)) ?? found;
  }
  return found;
}

/** The smallest page found, of at most `mostArea` cells. */
export function pack<Place>(packer: Packer<Place>, shape: PageShape, mostArea = Infinity): Packing<Place> | undefined {
  const search = shape.powerOfTwo ? packPowerOfTwo : shape.aspect ? packInProportion : packFreely;
  // A search may step past the largest page, which is the one that tiles are known to fit.
  const largest = largestPage(shape);
  const onLargest = (): Packing<Place> | undefined =>
    areaOf(largest) <= mostArea ? attempt(packer, largest.width, largest.height) : undefined;
  return search(packer, shape, mostArea) ?? onLargest();
}
