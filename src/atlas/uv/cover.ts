// Covers many small rectangles, the pieces, with few large ones.
import { best, range, sum } from '../../util/collections';
import { areaOf, type Rect, union } from '../../util/rects';

/** More pieces than this are divided no more unevenly than one to seven, which bounds the depth. */
const MANY_PIECES = 64;

export interface Cluster {
  rect: Rect;
  /** Indices of pieces. */
  pieces: number[];
}

/** Across, down, and by size. */
const ORDERS = [({ x, width }: Rect): number => 2 * x + width, ({ y, height }: Rect): number => 2 * y + height, areaOf];

export const isBulky = ({ width, height }: Rect, bulk: number): boolean => Math.min(width, height) > bulk;

/** Halves the pieces again and again. A half is one stretch of each order, so nothing is sorted twice. */
class Halver {
  /** The left, top, right and bottom of each piece. */
  private readonly edges: Float64Array;
  private readonly orders: Int32Array[];
  private readonly before: Float64Array;
  private readonly after: Float64Array;
  private readonly isInFirstHalf: Uint8Array;

  constructor(
    private readonly rects: Rect[],
    private readonly tileCost: number,
    private readonly bulk: number,
  ) {
    this.edges = new Float64Array(4 * rects.length);
    rects.forEach(({ x, y, width, height }, piece) => this.edges.set([x, y, x + width, y + height], 4 * piece));
    // Sorted, so that the order of the meshes in the file changes nothing.
    const sorted = range(rects.length).sort(
      (a, b) =>
        rects[a].x - rects[b].x ||
        rects[a].y - rects[b].y ||
        rects[a].width - rects[b].width ||
        rects[a].height - rects[b].height,
    );
    this.orders = ORDERS.map((keyOf) => {
      const keys = rects.map(keyOf);
      return new Int32Array(sorted.toSorted((a, b) => keys[a] - keys[b]));
    });
    this.before = new Float64Array(rects.length);
    this.after = new Float64Array(rects.length);
    this.isInFirstHalf = new Uint8Array(rects.length);
  }

  /** Notes at each place of an order the area around the pieces from `from` to there. `to` is not reached. */
  private runAreas(order: Int32Array, from: number, to: number, areas: Float64Array): void {
    const { edges } = this;
    const step = Math.sign(to - from);
    let left = Infinity;
    let top = Infinity;
    let right = -Infinity;
    let bottom = -Infinity;
    for (let place = from; place !== to; place += step) {
      const at = 4 * order[place];
      if (edges[at] < left) left = edges[at];
      if (edges[at + 1] < top) top = edges[at + 1];
      if (edges[at + 2] > right) right = edges[at + 2];
      if (edges[at + 3] > bottom) bottom = edges[at + 3];
      areas[place] = (right - left) * (bottom - top);
    }
  }

  /** Divides a stretch into the two whose rectangles are smallest. Returns where the second starts. */
  private halve(start: number, end: number): number {
    const { before, after, isInFirstHalf } = this;
    const fewest = end - start > MANY_PIECES ? (end - start) >> 3 : 1;
    let least = { area: Infinity, order: this.orders[0], middle: start + 1 };
    for (const order of this.orders) {
      this.runAreas(order, start, end, before);
      this.runAreas(order, end - 1, start - 1, after);
      for (let middle = start + fewest; middle <= end - fewest; middle++) {
        const area = before[middle - 1] + after[middle];
        if (area < least.area) least = { area, order, middle };
      }
    }
    for (let place = start; place < end; place++) isInFirstHalf[least.order[place]] = Number(place < least.middle);
    for (const order of this.orders) {
      // The areas are no longer needed, so the second half waits there.
      let waiting = 0;
      for (let place = start; place < end; place++) {
        if (isInFirstHalf[order[place]]) order[place - waiting] = order[place];
        else after[waiting++] = order[place];
      }
      for (let i = 0; i < waiting; i++) order[least.middle + i] = after[i];
    }
    return least.middle;
  }

  /** One rectangle around all of a stretch, or the best covers of its halves. */
  cover(start: number, end: number): Stretch[] {
    const { rects, tileCost, orders } = this;
    let around = rects[orders[0][start]];
    for (let place = start + 1; place < end; place++) around = union(around, rects[orders[0][place]]);
    const whole = [{ rect: around, start, end }];
    // The last order ends with the largest piece.
    if (areaOf(rects[orders[2][end - 1]]) + tileCost >= areaOf(around)) return whole;
    const middle = this.halve(start, end);
    const halves = this.cover(start, middle).concat(this.cover(middle, end));
    const areSmaller = sum(halves, ({ rect }) => areaOf(rect) + tileCost) < areaOf(around) + tileCost;
    return areSmaller || isBulky(around, this.bulk) ? halves : whole;
  }

  clusterOf({ rect, start, end }: Stretch): Cluster {
    return { rect, pieces: Array.from(this.orders[0].subarray(start, end)) };
  }
}

interface Stretch {
  rect: Rect;
  start: number;
  end: number;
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

/** Each rectangle costs `tileCost` beyond its area. One that is longer than `bulk` both ways is divided where it can be. */
export function coverPieces(rects: Rect[], tileCost: number, bulk: number): Cluster[] {
  if (rects.length === 1) return [{ rect: rects[0], pieces: [0] }];
  const halver = new Halver(rects, tileCost, bulk);
  const stretches = halver.cover(0, rects.length);
  return absorb(
    stretches.map((stretch) => halver.clusterOf(stretch)),
    tileCost,
    bulk,
  );
}
