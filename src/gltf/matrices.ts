import { mat4, quat } from 'gl-matrix';
import { clamp } from '../util/collections';
import type { Node } from './model';

/** Column-major, in double precision: a long chain of 32-bit products drifts visibly. Never changed in place. */
export type Matrix = number[];

export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

const blank = (): Matrix => [0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

export function compose(translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1]): Matrix {
  return mat4.fromRotationTranslationScale(blank(), rotation, translation, scale) as Matrix;
}

export function localMatrix({ matrix, translation, rotation, scale }: Node): Matrix {
  return matrix ?? (translation || rotation || scale ? compose(translation, rotation, scale) : IDENTITY);
}

export function multiply(a: Matrix, b: Matrix): Matrix {
  if (a === IDENTITY) return b;
  return b === IDENTITY ? a : (mat4.multiply(blank(), a, b) as Matrix);
}

export function invert(matrix: Matrix): Matrix | undefined {
  return (mat4.invert(blank(), matrix) as Matrix | null) ?? undefined;
}

export function determinant(m: Matrix): number {
  return m[0] * (m[5] * m[10] - m[6] * m[9]) - m[4] * (m[1] * m[10] - m[2] * m[9]) + m[8] * (m[1] * m[6] - m[2] * m[5]);
}

export function transformPoint(m: Matrix, { 0: x, 1: y, 2: z }: number[]): number[] {
  return [
    m[0] * x + m[4] * y + m[8] * z + m[12],
    m[1] * x + m[5] * y + m[9] * z + m[13],
    m[2] * x + m[6] * y + m[10] * z + m[14],
  ];
}

const columnDot = (m: Matrix, a: number, b: number): number => m[a] * m[b] + m[a + 1] * m[b + 1] + m[a + 2] * m[b + 2];

export function scalesOf(m: Matrix): number[] {
  return [Math.sqrt(columnDot(m, 0, 0)), Math.sqrt(columnDot(m, 4, 4)), Math.sqrt(columnDot(m, 8, 8))];
}

const leans = (m: Matrix, a: number, b: number, cosine: number): boolean =>
  columnDot(m, a, b) ** 2 > cosine ** 2 * columnDot(m, a, a) * columnDot(m, b, b);

export function hasShear(m: Matrix, tolerance = 1e-4): boolean {
  return leans(m, 0, 4, tolerance) || leans(m, 0, 8, tolerance) || leans(m, 4, 8, tolerance);
}

/** True for any mix of translation, rotation, mirroring and uniform scale. */
export function keepsAngles(m: Matrix, tolerance = 1e-4): boolean {
  const scales = scalesOf(m);
  return Math.min(...scales) > Math.max(...scales) * (1 - tolerance) && !hasShear(m, tolerance);
}

/** Equal to within the rounding of 32-bit storage, relative to the matrices' own scale. */
export function nearlyEqual(a: Matrix, b: Matrix, tolerance = 1e-5): boolean {
  const scale = Math.max(...scalesOf(a));
  const reach = Math.max(scale, Math.hypot(a[12], a[13], a[14]));
  return a.every((value, i) => Math.abs(value - b[i]) <= tolerance * (i < 12 ? scale : reach));
}

export const positionOf = (m: Matrix): number[] => m.slice(12, 15);

export const withPosition = (m: Matrix, position: number[]): Matrix => [...m.slice(0, 12), ...position, 1];

export const withoutPosition = (m: Matrix): Matrix => withPosition(m, [0, 0, 0]);

export const transformVector = (m: Matrix, vector: number[]): number[] => transformPoint(withoutPosition(m), vector);

export const scaling = (scale: number): Matrix => compose(undefined, undefined, [scale, scale, scale]);

/** Negative for a mirror. */
export const meanScaleOf = (m: Matrix): number => Math.cbrt(determinant(m));

export interface Transform {
  translation: number[];
  rotation: number[];
  scale: number[];
}

/**
 * Of a matrix without shear. A mirror negates every axis, so that an even scale stays even.
 * Not mat4.decompose: it gets the rotation wrong where the scale is uneven.
 */
export function decompose(m: Matrix): Transform {
  const scale = scalesOf(m).map((length) => (determinant(m) < 0 ? -length : length));
  const axes = [0, 1, 2, 4, 5, 6, 8, 9, 10].map((at) => m[at] / (scale[at >> 2] || 1));
  const rotation = quat.normalize([0, 0, 0, 1], quat.fromMat3([0, 0, 0, 1], axes)) as number[];
  return { translation: positionOf(m), rotation: rotation.map((part) => clamp(part, -1, 1)), scale };
}

/** A transform as seen from another. Nothing can be seen from one that has no volume, so that gives the identity. */
export function relativeTo(origin: Matrix, matrix: Matrix): Matrix {
  const inverse = origin === matrix ? undefined : invert(origin);
  return inverse ? multiply(inverse, matrix) : IDENTITY;
}
