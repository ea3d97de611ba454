import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  InstancedMesh,
  Matrix4,
  Mesh,
  SkinnedMesh,
  Vector3,
  type Material,
} from 'three';
import type { DrawRange } from '../../src/extension/protocol';

const SAMPLES = 20_000;

/** Also stands for lines and points, which have the same geometry and material fields. */
export type Drawable = Mesh<BufferGeometry, Material>;

/** One of the source's draws, as a run of an object in the scene. */
export class Part {
  private still?: BufferGeometry;
  private localBox?: Box3;

  constructor(
    readonly object: Drawable,
    readonly range: DrawRange,
  ) {}

  private get deforms(): boolean {
    return (
      this.object.isMesh && (this.object instanceof SkinnedMesh || this.object.morphTargetInfluences !== undefined)
    );
  }

  poseChanged(): void {
    if (this.deforms) this.still = this.localBox = undefined;
  }

  /** The part's triangles in the current pose, in the object's space. For the CPU only. */
  get geometry(): BufferGeometry {
    if (this.still) return this.still;
    const { object, range } = this;
    let position = object.geometry.attributes.position;
    if (this.deforms) {
      position = new BufferAttribute(new Float32Array(position.count * 3), 3);
      const point = new Vector3();
      for (let i = 0; i < position.count; i++) {
        object.getVertexPosition(i, point);
        position.setXYZ(i, point.x, point.y, point.z);
      }
    }
    this.still = new BufferGeometry().setAttribute('position', position).setIndex(object.geometry.index);
    this.still.setDrawRange(range.firstIndex, range.indices);
    return this.still;
  }

  get box(): Box3 {
    if (this.localBox) return this.localBox;
    const { firstVertex, vertices } = this.range;
    const whole = this.object.geometry;
    if (!this.deforms && vertices === whole.attributes.position.count && whole.boundingBox)
      return (this.localBox = whole.boundingBox);
    const { position } = this.geometry.attributes;
    const point = new Vector3();
    this.localBox = new Box3();
    for (let i = firstVertex; i < firstVertex + vertices; i++)
      this.localBox.expandByPoint(point.fromBufferAttribute(position, i));
    return this.localBox;
  }

  /** One world matrix for each place where the part is drawn. */
  get placements(): Matrix4[] {
    const { object } = this;
    if (!(object instanceof InstancedMesh)) return [object.matrixWorld];
    return Array.from({ length: object.count }, (_, i) =>
      new Matrix4().fromArray(object.instanceMatrix.array, i * 16).premultiply(object.matrixWorld),
    );
  }
}

export function wholePart(object: Drawable, draw: number): Part {
  const { index, attributes } = object.geometry;
  const vertices = attributes.position.count;
  return new Part(object, { draw, firstIndex: 0, indices: index?.count ?? vertices, firstVertex: 0, vertices });
}

export function boundsOf(parts: Iterable<Part>): Box3 {
  const bounds = new Box3();
  const placed = new Box3();
  for (const part of parts) {
    for (const matrix of part.placements) {
      placed.copy(part.box).applyMatrix4(matrix);
      if (Number.isFinite(placed.min.lengthSq() + placed.max.lengthSq())) bounds.union(placed);
    }
  }
  return bounds;
}

/** Vertices from all over the parts, in world space. They frame a round or slanting model closer than its box would. */
export function samplePoints(parts: Part[]): Vector3[] {
  const placed = parts.flatMap((part) => part.placements.map((matrix) => ({ part, matrix })));
  const share = Math.ceil(SAMPLES / placed.length);
  return placed.flatMap(({ part: { geometry, range }, matrix }) => {
    const count = Math.min(share, range.indices);
    return Array.from({ length: count }, (_, i) => {
      const corner = range.firstIndex + Math.floor((i * range.indices) / count);
      return new Vector3()
        .fromBufferAttribute(geometry.attributes.position, geometry.index!.getX(corner))
        .applyMatrix4(matrix);
    });
  });
}
