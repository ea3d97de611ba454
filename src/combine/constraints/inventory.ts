import { NO_NODE } from '../../gltf/hierarchy';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import type { Draw, Scene } from '../../scene/draws';
import { resolveMaterials, type ResolvedMaterial } from '../../scene/materials';
import type { Survey } from '../../scene/survey';
import { distinct } from '../../util/collections';
import type { CombineOptions, Selection } from '../options';
import { findConstraints, type Constraints } from './constraints';
import { findOrdered } from './order';
import type { FreeDraw } from './parts';
import { findTints } from './tints';

/** The draws of a model, sorted by whether Combine may change them. Plans that fold or repeat otherwise share it. */
export interface Inventory {
  readonly survey: Survey;
  readonly constraints: Constraints;
  readonly free: readonly FreeDraw[];
  readonly pinned: readonly { readonly draw: Draw; readonly reason: Reason }[];
  /** Primitives that draw nothing. */
  readonly empty: readonly Draw[];
  /** See-through draws whose order shows. */
  readonly ordered: ReadonlySet<Draw>;
  /** The node whose name and pivot the model keeps. */
  readonly root: number;
}

/** The node that merged meshes go under: the model's one root or, for a chosen part, the lowest node above all of it. */
function findRoot({ parents, order }: Scene, free: Draw[], isChosenPart: boolean): number {
  const rigid = free.filter(({ skin }) => skin === undefined);
  const below = new Uint32Array(parents.length);
  for (const { node } of rigid) below[node]++;
  for (const node of order.toReversed()) if (parents[node] !== NO_NODE) below[parents[node]] += below[node];
  const holdsAll = (node: number): boolean => below[node] === rigid.length;
  return (isChosenPart ? order.findLast(holdsAll) : order.find(holdsAll)) ?? NO_NODE;
}

export function takeInventory(survey: Survey, options: CombineOptions, selection: Selection = {}): Inventory {
  const { model, scene } = survey;
  const constraints = findConstraints(model, scene, options, selection);
  const materials = resolveMaterials(model, scene.draws, survey.solids, new Set(constraints.materials.keys()));

  const pinned: Inventory['pinned'][number][] = [];
  const [changeable, empty]: Draw[][] = [[], []];
  for (const draw of scene.draws) {
    const reason =
      constraints.pinned.get(draw.node) ?? (!('POSITION' in draw.primitive.attributes) && REASONS.noPositions);
    if (reason) pinned.push({ draw, reason });
    else (draw.corners ? changeable : empty).push(draw);
  }

  const materialOf = ({ index }: Draw): ResolvedMaterial => materials[index];
  const tints = findTints(model, options.atlas ? distinct(changeable, materialOf) : []);
  const free = changeable.map((draw) => ({ draw, material: materialOf(draw), ...tints.get(materialOf(draw)) }));
  const root = findRoot(scene, changeable, options.only.length > 0 || !!selection.onlyNodes?.length);
  return { survey, constraints, free, pinned, empty, root, ordered: findOrdered(survey, materials) };
}
