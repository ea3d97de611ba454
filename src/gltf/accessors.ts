import { cached } from '../util/collections';
import type { Bounds } from './bounds';
import { type Accessor, addView, meshoptOf, type Model, modelError, viewBytes } from './model';

export type NumberArray = Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

export const BYTE = 5120;
export const UNSIGNED_BYTE = 5121;
export const SHORT = 5122;
export const UNSIGNED_SHORT = 5123;
export const UNSIGNED_INT = 5125;
export const FLOAT = 5126;

export const INDEX_TYPES = [UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT];

interface ArrayType {
  new (length: number): NumberArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): NumberArray;
  BYTES_PER_ELEMENT: number;
}

export const ARRAY_TYPES: Record<number, ArrayType> = {
  [BYTE]: Int8Array,
  [UNSIGNED_BYTE]: Uint8Array,
  [SHORT]: Int16Array,
  [UNSIGNED_SHORT]: Uint16Array,
  [UNSIGNED_INT]: Uint32Array,
  [FLOAT]: Float32Array,
};
export const TYPE_SIZES: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

/** The stored integer that a normalized accessor reads as 1. */
export const UNIT_VALUES: Record<number, number> = {
  [BYTE]: 127,
  [UNSIGNED_BYTE]: 255,
  [SHORT]: 32767,
  [UNSIGNED_SHORT]: 65535,
};

export interface Format {
  componentType: number;
  normalized: boolean;
  /** Components in an element. */
  size: number;
}

/** Element `i`, component `c` is `array[offset + i * stride + c]`. Interleaved data is read where it lies. */
export interface Stream<T extends NumberArray = NumberArray> extends Format {
  array: T;
  offset: number;
  stride: number;
  count: number;
}

export function formatOf({ componentType, normalized = false, type }: Accessor): Format {
  return { componentType, normalized, size: TYPE_SIZES[type] };
}

export const floats = (size: number): Format => ({ componentType: FLOAT, normalized: false, size });

export const formatKey = ({ componentType, normalized, size }: Format): string =>
  ` ${componentType} ${normalized} ${size} `;

/** Whether core glTF allows a format for an attribute, without KHR_mesh_quantization. */
export function isCoreFormat(name: string, { componentType, normalized }: Format, isTarget: boolean): boolean {
  if (componentType === FLOAT) return true;
  if (/^(POSITION|NORMAL|TANGENT)$/.test(name)) return false;
  const isUnsigned = componentType === UNSIGNED_BYTE || componentType === UNSIGNED_SHORT;
  return !name.startsWith('TEXCOORD') || (normalized && (isTarget || isUnsigned));
}

/** Index 65535 means "restart the strip" in 16 bits, so it cannot name a vertex. */
export const MOST_SHORT_INDEXED = 65535;

export const indexType = (vertices: number): number => (vertices > MOST_SHORT_INDEXED ? UNSIGNED_INT : UNSIGNED_SHORT);

export const indexBytes = (vertices: number): number => (vertices > MOST_SHORT_INDEXED ? 4 : 2);

export function bytesOfFormat({ componentType, size }: Format): number {
  return size * ARRAY_TYPES[componentType].BYTES_PER_ELEMENT;
}

/** In components. Each element of a vertex attribute must begin on a 4-byte boundary. */
export function paddedStride(format: Format): number {
  return ((bytesOfFormat(format) + 3) & ~3) / ARRAY_TYPES[format.componentType].BYTES_PER_ELEMENT;
}

export function elementBytes({ componentType, type }: Accessor): number {
  return TYPE_SIZES[type] * ARRAY_TYPES[componentType].BYTES_PER_ELEMENT;
}

/** The memory that an engine needs for an accessor: sparse data counts as dense. */
export function accessorBytes(accessor: Accessor): number {
  return accessor.count * elementBytes(accessor);
}

export function bytesOf(array: NumberArray): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

export function newStream({ componentType, normalized, size }: Format, count: number, stride = size): Stream {
  return {
    componentType,
    normalized,
    size,
    array: new ARRAY_TYPES[componentType](count * stride),
    offset: 0,
    stride,
    count,
  };
}

export function floatStream(array: Float32Array, size: number): Stream<Float32Array> {
  return { componentType: FLOAT, normalized: false, size, array, offset: 0, stride: size, count: array.length / size };
}

/** Typed views of whole buffers: a model may have a hundred thousand accessors, and they share these. */
const wholeViews = new WeakMap<Uint8Array, NumberArray[]>();

function streamAt(
  model: Model,
  viewIndex: number,
  byteOffset: number,
  { componentType, normalized, size }: Format,
  count: number,
): Stream {
  const view = model.json.bufferViews[viewIndex];
  const Type = ARRAY_TYPES[componentType];
  const width = Type.BYTES_PER_ELEMENT;
  const compressed = meshoptOf(view) !== undefined;
  const bytes = compressed ? viewBytes(model, viewIndex) : model.buffers[view.buffer];
  const start = byteOffset + (compressed ? 0 : (view.byteOffset ?? 0));
  const byteStride = view.byteStride || size * width;
  if (bytes.byteOffset % width || start % width || byteStride % width) {
    const aligned = newStream({ componentType, normalized, size }, count);
    const target = bytesOf(aligned.array);
    for (let i = 0, at = start; i < count; i++, at += byteStride)
      target.set(bytes.subarray(at, at + size * width), i * size * width);
    return aligned;
  }
  let views = wholeViews.get(bytes);
  if (!views) wholeViews.set(bytes, (views = []));
  const array = (views[componentType - BYTE] ??= new Type(
    bytes.buffer,
    bytes.byteOffset,
    Math.floor(bytes.length / width),
  ));
  return { componentType, normalized, size, array, offset: start / width, stride: byteStride / width, count };
}

/** Data decoded from Draco, by accessor. */
export const decodedStreams = new WeakMap<Accessor, Stream>();

/** Sparse and all-zero accessors, written out. Many primitives may share one. */
const denseStreams = new WeakMap<Accessor, Stream>();

/** An accessor's stored values. They may be the file's own bytes: never write to them. */
export function readAccessor(model: Model, index: number): Stream {
  const accessor = model.json.accessors[index];
  const { bufferView, count, sparse } = accessor;
  const stored =
    bufferView === undefined
      ? decodedStreams.get(accessor)
      : streamAt(model, bufferView, accessor.byteOffset ?? 0, formatOf(accessor), count);
  if (stored && !sparse) return stored;
  if (!denseStreams.has(accessor))
    denseStreams.set(
      accessor,
      applySparse(model, index, stored ? restride(stored) : newStream(formatOf(accessor), count)),
    );
  return denseStreams.get(accessor)!;
}

function applySparse(model: Model, index: number, dense: Stream): Stream {
  const { count, sparse } = model.json.accessors[index];
  if (!sparse) return dense;
  const indexFormat = { componentType: sparse.indices.componentType, normalized: false, size: 1 };
  const places = streamAt(model, sparse.indices.bufferView, sparse.indices.byteOffset ?? 0, indexFormat, sparse.count);
  const values = streamAt(model, sparse.values.bufferView, sparse.values.byteOffset ?? 0, dense, sparse.count);
  for (let i = 0; i < sparse.count; i++) {
    const place = places.array[places.offset + i * places.stride];
    if (place >= count)
      throw modelError(model, `accessor ${index} has the sparse index ${place}, out of range for ${count} elements.`);
    for (let c = 0; c < dense.size; c++)
      dense.array[place * dense.size + c] = values.array[values.offset + i * values.stride + c];
  }
  return dense;
}

/** A copy that starts at zero, with the given distance between elements. */
export function restride(source: Stream, stride = source.size): Stream {
  const copy = newStream(source, source.count, stride);
  const { array, size, count } = source;
  for (let i = 0, from = source.offset; i < count; i++, from += source.stride) {
    for (let c = 0; c < size; c++) copy.array[i * stride + c] = array[from + c];
  }
  return copy;
}

/** The stored values with no gaps, copied only where they are interleaved. */
export function packed<T extends NumberArray>(stream: Stream<T>): T {
  const { array, offset, count, size, stride } = stream;
  return (stride === size ? array.subarray(offset, offset + count * size) : restride(stream).array) as T;
}

function normalize(values: Float32Array, unit: number): void {
  for (let i = 0; i < values.length; i++) values[i] = values[i] < -unit ? -1 : values[i] / unit;
}

/** The values that a shader sees. */
export function asFloats(stream: Stream): Stream<Float32Array> {
  if (stream.componentType === FLOAT) return stream as Stream<Float32Array>;
  // Converting padding along with the values is far quicker than leaving it out.
  const { array, offset, stride, size, count } = stream.stride > paddedStride(stream) ? restride(stream) : stream;
  const values = new Float32Array(array.subarray(offset, offset + count * stride));
  const unit = stream.normalized && UNIT_VALUES[stream.componentType];
  if (unit) normalize(values, unit);
  return { componentType: FLOAT, normalized: false, size, array: values, offset: 0, stride, count };
}

export function readFloats(model: Model, index: number): Float32Array {
  return packed(asFloats(readAccessor(model, index)));
}

/** Three components at a time, since most bounds are of positions, and those are large. */
function boundsOfThree(array: NumberArray, start: number, end: number, stride: number): Bounds {
  // With the six in local variables, V8 takes three times as long.
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  const bounds = { min, max };
  for (let at = start; at < end; at += stride) {
    const x = array[at],
      y = array[at + 1],
      z = array[at + 2];
    if (x < min[0]) min[0] = x;
    if (x > max[0]) max[0] = x;
    if (y < min[1]) min[1] = y;
    if (y > max[1]) max[1] = y;
    if (z < min[2]) min[2] = z;
    if (z > max[2]) max[2] = z;
  }
  return bounds;
}

export function boundsOf({ array, offset, stride, size, count }: Stream): Bounds {
  const bounds = boundsOfThree(array, offset, offset + count * stride, stride);
  for (let c = 3; c < size; c += 3) {
    const more = boundsOfThree(array, offset + c, offset + count * stride, stride);
    bounds.min.push(...more.min);
    bounds.max.push(...more.max);
  }
  bounds.min.length = bounds.max.length = size;
  return bounds;
}

const sourceBounds = new WeakMap<Stream, Bounds>();

/** The bounds that a shader sees, of a stream that no longer changes. Thousands of nodes may share one, so it is measured once. */
export function sharedBounds(stream: Stream): Bounds {
  return cached(sourceBounds, stream, () => boundsOf(asFloats(stream)));
}

/** An accessor's description, without its data. */
export function describeStream({ componentType, normalized, size, count }: Stream): Accessor {
  const type = Object.keys(TYPE_SIZES).find((name) => TYPE_SIZES[name] === size);
  return { componentType, type, count, normalized: normalized || undefined } as Accessor;
}

/** Stores data that is neither vertices nor indices: key frames, matrices, instance transforms. */
export function addAccessor(model: Model, stream: Stream, properties: Partial<Accessor> = {}): number {
  const bufferView = addView(model, bytesOf(packed(stream)));
  return model.json.accessors.push({ ...describeStream(stream), bufferView, ...properties }) - 1;
}

export function elementAt({ array, offset, stride, size }: Stream<Float32Array>, index: number): Float32Array {
  return array.subarray(offset + index * stride, offset + index * stride + size);
}
