// The candidates of the texture budget: merges of materials into atlases.
import type { AtlasDesigner } from '../../atlas/layout/designer';
import { isObstacle, type AtlasObstacle } from '../../atlas/layout/obstacles';
import type { AtlasDesign } from '../../atlas/layout/types';
import type { TileSource } from '../../atlas/uv/tile-source';
import { REASONS } from '../../report/reasons';
import type { ResolvedMaterial } from '../../scene/materials';
import { groupBy, lastPassingFromOne, linkedSets } from '../../util/collections';
import type { Divider } from '../constraints/dividers';
import { priceAtlas, type AtlasCluster } from './atlas-prices';
import { FEW_CLUSTERS, mergeCheapestFirst, type Merge, type Ranking } from './ranking';

export interface AtlasRanking {
  readonly length: number;
  /** The atlases that the cheapest so many merges make. */
  atlasesAfter(count: number): AtlasDesign[];
  /** Keeps apart the materials that no budget would join. */
  readonly divider: Divider;
}

/** Divides like materials into runs that each fill a page. Pricing thousands pair by pair would take too long. */
function runsOf(alike: AtlasCluster[], designer: AtlasDesigner): AtlasCluster[] {
  const runs: AtlasCluster[] = [];
  for (let start = 0; start < alike.length; start += runs.at(-1)!.size) {
    const runOf = (length: number): AtlasCluster | AtlasObstacle =>
      length > 1 ? priceAtlas(alike.slice(start, start + length), designer) : alike[start];
    const length = lastPassingFromOne(alike.length - start, (tried) => !isObstacle(runOf(tried)));
    const run = runOf(length) as AtlasCluster;
    runs.push({ ...run, price: Math.max(0, run.bytes) / Math.max(1, run.savedDraws) });
  }
  return runs;
}

function rankConnected(materials: AtlasCluster[], designer: AtlasDesigner): Ranking<TileSource, AtlasCluster> {
  const kinds = groupBy(materials, ({ first }) => designer.kindOf(first));
  const runs =
    materials.length > FEW_CLUSTERS ? [...kinds.values()].flatMap((own) => runsOf(own, designer)) : materials;
  const withinRuns = runs.flatMap(({ first, members, price = 0 }) =>
    members.slice(1).map(({ source }): Merge<TileSource> => ({ joins: [first, source], price })),
  );
  const { merges, clusters } = mergeCheapestFirst<TileSource, AtlasCluster>(runs, (a, b) => {
    const sharesGroup = [...a.groups.keys()].some((group) => b.groups.has(group));
    const cluster = sharesGroup && priceAtlas([a, b], designer);
    if (!cluster || isObstacle(cluster)) return undefined;
    return { cluster, draws: cluster.savedDraws - a.savedDraws - b.savedDraws };
  });
  return { merges: [...withinRuns, ...merges], clusters };
}

/** `materials` are the clusters that the ranking started from, and `atlases` those that it ended with. */
function atlasDivider(materials: AtlasCluster[], atlases: AtlasCluster[], designer: AtlasDesigner): Divider {
  const byMaterial = (clusters: AtlasCluster[]): Map<ResolvedMaterial, AtlasCluster> =>
    new Map(clusters.flatMap((cluster) => cluster.members.map(({ source }) => [source.material, cluster])));
  const [first, last] = [materials, atlases].map(byMaterial);
  return {
    keyOf: ({ material }) => last.get(material),
    ordinariness: ({ material }) => last.get(material)!.size,
    explain(_, [{ material: own }], [{ material: other }]) {
      const alone = priceAtlas([first.get(own)!, first.get(other)!], designer);
      if (isObstacle(alone)) return REASONS.noSharedAtlas(own.name, other.name, alone.code, alone.cause);
      const all = priceAtlas([last.get(own)!, last.get(other)!], designer);
      if (isObstacle(all)) return REASONS.otherAtlas(own.name, other.name, all.code, all.cause);
      return REASONS.manyMaterials(own.name, other.name);
    },
  };
}

export function rankAtlasMerges(materials: AtlasCluster[], designer: AtlasDesigner): AtlasRanking {
  // Materials that no chain of groups connects have nothing to gain from each other.
  const links = materials.flatMap((material) => [...material.groups.keys()].map((group) => [group, material] as const));
  const connected = groupBy(materials, linkedSets<object>(links));
  const rankings = [...connected.values()].map((own) => rankConnected(own, designer));
  const merges = rankings.flatMap((ranking) => ranking.merges).sort((a, b) => a.price - b.price);
  const atlases = rankings.flatMap(({ clusters }) => clusters);

  const sources = materials.map(({ first }) => first);
  const atlasesAfter = (count: number): AtlasDesign[] => {
    const sets = groupBy(sources, linkedSets(merges.slice(0, count).map(({ joins }) => joins)));
    const designs = [...sets.values()].flatMap((own) => (own.length > 1 ? designer.design(own) : []));
    return designs.filter((design): design is AtlasDesign => !isObstacle(design));
  };
  return { length: merges.length, atlasesAfter, divider: atlasDivider(materials, atlases, designer) };
}
