import { NO_NODE } from '../../gltf/hierarchy';
import { localMatrix, nearlyEqual } from '../../gltf/matrices';
import type { Gltf } from '../../gltf/model';
import { best, groupBy } from '../../util/collections';
import type { Rigged, Skeleton } from './bones';
import type { Source } from './concatenate';

/**
 * Where files disagree on a bone's rest pose, gives it the pose of the file that weights most to it or, failing any,
 * to the bones below it. Returns the deciding file of each such bone.
 */
export function settleRestPose(
  json: Gltf,
  parents: Int32Array,
  skeleton: Skeleton,
  parts: Rigged[],
): Map<number, Source> {
  const copies = parts.flatMap(({ source, nodes, weights }) => {
    const below = new Map(weights);
    for (const node of nodes.toReversed())
      if (parents[node] !== NO_NODE) below.set(parents[node], (below.get(parents[node]) ?? 0) + (below.get(node) ?? 0));
    return nodes.map((node) => ({ source, node, weight: weights.get(node) ?? 0, below: below.get(node) ?? 0 }));
  });
  const deciders = new Map<number, Source>();
  for (const [bone, all] of groupBy(copies, ({ node }) => skeleton.resolve(node))) {
    // A transform under another parent, in a part that leaves bones out, says nothing about this one.
    const versions = all.filter(({ node }) => skeleton.resolve(parents[node]) === skeleton.resolve(parents[bone]));
    if (versions.every(({ node }) => nearlyEqual(localMatrix(json.nodes[bone]), localMatrix(json.nodes[node]))))
      continue;
    const isWeighted = versions.some(({ weight }) => weight);
    const decider = best(versions, ({ weight, below }) => (isWeighted ? weight : below));
    const { matrix, translation, rotation, scale } = json.nodes[decider.node];
    Object.assign(json.nodes[bone], { matrix, translation, rotation, scale });
    deciders.set(bone, decider.source);
  }
  return deciders;
}
