import { countUp, gather, type Geometry } from '../../gltf/geometry';
import type { Compressor } from '../../gltf/meshopt';
import type { Piece } from './pieces';

/** Orders triangles for the vertex cache and vertices by first use, which meshopt compresses best. Each part keeps its range. */
export function reorder(geometry: Geometry, pieces: Piece[], compressor: Compressor): Geometry {
  const vertices = countUp(geometry.count);
  const indices = geometry.indices.slice();
  for (const { geometry: part, firstVertex, firstCorner } of pieces) {
    const own = Uint32Array.from(
      indices.subarray(firstCorner, firstCorner + part.indices.length),
      (vertex) => vertex - firstVertex,
    );
    const [places, used] = compressor.reorder(own);
    // Vertices that no triangle uses go last.
    for (let vertex = 0, spare = used; vertex < part.count; vertex++)
      vertices[firstVertex + (places[vertex] < used ? places[vertex] : spare++)] = firstVertex + vertex;
    indices.set(
      own.map((vertex) => vertex + firstVertex),
      firstCorner,
    );
  }
  return gather(geometry, vertices, indices);
}
