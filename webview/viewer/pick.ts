import {
  DoubleSide,
  FrontSide,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  Ray,
  Raycaster,
  Vector3,
  type BufferGeometry,
  type Intersection,
} from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import { isCutOut } from './cutout';
import type { Part } from './parts';

/** Below this, testing every triangle is quicker than building a tree. */
const TREE_FROM_INDICES = 30_000;

const trees = new WeakMap<BufferGeometry, MeshBVH>();
const probe = new Mesh(undefined, new MeshBasicMaterial());

/** Where a ray in the part's own space meets it, the nearest first. */
function hitsOn(part: Part, ray: Ray): Intersection[] {
  const { geometry } = part;
  const side = part.object.material.side === DoubleSide ? DoubleSide : FrontSide;
  if (part.range.indices >= TREE_FROM_INDICES) {
    // Indirect, so that the index buffer that is drawn keeps its order.
    if (!trees.has(geometry)) trees.set(geometry, new MeshBVH(geometry, { indirect: true }));
    return trees
      .get(geometry)!
      .raycast(ray, side)
      .sort((a, b) => a.distance - b.distance);
  }
  geometry.boundingSphere ??= part.box.getBoundingSphere(part.object.geometry.boundingSphere!.clone());
  probe.geometry = geometry;
  probe.material.side = side;
  return new Raycaster(ray.origin, ray.direction).intersectObject(probe, false);
}

export interface Hit {
  draw: number;
  /** Among that draw's. */
  triangle: number;
}

/** The nearest draw on a ray. Boxes rule out nearly every part before any triangle is tested. */
export function pick(parts: Iterable<Part>, ray: Ray): Hit | undefined {
  const candidates: { part: Part; matrix: Matrix4; local: Ray; distance: number }[] = [];
  const [local, inverse, entry] = [new Ray(), new Matrix4(), new Vector3()];
  let current: Matrix4 | undefined;
  for (const part of parts) {
    if (!part.object.isMesh) continue;
    for (const matrix of part.placements) {
      if (matrix !== current) local.copy(ray).applyMatrix4(inverse.copy((current = matrix)).invert());
      if (!local.intersectBox(part.box, entry)) continue;
      const distance = part.box.containsPoint(local.origin) ? 0 : entry.applyMatrix4(matrix).distanceTo(ray.origin);
      candidates.push({ part, matrix, local: local.clone(), distance });
    }
  }
  let nearest: { distance: number; hit?: Hit } = { distance: Infinity };
  for (const { part, matrix, local: own, distance: least } of candidates.sort((a, b) => a.distance - b.distance)) {
    if (least > nearest.distance) break;
    const hit = hitsOn(part, own).find((candidate) => !isCutOut(part, candidate));
    const distance = hit?.point.applyMatrix4(matrix).distanceTo(ray.origin) ?? Infinity;
    const { draw, firstIndex } = part.range;
    if (distance < nearest.distance) nearest = { distance, hit: { draw, triangle: hit!.faceIndex! - firstIndex / 3 } };
  }
  return nearest.hit;
}
