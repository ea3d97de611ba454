import { NO_NODE } from '../../gltf/hierarchy';
import { determinant, hasShear } from '../../gltf/matrices';
import type { Reason } from '../../report/summary';
import { groupBy } from '../../util/collections';
import { solo, type Part } from '../constraints/parts';
import type { InstanceSet } from './types';

/** Fewer uses than this are cheaper to copy than to instance, since a copy joins a batch. */
export const FEWEST_INSTANCES = 4;

function canBeInstanced(use: Part[]): boolean {
  const isRigid = ({ draw, geometry }: Part): boolean =>
    draw.skeleton === NO_NODE && draw.skin === undefined && !geometry.targets.length;
  // Instances are not sorted, and have no shear.
  return (
    use.every((part) => isRigid(part) && !part.material.isSeeThrough && !part.material.isThick) &&
    !hasShear(use[0].matrix)
  );
}

/** Makes GPU instances of the given uses of each mesh, where two or more move together. */
export function findInstanceSets(usesByMesh: Part[][][]): InstanceSet[] {
  const isMirrored = ({ matrix }: Part): boolean => determinant(matrix) < 0;
  return usesByMesh.flatMap((uses) => {
    const firsts = uses.filter(canBeInstanced).map(([first]) => first);
    // Engines take the winding from the node, so mirrored uses need a mirrored node of their own.
    const sets = [...groupBy(firsts, (part) => 2 * part.frame + Number(isMirrored(part))).values()];
    return sets
      .filter(({ length }) => length > 1)
      .map((set) => ({
        nodes: set.map(({ draw }) => draw.node),
        frame: set[0].frame,
        matrices: set.map(({ matrix }) => matrix),
        mirrored: isMirrored(set[0]),
      }));
  });
}

/** The nodes that are drawn as instances of another's mesh. */
export function followersOf(sets: readonly InstanceSet[]): Set<number> {
  return new Set(sets.flatMap(({ nodes }) => nodes.slice(1)));
}

/** The parts that are left once the sets are instanced: each set's first use stays on its node, and stands for all. */
export function withInstances(parts: readonly Part[], sets: readonly InstanceSet[]): readonly Part[] {
  const leaders = new Set(sets.map(({ nodes }) => nodes[0]));
  const followers = followersOf(sets);
  const reason: Reason = { code: 'instanced', message: 'Its uses are drawn as GPU instances.' };
  return parts
    .filter(({ draw }) => !followers.has(draw.node))
    .map((part) => (leaders.has(part.draw.node) ? solo(part, reason) : part));
}
