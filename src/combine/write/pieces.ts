import type { Geometry } from '../../gltf/geometry';
import { compose, determinant, IDENTITY, multiply, type Matrix } from '../../gltf/matrices';
import type { Part } from '../constraints/parts';
import { bakedMatrix } from '../plan/layout';
import type { Batch } from '../plan/types';
import { withFlatNormals } from './flat-normals';

/** One copy of a part's geometry inside a batch. */
export interface Piece {
  part: Part;
  geometry: Geometry;
  matrix: Matrix;
  mirrored: boolean;
  /** -1 on the copy that shows a double-sided part's back. */
  facing: number;
  firstVertex: number;
  firstCorner: number;
}

export function listPieces(batch: Batch): Piece[] {
  const { origin } = batch;
  const toOrigin = origin ? compose(origin.map((part) => -part)) : IDENTITY;
  const pieces: Piece[] = [];
  let [firstVertex, firstCorner] = [0, 0];
  for (const part of batch.parts) {
    const geometry =
      batch.addsNormals && !part.geometry.attributes.NORMAL ? withFlatNormals(part.geometry) : part.geometry;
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
