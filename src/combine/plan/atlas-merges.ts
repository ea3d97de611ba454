// The candidates of the texture budget: merges of materials into atlases.
import { isObstacle, type AtlasDesigner } from '../../atlas/layout/designer';
import { atlasMemory } from '../../atlas/layout/pages';
import type { AtlasDesign, AtlasObstacle } from '../../atlas/layout/types';
import type { TileSource } from '../../atlas/uv/tile-source';
import { imageMemory } from '../../gltf/images';
import type { Model } from '../../gltf/model';
import { SLOTS } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { texturesIn } from '../../scene/slot-values';
import {
  cached,
  distinct,
  groupBy,
  lastPassingFromOne,
  linkedSets,
  max,
  sortBy,
  sum,
  varies,
} from '../../util/collections';
import { formatCount } from '../../util/format';
import type { Divider } from '../constraints/dividers';
import type { Part } from '../constraints/parts';
import { FEW_CLUSTERS, mergeCheapestFirst, TRIANGLES_PER_DRAW, type Cluster, type Join, type Merge } from './ranking';

/** Parts that gain from having one material. */
export interface MaterialGroup {
  readonly parts: readonly Part[];
  /** What it is worth to have one material fewer among them, in draws. */
  readonly worth: number;
}

/** Materials that would share an atlas. */
interface AtlasCluster extends Cluster<TileSource> {
  readonly sources: readonly TileSource[];
  readonly groups: ReadonlySet<MaterialGroup>;
  readonly savedDraws: number;
}

export interface AtlasRanking {
  /** The cheapest first. */
  readonly merges: readonly Merge<TileSource>[];
  /** The atlases that the first so many merges make. */
  atlasesAfter(count: number): AtlasDesign[];
  /** Keeps apart the materials that no budget would join. */
  readonly divider: Divider;
}

/** What the ranking knows of one material. */
interface MaterialUse {
  readonly groups: MaterialGroup[];
  /** Its share of the memory of each image that an atlas would make unneeded. */
  readonly imageShares: ReadonlyMap<number, number>;
  /** The triangles that back faces would add, if it merged with single-sided materials. */
  readonly backFaces: number;
}

/** Materials whose tiles are within this factor of each other in area cost about the same. */
const LIKE_AREA = 4;

class AtlasPricer {
  constructor(
    private readonly designer: AtlasDesigner,
    private readonly uses: ReadonlyMap<TileSource, MaterialUse>,
    private readonly order: ReadonlyMap<TileSource, number>,
  ) {}

  alone(source: TileSource): AtlasCluster {
    return {
      first: source,
      size: 1,
      bytes: 0,
      sources: [source],
      groups: new Set(this.uses.get(source)!.groups),
      savedDraws: 0,
    };
  }

  /** The clusters as one atlas. Its `bytes` are its pages, less the images that they replace. */
  together(clusters: readonly AtlasCluster[]): AtlasCluster | AtlasObstacle {
    const sources = clusters
      .flatMap((cluster) => cluster.sources)
      .sort((a, b) => this.order.get(a)! - this.order.get(b)!);
    const design = this.designer.design(sources);
    if (isObstacle(design)) return design;

    const groups = new Set(clusters.flatMap((cluster) => [...cluster.groups]));
    const worthOf = (own: Iterable<MaterialGroup>): number => sum(own, ({ worth }) => worth);
    const savedDraws = sum(clusters, (cluster) => cluster.savedDraws + worthOf(cluster.groups)) - worthOf(groups);

    const mixesSides = varies(sources, ({ material }) => material.doubleSided);
    const cutTriangles = sum(design.sources, ({ cut }) => cut?.addedTriangles ?? 0);
    const added = cutTriangles + (mixesSides ? sum(sources, (source) => this.uses.get(source)!.backFaces) : 0);
    if (cutTriangles && added > TRIANGLES_PER_DRAW * savedDraws) {
      const cause = `cutting at texture borders would take the added triangles to ${formatCount(added)}, over ${formatCount(TRIANGLES_PER_DRAW)} for each draw saved`;
      return { code: 'triangle-limit', cause };
    }

    const passedThrough = new Set(texturesIn(design.shared, SLOTS).map(({ image }) => image));
    const freed = sum(sources, (source) =>
      sum(this.uses.get(source)!.imageShares, ([image, bytes]) => (passedThrough.has(image) ? 0 : bytes)),
    );
    return { first: sources[0], size: sources.length, bytes: atlasMemory(design) - freed, sources, groups, savedDraws };
  }

  join: Join<AtlasCluster> = (a, b) => {
    if (![...a.groups].some((group) => b.groups.has(group))) return undefined;
    const cluster = this.together([a, b]);
    return isObstacle(cluster) ? undefined : { cluster, draws: cluster.savedDraws - a.savedDraws - b.savedDraws };
  };

  /** Divides like materials into runs that each fill a page. Pricing thousands pair by pair would take too long. */
  runsOf(alike: TileSource[]): AtlasCluster[] {
    const singles = alike.map((source) => this.alone(source));
    const runs: AtlasCluster[] = [];
    for (let start = 0; start < singles.length; start += runs.at(-1)!.size) {
      const runOf = (length: number): AtlasCluster | AtlasObstacle =>
        length > 1 ? this.together(singles.slice(start, start + length)) : singles[start];
      const fits = (length: number): boolean => !isObstacle(runOf(length));
      runs.push(runOf(lastPassingFromOne(singles.length - start, fits)) as AtlasCluster);
    }
    return runs;
  }
}

/** Equal for materials that need the same pages, and about as much of them. */
function kindOf(source: TileSource, designer: AtlasDesigner): string {
  const { slots, textures } = source.material;
  const traits = [...designer.traitsOf(source.material)];
  if (!textures.length) return traits.join();
  const finest = max(textures, ({ width }) => width);
  const pages = [...slots].flatMap(([slot, { texture }]) =>
    texture ? [slot.name, finest / texture.width, texture.mapping.texCoord] : [],
  );
  return [pages, traits, Math.floor(Math.log(designer.texelsOf(source)) / Math.log(LIKE_AREA))].join();
}

function readUses(
  model: Model,
  groups: MaterialGroup[],
  designer: AtlasDesigner,
  stayingImages: ReadonlySet<number>,
  parts: readonly Part[],
): Map<TileSource, MaterialUse> {
  const groupsOf = new Map<ResolvedMaterial, MaterialGroup[]>();
  const gainsBackFaces = new Set<Part>();
  for (const group of groups) {
    const materials = distinct(group.parts, ({ material }) => material).filter(({ isFixed }) => !isFixed);
    if (materials.length < 2) continue;
    for (const material of materials) cached(groupsOf, material, () => []).push(group);
    if (group.worth < 1 || !varies(materials, ({ doubleSided }) => doubleSided)) continue;
    for (const part of group.parts) if (part.material.doubleSided) gainsBackFaces.add(part);
  }

  const partsOf = groupBy(parts, ({ material }) => material);
  const imagesIn = ({ textures }: ResolvedMaterial): number[] => distinct(textures, ({ image }) => image);
  const users = groupBy([...partsOf.keys()].flatMap(imagesIn), (image) => image);
  const shareOf = (image: number): number =>
    stayingImages.has(image) ? 0 : imageMemory(model, image) / users.get(image)!.length;

  const uses = new Map<TileSource, MaterialUse>();
  for (const [material, own] of groupsOf) {
    const ownParts = partsOf.get(material)!;
    const mostTriangles = TRIANGLES_PER_DRAW * sum(own, ({ worth }) => worth);
    const source = designer.sourceOf(
      material,
      ownParts.map(({ geometry }) => geometry),
      mostTriangles,
    );
    const backFaces = sum(ownParts.keys(), (i) =>
      gainsBackFaces.has(ownParts[i]) ? source.uses[i].indices.length / 3 : 0,
    );
    uses.set(source, {
      groups: own,
      backFaces,
      imageShares: new Map(imagesIn(material).map((image) => [image, shareOf(image)])),
    });
  }
  return uses;
}

export function rankAtlasMerges(
  model: Model,
  parts: readonly Part[],
  groups: MaterialGroup[],
  designer: AtlasDesigner,
  stayingImages: ReadonlySet<number>,
): AtlasRanking {
  const uses = readUses(model, groups, designer, stayingImages, parts);
  const kinds = new Map([...uses.keys()].map((source) => [source, kindOf(source, designer)]));
  const sources = sortBy(
    uses.keys(),
    (source) => kinds.get(source)!,
    (source) => designer.texelsOf(source),
    ({ material }) => material.key,
  );
  const pricer = new AtlasPricer(designer, uses, new Map(sources.map((source, index) => [source, index])));

  // Materials that no chain of groups connects have nothing to gain from each other.
  const componentOf = linkedSets<object>(
    sources.flatMap((source) => uses.get(source)!.groups.map((group) => [group, source] as const)),
  );
  const rankings = [...groupBy(sources, componentOf).values()].map((own) => {
    const runs =
      own.length > FEW_CLUSTERS
        ? [...groupBy(own, (source) => kinds.get(source)).values()].flatMap((alike) => pricer.runsOf(alike))
        : own.map((source) => pricer.alone(source));
    const prices = new Map(runs.map((run) => [run, Math.max(0, run.bytes) / Math.max(1, run.savedDraws)]));
    const withinRuns = runs.flatMap((run) =>
      run.sources
        .slice(1)
        .map((source): Merge<TileSource> => ({ joins: [run.first, source], price: prices.get(run)! })),
    );
    const { merges, clusters } = mergeCheapestFirst<TileSource, AtlasCluster>(runs, pricer.join, prices);
    return { merges: [...withinRuns, ...merges], clusters };
  });
  const merges = sortBy(
    rankings.flatMap((ranking) => ranking.merges),
    ({ price }) => price,
  );

  const atlasesAfter = (count: number): AtlasDesign[] => {
    const rootOf = linkedSets(merges.slice(0, count).map(({ joins }) => joins));
    const designs = [...groupBy(sources, rootOf).values()]
      .filter(({ length }) => length > 1)
      .map((own) => designer.design(own));
    return designs.filter((design): design is AtlasDesign => !isObstacle(design));
  };

  const clusterOf = new Map(
    rankings.flatMap(({ clusters }) =>
      clusters.flatMap((cluster) => cluster.sources.map(({ material }) => [material, cluster])),
    ),
  );
  const sourceOf = new Map(sources.map((source) => [source.material, source]));
  const explain: Divider['explain'] = ({ parts: [own] }, { parts: [other] }) => {
    const pair = [own.material, other.material];
    const opening = `The material "${own.material.name}" is not in one atlas with "${other.material.name}"`;
    const alone = pricer.together(pair.map((material) => pricer.alone(sourceOf.get(material)!)));
    if (isObstacle(alone)) return { code: alone.code, message: `${opening}: ${alone.cause}.` };
    const all = pricer.together(pair.map((material) => clusterOf.get(material)!));
    if (isObstacle(all))
      return { code: all.code, message: `${opening}. With the other materials that each can join, ${all.cause}.` };
    return { code: 'texture', message: `${opening}, among too many materials to try every pair.` };
  };
  const keyOf = ({ material }: Part): unknown => clusterOf.get(material);
  return {
    merges,
    atlasesAfter,
    divider: { keyOf, explain, ordinariness: ({ material }) => clusterOf.get(material)!.size },
  };
}
