import { best, cached, sum } from '../../util/collections';
import { areaOf, union, type Rect } from '../../util/rects';
import type { Islands } from './islands';
import type { Surface } from './tile-source';

/** How a texture is divided for packing. All lengths are texels. */
export interface Grid {
  width: number;
  height: number;
  gutter: number;
  /** Regions begin at multiples of this, so that the first mip levels average the same texels as in the source. */
  align: number;
  /** Where set, a region that is longer than this both ways is divided, as far as its islands allow. */
  bulk?: number;
}

/** The parts of a texture that are used, gutters included. They may reach past its edges, where it wraps. */
export interface Regions {
  rects: Rect[];
  /** The least distance from an island to its rectangle's border. */
  clearance: number;
  ofIsland: Map<Islands, Int32Array>;
}

/** 32-bit coordinates miss the texel border that they mean by up to this. */
const ROUNDING_TEXELS = 0.01;
/** Each tile is charged this share of its texture, for the gaps and the time that packing it costs. */
const TILE_CHARGE = 1 / 1000;
/** More pieces than this are divided no more unevenly than one to seven, which bounds the depth. */
const MANY_PIECES = 64;

/** An island that pokes just over a grid line gives up a little gutter instead of taking a whole further cell. */
export function reachOf({ gutter, align }: Grid): number {
  return gutter - (gutter >= align ? align / 4 : 0) - ROUNDING_TEXELS;
}

function span(low: number, high: number, grid: Grid): [start: number, length: number] {
  const [reach, align] = [reachOf(grid), grid.align];
  const start = Math.floor((low - reach) / align) * align;
  const end = Math.ceil((high + reach) / align) * align;
  return [start, Math.max(end - start, align)];
}

interface Cluster {
  rect: Rect;
  pieces: number[];
}

/** Across, down, and by size. */
const ORDERS = [({ x, width }: Rect): number => 2 * x + width, ({ y, height }: Rect): number => 2 * y + height, areaOf];

/** The area around the first piece, the first two, and so on. */
function runningAreas(pieces: Cluster[]): number[] {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  return pieces.map(({ rect: { x, y, width, height } }) => {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
    return (right - left) * (bottom - top);
  });
}

/** The same pieces, in each of `ORDERS`. Halves keep these orders, so nothing is sorted twice. */
type SortedPieces = Cluster[][];

/** The division of the pieces in two whose rectangles are smallest. */
function halve(orders: SortedPieces): SortedPieces[] {
  const { length } = orders[0];
  const fewest = length > MANY_PIECES ? length >> 3 : 1;
  let least = { area: Infinity, sorted: orders[0], count: 1 };
  for (const sorted of orders) {
    const [before, after] = [runningAreas(sorted), runningAreas(sorted.toReversed())];
    for (let count = fewest; count <= length - fewest; count++) {
      const area = before[count - 1] + after[length - count - 1];
      if (area < least.area) least = { area, sorted, count };
    }
  }
  const first = new Set(least.sorted.slice(0, least.count));
  return [true, false].map((side) => orders.map((sorted) => sorted.filter((piece) => first.has(piece) === side)));
}

export const isBulky = ({ width, height }: Rect, bulk: number): boolean => Math.min(width, height) > bulk;

/** Covers the pieces with few, small rectangles: one around all, or the best covers of two halves. */
function cover(orders: SortedPieces, tileCost: number, bulk: number): Cluster[] {
  const [pieces] = orders;
  const area = runningAreas(pieces).at(-1)!;
  const isFilled = pieces.some((piece) => areaOf(piece.rect) + tileCost >= area);
  const halves = isFilled ? undefined : halve(orders).flatMap((half) => cover(half, tileCost, bulk));
  const covers = halves ?? pieces;
  const around = covers.map(({ rect }) => rect).reduce(union);
  if (halves && (isBulky(around, bulk) || sum(halves, ({ rect }) => areaOf(rect) + tileCost) < area + tileCost))
    return halves;
  return [{ rect: around, pieces: covers.flatMap((own) => own.pieces) }];
}

/** Joins rectangles wherever one around both is no larger than the two. */
function absorb(pieces: Cluster[], tileCost: number, bulk: number): Cluster[] {
  const clusters: Cluster[] = [];
  for (const piece of pieces.toSorted((a, b) => areaOf(b.rect) - areaOf(a.rect))) {
    const growth = ({ rect }: Cluster): number => areaOf(union(rect, piece.rect)) - areaOf(rect);
    const host = best(clusters, (cluster) => -growth(cluster));
    const mostGrowth = host && isBulky(union(host.rect, piece.rect), bulk) ? 0 : areaOf(piece.rect) + tileCost;
    if (host && growth(host) <= mostGrowth)
      Object.assign(host, { rect: union(host.rect, piece.rect), pieces: host.pieces.concat(piece.pieces) });
    else clusters.push(piece);
  }
  return clusters;
}

export function findRegions(surfaces: Surface[], grid: Grid): Regions {
  const pieces: Cluster[] = [];
  const known = new Map<string, number>();
  const ofIsland = new Map<Islands, Int32Array>();
  let clearance = Infinity;
  const previous: Rect = { x: NaN, y: NaN, width: NaN, height: NaN };
  let place = 0;
  for (const { islands } of surfaces) {
    const { bounds, count } = islands;
    const places = new Int32Array(count);
    for (let i = 0; i < count; i++) {
      const [left, right] = [bounds[4 * i] * grid.width, bounds[4 * i + 2] * grid.width];
      const [top, bottom] = [bounds[4 * i + 1] * grid.height, bounds[4 * i + 3] * grid.height];
      const [x, width] = span(left, right, grid);
      const [y, height] = span(top, bottom, grid);
      clearance = Math.min(clearance, left - x, top - y, x + width - right, y + height - bottom);
      // Neighbouring islands mostly snap to the same cells.
      if (x !== previous.x || y !== previous.y || width !== previous.width || height !== previous.height) {
        Object.assign(previous, { x, y, width, height });
        place = cached(
          known,
          `${x} ${y} ${width} ${height}`,
          () => pieces.push({ rect: { x, y, width, height }, pieces: [pieces.length] }) - 1,
        );
      }
      places[i] = place;
    }
    ofIsland.set(islands, places);
  }
  const { bulk = Infinity } = grid;
  const tileCost = areaOf(grid) * TILE_CHARGE;
  // Sorted, so that the order of the meshes in the file changes nothing.
  const sorted = pieces.toSorted(
    ({ rect: a }, { rect: b }) => a.x - b.x || a.y - b.y || a.width - b.width || a.height - b.height,
  );
  const orders = ORDERS.map((order) => sorted.toSorted((a, b) => order(a.rect) - order(b.rect)));
  const clusters = absorb(cover(orders, tileCost, bulk), tileCost, bulk);
  const clusterOf = new Int32Array(pieces.length);
  clusters.forEach((cluster, index) => cluster.pieces.forEach((piece) => (clusterOf[piece] = index)));
  for (const places of ofIsland.values()) for (let i = 0; i < places.length; i++) places[i] = clusterOf[places[i]];
  return { rects: clusters.map(({ rect }) => rect), clearance, ofIsland };
}
