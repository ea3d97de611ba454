import type { Method, Obstacle } from './methods';
import type { InspectedPart } from './parts';

/** What one method alone would do with the draws. The lists are by draw index. */
export interface Estimate {
  method: Method;
  /** The draw calls that are left. */
  calls: number;
  obstacles: (Obstacle | undefined)[];
  /** How many draws share each draw's call, itself included. */
  sizes: number[];
}

/** A condition of sharing a call. Leaving one out of the key shows which draws only it keeps apart. */
export type Condition = 'material' | 'mirror' | 'lightmap';

const TOPOLOGIES = { triangles: 0, lines: 1, points: 2 };

/** Equal for draws that a method may put into one call. A number, since there is one for each draw and rule. */
export function batchKey(method: Method, part: InspectedPart, ignored?: Condition): number {
  const { material, draw } = part;
  const owner = method.needsSameMesh
    ? part.geometry
    : 1 + (ignored === 'material' ? material.original : material.index);
  const mirror = method.splitsMirrored && ignored !== 'mirror' && part.mirrored ? 4 : 0;
  const lightmap = ignored !== 'lightmap' && part.format.lightmapped ? 8 : 0;
  return owner * 16 + lightmap + mirror + TOPOLOGIES[draw.topology];
}

/** Assumes the best case of what a file cannot tell: one lightmap, the same lights, and a kind depth order. */
export function estimate(method: Method, parts: InspectedPart[]): Estimate {
  const { capacity } = method;
  const obstacles = parts.map((part) => method.obstacles.find((obstacle) => obstacle.applies(part)));
  const open = new Map<number, { size: number; load: number }>();
  let calls = 0;
  const batches = parts.map((part, index) => {
    const key = obstacles[index] ? -1 - index : batchKey(method, part);
    const amount = capacity?.amountOf(part) ?? 0;
    let batch = open.get(key);
    if (!batch || (capacity && batch.load + amount > capacity.limit)) {
      batch = { size: 0, load: 0 };
      calls++;
      // A mesh that fills a batch alone must not close the one that smaller meshes are filling.
      if (!obstacles[index] && amount < (capacity?.limit ?? Infinity)) open.set(key, batch);
    }
    batch.size++;
    batch.load += amount;
    return batch;
  });
  return { method, calls, obstacles, sizes: batches.map(({ size }) => size) };
}
