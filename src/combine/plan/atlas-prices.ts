// What it costs, and saves, for materials to share an atlas.
import type { AtlasDesigner } from '../../atlas/layout/designer';
import { isObstacle, tooManyTriangles, type AtlasObstacle } from '../../atlas/layout/obstacles';
import { atlasMemory } from '../../atlas/layout/pages';
import type { TileSource } from '../../atlas/uv/tile-source';
import { SLOTS } from '../../gltf/slots';
import { restMatrixOf } from '../../scene/bounds';
import type { ResolvedMaterial } from '../../scene/materials';
import { texturesIn } from '../../scene/slot-values';
import type { Survey } from '../../scene/survey';
import { cached, distinct, groupBy, sum, varies } from '../../util/collections';
import { trianglesDrawn, type Parts } from '../constraints/parts';
import { TRIANGLES_PER_DRAW, type Cluster } from './ranking';
import type { StoragePlan } from './storage';

/** One material fewer in a kit saves no draw, so it ranks behind all that does. */
const WORTH_IN_A_KIT = 2 ** -20;

const triangleLimit = (savedDraws: number): number => TRIANGLES_PER_DRAW * Math.floor(savedDraws);

/** Materials that would share an atlas. Its `bytes` are the pages, less the images that they replace. */
export interface AtlasCluster extends Cluster<TileSource> {
  readonly members: readonly PricedMaterial[];
  /** The sets of parts that its materials are in, each with the draws that one material fewer would save there. */
  readonly groups: ReadonlyMap<Parts, number>;
  readonly savedDraws: number;
}

interface PricedMaterial {
  readonly source: TileSource;
  /** Its place in an order that the file's own does not change. */
  readonly rank: number;
  /** Its share of the memory of each image that an atlas would make unneeded. */
  readonly imageShares: [image: number, bytes: number][];
  /** The triangles that back faces would add, if it merged with single-sided materials. */
  readonly backFaces: number;
}

/** All the parts of one material, as an atlas takes them. Cuts may add triangles for so many draws. */
export function tileSourceOf(survey: Survey, parts: Parts, designer: AtlasDesigner, savedDraws: number): TileSource {
  const [{ material }] = parts;
  const placed = material.textures.length ? parts : [];
  const placements = placed.map(({ draw, instances }) => ({ matrix: restMatrixOf(survey, draw), instances }));
  const uses = parts.map(({ geometry }) => geometry);
  return designer.sourceOf(material, uses, placements, triangleLimit(savedDraws));
}

/** A cluster for each material that some group or kit has beside another. Like lies beside like. */
export function priceMaterials(
  survey: Survey,
  groups: Parts[],
  kits: Parts[],
  designer: AtlasDesigner,
  storage: StoragePlan,
): AtlasCluster[] {
  const groupsOf = new Map<ResolvedMaterial, Map<Parts, number>>();
  const mixesSides = new Set(groups.filter((parts) => varies(parts, ({ material }) => material.doubleSided)).flat());
  const enter = (parts: Parts, worth: number): void => {
    const materials = distinct(parts, ({ material }) => material).filter(({ isFixed }) => !isFixed);
    for (const material of materials.length > 1 ? materials : [])
      cached(groupsOf, material, () => new Map()).set(parts, worth);
  };
  for (const parts of groups) enter(parts, 1);
  for (const parts of kits) enter(parts, WORTH_IN_A_KIT);

  const partsOf = groupBy(groups.flat(), ({ material }) => material);
  const imagesIn = ({ textures }: ResolvedMaterial): number[] => distinct(textures, ({ image }) => image);
  const users = groupBy([...partsOf.keys()].flatMap(imagesIn), (image) => image);
  const sources = [...groupsOf].map(([material, own]) =>
    tileSourceOf(survey, partsOf.get(material)!, designer, sum(own.values(), Number)),
  );
  return designer.likeBesideLike(sources).map((source, rank) => {
    const { material } = source;
    const asCut = partsOf
      .get(material)!
      .flatMap((part, i) => (mixesSides.has(part) ? { ...part, geometry: source.uses[i] } : []));
    const backFaces = material.doubleSided ? sum(asCut, trianglesDrawn) : 0;
    const shareOf = (image: number): [number, number] => [
      image,
      storage.freeableBytes[image] / users.get(image)!.length,
    ];
    const member = { source, rank, backFaces, imageShares: imagesIn(material).map(shareOf) };
    return { first: source, size: 1, bytes: 0, members: [member], groups: groupsOf.get(material)!, savedDraws: 0 };
  });
}

/** The clusters as one atlas. */
export function priceAtlas(clusters: readonly AtlasCluster[], designer: AtlasDesigner): AtlasCluster | AtlasObstacle {
  const members = clusters.flatMap((cluster) => cluster.members).sort((a, b) => a.rank - b.rank);
  const design = designer.design(members.map(({ source }) => source));
  if (isObstacle(design)) return design;

  const groups = new Map(clusters.flatMap((cluster) => [...cluster.groups]));
  const drawsIn = (own: AtlasCluster['groups']): number => sum(own.values(), Number);
  const savedDraws = sum(clusters, (cluster) => cluster.savedDraws + drawsIn(cluster.groups)) - drawsIn(groups);

  const mixesSides = varies(members, ({ source }) => source.material.doubleSided);
  const byCuts = sum(design.sources, ({ cut }) => cut?.addedTriangles ?? 0);
  const added = byCuts + (mixesSides ? sum(members, ({ backFaces }) => backFaces) : 0);
  if (byCuts && added > triangleLimit(savedDraws)) return tooManyTriangles(added, TRIANGLES_PER_DRAW);

  const passedThrough = new Set(texturesIn(design.shared, SLOTS).map(({ image }) => image));
  const freed = members.flatMap(({ imageShares }) => imageShares).filter(([image]) => !passedThrough.has(image));
  const bytes = atlasMemory(design) - sum(freed, ([, share]) => share);
  return { first: members[0].source, size: members.length, bytes, members, groups, savedDraws };
}
