import {
  FLOAT,
  type Format,
  newStream,
  type NumberArray,
  paddedStride,
  type Stream,
  UNIT_VALUES,
} from '../../gltf/accessors';
import { determinant, type Matrix } from '../../gltf/matrices';

// The loops that touch every vertex. Each takes floats only, so that the compiler specializes it once.

type Floats = Stream<Float32Array>;

/** With `w` 1 for points, and 0 for morph deltas. */
export function transformPositions(
  { array, offset, stride, count }: Floats,
  m: Matrix,
  w: number,
  out: Float32Array,
  at: number,
): void {
  const m0 = m[0],
    m1 = m[1],
    m2 = m[2],
    m4 = m[4],
    m5 = m[5],
    m6 = m[6],
    m8 = m[8],
    m9 = m[9],
    m10 = m[10];
  const tx = m[12] * w,
    ty = m[13] * w,
    tz = m[14] * w;
  for (let from = offset, end = offset + count * stride; from < end; from += stride, at += 3) {
    const x = array[from],
      y = array[from + 1],
      z = array[from + 2];
    out[at] = m0 * x + m4 * y + m8 * z + tx;
    out[at + 1] = m1 * x + m5 * y + m9 * z + ty;
    out[at + 2] = m2 * x + m6 * y + m10 * z + tz;
  }
}

/** The inverse transpose, up to a positive factor. */
export function normalMatrix(m: Matrix): Matrix {
  const s = determinant(m) < 0 ? -1 : 1;
  return [
    s * (m[5] * m[10] - m[6] * m[9]),
    s * (m[6] * m[8] - m[4] * m[10]),
    s * (m[4] * m[9] - m[5] * m[8]),
    0,
    s * (m[2] * m[9] - m[1] * m[10]),
    s * (m[0] * m[10] - m[2] * m[8]),
    s * (m[1] * m[8] - m[0] * m[9]),
    0,
    s * (m[1] * m[6] - m[2] * m[5]),
    s * (m[2] * m[4] - m[0] * m[6]),
    s * (m[0] * m[5] - m[1] * m[4]),
    0,
    0,
    0,
    0,
    1,
  ];
}

/** Writes unit vectors, times `sign`, `step` apart. A vector of no length becomes a valid one. */
export function transformDirections(
  { array, offset, stride, count }: Floats,
  m: Matrix,
  sign: number,
  out: Float32Array,
  at: number,
  step: number,
): void {
  const m0 = m[0],
    m1 = m[1],
    m2 = m[2],
    m4 = m[4],
    m5 = m[5],
    m6 = m[6],
    m8 = m[8],
    m9 = m[9],
    m10 = m[10];
  for (let from = offset, end = offset + count * stride; from < end; from += stride, at += step) {
    const a = array[from],
      b = array[from + 1],
      c = array[from + 2];
    const x = m0 * a + m4 * b + m8 * c;
    const y = m1 * a + m5 * b + m9 * c;
    const z = m2 * a + m6 * b + m10 * c;
    const squared = x * x + y * y + z * z;
    if (squared > 0 && squared < Infinity) {
      const scale = sign / Math.sqrt(squared);
      out[at] = x * scale;
      out[at + 1] = y * scale;
      out[at + 2] = z * scale;
    } else out[at + 1] = sign;
  }
}

/** A morph delta of a direction must shrink by the same factor as normalizing shrank the direction. */
export function transformDirectionDeltas(
  deltas: Floats,
  { array, offset, stride, count }: Floats,
  m: Matrix,
  sign: number,
  out: Float32Array,
  at: number,
): void {
  transformPositions(deltas, m, 0, out, at);
  for (let i = 0, from = offset; i < count; i++, from += stride, at += 3) {
    const a = array[from],
      b = array[from + 1],
      c = array[from + 2];
    const x = m[0] * a + m[4] * b + m[8] * c;
    const y = m[1] * a + m[5] * b + m[9] * c;
    const z = m[2] * a + m[6] * b + m[10] * c;
    const scale = sign / (Math.sqrt(x * x + y * y + z * z) || 1);
    for (let k = at; k < at + 3; k++) out[k] *= scale;
  }
}

/** Copies elements into a wider or equal layout; components that the source lacks are left as they are. */
export function copyElements(
  { array, offset, stride, size, count }: Floats,
  out: Float32Array,
  at: number,
  step: number,
): void {
  for (let from = offset, end = offset + count * stride; from < end; from += stride, at += step) {
    for (let c = 0; c < size; c++) out[at + c] = array[from + c];
  }
}

/** With `reverse`, the indices are triangles, and each changes its winding. */
export function copyIndices(
  indices: NumberArray,
  base: number,
  reverse: boolean,
  out: Uint16Array | Uint32Array,
  at: number,
): void {
  const { length } = indices;
  if (!reverse) {
    for (let i = 0; i < length; i++) out[at + i] = indices[i] + base;
    return;
  }
  for (let i = 0; i < length; i += 3) {
    out[at + i] = indices[i] + base;
    out[at + i + 1] = indices[i + 2] + base;
    out[at + i + 2] = indices[i + 1] + base;
  }
}

/** Stores floats in a stream, from one of its elements on. */
export function quantizeInto(values: Float32Array, target: Stream, first: number): void {
  const { array, stride, size, normalized, componentType } = target;
  if (componentType === FLOAT) return array.set(values, first * size);
  const unit = normalized ? UNIT_VALUES[componentType] : 1;
  const limit = normalized ? unit : Infinity;
  for (let from = 0, to = first * stride; from < values.length; to += stride) {
    for (let at = to; at < to + size; at++) {
      const value = Math.floor(values[from++] * unit + 0.5);
      array[at] = value > limit ? limit : value < -limit ? -limit : value;
    }
  }
}

/** Stores floats in a format, padded as a file holds it. */
export function quantize(values: Float32Array, format: Format): Stream {
  const count = values.length / format.size;
  if (format.componentType === FLOAT) return { ...format, array: values, offset: 0, stride: format.size, count };
  const stream = newStream(format, count, paddedStride(format));
  quantizeInto(values, stream, 0);
  return stream;
}
