import { groupBy, range, unique } from '../util/collections';
import { asFloats, elementAt, readAccessor, readFloats } from './accessors';
import { type Animation, extensionOf, type Gltf, type Model, type Node } from './model';

export interface Track {
  clip: number;
  channel: Animation['channels'][number];
  sampler: Animation['samplers'][number];
  node: number;
  path: string;
}

export const ANIMATION_POINTER = 'KHR_animation_pointer';

/** Every channel that drives a node's transform or morph weights, whether directly or through a pointer. */
export function nodeTracks(json: Gltf): Track[] {
  const tracks: Track[] = [];
  json.animations.forEach(({ channels, samplers }, clip) => {
    for (const channel of channels) {
      const pointer = extensionOf<{ pointer: string }>(channel.target, ANIMATION_POINTER)?.pointer;
      const match = pointer && /^\/nodes\/(\d+)\/(translation|rotation|scale|weights)$/.exec(pointer);
      const [node, path] = match ? [Number(match[1]), match[2]] : [channel.target.node, channel.target.path];
      if (node !== undefined) tracks.push({ clip, channel, sampler: samplers[channel.sampler], node, path });
    }
  });
  return tracks;
}

export function restValue(node: Node, path: string): number[] {
  if (path === 'rotation') return node.rotation ?? [0, 0, 0, 1];
  return path === 'scale' ? (node.scale ?? [1, 1, 1]) : (node.translation ?? [0, 0, 0]);
}

/** Exporters that sample every object write tracks that only repeat the rest pose. */
function holdsRestPose(model: Model, { sampler, node, path }: Track): boolean {
  const target = model.json.nodes[node];
  if (target.matrix) return false;
  const rest = restValue(target, path);
  const isCubic = sampler.interpolation === 'CUBICSPLINE';
  const tolerance = 1e-6 * Math.hypot(...rest);
  const values = readFloats(model, sampler.output);
  const holds = (sign: number): boolean =>
    values.every((value, i) => {
      const isTangent = isCubic && Math.floor(i / rest.length) % 3 !== 1;
      return Math.abs(value - (isTangent ? 0 : sign * rest[i % rest.length])) <= tolerance;
    });
  return holds(1) || (path === 'rotation' && holds(-1));
}

/** The nodes whose own transform some clip changes. */
export function movingNodes(model: Model, tracks: Track[]): Set<number> {
  const moving = new Set<number>();
  for (const track of tracks) {
    if (track.path !== 'weights' && !moving.has(track.node) && !holdsRestPose(model, track)) moving.add(track.node);
  }
  return moving;
}

/** Removes tracks, and the samplers that only they used. */
export function removeTracks(json: Gltf, tracks: Track[]): void {
  for (const [clip, own] of groupBy(tracks, (track) => track.clip)) {
    const animation = json.animations[clip];
    const removed = new Set(own.map(({ channel }) => channel));
    animation.channels = animation.channels.filter((channel) => !removed.has(channel));
    const places = new Map(
      unique(animation.channels.map(({ sampler }) => sampler)).map((sampler, place) => [sampler, place]),
    );
    animation.samplers = [...places.keys()].map((sampler) => animation.samplers[sampler]);
    for (const channel of animation.channels) channel.sampler = places.get(channel.sampler)!;
  }
}

/** Curves that went through other exports agree about this well. */
const SAME_KEY = 1e-4;

export function isSameCurve(model: Model, a: Track['sampler'], b: Track['sampler']): boolean {
  const isSame = (first: number, second: number): boolean => {
    const [x, y] = [readFloats(model, first), readFloats(model, second)];
    const agrees = (at: number, sign: number): boolean =>
      Math.abs(x[at] - sign * y[at]) <= SAME_KEY * Math.max(1, Math.abs(x[at]));
    // A quaternion and its negative are one rotation.
    const isRotation = model.json.accessors[first].type === 'VEC4';
    const isNegated = (at: number): boolean => isRotation && range(4).every((part) => agrees(at - (at % 4) + part, -1));
    return x.length === y.length && x.every((_, at) => agrees(at, 1) || isNegated(at));
  };
  return (
    (a.interpolation ?? 'LINEAR') === (b.interpolation ?? 'LINEAR') &&
    isSame(a.input, b.input) &&
    isSame(a.output, b.output)
  );
}

/** A track's value at each key, without the tangents of a spline. Not for morph weights. */
export function keyValues(model: Model, { sampler }: Track): number[][] {
  const values = asFloats(readAccessor(model, sampler.output));
  const rows = range(values.count).filter((row) => sampler.interpolation !== 'CUBICSPLINE' || row % 3 === 1);
  return rows.map((row) => [...elementAt(values, row)]);
}
