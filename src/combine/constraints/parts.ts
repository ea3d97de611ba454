import { readFloats } from '../../gltf/accessors';
import { restValue } from '../../gltf/animation';
import type { Geometry } from '../../gltf/geometry';
import { NO_NODE } from '../../gltf/hierarchy';
import { LIMITS } from '../../gltf/limits';
import { determinant, IDENTITY, keepsAngles, localMatrix, multiply, scalesOf, type Matrix } from '../../gltf/matrices';
import { labelOf, type Model } from '../../gltf/model';
import type { Reason, ReasonCode } from '../../report/summary';
import type { Draw, Scene } from '../../scene/draws';
import type { ResolvedMaterial } from '../../scene/materials';
import type { Survey } from '../../scene/survey';
import type { CombineOptions } from '../options';
import type { Constraints } from './constraints';

export interface TintedMaterial {
  readonly material: ResolvedMaterial;
  /** A colour factor that was taken out of the material, to go into vertex colours. */
  readonly tint?: number[];
}

/** A draw that Combine is free to change. */
export interface Part extends TintedMaterial {
  readonly draw: Draw;
  readonly geometry: Geometry;
  /** The nearest node above it that may move, or else the model's root. */
  readonly frame: number;
  /** Its transform from that frame. */
  readonly matrix: Matrix;
  /** The nearest node that may hide it. */
  readonly scope: number;
  /** Equal for parts that can go under one node, or into one skin. */
  readonly place: string | number;
  /** Why its place is not the model's still part. */
  readonly placeReason?: Reason;
}

/** Skinning turns normals with the plain matrix. Scale this uneven turns them by about a degree. */
const UNEVEN_SCALE = 0.03;

/** The node that merged meshes go under: the model's one root or, for a chosen part, the lowest node above all of it. */
export function findRoot({ parents, order }: Scene, draws: Draw[], isChosenPart: boolean): number {
  const below = new Uint32Array(parents.length);
  for (const { node } of draws) below[node]++;
  for (const node of order.toReversed()) if (parents[node] !== NO_NODE) below[parents[node]] += below[node];
  const holdsAll = (node: number): boolean => below[node] === draws.length;
  return (isChosenPart ? order.findLast(holdsAll) : order.find(holdsAll)) ?? NO_NODE;
}

function scalesEvenly(model: Model, node: number, output: number, isCubic: boolean): boolean {
  const rest = restValue(model.json.nodes[node], 'scale');
  const values = readFloats(model, output);
  for (let at = isCubic ? 3 : 0; at < values.length; at += isCubic ? 9 : 3) {
    const ratios = rest.map((part, axis) => values[at + axis] / part);
    if (!(Math.min(...ratios) >= Math.max(...ratios) * (1 - UNEVEN_SCALE) - 1e-6 && Math.min(...ratios) >= 0))
      return false;
  }
  return true;
}

/** The nodes whose motion away from the rest pose keeps angles, so that a skin shades them as a node would. */
function findFoldable(model: Model, { order, parents, world, tracks, moving, joints }: Scene): Set<number> {
  const distorted = new Set(
    tracks.flatMap(({ node, path, sampler }) =>
      path === 'scale' &&
      moving.has(node) &&
      !scalesEvenly(model, node, sampler.output, sampler.interpolation === 'CUBICSPLINE')
        ? [node]
        : [],
    ),
  );
  const foldable = new Set([NO_NODE]);
  for (const node of order) {
    const parent = parents[node];
    const turnsCleanly =
      !(moving.has(node) || joints.has(node)) || parent === NO_NODE || keepsAngles(world[parent], UNEVEN_SCALE);
    if (foldable.has(parent) && turnsCleanly && !distorted.has(node) && determinant(world[node]) !== 0)
      foldable.add(node);
  }
  return foldable;
}

/** Places from here on are single nodes; those below are frames. */
const SOLO_PLACES = LIMITS.elements;

/** The part, confined to its own node. */
export function solo(part: Omit<Part, 'place'>, placeReason: Reason): Part {
  return { ...part, place: part.draw.node + SOLO_PLACES, placeReason };
}

export function isSolo({ place }: Part): boolean {
  return typeof place === 'number' && place >= SOLO_PLACES;
}

const MORPHS_ODDLY: Reason = {
  code: 'morph',
  message: 'Its blend shapes change more than positions, normals and tangents.',
};
const THICK: Reason = {
  code: 'volume',
  message: 'Its material has a thickness, which scales with its node and so cannot be baked.',
};
const FLATTENED: Reason = {
  code: 'zero-scale',
  message: 'Its scale is zero, so it is hidden until something scales it up.',
};
const SHADES_DIFFERENTLY: Reason = {
  code: 'fold-look',
  message: 'It moves with uneven or mirroring scale, which would shade differently in a skin.',
};

const NO_JOINTS: Reason = { code: 'character', message: 'Its joints are not in the scene.' };
/** A scale this close to 1 changes no thickness that shows. */
const SAME_SCALE = 1e-3;

/** For each node of the scene: its frame, its scope, and its transform from that frame. */
function findFrames(
  { json }: Model,
  scene: Scene,
  constraints: Constraints,
  root: number,
): Pick<Part, 'frame' | 'scope' | 'matrix'>[] {
  const top = { frame: NO_NODE, scope: NO_NODE, matrix: IDENTITY };
  const frames = new Array<typeof top>(json.nodes.length);
  for (const node of scene.order) {
    const above = frames[scene.parents[node]] ?? top;
    const isAddressed = constraints.frames.has(node);
    const isFrame = isAddressed || node === root || scene.moving.has(node) || scene.joints.has(node);
    // What addresses a joint only moves it, unless the joint carries an extension of its own.
    const scope = isAddressed && (!scene.joints.has(node) || json.nodes[node].extensions) ? node : above.scope;
    frames[node] = isFrame
      ? { frame: node, scope, matrix: IDENTITY }
      : { frame: above.frame, scope, matrix: multiply(above.matrix, localMatrix(json.nodes[node])) };
  }
  return frames;
}

/** Why no transform can be baked into a part, where that is so. */
function whyUnbakeable({ draw, geometry, material, matrix }: Omit<Part, 'place'>): Reason | undefined {
  if (geometry.targets.some((target) => Object.keys(target).some((name) => !/^(POSITION|NORMAL|TANGENT)$/.test(name))))
    return MORPHS_ODDLY;
  if (draw.skin === undefined && determinant(matrix) === 0) return FLATTENED;
  if (draw.skin !== undefined && draw.skeleton === NO_NODE) return NO_JOINTS;
  if (!material.isThick) return undefined;
  const isRescaled =
    draw.mover !== NO_NODE ||
    draw.skin !== undefined ||
    scalesOf(matrix).some((scale) => Math.abs(scale - 1) > SAME_SCALE);
  return isRescaled ? THICK : undefined;
}

/** Decides, for each draw, what it moves with. `materials` has one entry for each of `draws`. */
export function placeParts(
  survey: Survey,
  draws: readonly Draw[],
  materials: readonly TintedMaterial[],
  constraints: Constraints,
  root: number,
  options: CombineOptions,
): Part[] {
  const { model, scene } = survey;
  const frames = findFrames(model, scene, constraints, root);
  const foldable = options.moving === 'fold' || options.attachments === 'fold' ? findFoldable(model, scene) : undefined;
  const about = (code: ReasonCode, node: number, sentence: string): Reason => ({
    code,
    message: `${sentence} "${labelOf(model.json.nodes[node], 'node', node)}".`,
  });

  return draws.map((draw, i): Part => {
    const { node, skeleton, mover } = draw;
    const { frame, scope, matrix } = frames[node];
    const { material, tint } = materials[i];
    const at = (place: Part['place'], placeReason?: Reason): Part => ({
      draw,
      geometry: survey.geometry(draw),
      material,
      tint,
      frame,
      scope,
      matrix,
      place,
      placeReason,
    });
    const inFrame = at(frame, constraints.frames.get(frame));

    const confined = constraints.solo.get(node) ?? whyUnbakeable(inFrame);
    if (confined) return solo(inFrame, confined);
    if (draw.skin !== undefined)
      return at(
        `skin ${skeleton} ${scope} ${draw.mirrored}`,
        about('character', skeleton, 'It is skinned to the skeleton'),
      );
    if (skeleton !== NO_NODE) {
      if (options.attachments === 'keep')
        return solo(inFrame, about('attachment', frame, 'It stays swappable, on the bone'));
      return foldable!.has(frame)
        ? at(`skin ${skeleton} ${scope} false`, about('attachment', frame, 'It hangs on the bone'))
        : solo(inFrame, SHADES_DIFFERENTLY);
    }
    if (mover === NO_NODE) return inFrame;
    const moves = (frame !== mover && inFrame.placeReason) || about('moving', mover, 'It moves with');
    if (options.moving === 'keep') return at(frame, moves);
    return foldable!.has(frame) ? at(`moving ${scope}`, moves) : at(frame, SHADES_DIFFERENTLY);
  });
}
