// Some exporters give each part of a character its own copy of the rig.
import { isSameCurve, type Track } from '../gltf/animation';
import { unknownExtensions } from '../gltf/extensions';
import { type Hierarchy, NO_NODE } from '../gltf/hierarchy';
import { localMatrix, nearlyEqual } from '../gltf/matrices';
import { isAvatar, type Model, type Node } from '../gltf/model';
import { groupBy } from '../util/collections';

/** Without the numbers that tools add to tell copies apart. */
const stemOf = ({ name = '' }: Node): string => name.replace(/([._]\d+)+$/, '');

function moveAlike(model: Model, own: Track[] = [], theirs: Track[] = []): boolean {
  const isLike =
    (track: Track) =>
    (other: Track): boolean =>
      other.clip === track.clip && other.path === track.path && isSameCurve(model, track.sampler, other.sampler);
  return own.length === theirs.length && own.every((track) => theirs.some(isLike(track)));
}

/**
 * For each node of a rig that repeats another, in one place and driven alike: that other rig's node. `skeletonOf` gives
 * the top bone of a node's rig. A copy may have bones of its own, but none that it shares may differ.
 */
export function findTwins(
  model: Model,
  { order, parents, world }: Hierarchy,
  tracks: Track[],
  skeletonOf: (node: number) => number,
): Map<number, number> {
  const { json } = model;
  const twins = new Map<number, number>();
  const tops = order.filter((node) => skeletonOf(node) === node);
  // An extension may move one copy and not the others.
  if (tops.length < 2 || model.members || isAvatar(json) || unknownExtensions(json).length) return twins;
  const tracksOf = groupBy(
    tracks.filter(({ path }) => path !== 'weights'),
    ({ node }) => node,
  );
  const isAlike = (a: number, b: number): boolean =>
    [a, b].every((node) => !json.nodes[node].extensions && json.nodes[node].mesh === undefined) &&
    nearlyEqual(localMatrix(json.nodes[a]), localMatrix(json.nodes[b])) &&
    moveAlike(model, tracksOf.get(a), tracksOf.get(b));
  const holdAlike = (a: number, b: number): boolean =>
    a === b || (a !== NO_NODE && b !== NO_NODE && isAlike(a, b) && holdAlike(parents[a], parents[b]));

  /** The pairs of bones below two tops, or nothing where some differ. */
  const pairsBelow = (top: number, first: number): [number, number][] | undefined => {
    const pairs: [number, number][] = [[top, first]];
    for (const [own, theirs] of pairs) {
      if (!isAlike(own, theirs)) return undefined;
      const bonesOn = (node: number): number[] =>
        json.nodes[node].children?.filter((child) => json.nodes[child].mesh === undefined) ?? [];
      const candidates = groupBy(bonesOn(theirs), (child) => stemOf(json.nodes[child]));
      for (const child of bonesOn(own)) {
        const match = candidates.get(stemOf(json.nodes[child]))?.shift();
        if (match !== undefined) pairs.push([child, match]);
      }
    }
    return pairs;
  };

  const placeOf = (top: number): string =>
    stemOf(json.nodes[top]) + Float32Array.from(world[top], (value) => Math.round(value * 1000));
  for (const [first, ...others] of groupBy(tops, placeOf).values()) {
    for (const top of others.filter((own) => holdAlike(parents[own], parents[first])))
      for (const [node, twin] of pairsBelow(top, first) ?? []) twins.set(node, twin);
  }
  return twins;
}
