// The vertices of a draw have one format: one set of attributes, one set of morph targets, and one or two sides.
// Parts of different formats can merge, at the price of filling in what each lacks.
import { bytesOfFormat, formatKey, indexBytes } from '../../gltf/accessors';
import type { Reason } from '../../report/summary';
import { weightTracksByNode, type Draw } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { groupBy, linkedSets, max, sortBy, sum } from '../../util/collections';
import { formatCount } from '../../util/format';
import { isSkinned, type Divider } from '../constraints/dividers';
import type { Part } from '../constraints/parts';
import { findMorphClash, joinMorphing, readMorphing, type Morphing } from './morphs';
import { mergeCheapestFirst, TRIANGLES_PER_DRAW, type Cluster, type Merge } from './ranking';

/** Parts with one vertex format. Each is named by the first part that has its original format. */
interface FormatCluster extends Cluster<Part> {
  readonly vertices: number;
  readonly corners: number;
  /** The bytes of each attribute. */
  readonly widths: ReadonlyMap<string, number>;
  /** The bytes of one morph target for one vertex. */
  readonly targetWidth: number;
  readonly morphing: Morphing;
  readonly doubleSided: boolean;
  readonly allowsBackFaces: boolean;
  readonly allowsFlatNormals: boolean;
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

function priced(cluster: Omit<FormatCluster, 'bytes'>): FormatCluster {
  const { vertices, corners, widths, targetWidth, morphing } = cluster;
  const vertexBytes = sum(widths.values(), (bytes) => bytes) + targetWidth * morphing.curves.size;
  return { ...cluster, bytes: vertices * vertexBytes + corners * indexBytes(vertices) };
}

function clusterOf(parts: Part[], morphing: Morphing): FormatCluster {
  const [first] = parts;
  const { attributes, targets } = first.geometry;
  return priced({
    first,
    size: parts.length,
    vertices: sum(parts, ({ geometry }) => geometry.count),
    corners: sum(parts, ({ geometry }) => geometry.indices.length),
    widths: new Map(Object.entries(attributes).map(([name, stream]) => [name, bytesOfFormat(stream)])),
    targetWidth: Math.max(
      0,
      max(targets, (target) => sum(Object.values(target), bytesOfFormat)),
    ),
    morphing,
    doubleSided: first.material.doubleSided,
    // Renderers draw a see-through double-sided mesh in two passes, and disagree on derived tangents for its back.
    allowsBackFaces: parts.every(({ material }) => !material.isSeeThrough && material.tangents !== 'derived'),
    // Only a shader can keep normals flat while a mesh deforms; and points and lines without normals are unlit.
    allowsFlatNormals: first.draw.topology === 'triangles' && !targets.length && !parts.some(isSkinned),
  });
}

/** The reason why `own` cannot join another cluster, given that cluster's name. */
type FormatObstacle = (otherName: string) => Reason;

function findObstacle(own: FormatCluster, other: FormatCluster, isCharacter: boolean): FormatObstacle | undefined {
  const clash = findMorphClash(own.morphing, other.morphing);
  if (clash) return (name) => ({ code: 'morph', message: `Its blend shapes ${clash} ${name}.` });
  if (!isCharacter && !own.morphing.curves.size !== !other.morphing.curves.size) {
    return (name) => ({
      code: 'morph',
      message: `Of it and ${name} only one has blend shapes, and merging would make a static mesh deform.`,
    });
  }

  const flat = [own, other].filter(({ widths }) => !widths.has('NORMAL'));
  if (flat.length === 1 && !flat[0].allowsFlatNormals) {
    return (name) => ({
      code: 'attributes',
      message: `Of it and ${name} only one has normals, and the other's cannot be worked out in advance.`,
    });
  }

  if (own.doubleSided === other.doubleSided) return undefined;
  const { allowsBackFaces, corners } = own.doubleSided ? own : other;
  if (allowsBackFaces && corners / 3 <= TRIANGLES_PER_DRAW) return undefined;
  const cause = allowsBackFaces
    ? `would add ${formatCount(corners / 3)} triangles to save a draw, where ${formatCount(TRIANGLES_PER_DRAW)} are allowed`
    : 'would not look the same';
  return (name) => ({
    code: 'sides',
    message: `It cannot join ${name}: back faces for the double-sided parts ${cause}.`,
  });
}

function join(a: FormatCluster, b: FormatCluster): FormatCluster {
  const widths = new Map(a.widths);
  for (const [name, bytes] of b.widths) widths.set(name, Math.max(bytes, widths.get(name) ?? 0));
  const doubleSided = a.doubleSided && b.doubleSided;
  const copiesOf = (own: FormatCluster): number => (own.doubleSided && !doubleSided ? 2 : 1);
  const verticesOf = (own: FormatCluster): number =>
    widths.has('NORMAL') && !own.widths.has('NORMAL') ? own.corners : own.vertices;
  return priced({
    first: a.first,
    size: a.size + b.size,
    vertices: sum([a, b], (own) => copiesOf(own) * verticesOf(own)),
    corners: sum([a, b], (own) => copiesOf(own) * own.corners),
    widths,
    targetWidth: Math.max(a.targetWidth, b.targetWidth),
    morphing: joinMorphing(a.morphing, b.morphing),
    doubleSided,
    allowsBackFaces: a.allowsBackFaces && b.allowsBackFaces,
    allowsFlatNormals: a.allowsFlatNormals && b.allowsFlatNormals,
  });
}

/** Ranks the merges of vertex formats within each group. */
export function rankFormatMerges({ model, scene }: Survey, groups: readonly (readonly Part[])[]): FormatRanking {
  const tracksOf = weightTracksByNode(scene);
  const merges: Merge<Part>[] = [];
  const formatOf = new Map<Draw, Part>();
  const finalClusters: { cluster: FormatCluster; isCharacter: boolean }[] = [];

  for (const group of groups) {
    const formats = group.length > 1 ? [...groupBy(group, formatKeyOf).values()] : [];
    if (formats.length < 2) continue;
    for (const parts of formats) for (const part of parts) formatOf.set(part.draw, parts[0]);
    const clusters = sortBy(
      formats.map((parts) => clusterOf(parts, readMorphing(model, parts[0], tracksOf.get(parts[0].draw.node)))),
      ({ doubleSided }) => Number(doubleSided),
      ({ morphing }) => morphing.curves.size,
      ({ bytes }) => bytes,
      ({ widths, morphing }) => [...widths, ...morphing.curves.values()].join(),
      ({ first }) => first.draw.world.join(),
    );
    const isCharacter = group.some(isSkinned);
    const ranked = mergeCheapestFirst<Part, FormatCluster>(clusters, (a, b) =>
      findObstacle(a, b, isCharacter) ? undefined : { cluster: join(a, b), draws: 1 },
    );
    for (const merge of ranked.merges) merges.push(merge);
    for (const cluster of ranked.clusters) finalClusters.push({ cluster, isCharacter });
  }

  const rootOf = linkedSets(merges.map(({ joins }) => joins));
  const byRoot = new Map(finalClusters.map((final) => [rootOf(final.cluster.first), final]));
  const keyOf = (part: Part): (typeof finalClusters)[number] | undefined =>
    byRoot.get(rootOf(formatOf.get(part.draw)!));
  const explain: Divider['explain'] = ({ parts: [own] }, { parts: [other] }, otherName) =>
    findObstacle(keyOf(own)!.cluster, keyOf(other)!.cluster, keyOf(own)!.isCharacter)?.(otherName) ?? {
      code: 'attributes',
      message: `It has another vertex format than ${otherName}, among too many formats to try every pair.`,
    };
  return {
    merges,
    formatOf,
    divider: { keyOf, explain, ordinariness: ({ geometry }) => Number(!geometry.targets.length) },
  };
}
