import { readFloats } from '../../gltf/accessors';
import type { Track } from '../../gltf/animation';
import { isObject, labelOf } from '../../gltf/model';
import { expressionKey } from '../../gltf/vrm';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import type { Survey } from '../../scene/survey';
import { cached, groupSome, range, sum } from '../../util/collections';
import type { Part, Parts } from '../constraints/parts';
import type { MorphTarget } from './types';

interface NodeTarget {
  /** Targets with one key become one. Only names match across nodes, and only where expressions drive them alike. */
  key: string;
  name: string | undefined;
  weight: number;
}

function nodeTargets({ model: { json }, links }: Survey, { draw, geometry }: Part): NodeTarget[] {
  const mesh = json.meshes[draw.mesh];
  // Unity's exporters put the names on the primitive.
  const lists = [mesh.extras, draw.primitive.extras].map((extras) => isObject(extras) && extras.targetNames);
  const names: unknown[] = lists.find(Array.isArray) ?? [];
  const weights = json.nodes[draw.node].weights ?? mesh.weights;
  return geometry.targets.map((_, target) => {
    const name = typeof names[target] === 'string' ? names[target] : undefined;
    const isUnique = name !== undefined && names.indexOf(name) === target;
    return {
      key: isUnique ? `"${name}"${expressionKey(links, draw.node, target)}` : `${draw.node} ${target}`,
      name,
      weight: weights?.[target] ?? 0,
    };
  });
}

/** The morph targets of a batch, in order of first appearance. */
export function mergeMorphTargets(survey: Survey, parts: Parts): MorphTarget[] {
  const morphing = groupSome(parts, ({ draw, geometry }) => (geometry.targets.length ? draw.node : undefined));
  const targets = new Map<string, MorphTarget & { sources: Map<number, number> }>();
  const owners = new Map<string, number>();
  for (const [node, [part]] of morphing) {
    nodeTargets(survey, part).forEach(({ key, name, weight }, target) => {
      // Once other parts' targets are mixed in, an index no longer identifies one, and a name may not.
      const isClear = name === undefined ? morphing.size === 1 : cached(owners, name, () => node) === node;
      const label = isClear ? name : `${labelOf(survey.model.json.nodes[node], 'node', node)}.${name ?? target}`;
      cached(targets, key, () => ({ name: label, weight, sources: new Map() })).sources.set(node, target);
    });
  }
  return [...targets.values()];
}

/** The morph targets of some parts, and what drives them. */
export interface Morphing {
  /** For each target: its default weight, and its curve in each clip. */
  readonly curves: ReadonlyMap<string, string>;
  /** For each clip that drives the parts: how it interpolates. */
  readonly clips: ReadonlyMap<number, string>;
  /** The length of each accessor of key times. A merged track has a weight for every target at every time. */
  readonly keyTimes: ReadonlyMap<number, number>;
}

export function readMorphing(survey: Survey, part: Part, tracks: Track[] = []): Morphing {
  const { model } = survey;
  const targets = nodeTargets(survey, part);
  const curves = new Map(targets.map(({ key, weight }) => [key, String(weight)]));
  const [clips, keyTimes] = [new Map<number, string>(), new Map<number, number>()];
  for (const { clip, sampler } of targets.length ? tracks : []) {
    const { interpolation = 'LINEAR' } = sampler;
    const [times, values] = [readFloats(model, sampler.input), readFloats(model, sampler.output)];
    // Linear and stepped tracks can be resampled at each other's key times without loss; splines need the same times.
    clips.set(clip, interpolation === 'CUBICSPLINE' ? times.join() : interpolation);
    keyTimes.set(sampler.input, times.length);
    targets.forEach(({ key, weight }, target) => {
      const curve = range(Math.floor(values.length / targets.length)).map(
        (row) => values[row * targets.length + target],
      );
      if (curve.some((value) => value !== Math.fround(weight)))
        curves.set(key, `${curves.get(key)} ${clip}: ${times} = ${curve}`);
    });
  }
  return { curves, clips, keyTimes };
}

export function joinMorphing(a: Morphing, b: Morphing): Morphing {
  const union = <K, V>(first: ReadonlyMap<K, V>, second: ReadonlyMap<K, V>): Map<K, V> =>
    new Map([...first, ...second]);
  return { curves: union(a.curves, b.curves), clips: union(a.clips, b.clips), keyTimes: union(a.keyTimes, b.keyTimes) };
}

/** Tracks are in no budget, so merging may add only this many weights to them: a mebibyte. */
const MOST_ADDED_WEIGHTS = 2 ** 18;

/** Why two sets of morph targets cannot be one, as a function of the other's name. */
export function findMorphClash(a: Morphing, b: Morphing): ((otherName: string) => Reason) | undefined {
  const disagree = <K>(first: ReadonlyMap<K, string>, second: ReadonlyMap<K, string>): boolean =>
    [...second].some(([key, value]) => (first.get(key) ?? value) !== value);
  if (disagree(a.curves, b.curves)) return REASONS.otherCurves;
  if (disagree(a.clips, b.clips)) return REASONS.otherInterpolation;
  // A track sets every weight of its mesh, so it would fight with another clip, or a script, that a game plays with it.
  const clipsOf = ({ clips }: Morphing): string => [...clips.keys()].sort().join();
  if (a.curves.size && b.curves.size && clipsOf(a) !== clipsOf(b)) return REASONS.otherClips;
  const weightsOf = ({ curves, keyTimes }: Morphing): number =>
    curves.size * sum(keyTimes.values(), (length) => length);
  const added = weightsOf(joinMorphing(a, b)) - weightsOf(a) - weightsOf(b);
  return added > MOST_ADDED_WEIGHTS ? REASONS.longTracks : undefined;
}
