import { NO_NODE } from '../../gltf/hierarchy';
import { determinant, hasShear } from '../../gltf/matrices';
import { REASONS } from '../../report/reasons';
import type { Takes } from '../../report/targets';
import { groupBy, groupSome, sum } from '../../util/collections';
import { isOnOneNode, isPiece, isSolo, type Part, type Parts, solo, trianglesDrawn } from '../constraints/parts';
import type { CombineOptions } from '../options';
import type { Cells } from './cells';
import type { InstanceSet } from './types';

/** Fewer uses than this are cheaper to copy than to instance, since a copy joins a batch. */
const FEWEST_INSTANCES = 4;

/** For each mesh that several nodes show, the parts of each such node. */
export function repeatedMeshes(parts: Parts): Parts[][] {
  const byMesh = groupSome(parts, (part) => (isSolo(part) || isPiece(part) ? undefined : part.draw.mesh));
  const repeated = [...byMesh.values()].filter((own) => !isOnOneNode(own));
  return repeated.map((own) => [...groupBy(own, ({ draw }) => draw.node).values()]);
}

/** Instances do not deform or shear, and are not sorted. They have no names for hints. */
export function canBeInstanced({ draw, geometry, material, matrix, hint }: Part): boolean {
  const isRigid = draw.skeleton === NO_NODE && !geometry.targets.length;
  return isRigid && !hint && !hasShear(matrix) && !material.isSeeThrough && !material.isThick;
}

/** Makes GPU instances of the uses of each mesh that has enough, where two or more move together. */
export function findInstanceSets(parts: Parts, cells: Cells, fewestUses = 2): InstanceSet[] {
  const isMirrored = ({ matrix }: Part): boolean => determinant(matrix) < 0;
  const sets = repeatedMeshes(parts).flatMap((uses) => {
    const firsts = uses.flatMap((use) => (uses.length >= fewestUses && use.every(canBeInstanced) ? use[0] : []));
    // Engines take the winding from the node, so mirrored uses need a mirrored node of their own.
    return [...groupBy(firsts, (part) => 2 * part.frame + Number(isMirrored(part))).values()].flatMap((own) =>
      cells.divide(own, sum(uses[0], trianglesDrawn)),
    );
  });
  return sets.flatMap((uses) => (uses.length > 1 ? { uses, mirrored: isMirrored(uses[0]) } : []));
}

/** The nodes that are drawn as instances of another's mesh. */
export function followersOf(sets: readonly InstanceSet[]): Set<number> {
  return new Set(sets.flatMap(({ uses }) => uses.slice(1).map(({ draw }) => draw.node)));
}

/** Instances what --repeats instance always does. The first use of each set stays on its node, and stands for all. */
export function instanceRepeats(
  all: Parts,
  cells: Cells,
  options: CombineOptions,
): { parts: Parts; instanceSets: InstanceSet[] } {
  const instanceSets =
    options.merge && options.repeats === 'instance' ? findInstanceSets(all, cells, FEWEST_INSTANCES) : [];
  const leaders = new Map(instanceSets.map(({ uses }) => [uses[0].draw.node, uses.length]));
  const followers = followersOf(instanceSets);
  const left = all.filter(({ draw }) => !followers.has(draw.node));
  return {
    instanceSets,
    parts: left.map((part) =>
      leaders.has(part.draw.node)
        ? solo({ ...part, instances: leaders.get(part.draw.node)! }, REASONS.instanced)
        : part,
    ),
  };
}

/** Whether the repeats that the geometry budget does not copy become instances. */
export function instancesUncopied({ instancing }: Takes, { repeats }: CombineOptions): boolean {
  return repeats === 'instance' || (repeats === 'auto' && instancing === 'usual');
}
