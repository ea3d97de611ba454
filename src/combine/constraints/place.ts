import type { Draw, Scene } from '../../scene/draws';
import type { Reason } from '../../report/summary';
import { readFloats } from '../../gltf/accessors';
import { restValue } from '../../gltf/animation';
import { NO_NODE } from '../../gltf/hierarchy';
import { LIMITS } from '../../gltf/limits';
import { determinant, IDENTITY, keepsAngles, localMatrix, multiply, scalesOf, type Matrix } from '../../gltf/matrices';
import { labelOf, type Model } from '../../gltf/model';
import { cached } from '../../util/collections';
import type { Constraints } from './constraints';
import type { ResolvedMaterial } from '../../scene/materials';
import type { CombineOptions } from '../options';
import type { Survey } from '../../scene/survey';
import type { Part } from '../plan/types';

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

/** Confines a member to its own node. */
export function makeSolo(part: Part, reason: Reason): Part {
  part.frame = part.draw.node;
  part.matrix = IDENTITY;
  part.place = part.draw.node + SOLO_PLACES;
  part.reason = reason;
  return part;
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

/** Decides, for each draw, what it moves with. */
export function placeParts(
  survey: Survey,
  draws: Draw[],
  materials: ResolvedMaterial[],
  constraints: Constraints,
  root: number,
  options: CombineOptions,
): Part[] {
  const { model, scene } = survey;
  const { nodes } = model.json;
  const frames = new Int32Array(nodes.length);
  const scopes = new Int32Array(nodes.length);
  const matrices = new Array<Matrix>(nodes.length);
  for (const node of scene.order) {
    const parent = scene.parents[node];
    const isHeld = constraints.frames.has(node);
    const isFrame = node === root || isHeld || scene.moving.has(node) || scene.joints.has(node);
    frames[node] = isFrame ? node : parent === NO_NODE ? NO_NODE : frames[parent];
    scopes[node] =
      isHeld && (!scene.joints.has(node) || nodes[node].extensions)
        ? node
        : parent === NO_NODE
          ? NO_NODE
          : scopes[parent];
    matrices[node] = isFrame
      ? IDENTITY
      : multiply(parent === NO_NODE ? IDENTITY : matrices[parent], localMatrix(nodes[node]));
  }
  const foldable = options.moving === 'fold' || options.attachments === 'fold' ? findFoldable(model, scene) : undefined;
  const reasons = new Map<string, Reason>();
  const about = (code: Reason['code'], node: number, sentence: (name: string) => string): Reason =>
    cached(reasons, `${code} ${node}`, () => ({ code, message: sentence(labelOf(nodes[node], 'node', node)) }));

  const soloReason = ({ draw, material, matrix }: Part): Reason | undefined => {
    if (constraints.solo.has(draw.node)) return constraints.solo.get(draw.node);
    if (
      draw.primitive.targets?.some((target) =>
        Object.keys(target).some((name) => !/^(POSITION|NORMAL|TANGENT)$/.test(name)),
      )
    )
      return MORPHS_ODDLY;
    if (draw.skin === undefined && determinant(matrix) === 0) return FLATTENED;
    const isRescaled = (): boolean =>
      draw.mover !== NO_NODE || draw.skin !== undefined || scalesOf(matrix).some((scale) => Math.abs(scale - 1) > 1e-3);
    return material.isThick && isRescaled() ? THICK : undefined;
  };

  return draws.map((draw, i) => {
    const { node, skeleton } = draw;
    const [frame, scope] = [frames[node], scopes[node]];
    const part: Part = {
      draw,
      geometry: survey.geometry(draw),
      material: materials[i],
      frame,
      scope,
      matrix: matrices[node],
      place: frame,
      reason: undefined,
    };
    const alone = soloReason(part);
    if (alone) return makeSolo(part, alone);
    const joinSkin = (mirrored: boolean): Part =>
      Object.assign(part, {
        place: `skin ${skeleton} ${scope} ${mirrored}`,
        reason: about(
          'character',
          skeleton,
          (name) => `It is skinned to the skeleton "${name}", and each character is a draw of its own.`,
        ),
      });
    if (draw.skin !== undefined)
      return skeleton === NO_NODE
        ? makeSolo(part, { code: 'character', message: 'Its joints are not in the scene.' })
        : joinSkin(draw.mirrored);
    if (skeleton !== NO_NODE) {
      if (options.attachments === 'fold')
        return foldable!.has(frame) ? joinSkin(false) : makeSolo(part, SHADES_DIFFERENTLY);
      return makeSolo(
        part,
        about('attachment', frame, (name) => `It hangs on the bone "${name}", and stays swappable.`),
      );
    }
    part.reason = constraints.frames.get(frame);
    if (draw.mover === NO_NODE) return part;
    if (options.moving === 'keep')
      return Object.assign(part, { reason: about('moving', draw.mover, (name) => `It moves with "${name}".`) });
    if (!foldable!.has(frame)) return Object.assign(part, { reason: SHADES_DIFFERENTLY });
    return Object.assign(part, {
      place: `moving ${scope}`,
      reason: { code: 'moving', message: 'The moving parts are folded into a skin, apart from the still ones.' },
    });
  });
}
