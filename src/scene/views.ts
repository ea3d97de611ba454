// How often a box is in view, for a player who stands inside a model. Engines cull each draw by its bounds.
import type { Bounds } from '../gltf/bounds';
import { evenlySpread, range } from '../util/collections';

/** Enough that the share of views which see a box is right to a few per cent. */
const VIEW_COUNT = 192;
/** The slopes of a 60 degree view on a 16:9 screen. */
const UP_SLOPE = Math.tan(Math.PI / 6);
const SIDE_SLOPE = (UP_SLOPE * 16) / 9;

export class Views {
  /** Four planes for each view, each as its inward normal and its offset. */
  private readonly planes: Float64Array;

  /** The player stands where the parts are, at their middle height, and looks every way along the ground. */
  constructor(centres: number[][]) {
    const spots = centres.toSorted((a, b) => a[0] - b[0] || a[2] - b[2]);
    const heights = new Float64Array(centres.map((centre) => centre[1])).sort();
    const planes = range(spots.length && VIEW_COUNT).flatMap((view) => {
      const [x, , z] = spots[Math.floor(((view + 0.5) / VIEW_COUNT) * spots.length)];
      const y = heights[heights.length >> 1];
      const [sin, cos] = [Math.sin, Math.cos].map((part) => part(2 * Math.PI * evenlySpread(view)));
      const normals = [1, -1].flatMap((side) => [
        [SIDE_SLOPE * sin + side * cos, 0, SIDE_SLOPE * cos - side * sin],
        [UP_SLOPE * sin, side, UP_SLOPE * cos],
      ]);
      return normals.flatMap(([a, b, c]) => [a, b, c, -(a * x + b * y + c * z)]);
    });
    this.planes = Float64Array.from(planes);
  }

  /** The share of the views in which a box is not culled. */
  shareSeeing({ min, max }: Bounds): number {
    const { planes } = this;
    const { 0: x0, 1: y0, 2: z0 } = min;
    const { 0: x1, 1: y1, 2: z1 } = max;
    let seen = 0;
    for (let view = 0; view < planes.length; view += 16) {
      let at = view;
      for (; at < view + 16; at += 4) {
        const a = planes[at];
        const b = planes[at + 1];
        const c = planes[at + 2];
        // The corner that lies farthest inside this plane.
        if (a * (a > 0 ? x1 : x0) + b * (b > 0 ? y1 : y0) + c * (c > 0 ? z1 : z0) + planes[at + 3] < 0) break;
      }
      if (at === view + 16) seen++;
    }
    return seen / VIEW_COUNT;
  }
}

/** Smaller than this across, a model is a prop that is seen whole. */
const LEAST_LEVEL_METRES = 15;

/** Whether something of these bounds is walked through: it is large, and far wider than tall. */
export function looksLikeLevel({ min, max }: Bounds): boolean {
  const [width, height, depth] = max.map((high, axis) => high - min[axis]);
  return Math.max(width, depth) >= Math.max(LEAST_LEVEL_METRES, 2 * height);
}

/** Ten draws' worth. With fewer triangles, drawing them all costs little more than culling would. */
export const LEAST_LEVEL_TRIANGLES = 50_000;
