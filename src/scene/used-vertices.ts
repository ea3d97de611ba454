import { readAccessor, type Stream } from '../gltf/accessors';
import type { Accessor, Model } from '../gltf/model';
import { cached } from '../util/collections';
import { InputError } from '../util/errors';
import type { Draw } from './draws';

/** For each vertex, the number of the last count that met it. Thousands of primitives may share one large buffer. */
let stamps = new Uint32Array();
let stamp = 0;

function countDistinct({ array, offset, stride, count }: Stream, vertices: number): number {
  if (stamps.length < vertices) stamps = new Uint32Array(vertices);
  const [seen, now] = [stamps, ++stamp];
  let used = 0;
  for (let at = offset, end = offset + count * stride; at < end; at += stride) {
    const vertex = array[at];
    if (vertex >= vertices || seen[vertex] === now) continue;
    seen[vertex] = now;
    used++;
  }
  return used;
}

const counts = new WeakMap<Accessor, number>();

/** The vertices that a draw's indices name. Draco stores no others, so its data need not be decoded. */
export function usedVertices(model: Model, { primitive: { indices }, vertices }: Draw): number {
  const accessor = model.json.accessors[indices ?? -1];
  if (!vertices || accessor?.bufferView === undefined) return vertices;
  try {
    return cached(counts, accessor, () => countDistinct(readAccessor(model, indices!), vertices));
  } catch (error) {
    // Damaged data is reported by whatever needs it. The other figures still stand.
    if (error instanceof InputError) return vertices;
    throw error;
  }
}
