import { readGeometry } from '../../../gltf/geometry';
import { readPartIds } from '../../../gltf/metadata';
import type { Model } from '../../../gltf/model';
import type { Draw } from '../../../scene/draws';
import type { DisplayExtras } from '../../protocol';

export function listPartNames(model: Model, draws: Draw[]): DisplayExtras['scene']['parts'] {
  const lists = draws.flatMap(({ index, primitive, mesh, topology, corners }) => {
    const ids = topology === 'triangles' && corners && primitive.extensions ? readPartIds(model, primitive) : undefined;
    const geometry = ids && readGeometry(model, primitive, mesh);
    if (!geometry?.attributes[ids!.attribute]) return [];
    const { array, offset, stride } = geometry.attributes[ids!.attribute];
    const idAt = (triangle: number): number => array[offset + stride * geometry.indices[3 * triangle]];
    const runs: [number, string][] = [];
    for (let triangle = 0; triangle < corners / 3; triangle++)
      if (idAt(triangle) !== idAt(triangle + 1)) runs.push([triangle + 1, ids!.nameOf(idAt(triangle))]);
    return [[index, runs]];
  });
  return Object.fromEntries(lists);
}
