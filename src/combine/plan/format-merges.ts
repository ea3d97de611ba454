// The vertices of a draw have one format: one set of attributes, one set of morph targets, and one or two sides.
// Parts of different formats can merge, at the price of filling in what each lacks.
import { bytesOfFormat, formatKey, indexBytes } from '../../gltf/accessors';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import { type Draw, weightTracksByNode } from '../../scene/draws';
import { allowsBackFaces } from '../../scene/materials';
import type { Survey } from '../../scene/survey';
import { groupBy, linkedSets, max, sortBy, sum } from '../../util/collections';
import type { Divider } from '../constraints/dividers';
import { isSkinned, type Part, type Parts, trianglesDrawn } from '../constraints/parts';
import { findMorphClash, joinMorphing, type Morphing, readMorphing } from './morphs';
import { type Cluster, type Merge, mergeCheapestFirst, TRIANGLES_PER_DRAW } from './ranking';

/** Parts with one vertex format. Each is named by the first part that has its original format. */
interface FormatCluster extends Cluster<Part> {
  readonly vertices: number;
  readonly corners: number;
  /** Over all instances. */
  readonly triangles: number;
  /** The bytes of each attribute. */
  readonly widths: ReadonlyMap<string, number>;
  /** The bytes of one morph target for one vertex. */
  readonly targetWidth: number;
  readonly morphing: Morphing;
  readonly doubleSided: boolean;
  readonly allowsBackFaces: boolean;
  readonly allowsFlatNormals: boolean;
  /** Its batch deforms anyway. */
  readonly isInCharacter: boolean;
}

export interface FormatRanking {
  readonly merges: readonly Merge<Part>[];
  /** For each draw, the part that names its format. */
  readonly formatOf: ReadonlyMap<Draw, Part>;
  /** Keeps apart the formats that no budget would join. */
  readonly divider: Divider;
}

function formatKeyOf({ draw, geometry, material, tint }: Part): string {
  let key = `${material.doubleSided} ${!!tint} ${geometry.targets.length && draw.node}`;
  for (const name in geometry.attributes) key += name + formatKey(geometry.attributes[name]);
  return key;
}

/** Sort keys. The last two settle ties in a way that the order of the file does not. */
const LIKE_BESIDE_LIKE: ((cluster: FormatCluster) => number | string)[] = [
  ({ doubleSided }) => Number(doubleSided),
  ({ morphing }) => morphing.curves.size,
  ({ bytes }) => bytes,
  ({ widths, morphing }) => [...widths, ...morphing.curves.values()].join(),
  ({ first }) => first.draw.world.join(),
];

function priced(cluster: Omit<FormatCluster, 'bytes'>): FormatCluster {
  const { vertices, corners, widths, targetWidth, morphing } = cluster;
  const vertexBytes = sum(widths.values(), (bytes) => bytes) + targetWidth * morphing.curves.size;
  return { ...cluster, bytes: vertices * vertexBytes + corners * indexBytes(vertices) };
}

function clusterOf(parts: Part[], morphing: Morphing, isInCharacter: boolean): FormatCluster {
  const [first] = parts;
  const { attributes, targets } = first.geometry;
  return priced({
    first,
    size: parts.length,
    vertices: sum(parts, ({ geometry }) => geometry.count),
    corners: sum(parts, ({ geometry }) => geometry.indices.length),
    triangles: sum(parts, trianglesDrawn),
    widths: new Map(Object.entries(attributes).map(([name, stream]) => [name, bytesOfFormat(stream)])),
    targetWidth: Math.max(
      0,
      max(targets, (target) => sum(Object.values(target), bytesOfFormat)),
    ),
    morphing,
    isInCharacter,
    doubleSided: first.material.doubleSided,
    allowsBackFaces: parts.every(({ material }) => allowsBackFaces(material)),
    // Only a shader can keep normals flat while a mesh deforms; and points and lines without normals are unlit.
    allowsFlatNormals: first.draw.topology === 'triangles' && !targets.length && !parts.some(isSkinned),
  });
}

/** What keeps two clusters apart, as a function of the other's name. */
function findObstacle(a: FormatCluster, b: FormatCluster): ((otherName: string) => Reason) | undefined {
  const clash = findMorphClash(a.morphing, b.morphing);
  if (clash) return clash;
  if (!a.isInCharacter && !a.morphing.curves.size !== !b.morphing.curves.size) return REASONS.wouldDeform;

  const flat = [a, b].filter(({ widths }) => !widths.has('NORMAL'));
  if (flat.length === 1 && !flat[0].allowsFlatNormals) return REASONS.noNormals;

  if (a.doubleSided === b.doubleSided) return undefined;
  const { allowsBackFaces, triangles } = a.doubleSided ? a : b;
  if (!allowsBackFaces) return REASONS.backFacesDiffer;
  return triangles > TRIANGLES_PER_DRAW ? REASONS.manyBackFaces(triangles, TRIANGLES_PER_DRAW) : undefined;
}

function join(a: FormatCluster, b: FormatCluster): FormatCluster {
  const widths = new Map(a.widths);
  for (const [name, bytes] of b.widths) widths.set(name, Math.max(bytes, widths.get(name) ?? 0));
  const doubleSided = a.doubleSided && b.doubleSided;
  const copiesOf = (own: FormatCluster): number => (own.doubleSided && !doubleSided ? 2 : 1);
  const verticesOf = (own: FormatCluster): number =>
    widths.has('NORMAL') && !own.widths.has('NORMAL') ? own.corners : own.vertices;
  return priced({
    ...a,
    size: a.size + b.size,
    vertices: sum([a, b], (own) => copiesOf(own) * verticesOf(own)),
    corners: sum([a, b], (own) => copiesOf(own) * own.corners),
    triangles: a.triangles + b.triangles,
    widths,
    targetWidth: Math.max(a.targetWidth, b.targetWidth),
    morphing: joinMorphing(a.morphing, b.morphing),
    doubleSided,
    allowsBackFaces: a.allowsBackFaces && b.allowsBackFaces,
    allowsFlatNormals: a.allowsFlatNormals && b.allowsFlatNormals,
  });
}

/** Ranks the merges of vertex formats within each group. */
export function rankFormatMerges(survey: Survey, groups: Parts[]): FormatRanking {
  const tracksOf = weightTracksByNode(survey.scene);
  const formatOf = new Map<Draw, Part>();
  const rankings = groups.flatMap((group) => {
    const formats = group.length > 1 ? [...groupBy(group, formatKeyOf).values()] : [];
    if (formats.length < 2) return [];
    const isInCharacter = group.some(isSkinned);
    const clusters = formats.map((parts) => {
      for (const { draw } of parts) formatOf.set(draw, parts[0]);
      return clusterOf(parts, readMorphing(survey, parts[0], tracksOf.get(parts[0].draw.node)), isInCharacter);
    });
    return mergeCheapestFirst<Part, FormatCluster>(sortBy(clusters, ...LIKE_BESIDE_LIKE), (a, b) =>
      findObstacle(a, b) ? undefined : { cluster: join(a, b), draws: 1 },
    );
  });

  const merges = rankings.flatMap((ranking) => ranking.merges);
  const rootOf = linkedSets(merges.map(({ joins }) => joins));
  const last = new Map(rankings.flatMap(({ clusters }) => clusters.map((cluster) => [rootOf(cluster.first), cluster])));
  const keyOf = ({ draw }: Part): FormatCluster => last.get(rootOf(formatOf.get(draw)!))!;
  const divider: Divider = {
    keyOf,
    ordinariness: ({ geometry }) => Number(!geometry.targets.length),
    explain: (otherName, [own], [other]) => (findObstacle(keyOf(own), keyOf(other)) ?? REASONS.manyFormats)(otherName),
  };
  return { merges, formatOf, divider };
}
