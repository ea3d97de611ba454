import { asFloats, floatStream, type Stream } from '../../gltf/accessors';
import type { Geometry } from '../../gltf/geometry';
import { CLAMP, MIRROR } from '../../gltf/materials';
import { NO_WRAP, type Mapping } from '../../scene/slot-values';

/** The connected parts of a geometry, and where each samples its texture. */
export interface Islands {
  count: number;
  ofVertex: Int32Array;
  /** Each vertex's texture coordinates, transformed, and moved by whole repeats to lie near the first one. */
  uv: Stream<Float32Array>;
  /** For each island: lowest u, lowest v, highest u, highest v. */
  bounds: Float64Array;
}

/** The distance after which a wrap mode repeats exactly. Mirrored islands are never flipped: that would turn their normal maps. */
export function periodOf(wrap: number): number {
  return wrap === NO_WRAP ? Infinity : wrap === MIRROR ? 2 : 1;
}

/** Exporters' rounding leaves coordinates this far outside the square that they mean. */
export const UV_SLACK = 1e-5;

export function mappedUv(
  { attributes, count }: Geometry,
  { texCoord, transform: [a, b, c, d, e, f] }: Mapping,
): Float64Array {
  const { array, offset, stride } = asFloats(attributes[`TEXCOORD_${texCoord}`]);
  const uv = new Float64Array(2 * count);
  for (let i = 0, at = offset; i < count; i++, at += stride) {
    const u = a * array[at] + c * array[at + 1] + e;
    const v = b * array[at] + d * array[at + 1] + f;
    if (Number.isFinite(u + v)) {
      uv[2 * i] = u;
      uv[2 * i + 1] = v;
    }
  }
  return uv;
}

function connect({ indices, count }: Geometry): Pick<Islands, 'count' | 'ofVertex'> {
  const links = new Int32Array(count);
  for (let i = 0; i < count; i++) links[i] = i;
  for (let i = 0; i < indices.length; i += 3) {
    let a = indices[i];
    let b = indices[i + 1];
    let c = indices[i + 2];
    while (links[a] !== a) a = links[a] = links[links[a]];
    while (links[b] !== b) b = links[b] = links[links[b]];
    while (links[c] !== c) c = links[c] = links[links[c]];
    links[a] = links[b] = links[c] = Math.min(a, b, c);
  }
  // Links point to lower vertices, so one pass in order turns them into island numbers.
  let islands = 0;
  for (let i = 0; i < count; i++) links[i] = links[i] === i ? islands++ : links[links[i]];
  return { count: islands, ofVertex: links };
}

/** Finds each island's bounds. Returns false where some coordinate is not finite. */
function measure(
  uv: ArrayLike<number>,
  offset: number,
  stride: number,
  ofVertex: Int32Array,
  bounds: Float64Array,
): boolean {
  for (let at = 0; at < bounds.length; at += 4) {
    bounds[at] = bounds[at + 1] = Infinity;
    bounds[at + 2] = bounds[at + 3] = -Infinity;
  }
  let zero = 0;
  for (let i = 0, from = offset; i < ofVertex.length; i++, from += stride) {
    const u = uv[from],
      v = uv[from + 1],
      at = 4 * ofVertex[i];
    if (u < bounds[at]) bounds[at] = u;
    if (v < bounds[at + 1]) bounds[at + 1] = v;
    if (u > bounds[at + 2]) bounds[at + 2] = u;
    if (v > bounds[at + 3]) bounds[at + 3] = v;
    zero += (u + v) * 0;
  }
  return zero === 0;
}

/** Moves each island's bounds near the first repeat. Returns what to subtract from its coordinates, as pairs. */
function shiftBounds(bounds: Float64Array, wrap: number[]): Float64Array {
  const shifts = new Float64Array(bounds.length / 2);
  for (let pair = 0; pair < shifts.length; pair++) {
    const axis = pair & 1;
    const low = 2 * pair - axis;
    const high = low + 2;
    const period = periodOf(wrap[axis]);
    if (period === Infinity) continue;
    if (wrap[axis] !== CLAMP) shifts[pair] = period * Math.floor((bounds[low] + bounds[high]) / 2 / period);
    // Wholly past a clamped edge, every point samples that edge.
    else if (bounds[low] >= 1 - UV_SLACK) bounds[low] = bounds[high] = 1;
    else if (bounds[high] <= UV_SLACK) bounds[low] = bounds[high] = 0;
    bounds[low] -= shifts[pair];
    bounds[high] -= shifts[pair];
  }
  return shifts;
}

export function findIslands(geometry: Geometry, mapping: Mapping): Islands {
  const { count, ofVertex } = connect(geometry);
  const bounds = new Float64Array(4 * count);
  const stored = asFloats(geometry.attributes[`TEXCOORD_${mapping.texCoord}`]);
  // Most UVs need no change at all, and are read where they lie.
  const isUntransformed = mapping.transform.every((value, i) => value === Number(i === 0 || i === 3));
  if (
    isUntransformed &&
    measure(stored.array, stored.offset, stored.stride, ofVertex, bounds) &&
    bounds.every((value) => value >= 0 && value <= 1)
  ) {
    return { count, ofVertex, uv: stored, bounds };
  }
  const exact = mappedUv(geometry, mapping);
  measure(exact, 0, 2, ofVertex, bounds);
  const shifts = shiftBounds(bounds, mapping.wrap);
  const uv = new Float32Array(exact.length);
  for (let at = 0; at < uv.length; at++) {
    const axis = at & 1;
    const island = ofVertex[at >> 1];
    uv[at] = Math.min(
      bounds[4 * island + axis + 2],
      Math.max(bounds[4 * island + axis], exact[at] - shifts[2 * island + axis]),
    );
  }
  return { count, ofVertex, uv: floatStream(uv, 2), bounds };
}
