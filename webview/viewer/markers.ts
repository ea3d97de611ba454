// Bones and empty nodes have nothing to draw, so a selected one gets a dot, and lines to its children.
import {
  BufferGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Points,
  PointsMaterial,
  Vector3,
  type Bone,
  type Camera,
  type Object3D,
  type Vector2,
} from 'three';
import { SELECTION_COLOUR } from './highlight';
import type { ShownModel } from './shown-model';

const DOT_PIXELS = 10;
/** A lone point is framed with this share of the model's size around it. */
const SURROUNDINGS = 0.08;
const ON_TOP = { color: SELECTION_COLOUR, depthTest: false, transparent: true, toneMapped: false };

const placeOf = ({ matrixWorld }: Object3D): Vector3 => new Vector3().setFromMatrixPosition(matrixWorld);
const isBone = (object: Object3D): boolean => !!(object as Bone).isBone;
const limbsOf = (object: Object3D): Vector3[] =>
  object.children.filter(isBone).flatMap((child) => [placeOf(object), placeOf(child)]);

/** Those of some nodes that are bones or empty. */
export function markedObjects(model: ShownModel, nodes: number[]): Object3D[] {
  return nodes.flatMap((node) => model.nodes.get(node) ?? []).filter((own) => isBone(own) || !own.children.length);
}

export function pointsAround(model: ShownModel, objects: Object3D[]): Vector3[] {
  const reach = SURROUNDINGS * (model.bounds.getSize(new Vector3()).length() || 1);
  const offsets = [0, 1, 2].flatMap((axis) => [reach, -reach].map((step) => new Vector3().setComponent(axis, step)));
  return objects.flatMap((object) => [...limbsOf(object), ...offsets.map((offset) => placeOf(object).add(offset))]);
}

/** The node of the bone that is nearest to a point of the view, within reach of a click. `size` is the view's, in pixels. */
export function pickBone(model: ShownModel, camera: Camera, at: Vector2, size: Vector2): number | undefined {
  let nearest: { node?: number; pixels: number } = { pixels: DOT_PIXELS };
  for (const [node, object] of model.nodes) {
    if (!isBone(object)) continue;
    const { x, y, z } = placeOf(object).project(camera);
    const pixels = Math.hypot((x - at.x) * size.x, (y - at.y) * size.y) / 2;
    if (Math.abs(z) < 1 && pixels < nearest.pixels) nearest = { node, pixels };
  }
  return nearest.node;
}

export class Markers extends Group {
  objects: Object3D[] = [];
  private readonly dots = new Points(
    undefined,
    new PointsMaterial({ ...ON_TOP, size: DOT_PIXELS, sizeAttenuation: false }),
  );
  private readonly limbs = new LineSegments(undefined, new LineBasicMaterial(ON_TOP));

  constructor() {
    super();
    this.add(this.dots, this.limbs);
    this.renderOrder = 100;
  }

  /** Follows the pose. */
  update(): void {
    this.visible = this.objects.length > 0;
    if (!this.visible) return;
    for (const { geometry } of [this.dots, this.limbs]) geometry.dispose();
    this.dots.geometry = new BufferGeometry().setFromPoints(this.objects.map(placeOf));
    this.limbs.geometry = new BufferGeometry().setFromPoints(this.objects.flatMap(limbsOf));
  }
}
