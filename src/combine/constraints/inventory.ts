import type { Geometry } from '../../gltf/geometry';
import { NO_NODE } from '../../gltf/hierarchy';
import { isAvatar, type Primitive } from '../../gltf/model';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import { type Takes, takesOf } from '../../report/targets';
import type { Draw, Scene } from '../../scene/draws';
import { type ResolvedMaterial, resolveMaterials } from '../../scene/materials';
import type { Survey } from '../../scene/survey';
import { cached, distinct } from '../../util/collections';
import type { CombineOptions, Selection } from '../options';
import { alphaRequests, asRequested } from '../requests';
import { type Constraints, findConstraints } from './constraints';
import { findOrdered } from './order';
import type { FreeDraw } from './parts';
import { cutForCells } from './pieces';
import { findTints } from './tints';

/** The draws of a model, sorted by whether Combine may change them. Plans that fold or repeat otherwise share it. */
export interface Inventory {
  /** Of the model with the materials that the options ask for. */
  readonly survey: Survey;
  readonly takes: Takes;
  readonly constraints: Constraints;
  readonly free: readonly FreeDraw[];
  readonly pinned: readonly { readonly draw: Draw; readonly reason: Reason }[];
  /** Primitives that draw nothing. */
  readonly empty: readonly Draw[];
  /** Those of the nodes that the user asked to leave out. */
  readonly removed: readonly Draw[];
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

/** Sets below one that is sampled stay, since they are numbered without gaps. */
function withoutSpareSets({ textures }: ResolvedMaterial, geometry: Geometry): Geometry {
  const lastSampled = Math.max(0, ...textures.map(({ mapping }) => mapping.texCoord));
  const isSpare = (name: string): boolean => Number(/^TEXCOORD_(\d+)$/.exec(name)?.[1]) > lastSampled;
  return {
    ...geometry,
    attributes: Object.fromEntries(Object.entries(geometry.attributes).filter(([name]) => !isSpare(name))),
  };
}

export function takeInventory(source: Survey, options: CombineOptions, selection: Selection = {}): Inventory {
  const survey = asRequested(source, options);
  const { model, scene } = survey;
  const takes = takesOf(options.target, isAvatar(model.json));
  const constraints = findConstraints(model, scene, options, selection);
  const materials = resolveMaterials(survey, new Set(constraints.materials.keys()));

  const pinned: Inventory['pinned'][number][] = [];
  const [changeable, empty, removed]: Draw[][] = [[], [], []];
  for (const draw of scene.draws) {
    const reason =
      constraints.pinned.get(draw.node) ?? (!('POSITION' in draw.primitive.attributes) && REASONS.noPositions);
    if (model.removed?.has(model.json.nodes[draw.node])) removed.push(draw);
    else if (reason) pinned.push({ draw, reason });
    else (draw.corners ? changeable : empty).push(draw);
  }

  const materialOf = ({ index }: Draw): ResolvedMaterial => materials[index];
  const tints = findTints(survey, options.atlas && takes.vertexTints ? distinct(changeable, materialOf) : []);
  const trimmed = new Map<Primitive, Geometry>();
  const whole = changeable.map((draw): FreeDraw => {
    const [material, stored] = [materialOf(draw), survey.geometry(draw)];
    const dropsSets = options.secondUv === 'drop' && !material.isFixed;
    const geometry = dropsSets ? cached(trimmed, draw.primitive, () => withoutSpareSets(material, stored)) : stored;
    return { draw, geometry, material, ...tints.get(material) };
  });
  const free = cutForCells(survey, whole, constraints, options);
  const root = findRoot(scene, changeable, options.only.length > 0 || !!selection.onlyNodes?.length);
  const alpha = alphaRequests(model.json, options);
  const ordered = new Set(
    [...findOrdered(survey, materials)].filter(({ primitive }) => alpha[primitive.material ?? -1] !== 'merge'),
  );
  return { survey, takes, constraints, free, pinned, empty, removed, root, ordered };
}
