import {
  addAccessor,
  boundsOf,
  type NumberArray,
  readAccessor,
  type Stream,
  UNSIGNED_BYTE,
  UNSIGNED_INT,
  UNSIGNED_SHORT,
} from '../../../gltf/accessors';
import { mapValues, readGeometry } from '../../../gltf/geometry';
import { valueAt } from '../../../gltf/materials';
import { extensionOf, type Model, type Primitive, VARIANTS } from '../../../gltf/model';
import type { Draw } from '../../../scene/draws';
import { type Batch, SHOWN_ATTRIBUTE } from './bake';

const MODES = { points: 0, lines: 1, triangles: 4 } as const;
const INDEX_TYPES: Record<number, number> = { 1: UNSIGNED_BYTE, 2: UNSIGNED_SHORT, 4: UNSIGNED_INT };

/** Writes geometry into the display model, decoded and checked. What the source shares stays shared. */
export class MeshWriter {
  private readonly accessors = new Map<number, number>();
  private readonly meshes = new Map<string, number>();

  constructor(
    private readonly source: Model,
    private readonly display: Model,
  ) {}

  private addStream(stream: Stream, name?: string): number {
    return addAccessor(this.display, stream, name === 'POSITION' ? boundsOf(stream) : {});
  }

  private addIndices(array: NumberArray): number {
    return this.addStream({
      array,
      componentType: INDEX_TYPES[array.BYTES_PER_ELEMENT],
      normalized: false,
      size: 1,
      stride: 1,
      offset: 0,
      count: array.length,
    });
  }

  copyAccessor(index: number, name?: string): number {
    if (!this.accessors.has(index)) this.accessors.set(index, this.addStream(readAccessor(this.source, index), name));
    return this.accessors.get(index)!;
  }

  private copyPrimitive({ primitive, mesh, topology, corners }: Draw): Primitive {
    if (!corners) return { attributes: {} };
    const copy = (attributes: Record<string, number>): Record<string, number> =>
      Object.fromEntries(
        Object.entries(attributes).flatMap(([name, index]) =>
          SHOWN_ATTRIBUTE.test(name) ? [[name, this.copyAccessor(index, name)]] : [],
        ),
      );
    const variants = extensionOf(primitive, VARIANTS);
    return {
      mode: MODES[topology],
      material: primitive.material,
      indices: this.addIndices(readGeometry(this.source, primitive, mesh).indices),
      attributes: copy(primitive.attributes),
      targets: primitive.targets?.length ? primitive.targets.map(copy) : undefined,
      extensions: variants && { [VARIANTS]: variants },
    };
  }

  /** `draws` are those of one node. */
  copyMesh(draws: Draw[]): number {
    // three.js takes a mesh to be skinned either everywhere or nowhere.
    const key = `${draws[0].mesh} ${draws.some(({ skin }) => skin !== undefined)}`;
    if (!this.meshes.has(key)) {
      const { weights, extras } = this.source.json.meshes[draws[0].mesh];
      const targetNames = valueAt(extras, 'targetNames') ?? valueAt(draws[0].primitive.extras, 'targetNames');
      this.meshes.set(
        key,
        this.display.json.meshes.push({
          weights,
          extras: { targetNames },
          primitives: draws.map((draw) => this.copyPrimitive(draw)),
        }) - 1,
      );
    }
    return this.meshes.get(key)!;
  }

  addBatch({ material, attributes, indices }: Batch): number {
    const primitive = {
      material,
      indices: this.addIndices(indices),
      attributes: mapValues(attributes, (stream, name) => this.addStream(stream, name)),
    };
    return this.display.json.meshes.push({ primitives: [primitive] }) - 1;
  }
}
