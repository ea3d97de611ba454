import { readFloats } from '../../gltf/accessors';
import { restValue, type Track } from '../../gltf/animation';
import type { Geometry } from '../../gltf/geometry';
import { NO_NODE } from '../../gltf/hierarchy';
import { LIMITS } from '../../gltf/limits';
import { determinant, IDENTITY, keepsAngles, localMatrix, type Matrix, multiply, scalesOf } from '../../gltf/matrices';
import { labelOf, type Model } from '../../gltf/model';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import type { Draw, Scene } from '../../scene/draws';
import type { ResolvedMaterial } from '../../scene/materials';
import { varies } from '../../util/collections';
import type { CombineOptions } from '../options';
import type { Inventory } from './inventory';

/** A draw that Combine is free to change. */
export interface FreeDraw {
  readonly draw: Draw;
  readonly geometry: Geometry;
  readonly material: ResolvedMaterial;
  /** A colour factor that was taken out of the material, to go into vertex colours. */
  readonly tint?: number[];
  /** Set where it is one of several pieces of its draw, cut for cells: the corners that it has of that draw's. */
  readonly pieceCorners?: number;
}

/** A free draw, with what it moves with. */
export interface Part extends FreeDraw {
  /** The nearest node above it that may move, or else the model's root. */
  readonly frame: number;
  /** Its transform from that frame. */
  readonly matrix: Matrix;
  /** How many times the GPU draws it. */
  readonly instances: number;
  /** The nearest node that may hide it. */
  readonly scope: number;
  /** Equal for parts that can go under one node, or into one skin. */
  readonly place: string | number;
  /** Why its place is not the model's still part. */
  readonly placeReason?: Reason;
  /** Godot's hint that its batch must have. */
  readonly hint?: string;
  readonly cell?: number;
}

export type Parts = readonly Part[];

export const isSkinned = ({ draw }: Part): boolean => draw.skin !== undefined;
export const isPiece = ({ pieceCorners }: FreeDraw): boolean => pieceCorners !== undefined;
/** Pieces of one node do not count: each goes where its cell is. */
export const isOnOneNode = (parts: Parts): boolean => !varies(parts, ({ draw }) => draw.node) && !parts.some(isPiece);

/** Skinning turns normals with the plain matrix. Scale this uneven turns them by about a degree. */
const UNEVEN_SCALE = 0.03;

function scalesEvenly(model: Model, { node, sampler }: Track): boolean {
  const isCubic = sampler.interpolation === 'CUBICSPLINE';
  const rest = restValue(model.json.nodes[node], 'scale');
  const values = readFloats(model, sampler.output);
  for (let at = isCubic ? 3 : 0; at < values.length; at += isCubic ? 9 : 3) {
    const ratios = rest.map((part, axis) => values[at + axis] / part);
    if (!(Math.min(...ratios) >= Math.max(...ratios) * (1 - UNEVEN_SCALE) - 1e-6 && Math.min(...ratios) >= 0))
      return false;
  }
  return true;
}

/** The nodes whose motion away from the rest pose keeps angles, so that a skin shades them as a node would. */
function findFoldable(model: Model, { order, parents, world, tracks, moving, joints }: Scene): Set<number> {
  const scaling = tracks.filter(({ node, path }) => path === 'scale' && moving.has(node));
  const distorted = new Set(scaling.filter((track) => !scalesEvenly(model, track)).map(({ node }) => node));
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
export function solo(part: Part, placeReason: Reason): Part {
  return { ...part, place: part.draw.node + SOLO_PLACES, placeReason };
}

export function isSolo({ place }: Part): boolean {
  return typeof place === 'number' && place >= SOLO_PLACES;
}

/** A scale this close to 1 changes no thickness that shows. */
const SAME_SCALE = 1e-3;

/** For each node of the scene: its frame, its scope, and its transform from that frame. */
function findFrames({ survey, constraints, root }: Inventory): Pick<Part, 'frame' | 'scope' | 'matrix'>[] {
  const { scene } = survey;
  const { json } = survey.model;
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
function whyUnbakeable({ draw, geometry, material, matrix }: Part): Reason | undefined {
  if (geometry.targets.some((target) => Object.keys(target).some((name) => !/^(POSITION|NORMAL|TANGENT)$/.test(name))))
    return REASONS.morphsOddly;
  if (draw.skin === undefined && determinant(matrix) === 0) return REASONS.zeroScale;
  if (draw.skin !== undefined && draw.skeleton === NO_NODE) return REASONS.noJoints;
  if (!material.isThick) return undefined;
  const isScaled = scalesOf(matrix).some((scale) => Math.abs(scale - 1) > SAME_SCALE);
  return isScaled || draw.mover !== NO_NODE || draw.skin !== undefined ? REASONS.thick : undefined;
}

/** Decides, for each free draw, what it moves with. */
export function placeParts(inventory: Inventory, { moving, attachments }: CombineOptions): Part[] {
  const { survey, constraints } = inventory;
  const { model, scene } = survey;
  const frames = findFrames(inventory);
  const foldable = moving === 'fold' || attachments === 'fold' ? findFoldable(model, scene) : undefined;
  const nameOf = (node: number): string => labelOf(model.json.nodes[node], 'node', node);

  return inventory.free.map(({ draw, geometry, material, tint, pieceCorners }): Part => {
    const { node, skeleton, mover } = draw;
    const { frame, scope, matrix } = frames[node];
    const placeReason = constraints.frames.get(frame);
    const part: Part = {
      draw,
      material,
      tint,
      pieceCorners,
      geometry,
      frame,
      scope,
      matrix,
      instances: draw.instances ?? 1,
      place: frame,
      placeReason,
    };
    const at = (place: Part['place'], reason: Reason): Part => ({ ...part, place, placeReason: reason });

    const confined = constraints.solo.get(node) ?? whyUnbakeable(part);
    if (confined) return solo(part, confined);
    const hint = constraints.hints.get(node);
    if (hint && mover !== NO_NODE) return solo(part, REASONS.hint(hint));
    if (hint) return { ...at(`${frame} ${hint}`, REASONS.hint(hint)), hint };
    if (isSkinned(part)) return at(`skin ${skeleton} ${scope} ${draw.mirrored}`, REASONS.skinnedTo(nameOf(skeleton)));
    if (skeleton !== NO_NODE) {
      if (attachments === 'keep') return solo(part, REASONS.swappable(nameOf(frame)));
      if (!foldable!.has(frame)) return solo(part, REASONS.unfoldable);
      return at(`skin ${skeleton} ${scope} false`, REASONS.onBone(nameOf(frame)));
    }
    if (mover === NO_NODE) return part;
    const moves = (frame !== mover && placeReason) || REASONS.movesWith(nameOf(mover));
    if (moving === 'keep') return at(frame, moves);
    return foldable!.has(frame) ? at(`moving ${scope}`, moves) : at(frame, REASONS.unfoldable);
  });
}

export function trianglesDrawn({ geometry, instances }: Part): number {
  return (instances * geometry.indices.length) / 3;
}
