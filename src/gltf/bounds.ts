import { type Matrix, transformPoint } from './matrices';

export interface Bounds {
  min: number[];
  max: number[];
}

export function middleOf({ min, max }: Bounds): number[] {
  return min.map((low, axis) => (low + max[axis]) / 2);
}

/** The longest side of some bounds. */
export function extentOf({ min, max }: Bounds): number {
  return Math.max(...min.map((low, axis) => max[axis] - low));
}

export function boundsOfPoints(points: number[][]): Bounds {
  return unionOf(points, (point) => ({ min: point, max: point }));
}

/** The bounds of a box under a transform. */
export function transformBounds(m: Matrix, { min, max }: Bounds): Bounds {
  const low = transformPoint(m, [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2, (min[2] + max[2]) / 2]);
  const high = low.slice();
  for (let to = 0; to < 3; to++) {
    let reach = 0;
    for (let from = 0; from < 3; from++) reach += (Math.abs(m[4 * from + to]) * (max[from] - min[from])) / 2;
    low[to] -= reach;
    high[to] += reach;
  }
  return { min: low, max: high };
}

export function unionOf<T>(items: Iterable<T>, boundsOf: (item: T) => Bounds): Bounds {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (const item of items) {
    const bounds = boundsOf(item);
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], bounds.min[axis]);
      high[axis] = Math.max(high[axis], bounds.max[axis]);
    }
  }
  return { min: low, max: high };
}
