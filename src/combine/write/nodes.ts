import { addNode, NO_NODE, uniteRoots } from '../../gltf/hierarchy';
import { determinant, IDENTITY, type Matrix, multiply, scalesOf } from '../../gltf/matrices';
import { labelOf, type Model, type Node } from '../../gltf/model';
import { addInverseBinds } from '../../gltf/skins';
import type { Scene } from '../../scene/draws';
import { unique } from '../../util/collections';
import type { Batch } from '../plan/types';

export const MIRROR_X = [-1, 1, 1];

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
    const matrices = skin!.joints.map(({ inverseBind }) => multiply(inverseBind, dequantize));
    const sources = unique(parts.map(({ draw }) => json.skins[draw.skin ?? -1]));
    const skeletons = unique(sources.map((skin) => skin?.skeleton));
    const { name, extras } = sources[0] ?? {};
    return (
      json.skins.push({
        name,
        extras,
        joints,
        skeleton: skeletons.length === 1 ? skeletons[0] : undefined,
        inverseBindMatrices: addInverseBinds(this.model, matrices),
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
