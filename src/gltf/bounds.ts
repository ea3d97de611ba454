import { max, min, range, sum } from '../util/collections';
import { transformPoint, type Matrix } from './matrices';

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
