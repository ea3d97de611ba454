import { formatBytes, formatCount } from '../../util/format';
import type { Reason } from '../../report/summary';
import { bytesOfFormat } from '../../gltf/accessors';
import type { Geometry } from '../../gltf/geometry';
import { NO_NODE } from '../../gltf/hierarchy';
import { determinant, hasShear } from '../../gltf/matrices';
import type { GeometryBudget } from './budget';
import { groupBy, max, sum } from '../../util/collections';
import type { CombineOptions } from '../options';
import { isSolo, makeSolo } from '../constraints/place';
import type { InstanceSet, Part } from './types';

/** Fewer uses than this are cheaper to copy than to instance, since a copy joins a batch. */
const FEWEST_INSTANCES = 4;

/** About what a geometry costs inside a batch, where it may gain atlas UVs and wider indices. */
export function mergedBytes({ count, attributes, targets, indices }: Geometry): number {
  const vertex = sum(
    [attributes, ...targets].flatMap((set) => Object.values(set)),
    bytesOfFormat,
  );
  return count * (vertex + (attributes.TEXCOORD_0 ? 0 : 4)) + 4 * indices.length;
}

function findInstanceSets(uses: Part[][]): InstanceSet[] {
  const canInstance = (use: Part[]): boolean =>
    use.every(
      ({ draw, material, geometry }) =>
        draw.skin === undefined && draw.skeleton === NO_NODE && !geometry.targets.length && !material.isSeeThrough,
    ) && !hasShear(use[0].matrix);
  const firsts = uses.filter(canInstance).map((use) => use[0]);
  // Engines take the winding from the node, so mirrored uses need a mirrored node of their own.
  const sets = groupBy(
    firsts,
    ({ draw, frame, matrix }) => (frame + 1) * 2 ** 24 + 2 * draw.mesh + Number(determinant(matrix) < 0),
  );
  return [...sets.values()]
    .filter((set) => set.length > 1)
    .map((set) => ({
      nodes: set.map(({ draw }) => draw.node),
      frame: set[0].frame,
      matrices: set.map(({ matrix }) => matrix),
      mirrored: determinant(set[0].matrix) < 0,
    }));
}

const INSTANCED: Reason = { code: 'instanced', message: 'Its uses are drawn as GPU instances.' };

/**
 * Lets all uses of a mesh be copied into batches where the wallet pays for that, cheapest first. The uses of other
 * meshes keep sharing them. Returns the members that are left to batch, and the uses that become instances.
 */
export function settleRepeats(
  parts: Part[],
  repeats: CombineOptions['repeats'],
  geometryBudget: GeometryBudget,
): { parts: Part[]; instanceSets: InstanceSet[] } {
  const free = parts.filter((part) => !isSolo(part));
  // Meshes that differ only in material share their data too. Most meshes share none, which a count of positions shows.
  const readers = new Uint32Array(
    Math.max(
      0,
      max(free, ({ draw }) => draw.primitive.attributes.POSITION),
    ) + 1,
  );
  for (const { draw } of free) readers[draw.primitive.attributes.POSITION]++;
  const sharing = new Set(
    free.filter(({ draw }) => readers[draw.primitive.attributes.POSITION] > 1).map(({ draw }) => draw.node),
  );
  const byNode = groupBy(
    free.filter(({ draw }) => sharing.has(draw.node)),
    ({ draw }) => draw.node,
  );
  const byData = groupBy(
    byNode.values(),
    (use) => use[0].draw.primitive.attributes.POSITION * 2 ** 24 + (use[0].draw.primitive.indices ?? -1),
  );
  const repeated = [...byData.values()]
    .filter((uses) => uses.length > 1)
    .map((uses) => ({ uses, bytes: sum(uses[0], ({ geometry }) => mergedBytes(geometry)) }));
  const instanceSets: InstanceSet[] = [];
  for (const { uses, bytes } of repeated.sort((a, b) => a.bytes / a.uses[0].length - b.bytes / b.uses[0].length)) {
    const cost = bytes * (uses.length - 1);
    const prefersInstances =
      repeats === 'instance' && (uses.length >= FEWEST_INSTANCES || !geometryBudget.canAfford(cost));
    const sets = prefersInstances ? findInstanceSets(uses) : [];
    const instanced = new Set(sets.flatMap(({ nodes }) => nodes));
    const rest = uses.filter((use) => !instanced.has(use[0].draw.node));
    instanceSets.push(...sets);
    for (const use of uses) if (instanced.has(use[0].draw.node)) use.forEach((part) => makeSolo(part, INSTANCED));
    if (repeats === 'copy' || geometryBudget.trySpend(bytes * (rest.length - (sets.length ? 0 : 1)))) continue;
    const message = `Its mesh is used ${formatCount(uses.length)} times. Copies would cost ${formatBytes(cost)}, more than the budget has left, so the uses share it.`;
    const reason: Reason = { code: 'repeated', message };
    for (const use of rest) use.forEach((part) => makeSolo(part, reason));
  }
  const followers = new Set(instanceSets.flatMap(({ nodes }) => nodes.slice(1)));
  return { parts: followers.size ? parts.filter(({ draw }) => !followers.has(draw.node)) : parts, instanceSets };
}
