// Divides things into the draws that are cheapest to see from inside: few when all is in view, and small when little is.
import { type Bounds, extentOf, unionOf } from '../../gltf/bounds';
import type { Views } from '../../scene/views';
import { best, range, sum } from '../../util/collections';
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

/** A row holds a box's lower and upper corner, and a count of triangles. Rows in one array are quick to walk. */
const [UPPER, TRIANGLES, ROW] = [3, 6, 7];
const EMPTY_ROW = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity, 0];

function toRows(items: Placed[]): Float64Array {
  const rows = new Float64Array(items.length * ROW);
  items.forEach(({ bounds, triangles }, item) => rows.set([...bounds.min, ...bounds.max, triangles], item * ROW));
  return rows;
}

/** Joins the items of each bin. Empty bins are undefined. */
function joinBins(rows: Float64Array, items: Uint32Array, binOf: Uint8Array): (Placed | undefined)[] {
  const sums = Float64Array.from(range(CUTS).flatMap(() => EMPTY_ROW));
  for (let i = 0; i < items.length; i++) {
    const from = items[i] * ROW;
    const to = binOf[i] * ROW;
    for (let at = 0; at < UPPER; at++) sums[to + at] = Math.min(sums[to + at], rows[from + at]);
    for (let at = UPPER; at < TRIANGLES; at++) sums[to + at] = Math.max(sums[to + at], rows[from + at]);
    sums[to + TRIANGLES] += rows[from + TRIANGLES];
  }
  return range(CUTS).map((bin) => {
    const corner = (at: number): number[] => [sums[at], sums[at + 1], sums[at + 2]];
    const bounds = { min: corner(bin * ROW), max: corner(bin * ROW + UPPER) };
    return bounds.min[0] === Infinity ? undefined : { bounds, triangles: sums[bin * ROW + TRIANGLES] };
  });
}

/** Which of the equal steps between the lowest and the highest key each item falls in. */
function binsAlong(keys: Float64Array, items: Uint32Array): Uint8Array {
  let [low, high] = [Infinity, -Infinity];
  for (let i = 0; i < items.length; i++) {
    low = Math.min(low, keys[items[i]]);
    high = Math.max(high, keys[items[i]]);
  }
  const step = (high - low) / CUTS;
  const binOf = new Uint8Array(items.length);
  for (let i = 0; i < items.length; i++) binOf[i] = Math.min(CUTS - 1, Math.floor((keys[items[i]] - low) / step));
  return binOf;
}

interface Cut {
  binOf: Uint8Array;
  /** The first bin of the upper half. */
  at: number;
  halves: Placed[];
  cost: number;
}

/** Cuts at the cheapest place, again and again, and then undoes the cuts that did not pay in the end. */
export function partition<T extends Placed>(all: T[], views: Views): T[][] {
  const costOf = ({ bounds, triangles }: Placed): number =>
    views.shareSeeing(bounds) * (1 + triangles / TRIANGLES_PER_DRAW);
  const rows = toRows(all);
  const orders = ORDERS.map((keyOf) => new Float64Array(all.map(keyOf)));
  const shares = new Float64Array(all.map(({ bounds }) => views.shareSeeing(bounds)));

  const cutsAlong = (items: Uint32Array, keys: Float64Array): Cut[] => {
    const binOf = binsAlong(keys, items);
    const bins = joinBins(rows, items, binOf);
    const filled = range(CUTS).filter((bin) => bins[bin]);
    const sums = filled.map((bin) => bins[bin]!);
    return filled.slice(1).map((at, last) => {
      const halves = [joined(sums.slice(0, last + 1)), joined(sums.slice(last + 1))];
      return { binOf, at, halves, cost: sum(halves, costOf) };
    });
  };

  /** No cell is seen less often than a thing in it, and there would be two cells at least. */
  const leastCostApart = (items: Uint32Array): number => {
    let [least, most, seen] = [Infinity, 0, 0];
    for (const item of items) {
      least = Math.min(least, shares[item]);
      most = Math.max(most, shares[item]);
      seen += shares[item] * rows[item * ROW + TRIANGLES];
    }
    return most + least + seen / TRIANGLES_PER_DRAW;
  };

  const divide = (items: Uint32Array, whole: Placed): { cells: Uint32Array[]; cost: number } => {
    const asOne = { cells: [items], cost: costOf(whole) };
    const mayGain = whole.triangles >= FEWEST_TRIANGLES && leastCostApart(items) < asOne.cost;
    const cuts = mayGain ? orders.flatMap((keys) => cutsAlong(items, keys)) : [];
    if (!cuts.length) return asOne;
    const { binOf, at, halves } = best(cuts, ({ cost }) => -cost);
    const sides = [items.filter((_, i) => binOf[i] < at), items.filter((_, i) => binOf[i] >= at)];
    const divided = sides.map((side, half) => divide(side, halves[half]));
    const cost = sum(divided, (half) => half.cost);
    return cost < asOne.cost ? { cells: divided.flatMap(({ cells }) => cells), cost } : asOne;
  };

  const { cells } = divide(Uint32Array.from(all.keys()), joined(all));
  return cells.map((cell) => Array.from(cell, (item) => all[item]));
}
