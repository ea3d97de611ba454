/** Items by key, in order of first appearance. Node 20 has no Map.groupBy. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  let group: T[] | undefined;
  let lastKey: K | undefined;
  for (const item of items) {
    const key = keyOf(item);
    // Runs of one key are the common case.
    if (!group || key !== lastKey) group = groups.get((lastKey = key));
    if (group) group.push(item);
    else groups.set(key, (group = [item]));
  }
  return groups;
}

/** As `groupBy`, but an undefined key leaves the item out. */
export function groupSome<T, K>(items: Iterable<T>, keyOf: (item: T) => K | undefined): Map<K, T[]> {
  const groups = groupBy(items, keyOf);
  groups.delete(undefined);
  return groups as Map<K, T[]>;
}

export function sum<T>(items: Iterable<T>, amountOf: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

export function max<T>(items: Iterable<T>, amountOf: (item: T) => number): number {
  let highest = -Infinity;
  for (const item of items) highest = Math.max(highest, amountOf(item));
  return highest;
}

export function min<T>(items: Iterable<T>, amountOf: (item: T) => number): number {
  return -max(items, (item) => -amountOf(item));
}

/** The first item with the highest score. */
export function best<T>(items: Iterable<T>, scoreOf: (item: T) => number): T {
  let winner: T | undefined;
  let highest = -Infinity;
  for (const item of items) {
    const score = scoreOf(item);
    if (winner === undefined || score > highest) [winner, highest] = [item, score];
  }
  return winner!;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** A Map or a WeakMap. */
interface Cache<K, V> {
  get(key: K): V | undefined;
  has(key: K): boolean;
  set(key: K, value: V): unknown;
}

export function cached<K, V>(cache: Cache<K, V>, key: K, make: () => V): V {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known!;
  const made = make();
  cache.set(key, made);
  return made;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

export function distinct<T, K>(items: readonly T[], keyOf: (item: T) => K): K[] {
  return unique(items.map(keyOf));
}

/** A list that holds each value once, so that rows can refer to it by index. */
export class Pool<T> {
  readonly items: T[] = [];
  private readonly indices = new Map<string, number>();

  indexOf(key: string, create: () => T): number {
    let index = this.indices.get(key);
    if (index === undefined) this.indices.set(key, (index = this.items.push(create()) - 1));
    return index;
  }
}

export function range(length: number): number[] {
  const numbers: number[] = [];
  for (let index = 0; index + 1 <= length; index++) numbers.push(index);
  return numbers;
}

/** Whether the items differ in some value. */
export function varies<T>(items: readonly T[], valueOf: (item: T) => unknown): boolean {
  const first = items.length ? valueOf(items[0]) : undefined;
  return items.some((item) => valueOf(item) !== first);
}

/** A stable sort, by each key in turn. A key is worked out once, and only for items that the earlier keys leave tied. */
export function sortBy<T>(items: Iterable<T>, ...keys: ((item: T) => number | string)[]): T[] {
  const rows = Array.from(items, (item) => ({ item, values: [] as (number | string)[] }));
  rows.sort((a, b) => {
    for (let k = 0; k < keys.length; k++) {
      const first = (a.values[k] ??= keys[k](a.item));
      const second = (b.values[k] ??= keys[k](b.item));
      if (first !== second) return first < second ? -1 : 1;
    }
    return 0;
  });
  return rows.map(({ item }) => item);
}

/**
 * The highest count, up to `limit`, that passes a test; zero is taken to pass. The range is first probed from the top
 * at so many places, and then halved. The places are fixed, so a test that passes more counts never gives a lower
 * result, even where its passes have gaps.
 */
export function lastPassing(limit: number, passes: (count: number) => boolean, probes = 1): number {
  const stride = Math.ceil(limit / probes);
  let [low, high] = [limit, limit];
  for (; low > 0 && !passes(low); low = Math.max(0, low - stride)) high = low - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The same for a test that only small counts are likely to pass: the search grows from one. */
export function lastPassingFromOne(limit: number, passes: (count: number) => boolean): number {
  let bound = 1;
  while (bound < limit && passes(bound)) bound *= 4;
  return lastPassing(Math.min(bound, limit), passes);
}

/** Given links between items, returns the function that gives one item for all that are linked, directly or not. */
export function linkedSets<T>(links: Iterable<readonly [T, T]>): (item: T) => T {
  const parents = new Map<T, T>();
  const rootOf = (item: T): T => {
    let root = item;
    while (parents.has(root)) root = parents.get(root)!;
    for (let at = item; at !== root;) {
      const parent = parents.get(at)!;
      parents.set(at, root);
      at = parent;
    }
    return root;
  };
  for (const [a, b] of links) if (rootOf(a) !== rootOf(b)) parents.set(rootOf(b), rootOf(a));
  return rootOf;
}

/** The fractional parts of the multiples of an irrational number fill the range from 0 to 1 evenly, from the first on. */
export function evenlySpread(index: number, irrational = (Math.sqrt(5) - 1) / 2): number {
  const multiple = (index + 0.5) * irrational;
  // Far quicker than the remainder operator on fractions.
  return multiple - Math.floor(multiple);
}

/** Does a task for each item, so many at a time. */
export async function inParallel<T>(
  items: Iterable<T>,
  atOnce: number,
  task: (item: T) => Promise<void>,
): Promise<void> {
  const queue = [...items].values();
  const work = async (): Promise<void> => {
    for (const item of queue) await task(item);
  };
  await Promise.all(range(atOnce).map(work));
}
