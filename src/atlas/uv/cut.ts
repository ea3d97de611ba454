import { vec3 } from 'gl-matrix';
import { asFloats, elementAt, floatStream } from '../../gltf/accessors';
import { type Geometry, mapStreams } from '../../gltf/geometry';
import { CLAMP } from '../../gltf/materials';
import type { Mapping } from '../../scene/slot-values';
import { cached, clamp, range } from '../../util/collections';
import { mappedUv, periodOf, UV_SLACK } from './islands';

/** A point of a triangle: u, v, then the weights of its three corners. */
type Point = number[];

/** The repeat that a coordinate lies in. A clamped texture has three: before, in and after. */
function repeatAt(value: number, wrap: number): number {
  const repeat = Math.floor(value / periodOf(wrap));
  return wrap === CLAMP ? clamp(repeat, -1, 1) : repeat;
}

/** The first and last repeat that a triangle touches along one axis. */
function cellRange(
  uv: Float64Array,
  corners: ArrayLike<number>,
  at: number,
  axis: number,
  wrap: number,
): [number, number] {
  const a = uv[2 * corners[at] + axis];
  const b = uv[2 * corners[at + 1] + axis];
  const c = uv[2 * corners[at + 2] + axis];
  const first = repeatAt(Math.min(a, b, c) + UV_SLACK, wrap);
  return [first, Math.max(first, repeatAt(Math.max(a, b, c) - UV_SLACK, wrap))];
}

/** Visits each triangle that a cut would divide, with the number of repeats that its bounds touch. */
function forEachCrossing(geometry: Geometry, mapping: Mapping, visit: (at: number, repeats: number) => void): void {
  const uv = mappedUv(geometry, mapping);
  const { indices } = geometry;
  for (let at = 0; at < indices.length; at += 3) {
    const across = cellRange(uv, indices, at, 0, mapping.wrap[0]);
    const down = cellRange(uv, indices, at, 1, mapping.wrap[1]);
    const repeats = (across[1] - across[0] + 1) * (down[1] - down[0] + 1);
    if (repeats > 1) visit(at, repeats);
  }
}

export function crossedRepeats(geometry: Geometry, mapping: Mapping): number {
  let crossed = 0;
  forEachCrossing(geometry, mapping, (_, repeats) => (crossed += repeats));
  return crossed;
}

/** The widest angle between the normals of a triangle that a cut would divide. */
export function widestCutAngle(geometry: Geometry, mapping: Mapping): number {
  if (!geometry.attributes.NORMAL) return 0;
  const normals = asFloats(geometry.attributes.NORMAL);
  let widest = 0;
  forEachCrossing(geometry, mapping, (at) => {
    const [a, b, c] = range(3).map((k) => elementAt(normals, geometry.indices[at + k]));
    widest = Math.max(widest, vec3.angle(a, b), vec3.angle(b, c), vec3.angle(c, a));
  });
  return widest;
}

/** The part of a convex polygon on one side of a grid line. */
function clip(polygon: Point[], axis: number, line: number, side: number): Point[] {
  return polygon.flatMap((point, i) => {
    const next = polygon[(i + 1) % polygon.length];
    const [here, there] = [(point[axis] - line) * side, (next[axis] - line) * side];
    const crossing =
      here * there < 0 ? [point.map((value, k) => value + ((next[k] - value) * here) / (here - there))] : [];
    return here >= 0 ? [point, ...crossing] : crossing;
  });
}

function slices(polygon: Point[], axis: number, [first, last]: [number, number], period: number): Point[][] {
  const parts: Point[][] = [];
  for (let cell = first; cell <= last; cell++) {
    const above = cell > first ? clip(polygon, axis, cell * period, 1) : polygon;
    parts.push(cell < last ? clip(above, axis, (cell + 1) * period, -1) : above);
  }
  return parts.filter((part) => part.length >= 3);
}

/** Cuts triangles at the texture's borders, so that no connected part spans more than one repeat. */
export function cutAtBorders(geometry: Geometry, mapping: Mapping): Geometry {
  const uv = mappedUv(geometry, mapping);
  const sources: number[] = [];
  const weights: number[] = [];
  const indices: number[] = [];
  const whole = new Map<string, number>();
  const addVertex = (corners: number[], mix: number[]): number => {
    sources.push(...corners);
    return weights.push(...mix) / 3 - 1;
  };
  for (let at = 0; at < geometry.indices.length; at += 3) {
    const corners = [...geometry.indices.subarray(at, at + 3)];
    const [across, down] = [0, 1].map((axis) => cellRange(uv, corners, 0, axis, mapping.wrap[axis]));
    if (across[0] === across[1] && down[0] === down[1]) {
      for (const vertex of corners)
        indices.push(
          cached(whole, `${vertex} ${across[0]} ${down[0]}`, () => addVertex([vertex, vertex, vertex], [1, 0, 0])),
        );
      continue;
    }
    const triangle = corners.map((vertex, k) => [
      uv[2 * vertex],
      uv[2 * vertex + 1],
      +(k === 0),
      +(k === 1),
      +(k === 2),
    ]);
    for (const strip of slices(triangle, 0, across, periodOf(mapping.wrap[0]))) {
      for (const piece of slices(strip, 1, down, periodOf(mapping.wrap[1]))) {
        const fan = piece.map((point) => addVertex(corners, point.slice(2)));
        for (let k = 2; k < fan.length; k++) indices.push(fan[0], fan[k - 1], fan[k]);
      }
    }
  }
  const count = sources.length / 3;
  const streams = mapStreams(geometry, (stream) => {
    const { array, offset, stride, size } = asFloats(stream);
    const mixed = new Float32Array(count * size);
    for (let i = 0; i < count; i++) {
      for (let c = 0; c < size; c++) {
        let value = 0;
        for (let k = 3 * i; k < 3 * i + 3; k++) value += weights[k] * array[offset + sources[k] * stride + c];
        mixed[i * size + c] = value;
      }
    }
    return floatStream(mixed, size);
  });
  return { ...streams, count, indices: Uint32Array.from(indices) };
}
