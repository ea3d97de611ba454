import {
  boundsOf,
  bytesOf,
  describeStream,
  FLOAT,
  floatStream,
  bytesOfFormat,
  newStream,
  packed,
  restride,
  UNSIGNED_INT,
  UNSIGNED_SHORT,
  type Stream,
} from '../../gltf/accessors';
import { dracoEncoder, type EncodeDraco } from '../../gltf/draco';
import { mapValues, type Attributes, type Geometry } from '../../gltf/geometry';
import { meshoptCompressor, type CompressView } from '../../gltf/meshopt';
import {
  addView,
  declareExtension,
  DRACO,
  MESHOPT_EXTENSIONS,
  modelError,
  QUANTIZATION,
  type Accessor,
  type Model,
  type Primitive,
} from '../../gltf/model';
import { isCoreFormat, MOST_SHORT_INDEXED } from '../plan/layout';
import type { Codec } from '../plan/types';
import { attributeStep, bitsFor, snap, uvStep, type Steps } from './precision';

const ARRAY_BUFFER = 34962;
const ELEMENT_ARRAY_BUFFER = 34963;
const MODES = { points: 0, lines: 1, triangles: undefined } as const;

export interface StoreRequest {
  topology: keyof typeof MODES;
  material: number | undefined;
  /** The grid that positions may be rounded to; asked for only by codecs. */
  positionStep: () => number;
  /** Whether the order of its triangles shows. */
  keepsOrder: boolean;
}

/** Writes geometry into a model as accessors, in one codec. */
export class GeometryStore {
  private constructor(
    private readonly model: Model,
    private readonly encodeDraco?: EncodeDraco,
    readonly compressView?: CompressView,
  ) {}

  static async open(model: Model, codec: Codec): Promise<GeometryStore> {
    if (codec === 'draco') return new GeometryStore(model, await dracoEncoder());
    if (codec === 'none') return new GeometryStore(model);
    const extension =
      MESHOPT_EXTENSIONS.find((name) => model.json.extensionsUsed?.includes(name)) ?? MESHOPT_EXTENSIONS[0];
    declareExtension(model.json, extension, true);
    return new GeometryStore(model, undefined, await meshoptCompressor(model, extension));
  }

  private addAccessor(accessor: Accessor): number {
    return this.model.json.accessors.push(accessor) - 1;
  }

  private describe(name: string, stream: Stream): Accessor {
    if (name !== 'POSITION') return describeStream(stream);
    const { min, max } = boundsOf(stream);
    if (![...min, ...max].every(Number.isFinite))
      throw modelError(this.model, 'its transforms move vertices beyond the range of 32-bit numbers.');
    return { ...describeStream(stream), min, max };
  }

  private addVertices(name: string, stream: Stream): number {
    // Each element of a vertex attribute must begin on a 4-byte boundary.
    const byteStride = (bytesOfFormat(stream) + 3) & ~3;
    const stride = byteStride / stream.array.BYTES_PER_ELEMENT;
    const bytes = bytesOf(stride === stream.size ? packed(stream) : restride(stream, stride).array);
    const bufferView = addView(this.model, bytes, { byteStride, target: ARRAY_BUFFER });
    this.compressView?.(this.model.json.bufferViews[bufferView], bytes, byteStride, 'ATTRIBUTES');
    return this.addAccessor({ ...this.describe(name, stream), bufferView });
  }

  /** Most vertices of a merged mesh do not move in a given blend shape, so only those that do are stored. */
  private addDeltas(name: string, stream: Stream): number {
    const { size, count } = stream;
    const array = packed(stream);
    const moved: number[] = [];
    for (let at = 0; at < array.length; at++)
      if (array[at] !== 0 && moved.at(-1) !== Math.floor(at / size)) moved.push(Math.floor(at / size));
    if (this.compressView || moved.length > count / 2) return this.addVertices(name, stream);
    const accessor = this.describe(name, stream);
    if (!moved.length) return this.addAccessor(accessor);
    const values = newStream(stream, moved.length).array;
    moved.forEach((vertex, i) => values.set(array.subarray(vertex * size, (vertex + 1) * size), i * size));
    const isWide = count > MOST_SHORT_INDEXED;
    const indices = {
      bufferView: addView(this.model, bytesOf((isWide ? Uint32Array : Uint16Array).from(moved))),
      componentType: isWide ? UNSIGNED_INT : UNSIGNED_SHORT,
    };
    return this.addAccessor({
      ...accessor,
      sparse: { count: moved.length, indices, values: { bufferView: addView(this.model, bytesOf(values)) } },
    } as Accessor);
  }

  private describeIndices(corners: number, vertices: number): Accessor {
    return {
      componentType: vertices > MOST_SHORT_INDEXED ? UNSIGNED_INT : UNSIGNED_SHORT,
      type: 'SCALAR',
      count: corners,
    };
  }

  private addIndices({ indices, count }: Geometry, { topology }: StoreRequest): number {
    const Type = count > MOST_SHORT_INDEXED ? Uint32Array : Uint16Array;
    const bytes = bytesOf(indices instanceof Type ? indices : Type.from(indices));
    const bufferView = addView(this.model, bytes, { target: ELEMENT_ARRAY_BUFFER });
    this.compressView?.(
      this.model.json.bufferViews[bufferView],
      bytes,
      Type.BYTES_PER_ELEMENT,
      topology === 'triangles' ? 'TRIANGLES' : 'INDICES',
    );
    return this.addAccessor({ ...this.describeIndices(indices.length, count), bufferView });
  }

  private stepsOf({ positionStep, material }: StoreRequest): Steps {
    return { position: positionStep(), uv: uvStep(this.model.json, material) };
  }

  private addDraco(geometry: Geometry, request: StoreRequest): Primitive | undefined {
    const steps = this.stepsOf(request);
    const bitsOf = (name: string, stream: Stream): number =>
      name === 'NORMAL' ? 10 : bitsFor(stream, attributeStep(name, steps));
    const encoded = this.encodeDraco!(geometry, bitsOf, request.keepsOrder || geometry.targets.length > 0);
    // Draco refuses a mesh in which every triangle is degenerate.
    if (!encoded?.corners) return undefined;
    declareExtension(this.model.json, DRACO, true);
    return {
      attributes: mapValues(geometry.attributes, (stream, name) =>
        this.addAccessor({ ...this.describe(name, stream), count: encoded.vertices }),
      ),
      indices: this.addAccessor(this.describeIndices(encoded.corners, encoded.vertices)),
      extensions: { [DRACO]: { bufferView: addView(this.model, encoded.bytes), attributes: encoded.attributes } },
    };
  }

  private rounded(attributes: Attributes, steps: Steps): Attributes {
    return mapValues(attributes, (stream, name) => {
      const step = stream.componentType === FLOAT && !name.startsWith('WEIGHTS') && attributeStep(name, steps);
      return step ? floatStream(snap(packed(stream) as Float32Array, step), stream.size) : stream;
    });
  }

  add(geometry: Geometry, request: StoreRequest): Primitive {
    const needsQuantization = (set: Attributes, index: number): boolean =>
      Object.entries(set).some(([name, stream]) => !isCoreFormat(name, stream, index > 0));
    if ([geometry.attributes, ...geometry.targets].some(needsQuantization))
      declareExtension(this.model.json, QUANTIZATION, true);
    const steps = this.compressView && this.stepsOf(request);
    const [attributes, ...targets] = [geometry.attributes, ...geometry.targets].map((set) =>
      steps ? this.rounded(set, steps) : set,
    );
    const compressed =
      this.encodeDraco && request.topology === 'triangles' ? this.addDraco(geometry, request) : undefined;
    const primitive = compressed ?? {
      attributes: mapValues(attributes, (stream, name) => this.addVertices(name, stream)),
      indices: this.addIndices(geometry, request),
      mode: MODES[request.topology],
    };
    if (targets.length)
      primitive.targets = targets.map((target) => mapValues(target, (stream, name) => this.addDeltas(name, stream)));
    return primitive;
  }
}
