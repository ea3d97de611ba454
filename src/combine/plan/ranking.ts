// Puts merges in order of price. Atlases and vertex formats are both ranked this way.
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
  /** That of the dearest merge that made it. */
  readonly price?: number;
}

/** Makes one cluster of the two that hold these items. */
export interface Merge<Item> {
  readonly joins: readonly [Item, Item];
  /** Bytes for each draw saved. No merge is cheaper than one that it builds on, so sorting by price keeps them in order. */
  readonly price: number;
}

export interface Ranking<Item, C> {
  readonly merges: readonly Merge<Item>[];
  /** What is left after all of them. */
  readonly clusters: readonly C[];
}

/** What two clusters would be as one, and the draws that it saves; undefined where they cannot be one. */
type Join<C> = (a: C, b: C) => { cluster: C; draws: number } | undefined;

/**
 * A cluster is compared with this many that follow it, which keeps the work linear. So sort like beside like.
 * A character or a prop has about a dozen materials, and so has every pair tried.
 */
const NEIGHBOURS = 12;
/** One merge at a time is quadratic, and quick only up to this many clusters. */
export const FEW_CLUSTERS = 32;
/** Of the clusters beyond those, this share merges in a round: half of them stay, so the dearest pairs can wait. */
const SHARE_OF_A_ROUND = 1 / 4;

/** Merges the cheapest pair of clusters, over and over, until no two can merge. It knows no budget. */
export function mergeCheapestFirst<Item, C extends Cluster<Item>>(start: C[], join: Join<C>): Ranking<Item, C> {
  type Pair = { a: C; b: C; cluster: C; price: number };
  const known = new Map<C, Map<C, Pair[]>>();
  const pairOf = (a: C, b: C): Pair[] => {
    const { cluster, draws = 1 } = join(a, b) ?? {};
    return cluster ? [{ a, b, cluster, price: Math.round((cluster.bytes - a.bytes - b.bytes) / draws) }] : [];
  };

  const merges: Merge<Item>[] = [];
  for (let clusters = start; ;) {
    const pairs = clusters.flatMap((a, i) => {
      const own = cached(known, a, () => new Map<C, Pair[]>());
      return clusters.slice(i + 1, i + 1 + NEIGHBOURS).flatMap((b) => cached(own, b, () => pairOf(a, b)));
    });
    if (!pairs.length) return { merges, clusters };
    // Among free merges, growing the largest cluster fills one page before it starts the next.
    const costOf = ({ price }: Pair): number => Math.max(0, price);
    pairs.sort((p, q) => costOf(p) - costOf(q) || q.cluster.size - p.cluster.size || p.price - q.price);

    const successors = new Map<C, C[]>();
    const mostMerges = Math.max(1, (clusters.length - FEW_CLUSTERS) * SHARE_OF_A_ROUND);
    for (const { a, b, cluster, price: own } of pairs) {
      if (successors.has(a) || successors.has(b) || successors.size / 2 >= mostMerges) continue;
      const price = Math.max(own, a.price ?? 0, b.price ?? 0);
      merges.push({ joins: [a.first, b.first], price });
      successors.set(a, [{ ...cluster, price }]).set(b, []);
    }
    for (const merged of successors.keys()) known.delete(merged);
    clusters = clusters.flatMap((cluster) => successors.get(cluster) ?? cluster);
  }
}
