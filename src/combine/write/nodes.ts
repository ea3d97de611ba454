import { quat } from 'gl-matrix';
import { addAccessor, floatStream } from '../../gltf/accessors';
import { addNode, NO_NODE, sceneRoots } from '../../gltf/hierarchy';
import { compose, determinant, IDENTITY, multiply, scalesOf, type Matrix } from '../../gltf/matrices';
import { declareExtension, hasExtras, INSTANCING, labelOf, type Gltf, type Model, type Node } from '../../gltf/model';
import { visitReferences } from '../../gltf/references';
import type { Scene } from '../../scene/draws';
import { unique } from '../../util/collections';
import type { Batch, InstanceSet, Plan } from '../plan/types';

const MIRROR_X = [-1, 1, 1];

/** A skin's joints need a common root. Where they have none, their roots get one that changes no transform. */
function uniteRoots(json: Gltf, parents: Int32Array, joints: number[], tops: Map<number, number>): void {
  const topOf = (joint: number): number => {
    const path: number[] = [];
    let node = joint;
    while (!tops.has(node) && parents[node] !== NO_NODE) node = parents[path[path.push(node) - 1]];
    const top = tops.get(node) ?? node;
    for (const passed of path) tops.set(passed, top);
    return top;
  };
  const roots = sceneRoots(json);
  const needed = new Set(joints.map(topOf));
  if (needed.size < 2) return;
  const wrapper =
    roots.find((root) => root >= parents.length && json.nodes[root].children) ??
    addNode(json, { name: 'Joints', children: [] }, NO_NODE);
  for (const root of roots) if (needed.has(root)) json.nodes[wrapper].children!.push(root);
  json.scenes[json.scene ?? 0].nodes = roots.filter((root) => !needed.has(root));
}

export class SkinStore {
  private readonly tops = new Map<number, number>();

  constructor(
    private readonly model: Model,
    private readonly scene: Scene,
  ) {}

  add({ skin, parts }: Batch, dequantize: Matrix = IDENTITY): number {
    const { json } = this.model;
    const seen = new Set<number>();
    // A skin may list a node once, so a second inverse bind matrix goes on a child that sits exactly on it.
    const joints = skin!.joints.map(({ node }, place) =>
      seen.has(node)
        ? addNode(json, { name: `${labelOf(json.nodes[node], 'joint', node)}_bind${place}` }, node)
        : (seen.add(node), node),
    );
    uniteRoots(json, this.scene.parents, [...seen], this.tops);
    const matrices = Float32Array.from(
      skin!.joints.flatMap(({ inverseBind }) => {
        const matrix = multiply(inverseBind, dequantize);
        return [
          ...matrix.slice(0, 3),
          0,
          ...matrix.slice(4, 7),
          0,
          ...matrix.slice(8, 11),
          0,
          ...matrix.slice(12, 15),
          1,
        ];
      }),
    );
    const sources = unique(parts.map(({ draw }) => json.skins[draw.skin ?? -1]));
    const skeletons = unique(sources.map((skin) => skin?.skeleton));
    const { name, extras } = sources[0] ?? {};
    return (
      json.skins.push({
        name,
        extras,
        joints,
        skeleton: skeletons.length === 1 ? skeletons[0] : undefined,
        inverseBindMatrices: addAccessor(this.model, floatStream(matrices, 16)),
      }) - 1
    );
  }
}

/** Where a merged mesh's node goes, and its transform there. */
export function hostOf(
  { parents, world }: Scene,
  { skin, parts }: Batch,
  dequantize: Matrix | undefined,
): [parent: number, transform: Node] {
  const [{ draw, frame, scope }] = parts;
  if (!skin) return [frame, dequantize ? { translation: dequantize.slice(12, 15), scale: scalesOf(dequantize) } : {}];
  const parent = draw.skin === undefined ? scope : parents[draw.node];
  // A skinned mesh ignores its node's transform, but renderers still take the winding from it.
  const wasMirrored = draw.skin !== undefined && draw.mirrored;
  return [parent, wasMirrored === (parent !== NO_NODE && determinant(world[parent]) < 0) ? {} : { scale: MIRROR_X }];
}

export function addInstances(model: Model, { uses, mirrored }: InstanceSet): void {
  const [{ draw, frame }] = uses;
  const { json } = model;
  const [translations, rotations, scales] = [3, 4, 3].map((size) => new Float32Array(size * uses.length));
  const mirror = mirrored ? compose(undefined, undefined, MIRROR_X) : IDENTITY;
  uses.forEach(({ matrix: own }, i) => {
    // Not mat4.decompose: it gets the rotation wrong where the scale is uneven.
    const matrix = multiply(mirror, own);
    const scale = scalesOf(matrix);
    const rotation = quat.fromMat3(
      [0, 0, 0, 1],
      [0, 1, 2, 4, 5, 6, 8, 9, 10].map((at) => matrix[at] / scale[at >> 2]),
    );
    rotations.set(quat.normalize(rotation, rotation) as number[], 4 * i);
    translations.set(matrix.slice(12, 15), 3 * i);
    scales.set(scale, 3 * i);
  });
  const attributes = {
    TRANSLATION: addAccessor(model, floatStream(translations, 3)),
    ROTATION: addAccessor(model, floatStream(rotations, 4)),
    SCALE: addAccessor(model, floatStream(scales, 3)),
  };
  const { mesh } = json.nodes[draw.node];
  const name = `${json.meshes[mesh!].name || labelOf(json.nodes[draw.node], 'mesh', mesh!)}_instances${mirrored ? '_mirrored' : ''}`;
  addNode(
    json,
    { name, mesh, scale: mirrored ? MIRROR_X : undefined, extensions: { [INSTANCING]: { attributes } } },
    frame,
  );
  // Without the extension a viewer would show one instance, so it is required.
  declareExtension(json, INSTANCING, true);
}

/** Removes the nodes that held only merged meshes. Sockets, cameras, lights, bones and all that carries data stay. */
export function removeEmptied(json: Gltf, scene: Scene, plan: Plan, emptied: Set<number>): Set<number> {
  const needed = new Set([plan.root, ...plan.fixed.any, ...scene.joints]);
  visitReferences(
    json,
    (index) => void needed.add(index),
    ({ target, path }) => target === 'nodes' && path[0] !== 'children' && path[0] !== 'nodes',
  );
  const removed = new Set<number>();
  for (const index of scene.order.toReversed()) {
    const node = json.nodes[index];
    const children = node.children?.filter((child) => !removed.has(child));
    const lostChildren = children?.length !== node.children?.length;
    if (lostChildren) node.children = children!.length ? children : undefined;
    const isBare =
      !children?.length && node.mesh === undefined && node.camera === undefined && !node.extensions && !hasExtras(node);
    if ((lostChildren || emptied.has(index)) && isBare && !needed.has(index)) removed.add(index);
  }
  const shown = json.scenes[json.scene ?? 0];
  if (removed.size) shown.nodes = shown.nodes!.filter((node) => !removed.has(node));
  return removed;
}
