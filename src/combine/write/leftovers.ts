// Takes out of the hierarchy what the result no longer needs.
import { nodeTracks, removeTracks } from '../../gltf/animation';
import { removeExtension } from '../../gltf/extensions';
import { graft } from '../../gltf/graft';
import { descend, sceneRoots } from '../../gltf/hierarchy';
import { hasExtras, INSTANCING, type Model } from '../../gltf/model';
import { type Visitor, visitReferences } from '../../gltf/references';
import type { Scene } from '../../scene/draws';
import type { Plan } from '../plan/types';

/** Leaves one copy of a rig whose copies' parts were merged. Returns the nodes of the others. */
export function dropTwins(model: Model, { twins, tracks }: Scene, { batches }: Plan): number[] {
  const joined = new Set(batches.flatMap(({ skin }) => skin?.joints.map(({ node }) => node) ?? []));
  if (![...twins.values()].some((node) => joined.has(node))) return [];
  removeTracks(
    model.json,
    tracks.filter(({ node, path }) => twins.has(node) && path !== 'weights'),
  );
  graft(model, twins);
  return [...twins.keys()];
}

/**
 * Removes the nodes that held only merged meshes, and those that the user asked to. Sockets, cameras, lights and all
 * that carries data stay, unless they were asked for; bones always do.
 */
export function removeEmptied(model: Model, scene: Scene, plan: Plan, emptied: Set<number>): Set<number> {
  const { json } = model;
  const isUnwanted = (index: number): boolean => !!model.removed?.has(json.nodes[index]);
  const needed = new Set([plan.root, ...plan.fixed.any, ...scene.joints, ...(model.members ?? [])]);
  const need: Visitor = (index, { owner, extension }) => {
    const isOwnTrack = owner === 'animations' && !extension && isUnwanted(index);
    if (!isOwnTrack) needed.add(index);
  };
  visitReferences(
    json,
    need,
    ({ target, path }) => target === 'nodes' && path[0] !== 'children' && path[0] !== 'nodes',
  );

  const removed = new Set<number>();
  for (const index of descend(json, sceneRoots(json)).reverse()) {
    const node = json.nodes[index];
    const children = node.children?.filter((child) => !removed.has(child));
    const lostChildren = children?.length !== node.children?.length;
    if (lostChildren) node.children = children!.length ? children : undefined;
    if (isUnwanted(index)) {
      node.camera = undefined;
      for (const name of [INSTANCING, 'KHR_lights_punctual']) removeExtension(node, name);
    }
    const isBare = node.mesh === undefined && node.camera === undefined && !node.extensions && !hasExtras(node);
    const isSpent = isUnwanted(index) || (isBare && (lostChildren || emptied.has(index)));
    if (isSpent && !children?.length && !needed.has(index)) removed.add(index);
  }
  if (!removed.size) return removed;
  for (const own of json.scenes) {
    const roots = own.nodes?.filter((node) => !removed.has(node));
    Object.assign(own, { nodes: roots?.length ? roots : undefined });
  }
  if (model.removed) {
    removeTracks(
      json,
      nodeTracks(json).filter(({ node }) => removed.has(node)),
    );
    json.animations = json.animations.filter(({ channels }) => channels.length);
  }
  return removed;
}
