// Puts merges in order of price. Texture merges and geometry merges are both ranked this way.
import { cached } from '../../util/collections';

/** Cuts and back faces may add this many triangles for each draw that they save: a rule of thumb for what a draw costs. */
export const TRIANGLES_PER_DRAW = 5000;

/** Some items, as merged so far. */
export interface Cluster<Item> {
  /** Stands for all of them. */
  readonly first: Item;
  readonly size: number;
  /** The memory that they take as one. */
  readonly bytes: number;
}

/** Makes one cluster of the two that hold these items. */
export interface Merge<Item> {
  readonly joins: readonly [Item, Item];
  /** Bytes for each draw saved. No merge is cheaper than one that it builds on, so sorting by price keeps them in order. */
  readonly price: number;
}

/** What two clusters would be as one, and the draws that it saves; undefined where they cannot be one. */
export type Join<C> = (a: C, b: C) => { cluster: C; draws: number } | undefined;

/** A cluster is compared with this many that follow it, which keeps the work linear. So sort like beside like. */
const NEIGHBOURS = 12;
/** Up to this many clusters, one merge is taken at a time. Of more, a share is merged in each round. */
export const FEW_CLUSTERS = 32;
const SHARE_OF_A_ROUND = 1 / 4;

/**
 * Merges the cheapest pair of clusters, over and over, until no two can merge. It knows no budget.
 * `startPrices` has, for clusters that are already the result of merges, the price of the dearest.
 */
export function mergeCheapestFirst<Item, C extends Cluster<Item>>(
  start: readonly C[],
  join: Join<C>,
  startPrices: ReadonlyMap<C, number> = new Map(),
): { merges: Merge<Item>[]; clusters: readonly C[] } {
  const prices = new Map(startPrices);
  const joined = new Map<C, Map<C, ReturnType<Join<C>>>>();
  const merges: Merge<Item>[] = [];

  const pairOf = (a: C, b: C): { a: C; b: C; cluster: C; price: number }[] => {
    const outcome = cached(
      cached(joined, a, () => new Map()),
      b,
      () => join(a, b),
    );
    if (!outcome) return [];
    return [
      {
        a,
        b,
        cluster: outcome.cluster,
        price: Math.round((outcome.cluster.bytes - a.bytes - b.bytes) / outcome.draws),
      },
    ];
  };

  for (let clusters = start; ;) {
    const pairs = clusters.flatMap((a, i) => clusters.slice(i + 1, i + 1 + NEIGHBOURS).flatMap((b) => pairOf(a, b)));
    if (!pairs.length) return { merges, clusters };
    // Among free merges, growing the largest cluster fills one page before it starts the next.
    pairs.sort(
      (p, q) => Math.max(0, p.price) - Math.max(0, q.price) || q.cluster.size - p.cluster.size || p.price - q.price,
    );

    const successors = new Map<C, C[]>();
    let room = Math.max(1, (clusters.length - FEW_CLUSTERS) * SHARE_OF_A_ROUND);
    for (const { a, b, cluster, price } of pairs) {
      if (successors.has(a) || successors.has(b)) continue;
      if (room-- < 1) break;
      prices.set(cluster, Math.max(0, price, prices.get(a) ?? 0, prices.get(b) ?? 0));
      merges.push({ joins: [a.first, b.first], price: prices.get(cluster)! });
      successors.set(a, [cluster]).set(b, []);
    }
    for (const merged of successors.keys()) joined.delete(merged);
    clusters = clusters.flatMap((cluster) => successors.get(cluster) ?? cluster);
  }
}
