import { max, min, range, sum } from '../util/collections';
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
  const along = (extreme: typeof max): number[] => range(3).map((axis) => extreme(points, (point) => point[axis]));
  return { min: along(min), max: along(max) };
}

/** The bounds of a box under a transform. */
export function transformBounds(matrix: Matrix, bounds: Bounds): Bounds {
  const middle = transformPoint(matrix, middleOf(bounds));
  const reachAlong = (to: number): number =>
    sum(range(3), (from) => (Math.abs(matrix[4 * from + to]) * (bounds.max[from] - bounds.min[from])) / 2);
  const reach = range(3).map(reachAlong);
  return {
    min: middle.map((value, axis) => value - reach[axis]),
    max: middle.map((value, axis) => value + reach[axis]),
  };
}

export function unionOf<T>(items: Iterable<T>, boundsOf: (item: T) => Bounds): Bounds {
  const [low, high] = [Infinity, -Infinity].map((start) => [start, start, start]);
  for (const item of items) {
    const bounds = boundsOf(item);
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], bounds.min[axis]);
      high[axis] = Math.max(high[axis], bounds.max[axis]);
    }
  }
  return { min: low, max: high };
}
