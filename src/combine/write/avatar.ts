import { type JsonObject, objectsAt } from '../../gltf/model';
import { dialectOf, type MeshLink } from '../../gltf/vrm';
import type { Survey } from '../../scene/survey';
import { cached, distinct } from '../../util/collections';
import type { Batch } from '../plan/types';

/**
 * Points an avatar's expressions and first-person flags at what its meshes became. `merged` has the new node of each
 * batch that has one.
 */
export function relinkAvatar({ model: { json }, links }: Survey, merged: ReadonlyMap<Batch, number>): void {
  const { address } = dialectOf(json);
  const successors = new Map<JsonObject, Map<string, JsonObject>>();
  const relink = ({ data }: MeshLink, node: number, changes = {}): void => {
    const link = { ...data, [address]: address === 'mesh' ? json.nodes[node].mesh : node, ...changes };
    // In 0.x, nodes that share a mesh share its links.
    cached(successors, data, () => new Map()).set(JSON.stringify(link), link);
  };

  const all = [...links.binds.values(), ...links.annotations.values()].flat();
  for (const link of all) {
    cached(successors, link.data, () => new Map());
    if (json.nodes[link.node].mesh !== undefined) relink(link, link.node);
  }
  for (const [{ parts, morphTargets }, node] of merged) {
    const [annotation] = parts.flatMap(({ draw }) => links.annotations.get(draw.node) ?? []);
    if (annotation) relink(annotation, node);
    morphTargets.forEach(({ sources: [[source, target]] }, index) => {
      for (const bind of links.binds.get(source) ?? []) if (bind.data.index === target) relink(bind, node, { index });
    });
  }
  for (const list of distinct(all, (link) => link.list))
    list.splice(0, list.length, ...list.flatMap((data) => [...(successors.get(data)?.values() ?? [data])]));

  // VRM 1.0 allows no empty list.
  const owners = objectsAt(json.extensions, 'VRMC_vrm/expressions/*/*').concat(
    objectsAt(json.extensions, 'VRMC_vrm/firstPerson'),
  );
  for (const owner of owners)
    for (const key of ['morphTargetBinds', 'meshAnnotations'])
      if (!objectsAt(owner, `${key}/*`).length) delete owner[key];
}
