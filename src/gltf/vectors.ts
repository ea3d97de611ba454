import { quat, vec3 } from 'gl-matrix';
import { best } from '../util/collections';
import { compose, decompose, IDENTITY, invert, type Matrix, multiply } from './matrices';

export type Vector = number[];

export const difference = (a: Vector, b: Vector): Vector => a.map((part, axis) => part - b[axis]);
export const lengthOf = (vector: Vector): number => Math.hypot(...vector);
export const distanceBetween = (a: Vector, b: Vector): number => lengthOf(difference(a, b));
const cross = (a: Vector, b: Vector): Vector => vec3.cross([0, 0, 0], a, b) as Vector;
const unit = (vector: Vector): Vector => vec3.normalize([0, 0, 0], vector) as Vector;

/** In radians. Unlike an arc cosine, it is exact for small angles. */
export const angleBetween = (a: Vector, b: Vector): number => Math.atan2(lengthOf(cross(a, b)), vec3.dot(a, b));

/** The turn from the axes of one transform to those of another, in radians. */
export function turnBetween(a: Matrix, b: Matrix): number {
  const [first, second] = [a, b].map((matrix) => decompose(matrix).rotation);
  return 2 * Math.acos(Math.min(1, Math.abs(quat.dot(first, second))));
}

/** Vectors that are nearer than this to one line, in radians, do not say how a body is turned about it. */
const LEAST_SPREAD = 0.1;

/** The longest of some vectors and, where they do not lie on one line, the one that stands farthest from it. */
export function spanOf(vectors: Vector[]): [first: number, second?: number] {
  const first = best(vectors.keys(), (i) => lengthOf(vectors[i]));
  const areaAt = (i: number): number => lengthOf(cross(vectors[first], vectors[i]));
  const second = best(vectors.keys(), areaAt);
  return areaAt(second) > LEAST_SPREAD * lengthOf(vectors[first]) ** 2 ? [first, second] : [first];
}

/** The rotation that takes vectors onto others. Where they lie on one line, it is the least that does. */
export function rotationOnto(from: Vector[], to: Vector[]): Matrix {
  const [first, second] = spanOf(to);
  if (second === undefined || !lengthOf(cross(from[first], from[second])))
    return compose(undefined, quat.rotationTo([0, 0, 0, 1], unit(from[first]), unit(to[first])) as number[]);
  const frameOf = (vectors: Vector[]): Matrix => {
    const [x, z] = [unit(vectors[first]), unit(cross(vectors[first], vectors[second]))];
    return [...x, 0, ...cross(z, x), 0, ...z, 0, 0, 0, 0, 1];
  };
  return multiply(frameOf(to), invert(frameOf(from)) ?? IDENTITY);
}
