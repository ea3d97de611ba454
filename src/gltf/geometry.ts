import {
  bytesOfFormat,
  FLOAT,
  indexBytes,
  newStream,
  type NumberArray,
  packed,
  readAccessor,
  type Stream,
} from './accessors';
import { type Accessor, labelOf, type Model, modelError, type Primitive } from './model';

export type Attributes = Record<string, Stream>;

/** A primitive's data, with strips, fans and loops written out as plain lists. */
export interface Geometry {
  count: number;
  attributes: Attributes;
  targets: Attributes[];
  indices: NumberArray;
}

export function mapValues<A, B>(record: Record<string, A>, change: (value: A, key: string) => B): Record<string, B> {
  const result: Record<string, B> = {};
  for (const key in record) result[key] = change(record[key], key);
  return result;
}

/** Applies one change to every stream, morph targets included. */
export function mapStreams(
  geometry: Geometry,
  change: (stream: Stream) => Stream,
): Pick<Geometry, 'attributes' | 'targets'> {
  return {
    attributes: mapValues(geometry.attributes, change),
    targets: geometry.targets.map((target) => mapValues(target, change)),
  };
}

export function countUp(length: number): Uint32Array {
  const numbers = new Uint32Array(length);
  for (let i = 0; i < length; i++) numbers[i] = i;
  return numbers;
}

/** The topologies of the glTF specification, section 3.7.2.1. */
function toList(indices: NumberArray, mode: number): NumberArray {
  const count = indices.length;
  if (mode === 0) return indices;
  if (mode === 1 || mode === 4) {
    const spare = count % (mode === 1 ? 2 : 3);
    return spare ? indices.subarray(0, count - spare) : indices;
  }
  if (mode <= 3)
    return countUp(count < 2 ? 0 : 2 * (mode === 2 ? count : count - 1)).map((i) => indices[((i + 1) >> 1) % count]);
  const list = new Uint32Array(3 * Math.max(0, count - 2));
  for (let i = 0; i < count - 2; i++) {
    list[3 * i] = indices[mode === 5 ? i : i + 1];
    list[3 * i + 1] = indices[mode === 5 ? i + 1 + (i % 2) : i + 2];
    list[3 * i + 2] = indices[mode === 5 ? i + 2 - (i % 2) : 0];
  }
  return list;
}

function largest(indices: NumberArray): number {
  let high = 0;
  for (let i = 0; i < indices.length; i++) if (indices[i] > high) high = indices[i];
  return high;
}

function isFinite3({ array, offset, stride, count }: Stream): boolean {
  // Zero times anything finite is zero, so one sum finds both NaN and infinity.
  let sum = 0;
  for (let at = offset, end = offset + count * stride; at < end; at += stride)
    sum += (array[at] + array[at + 1] + array[at + 2]) * 0;
  return sum === 0;
}

/** Thousands of primitives may share one large accessor of positions; it is searched once. */
const finitePositions = new WeakSet<Accessor>();
const FEW_VERTICES = 4096;

function hasFinitePositions(accessor: Accessor, positions: Stream | undefined): boolean {
  if (positions?.componentType !== FLOAT) return true;
  if (positions.count < FEW_VERTICES) return isFinite3(positions);
  if (!finitePositions.has(accessor) && isFinite3(positions)) finitePositions.add(accessor);
  return finitePositions.has(accessor);
}

/** Reads and checks a primitive that has positions. Draco data must have been decoded. */
export function readGeometry(model: Model, primitive: Primitive, mesh: number): Geometry {
  const { accessors } = model.json;
  const { count } = accessors[primitive.attributes.POSITION];
  const fail = (cause: string): Error =>
    modelError(model, `"${labelOf(model.json.meshes[mesh], 'mesh', mesh)}" has ${cause}.`);
  const read = (accessor: number, name: string): Stream => {
    const stream = readAccessor(model, accessor);
    // Draco data may hold fewer vertices than its accessors declared.
    if (stream.count < count) throw fail(`${count} positions, and an attribute with only ${stream.count} values`);
    const size = name.startsWith('TEXCOORD') ? Math.min(2, stream.size) : stream.size;
    return stream.count === count && stream.size === size ? stream : { ...stream, count, size };
  };
  const attributes = mapValues(primitive.attributes, read);
  const stored = primitive.indices === undefined ? countUp(count) : packed(readAccessor(model, primitive.indices));
  if (stored.length && largest(stored) >= count)
    throw fail(`the index ${largest(stored)}, out of range for its ${count} vertices`);
  if (!hasFinitePositions(accessors[primitive.attributes.POSITION], attributes.POSITION))
    throw fail('positions that are NaN or infinite');
  const targets =
    primitive.targets?.map((target) => {
      const streams = mapValues(target, read);
      if (!hasFinitePositions(accessors[target.POSITION], streams.POSITION))
        throw fail('a morph target with positions that are NaN or infinite');
      return streams;
    }) ?? [];
  return { count, attributes, targets, indices: toList(stored, primitive.mode ?? 4) };
}

/** The geometry made of the given source vertices, in that order. */
export function gather(geometry: Geometry, vertices: ArrayLike<number>, indices: NumberArray): Geometry {
  const streams = mapStreams(geometry, (source) => {
    const { array, offset, stride, size } = source;
    const result = newStream(source, vertices.length);
    for (let i = 0; i < vertices.length; i++) {
      for (let c = 0, from = offset + vertices[i] * stride; c < size; c++) result.array[i * size + c] = array[from + c];
    }
    return result;
  });
  return { ...streams, count: vertices.length, indices };
}

/** For each vertex, one more than its new place. It is all zeros between uses, so that each costs only its own indices. */
let places = new Uint32Array();

/** Drops the vertices that no index names, as where many primitives share one vertex buffer. */
export function compact(geometry: Geometry): Geometry {
  if (places.length < geometry.count) places = new Uint32Array(geometry.count);
  const indices = new Uint32Array(geometry.indices);
  const vertices: number[] = [];
  for (let at = 0; at < indices.length; at++) indices[at] = (places[indices[at]] ||= vertices.push(indices[at])) - 1;
  for (let place = 0; place < vertices.length; place++) places[vertices[place]] = 0;
  return vertices.length === geometry.count ? geometry : gather(geometry, vertices, indices);
}

/** The memory of a geometry that shares nothing, with the narrower of 16- and 32-bit indices. */
export function storedBytes({ count, attributes, targets, indices }: Geometry): number {
  let bytes = indices.length * indexBytes(count);
  for (const set of [attributes, ...targets]) for (const name in set) bytes += count * bytesOfFormat(set[name]);
  return bytes;
}

export function accessorsOf({ attributes, targets, indices }: Primitive): number[] {
  const accessors = Object.values(attributes);
  if (indices !== undefined) accessors.push(indices);
  return targets ? accessors.concat(targets.flatMap((target) => Object.values(target))) : accessors;
}

/** A pair of texture coordinates, as 32-bit floats. */
export const UV_BYTES = 8;

/** The running total of some triangles' areas. */
export function runningAreas(positions: Stream<Float32Array>, indices: NumberArray): Float64Array {
  const { array: p, offset, stride } = positions;
  const totals = new Float64Array(indices.length / 3);
  for (let at = 0, total = 0; at < indices.length; at += 3) {
    const a = offset + stride * indices[at];
    const b = offset + stride * indices[at + 1];
    const c = offset + stride * indices[at + 2];
    const x = (p[b + 1] - p[a + 1]) * (p[c + 2] - p[a + 2]) - (p[b + 2] - p[a + 2]) * (p[c + 1] - p[a + 1]);
    const y = (p[b + 2] - p[a + 2]) * (p[c] - p[a]) - (p[b] - p[a]) * (p[c + 2] - p[a + 2]);
    const z = (p[b] - p[a]) * (p[c + 1] - p[a + 1]) - (p[b + 1] - p[a + 1]) * (p[c] - p[a]);
    totals[at / 3] = total += Math.sqrt(x * x + y * y + z * z) / 2 || 0;
  }
  return totals;
}
