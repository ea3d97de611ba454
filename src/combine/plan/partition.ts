// Divides things into the draws that are cheapest to see from inside: few when all is in view, and small when little is.
import { type Bounds, extentOf, unionOf } from '../../gltf/bounds';
import type { Views } from '../../scene/views';
import { best, max, min, range, sum } from '../../util/collections';
import { TRIANGLES_PER_DRAW } from './ranking';

export interface Placed {
  readonly bounds: Bounds;
  readonly triangles: number;
}

/** Along each axis, cuts are tried at this many places. */
const CUTS = 8;
/** Below a third of a draw's worth of triangles, culling a part of them never pays for the extra draw. */
const FEWEST_TRIANGLES = TRIANGLES_PER_DRAW / 3;

const joined = (items: readonly Placed[]): Placed => ({
  bounds: unionOf(items, ({ bounds }) => bounds),
  triangles: sum(items, ({ triangles }) => triangles),
});

/** What things are sorted by: their middle along each axis, and their size, since one wide thing spoils a cell. */
const ORDERS: ((item: Placed) => number)[] = [
  ...[0, 1, 2].map(
    (axis) =>
      ({ bounds }: Placed) =>
        bounds.min[axis] + bounds.max[axis],
  ),
  ({ bounds }) => extentOf(bounds),
];

/** Cuts at the cheapest place, again and again, and then undoes the cuts that did not pay in the end. */
export function partition<T extends Placed>(all: T[], views: Views): T[][] {
  const costOf = ({ bounds, triangles }: Placed): number =>
    views.shareSeeing(bounds) * (1 + triangles / TRIANGLES_PER_DRAW);

  const cutsAlong = (items: T[], keyOf: (item: Placed) => number): { runs: T[][]; at: number; cost: number }[] => {
    const keys = items.map(keyOf);
    const low = min(keys, Number);
    const step = (max(keys, Number) - low) / CUTS;
    const bins = range(CUTS).map((): T[] => []);
    items.forEach((item, i) => bins[Math.min(CUTS - 1, Math.floor((keys[i] - low) / step) || 0)].push(item));
    const runs = bins.filter(({ length }) => length);
    const sums = runs.map(joined);
    return range(runs.length - 1).map((last) => {
      const at = last + 1;
      return { runs, at, cost: costOf(joined(sums.slice(0, at))) + costOf(joined(sums.slice(at))) };
    });
  };

  const shares = new Map(all.map((item) => [item, views.shareSeeing(item.bounds)]));
  /** No cell is seen less often than a thing in it, and there would be two cells at least. */
  const leastCostApart = (items: T[]): number => {
    const shareOf = (item: T): number => shares.get(item)!;
    const forTriangles = sum(items, (item) => (shareOf(item) * item.triangles) / TRIANGLES_PER_DRAW);
    return max(items, shareOf) + min(items, shareOf) + forTriangles;
  };
  const divide = (items: T[]): { cells: T[][]; cost: number } => {
    const whole = joined(items);
    const asOne = { cells: [items], cost: costOf(whole) };
    const mayGain = whole.triangles >= FEWEST_TRIANGLES && leastCostApart(items) < asOne.cost;
    const cuts = !mayGain ? [] : ORDERS.flatMap((keyOf) => cutsAlong(items, keyOf));
    if (!cuts.length) return asOne;
    const { runs, at } = best(cuts, ({ cost }) => -cost);
    const halves = [runs.slice(0, at), runs.slice(at)].map((half) => divide(half.flat()));
    const cost = sum(halves, (half) => half.cost);
    return cost < asOne.cost ? { cells: halves.flatMap(({ cells }) => cells), cost } : asOne;
  };
  return divide(all).cells;
}
