// Rewrites a file's transforms, tracks and inverse bind matrices in the skeleton's frames.

import { quat } from 'gl-matrix';
import { addAccessor, asFloats, elementAt, floatStream, readAccessor } from '../../gltf/accessors';
import { keyValues, restValue, type Track } from '../../gltf/animation';
import { detachContent } from '../../gltf/graft';
import {
  compose,
  decompose,
  hasShear,
  IDENTITY,
  invert,
  keepsAngles,
  localMatrix,
  type Matrix,
  meanScaleOf,
  multiply,
  nearlyEqual,
  positionOf,
  relativeTo,
  type Transform,
  transformPoint,
  transformVector,
  withoutPosition,
} from '../../gltf/matrices';
import { labelOf, type Model, modelError, type Node } from '../../gltf/model';
import { addInverseBinds, jointsOf } from '../../gltf/skins';
import { lengthOf } from '../../gltf/vectors';
import { clamp, groupBy, max, range, sum } from '../../util/collections';
import { moveCollider } from './avatars';
import type { Source } from './concatenate';
import type { Fit, RestPose } from './fit';
import type { Skeleton } from './match';
import type { Files, Rig } from './rigs';

/** A node's transform L becomes   before * L * after. */
interface Change {
  readonly before: Matrix;
  readonly after: Matrix;
}

/** A change this small is the rounding of two exports. Leaving it out keeps their data as it was. */
const NO_CHANGE = 1e-5;

const orIdentity = (matrix: Matrix, reach: number): Matrix => {
  const isStill = nearlyEqual(IDENTITY, withoutPosition(matrix), NO_CHANGE);
  return isStill && lengthOf(positionOf(matrix)) <= NO_CHANGE * reach ? IDENTITY : matrix;
};

function transformOf(node: Node): Transform {
  if (node.matrix) return decompose(node.matrix);
  const [translation, rotation, scale] = ['translation', 'rotation', 'scale'].map((path) => restValue(node, path));
  return { translation, rotation, scale };
}

type Converter = (value: number[], isTangent: boolean) => number[];

/** Where both sides of a change keep angles, each part of a transform converts on its own, and linearly, as splines need. */
function convertersOf({ before, after }: Change, rest: Transform): Record<keyof Transform, Converter> {
  const [first, last] = [before, after].map((matrix) => decompose(matrix).rotation);
  const offset = transformVector(compose(undefined, rest.rotation, rest.scale), positionOf(after));
  const axes = compose(undefined, last);
  const gain = meanScaleOf(before) * meanScaleOf(after);
  return {
    translation: (value, isTangent) =>
      isTangent
        ? transformVector(before, value)
        : transformPoint(
            before,
            value.map((part, axis) => part + offset[axis]),
          ),
    rotation: (value) => quat.multiply([0, 0, 0, 1], quat.multiply([0, 0, 0, 1], first, value), last) as number[],
    scale: (value) => range(3).map((axis) => gain * sum(range(3), (from) => axes[4 * axis + from] ** 2 * value[from])),
  };
}

/** Whether the parts, converted one by one, still make the converted whole, at rest and at every key. */
function isSeparable({ model, tracks }: Files, node: number, change: Change): boolean {
  const rest = transformOf(model.json.nodes[node]);
  const convert = convertersOf(change, rest);
  const holds = ({ translation, rotation, scale }: Transform): boolean =>
    nearlyEqual(
      multiply(multiply(change.before, compose(translation, rotation, scale)), change.after),
      compose(convert.translation(translation, false), convert.rotation(rotation, false), convert.scale(scale, false)),
      MOST_SHEAR,
    );
  const isPlain = keepsAngles(change.before) && keepsAngles(change.after) && !lengthOf(positionOf(change.after));
  const doubtful = (tracks.get(node) ?? []).filter(({ path }) => !isPlain || path === 'scale');
  return (
    holds(rest) &&
    doubtful.every((track) =>
      keyValues(model, track).every((value) => !value.some(Boolean) || holds({ ...rest, [track.path]: value })),
    )
  );
}

/** Rigs squash bones slightly and unevenly, which other axes can hold only to about this share. */
const MOST_SHEAR = 0.02;

function convertTrack(model: Model, { clip, channel, sampler, path }: Track, convert: Converter): void {
  const values = asFloats(readAccessor(model, sampler.output));
  const output = new Float32Array(values.count * values.size);
  for (let row = 0; row < values.count; row++) {
    const isTangent = sampler.interpolation === 'CUBICSPLINE' && row % 3 !== 1;
    output.set(convert([...elementAt(values, row)], isTangent), row * values.size);
  }
  // Other channels may share the sampler.
  const converted = { ...sampler, output: addAccessor(model, floatStream(output, path === 'rotation' ? 4 : 3)) };
  channel.sampler = model.json.animations[clip].samplers.push(converted) - 1;
}

function convertNode(files: Files, rig: Rig, index: number, change: Change): void {
  const { model, tracks } = files;
  const node = model.json.nodes[index];
  const rest = transformOf(node);
  if (!isSeparable(files, index, change)) {
    const whole = multiply(multiply(change.before, localMatrix(node)), change.after);
    if (tracks.has(index) || hasShear(whole, MOST_SHEAR)) {
      const cause = `its node "${labelOf(node, 'node', index)}" is scaled unevenly or turns about another point`;
      throw modelError(
        rig.source,
        `${cause}, which the skeleton's axes cannot express. Apply its transform before export.`,
      );
    }
    return void Object.assign(node, { matrix: undefined }, decompose(whole));
  }
  const convert = convertersOf(change, rest);
  node.matrix = undefined;
  for (const path of ['translation', 'rotation', 'scale'] as const)
    Object.assign(node, { [path]: convert[path](rest[path], false) });
  // The validator allows no part past 1, even by rounding.
  node.rotation = node.rotation!.map((part) => clamp(part, -1, 1));
  for (const track of tracks.get(index) ?? []) convertTrack(model, track, convert[track.path as keyof Transform]);
}

function convertSkin(model: Model, skin: number, frames: Fit['frames']): void {
  const joints = jointsOf(model, skin);
  if (joints.every(({ node }) => (frames.get(node) ?? IDENTITY) === IDENTITY)) return;
  const inverseBinds = joints.map(({ node, inverseBind }) => relativeTo(frames.get(node) ?? IDENTITY, inverseBind));
  model.json.skins[skin].inverseBindMatrices = addInverseBinds(model, inverseBinds);
}

export function convertRig(files: Files, skeleton: Skeleton, pose: RestPose, fit: Fit): void {
  const { model, parents, world } = files;
  const { json } = model;
  const { rig, placement } = fit;
  const reach = max(rig.all, (node) => lengthOf(positionOf(world[node])));
  const reachAt = (node: number): number => reach / Math.abs(meanScaleOf(world[node] ?? IDENTITY));
  const frames = new Map([...fit.frames].map(([node, frame]) => [node, orIdentity(frame, reachAt(node))]));
  // A bone that is a little off its match turns about the match's point; only what is bound to it keeps the offset.
  const isOnBone = (node: number): boolean => skeleton.isBone(node) && pose.restOf(node)!.node !== node;
  const worldOf = (node: number): Matrix => pose.restOf(node)?.world ?? IDENTITY;

  for (const node of rig.all) {
    const [parent, frame] = [parents[node], frames.get(node)!];
    const { skin, children } = json.nodes[node];
    if (skin !== undefined && !children && !files.joints.has(node)) continue;
    const parentFrame = frames.get(parent) ?? invert(placement)!;
    const fromParent = relativeTo(
      isOnBone(node) && isOnBone(parent) ? withoutPosition(parentFrame) : parentFrame,
      IDENTITY,
    );
    // The skeleton may have bones between the two that the file leaves out.
    const between = relativeTo(worldOf(parents[skeleton.resolve(node)]), worldOf(parent));
    const before = orIdentity(multiply(between, fromParent), reachAt(parent));
    const after = orIdentity(isOnBone(node) ? withoutPosition(frame) : frame, reachAt(node));
    if (before !== IDENTITY || after !== IDENTITY) convertNode(files, rig, node, { before, after });
    if (frame !== IDENTITY) detachContent(model, node, decompose(relativeTo(frame, IDENTITY)) as Node);
  }
  const nodes = new Set(rig.all);
  json.skins.forEach(({ joints }, skin) => nodes.has(joints[0]) && convertSkin(model, skin, frames));
  for (const collider of rig.source.colliders) {
    const frame = frames.get(collider.node) ?? IDENTITY;
    if (frame !== IDENTITY) moveCollider(collider, relativeTo(frame, IDENTITY));
  }
}

/** Gives each bone the transform of the file that decided it. Returns that file, for the bones where files disagree. */
export function settleRestPose({ model, tracks }: Files, skeleton: Skeleton, { rests }: RestPose): Map<number, Source> {
  const { nodes } = model.json;
  const deciders = new Map<number, Source>();
  for (const [bone, aliases] of groupBy(skeleton.aliases.keys(), (node) => skeleton.resolve(node))) {
    const { rig, node: decided } = rests.get(bone)!;
    const differs = (node: number): boolean => !nearlyEqual(localMatrix(nodes[bone]), localMatrix(nodes[node]));
    if (aliases.some(differs)) deciders.set(bone, rig.source);
    // A node that a clip drives may have no matrix.
    const needsParts = nodes[bone].matrix && aliases.some((node) => tracks.has(node));
    if (decided !== bone || needsParts) Object.assign(nodes[bone], { matrix: undefined }, transformOf(nodes[decided]));
  }
  return deciders;
}
