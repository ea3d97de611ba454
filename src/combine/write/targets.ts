// A morph target moves few of a batch's vertices, so only those are baked.
import { asFloats, type Format, newStream, paddedStride, type Stream } from '../../gltf/accessors';
import type { MorphTarget } from '../plan/types';
import { copyElements, normalMatrix, quantizeInto, transformDirectionDeltas, transformPositions } from './kernels';
import type { Piece } from './pieces';

/** The deltas of a stretch of a batch's vertices. */
export interface DeltaRun {
  firstVertex: number;
  values: Float32Array;
}

const stretchOf = (stream: Stream, first: number, count: number): Stream => ({
  ...stream,
  offset: stream.offset + first * stream.stride,
  count,
});

/** The first vertex that has a delta, and how many there are from it to the last. */
function findMoved({ array, offset, stride, size, count }: Stream): [first: number, count: number] {
  const isStill = (vertex: number): boolean => {
    for (let at = offset + vertex * stride, end = at + size; at < end; at++) if (array[at] !== 0) return false;
    return true;
  };
  let first = 0;
  let end = count;
  while (first < end && isStill(first)) first++;
  while (first < end && isStill(end - 1)) end--;
  return [first, end - first];
}

export function bakeTarget({ sources }: MorphTarget, name: string, { size }: Format, pieces: Piece[]): DeltaRun[] {
  const runs: DeltaRun[] = [];
  for (const { part, geometry, matrix, facing, firstVertex } of pieces) {
    const stored = geometry.targets[sources.get(part.draw.node) ?? -1]?.[name];
    if (!stored || !geometry.attributes[name]) continue;
    const [first, count] = findMoved(stored);
    if (!count) continue;
    const deltas = asFloats(stretchOf(stored, first, count));
    const values = new Float32Array(count * size);
    if (name === 'POSITION') transformPositions(deltas, matrix, 0, values, 0);
    else if (name === 'NORMAL' || name === 'TANGENT') {
      const base = asFloats(stretchOf(geometry.attributes[name], first, count));
      transformDirectionDeltas(deltas, base, name === 'NORMAL' ? normalMatrix(matrix) : matrix, facing, values, 0);
    } else copyElements(deltas, values, 0, size);
    runs.push({ firstVertex: firstVertex + first, values });
  }
  return runs;
}

/** A whole target in its format, padded as a file holds it. */
export function storeTarget(runs: DeltaRun[], format: Format, vertices: number): Stream {
  const target = newStream(format, vertices, paddedStride(format));
  for (const { firstVertex, values } of runs) quantizeInto(values, target, firstVertex);
  return target;
}
