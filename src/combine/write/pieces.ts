import type { Geometry } from '../../gltf/geometry';
import { compose, determinant, IDENTITY, multiply, type Matrix } from '../../gltf/matrices';
import { max, min } from '../../util/collections';
import { bakedMatrix } from '../plan/layout';
import type { Batch, Part } from '../plan/types';
import { withFlatNormals } from './flat-normals';

/** One copy of a member's geometry inside a batch. */
export interface Piece {
  part: Part;
  geometry: Geometry;
  matrix: Matrix;
  mirrored: boolean;
  /** -1 on the copy that shows a double-sided member's back. */
  facing: number;
  firstVertex: number;
  firstCorner: number;
}

/** This far out, 32-bit floats are half a millimetre apart. */
const FAR = 4096;

/** The middle of a rigid batch whose parts all lie far from its frame, as on a map. Its node takes that offset, which vertices would round. */
export function farOrigin({ rig, inPlace, parts }: Batch): number[] | undefined {
  if (rig || inPlace) return undefined;
  const ranges = [12, 13, 14].map((at) => [
    min(parts, ({ matrix }) => matrix[at]),
    max(parts, ({ matrix }) => matrix[at]),
  ]);
  const middle = ranges.map(([low, high]) => (low + high) / 2);
  return max(middle, Math.abs) >
    Math.max(
      FAR,
      max(ranges, ([low, high]) => high - low),
    )
    ? middle
    : undefined;
}

export function listPieces(batch: Batch, origin: number[] | undefined): Piece[] {
  const toOrigin = origin ? compose(origin.map((part) => -part)) : IDENTITY;
  const pieces: Piece[] = [];
  let [firstVertex, firstCorner] = [0, 0];
  for (const part of batch.parts) {
    const geometry = part.unwelds ? withFlatNormals(part.geometry) : part.geometry;
    const matrix = multiply(toOrigin, bakedMatrix(batch, part));
    const mirrored = determinant(matrix) < 0;
    for (let facing = 1; facing >= (batch.addsBackFaces && part.material.doubleSided ? -1 : 1); facing -= 2) {
      pieces.push({ part, geometry, matrix, mirrored, facing, firstVertex, firstCorner });
      firstVertex += geometry.count;
      firstCorner += geometry.indices.length;
    }
  }
  return pieces;
}
