import { weightTracksByNode } from '../../scene/draws';
import { formatBytes } from '../../util/format';
import type { Reason } from '../../report/summary';
import { bytesOfFormat, readFloats } from '../../gltf/accessors';
import { isObject, labelOf, type Model } from '../../gltf/model';
import type { GeometryBudget } from './budget';
import { best, cached, groupBy, max, sum } from '../../util/collections';
import type { Survey } from '../../scene/survey';
import { isOnOneNode, regroup } from './split';
import type { Group, Part, MorphTarget } from './types';

interface NodeShape {
  /** Shapes with one key become one. Only names match across nodes. */
  key: string;
  name: string | undefined;
  weight: number;
}

function nodeShapes({ json }: Model, { draw, geometry }: Part): NodeShape[] {
  const mesh = json.meshes[draw.mesh];
  // Unity's exporters put the names on the primitive.
  const names: unknown[] =
    [mesh.extras, draw.primitive.extras].map((extras) => isObject(extras) && extras.targetNames).find(Array.isArray) ??
    [];
  const weights = json.nodes[draw.node].weights ?? mesh.weights;
  return geometry.targets.map((_, target) => {
    const name = typeof names[target] === 'string' ? names[target] : undefined;
    return {
      key: name !== undefined && names.indexOf(name) === target ? `"${name}` : `${draw.node} ${target}`,
      name,
      weight: weights?.[target] ?? 0,
    };
  });
}

/** The blend shapes of a batch, in order of first appearance. */
export function mergeMorphTargets(model: Model, parts: Part[]): MorphTarget[] {
  const morphing = [
    ...groupBy(
      parts.filter(({ geometry }) => geometry.targets.length),
      ({ draw }) => draw.node,
    ).values(),
  ].map(([first]) => first);
  const morphTargets = new Map<string, MorphTarget>();
  for (const part of morphing) {
    const { node } = part.draw;
    nodeShapes(model, part).forEach(({ key, name, weight }, target) => {
      // Its index no longer identifies a nameless shape once other parts' shapes are mixed in.
      const label =
        name ?? (morphing.length > 1 ? `${labelOf(model.json.nodes[node], 'node', node)}.${target}` : undefined);
      cached(morphTargets, key, () => ({ name: label, weight, sources: new Map() })).sources.set(node, target);
    });
  }
  return [...morphTargets.values()];
}

/** Parts that would share one set of morph targets. */
interface Cluster {
  parts: Part[];
  vertices: number;
  /** The bytes of one target for one vertex. */
  width: number;
  /** How each shape is driven, and how each clip interpolates. Clusters merge only where these agree. */
  drivers: Map<string, string>;
  morphTargets: Set<string>;
  /** Each row of its weights tracks, as clip and time. A row holds a value for every shape. */
  rows: Set<string>;
}

function clusterOf(survey: Survey, parts: Part[], tracksOf: Map<number, Survey['scene']['tracks']>): Cluster {
  const { model } = survey;
  const morphTargets = nodeShapes(model, parts[0]);
  const drivers = new Map(morphTargets.map(({ key, weight }) => [key, String(weight)]));
  const rows = new Set<string>();
  for (const { clip, sampler } of (morphTargets.length && tracksOf.get(parts[0].draw.node)) || []) {
    const { interpolation = 'LINEAR' } = sampler;
    const [times, values] = [readFloats(model, sampler.input), readFloats(model, sampler.output)];
    // Linear and stepped tracks can be resampled at each other's key times without loss; splines need the same times.
    drivers.set(`clip ${clip}`, interpolation === 'CUBICSPLINE' ? times.join() : interpolation);
    for (const time of times)
      for (let row = interpolation === 'CUBICSPLINE' ? 3 : 1; row > 0; row--) rows.add(`${clip} ${time} ${row}`);
    morphTargets.forEach(({ key, weight }, target) => {
      const curve = values.filter((_, i) => i % morphTargets.length === target);
      if (curve.some((value) => value !== Math.fround(weight)))
        drivers.set(key, `${drivers.get(key)} ${clip}: ${times} = ${curve}`);
    });
  }
  const width = Math.max(
    0,
    max(parts, ({ geometry }) => max(geometry.targets, (target) => sum(Object.values(target), bytesOfFormat))),
  );
  return {
    parts,
    vertices: sum(parts, ({ geometry }) => geometry.count),
    width,
    drivers,
    rows,
    morphTargets: new Set(morphTargets.map(({ key }) => key)),
  };
}

const denseBytes = ({ vertices, width, morphTargets }: Cluster): number => vertices * width * morphTargets.size;

const unionSize = (a: Set<string>, b: Set<string>): number => a.size + sum(b, (key) => +!a.has(key));

/** The zeros that engines would hold if the two were one mesh; infinite where they cannot be. */
function weldingCost(a: Cluster, b: Cluster): number {
  for (const [key, driver] of b.drivers) if ((a.drivers.get(key) ?? driver) !== driver) return Infinity;
  return (
    (a.vertices + b.vertices) * Math.max(a.width, b.width) * unionSize(a.morphTargets, b.morphTargets) -
    denseBytes(a) -
    denseBytes(b)
  );
}

/** The bytes that their weights tracks would grow by. */
function trackCost(a: Cluster, b: Cluster): number {
  return (
    4 *
    Math.max(
      0,
      unionSize(a.rows, b.rows) * unionSize(a.morphTargets, b.morphTargets) -
        a.rows.size * a.morphTargets.size -
        b.rows.size * b.morphTargets.size,
    )
  );
}

function weld(a: Cluster, b: Cluster): void {
  for (const part of b.parts) a.parts.push(part);
  b.drivers.forEach((driver, key) => a.drivers.set(key, driver));
  b.morphTargets.forEach((key) => a.morphTargets.add(key));
  b.rows.forEach((row) => a.rows.add(row));
  Object.assign(a, { vertices: a.vertices + b.vertices, width: Math.max(a.width, b.width) });
}

/** Each cluster is compared with this many of those before it, which keeps the work linear. */
const NEIGHBOURS = 8;

function weldClusters(clusters: Cluster[], geometryBudget: GeometryBudget): Cluster[] {
  const welded: Cluster[] = [];
  // Those with few shapes come first: they weld cheaply, and must not find the wallet spent on a costly pair.
  for (const cluster of clusters.toSorted((a, b) => a.morphTargets.size - b.morphTargets.size)) {
    const host = best(welded.slice(-NEIGHBOURS), (other) => -weldingCost(other, cluster));
    const cost = host ? weldingCost(host, cluster) : Infinity;
    // The padding is stored sparsely, so it costs memory but no file space. Tracks are stored whole, and uncompressed.
    if (cost < Infinity && geometryBudget.trySpend(cost, trackCost(host, cluster) / geometryBudget.fileRatio))
      weld(host, cluster);
    else welded.push(cluster);
  }
  return welded;
}

const STAYS_STATIC: Reason = {
  code: 'morph',
  message: 'It has blend shapes, which would turn the static meshes into deforming ones.',
};

/** Keeps parts apart whose blend shapes clash, or would cost more as one mesh than the wallet holds. */
export function splitByShapes(groups: Group[], survey: Survey, geometryBudget: GeometryBudget): Group[] {
  const tracksOf = weightTracksByNode(survey.scene);
  return groups.flatMap((group) => {
    const { parts } = group;
    if (parts.every(({ geometry }) => !geometry.targets.length) || isOnOneNode(parts)) return group;
    const clusters = [
      ...groupBy(parts, ({ draw, geometry }) => (geometry.targets.length ? draw.node : -1)).values(),
    ].map((own) => clusterOf(survey, own, tracksOf));
    const isSkinned = parts.some(({ draw }) => draw.skin !== undefined);
    const plain = isSkinned ? [] : clusters.filter(({ morphTargets }) => !morphTargets.size);
    const welded = weldClusters(
      clusters.filter((cluster) => !plain.includes(cluster)),
      geometryBudget,
    );
    const placed = new Map(
      [...plain, ...welded].map((cluster) => [cluster.parts.sort((a, b) => a.draw.index - b.draw.index), cluster]),
    );
    return regroup(group, [...placed.keys()], (own) => {
      const cluster = placed.get(own)!;
      if (!cluster.morphTargets.size) return undefined;
      if (welded.length === 1) return STAYS_STATIC;
      const other = welded[welded[0] === cluster ? 1 : 0];
      const cost = weldingCost(other, cluster) + trackCost(other, cluster);
      const message =
        cost === Infinity
          ? "Its blend shapes are driven differently from another part's, under the same name or in the same clip."
          : `Its ${cluster.morphTargets.size} blend shapes would cost ${formatBytes(cost)} more in one mesh with the other parts, more than the budget has left.`;
      return { code: 'morph', message };
    });
  });
}
