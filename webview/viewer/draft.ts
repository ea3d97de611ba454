import { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import { BufferAttribute, BufferGeometry } from 'three';
import type { Drawable } from './parts';
import type { ShownModel } from './shown-model';

/** A draft aims at this many triangles in all. */
const DRAFT_TRIANGLES = 150_000;
/** But no vertex moves further than this share of its mesh's size. */
const MAX_ERROR = 0.01;

const drafts = new WeakMap<ShownModel, Map<Drawable, BufferGeometry>>();

function simplify(geometry: BufferGeometry, share: number): BufferGeometry {
  const { index, attributes, morphAttributes, morphTargetsRelative, boundingSphere } = geometry;
  const { array } = attributes.position;
  const positions = array instanceof Float32Array ? array : Float32Array.from(array);
  const [indices] = MeshoptSimplifier.simplifySloppy(
    Uint32Array.from(index!.array),
    positions,
    3,
    null,
    3 * Math.floor((index!.count * share) / 3),
    MAX_ERROR,
  );
  return Object.assign(new BufferGeometry(), {
    index: new BufferAttribute(indices, 1),
    attributes,
    morphAttributes,
    morphTargetsRelative,
    boundingSphere,
  });
}

function makeDrafts(model: ShownModel): Map<Drawable, BufferGeometry> {
  const meshes = [...model.materials.keys()].filter(({ isMesh }) => isMesh);
  const share = (3 * DRAFT_TRIANGLES) / meshes.reduce((sum, { geometry }) => sum + geometry.index!.count, 0);
  if (share > 0.5) return new Map();
  const simplified = new Map(
    [...new Set(meshes.map(({ geometry }) => geometry))].map((geometry) => [geometry, simplify(geometry, share)]),
  );
  model.onDispose(() => simplified.forEach((geometry) => geometry.dispose()));
  return new Map(meshes.map((mesh) => [mesh, simplified.get(mesh.geometry)!]));
}

/** Renders with fewer triangles, for a drag on a machine that cannot keep up. The vertices are shared with the full model. */
export function asDraft(model: ShownModel, render: () => void): void {
  if (!drafts.has(model)) drafts.set(model, makeDrafts(model));
  const swaps = [...drafts.get(model)!].map(([mesh, draft]) => ({ mesh, draft, full: mesh.geometry }));
  for (const { mesh, draft } of swaps) mesh.geometry = draft;
  render();
  for (const { mesh, full } of swaps) mesh.geometry = full;
}

await MeshoptSimplifier.ready;
