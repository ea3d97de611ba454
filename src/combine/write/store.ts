import {
  asFloats,
  boundsOf,
  BYTE,
  bytesOf,
  bytesOfFormat,
  describeStream,
  FLOAT,
  floatStream,
  indexType,
  isCoreFormat,
  newStream,
  type NumberArray,
  packed,
  paddedStride,
  restride,
  type Stream,
  UNSIGNED_INT,
} from '../../gltf/accessors';
import type { DracoResult, MeshToEncode } from '../../gltf/draco-codec';
import { encodeAll } from '../../gltf/draco-threads';
import { type Attributes, type Geometry, mapValues } from '../../gltf/geometry';
import { type Compressor, type Filter, meshoptCompressor } from '../../gltf/meshopt';
import {
  type Accessor,
  addView,
  declareExtension,
  DRACO,
  MESHOPT_EXTENSIONS,
  type Model,
  modelError,
  type Primitive,
  QUANTIZATION,
} from '../../gltf/model';
import type { Codec } from '../plan/storage';
import { attributeStep, bitsFor, snap, type Steps, uvStep } from './precision';

const ARRAY_BUFFER = 34962;
const ELEMENT_ARRAY_BUFFER = 34963;
const MODES = { points: 0, lines: 1, triangles: undefined } as const;

/** Draco's own default, which keeps a normal within a fifth of a degree. */
const FINE_NORMAL_BITS = 10;

function asIndices(indices: ArrayLike<number>, componentType: number): Uint16Array | Uint32Array {
  const Type = componentType === UNSIGNED_INT ? Uint32Array : Uint16Array;
  return indices instanceof Type ? indices : new Type(indices);
}

export interface StoreSettings {
  topology: keyof typeof MODES;
  material: number | undefined;
  /** The grid that positions may be rounded to; asked for only by codecs. */
  positionStep: () => number;
  /** Under --quantize: an attribute's own grid at each vertex, where it has one. */
  gridOf?: (attribute: string) => ((vertex: number) => number) | undefined;
  /** Whether the order of its triangles shows. */
  keepsOrder: boolean;
}

export interface StoreRequest extends StoreSettings {
  geometry: Geometry;
}

/** Writes geometry into a model as accessors, in one codec. */
export class GeometryStore {
  /** Whether Draco has left other vertices or triangles than it was given. */
  wasWelded = false;

  private constructor(
    private readonly model: Model,
    readonly quantizes: boolean,
    private readonly codec: Codec,
    readonly compressor?: Compressor,
  ) {}

  static async open(model: Model, codec: Codec, quantizes: boolean): Promise<GeometryStore> {
    if (codec !== 'meshopt') return new GeometryStore(model, quantizes, codec);
    const extension =
      MESHOPT_EXTENSIONS.find((name) => model.json.extensionsUsed?.includes(name)) ?? MESHOPT_EXTENSIONS[0];
    declareExtension(model.json, extension, true);
    return new GeometryStore(model, quantizes, codec, await meshoptCompressor(model, extension));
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

  private denseAccessor(name: string, stream: Stream): Accessor {
    const stride = paddedStride(stream);
    const byteStride = stride * stream.array.BYTES_PER_ELEMENT;
    const isLaidOut = stream.stride === stride && stream.array.length === stream.count * stride;
    const bytes = bytesOf(
      isLaidOut ? stream.array : stride === stream.size ? packed(stream) : restride(stream, stride).array,
    );
    const bufferView = addView(this.model, bytes, { byteStride, target: ARRAY_BUFFER });
    this.compressor?.compress(this.model.json.bufferViews[bufferView], bytes, byteStride, 'ATTRIBUTES');
    return { ...this.describe(name, stream), bufferView };
  }

  /** Floats on their grid, or directions, through meshopt's filters. */
  private filteredAccessor(name: string, stream: Stream, stepOf: (vertex: number) => number): Accessor {
    const isFloat = stream.componentType === FLOAT;
    const byteStride = isFloat ? bytesOfFormat(stream) : 4 * stream.array.BYTES_PER_ELEMENT;
    const values = (isFloat ? packed(stream) : restride(asFloats(stream), 4).array) as Float32Array;
    const filter: Filter = isFloat
      ? { name: 'EXPONENTIAL', stepOf }
      : { name: 'OCTAHEDRAL', bits: stream.componentType === BYTE ? 8 : FINE_NORMAL_BITS };
    const { view, decoded } = this.compressor!.addFiltered(values, byteStride, filter);
    Object.assign(this.model.json.bufferViews[view], { byteStride, target: ARRAY_BUFFER });
    return {
      ...this.describe(name, isFloat ? floatStream(new Float32Array(decoded.buffer), stream.size) : stream),
      bufferView: view,
    };
  }

  /** Most vertices of a merged mesh do not move in a given morph target, so only those that do are stored. */
  private deltaAccessor(name: string, stream: Stream): Accessor {
    if (this.compressor) return this.denseAccessor(name, stream);
    const { size, count } = stream;
    const array = packed(stream);
    const moved: number[] = [];
    for (let at = 0; at < array.length; at++) {
      if (array[at] !== 0 && moved.at(-1) !== Math.floor(at / size)) moved.push(Math.floor(at / size));
    }
    if (moved.length > count / 2) return this.denseAccessor(name, stream);
    const accessor = this.describe(name, stream);
    if (!moved.length) return accessor;
    const values = newStream(stream, moved.length).array;
    moved.forEach((vertex, i) => values.set(array.subarray(vertex * size, (vertex + 1) * size), i * size));
    const componentType = indexType(count);
    const indices = { bufferView: addView(this.model, bytesOf(asIndices(moved, componentType))), componentType };
    const sparse = { count: moved.length, indices, values: { bufferView: addView(this.model, bytesOf(values)) } };
    return { ...accessor, sparse } as Accessor;
  }

  /** Stores an attribute, and returns its accessor. Floats are rounded to `step`, which lets meshopt compress them. */
  attributeAccessor(
    name: string,
    stream: Stream,
    step: number,
    isTarget: boolean,
    grid?: (vertex: number) => number,
  ): Accessor {
    if (!isCoreFormat(name, stream, isTarget)) declareExtension(this.model.json, QUANTIZATION, true);
    // Rounded weights would no longer sum to one.
    const isRounded = step && stream.componentType === FLOAT && !name.startsWith('WEIGHTS');
    if (this.quantizes && this.compressor) {
      const isDirection = !isTarget && stream.componentType !== FLOAT && (name === 'NORMAL' || name === 'TANGENT');
      if (isRounded || isDirection) return this.filteredAccessor(name, stream, grid ?? (() => step));
    }
    const stored = isRounded ? floatStream(snap(packed(stream) as Float32Array, step), stream.size) : stream;
    return isTarget ? this.deltaAccessor(name, stored) : this.denseAccessor(name, stored);
  }

  indexAccessor(indices: NumberArray, componentType: number, isTriangleList: boolean): Accessor {
    const stored = asIndices(indices, componentType);
    const bufferView = addView(this.model, bytesOf(stored), { target: ELEMENT_ARRAY_BUFFER });
    const mode = isTriangleList ? 'TRIANGLES' : 'INDICES';
    this.compressor?.compress(this.model.json.bufferViews[bufferView], bytesOf(stored), stored.BYTES_PER_ELEMENT, mode);
    return { componentType, type: 'SCALAR', count: indices.length, bufferView } as Accessor;
  }

  /** The grids that a codec may round to; undefined without one. */
  stepsOf({ positionStep, material }: StoreSettings): Steps | undefined {
    return this.codec === 'none' ? undefined : { position: positionStep(), uv: uvStep(this.model.json, material) };
  }

  private forDraco(request: StoreRequest): MeshToEncode {
    const { attributes, indices, targets } = request.geometry;
    const steps = this.stepsOf(request)!;
    const bitsOf = (stream: Stream, name: string): number => {
      if (stream.componentType !== FLOAT) return 0;
      return name === 'NORMAL' ? FINE_NORMAL_BITS : bitsFor(stream, attributeStep(name, steps));
    };
    return {
      attributes,
      indices,
      bits: mapValues(attributes, bitsOf),
      sequential: request.keepsOrder || targets.length > 0,
    };
  }

  private addDraco(geometry: Geometry, encoded: DracoResult): Primitive {
    declareExtension(this.model.json, DRACO, true);
    const isQuantized = Object.entries(geometry.attributes).some(
      ([name, stream]) => !isCoreFormat(name, stream, false),
    );
    if (isQuantized) declareExtension(this.model.json, QUANTIZATION, true);
    this.wasWelded ||= encoded.vertices !== geometry.count || encoded.corners !== geometry.indices.length;
    return {
      attributes: mapValues(geometry.attributes, (stream, name) =>
        this.addAccessor({ ...this.describe(name, stream), count: encoded.vertices }),
      ),
      indices: this.addAccessor({
        componentType: indexType(encoded.vertices),
        type: 'SCALAR',
        count: encoded.corners,
      } as Accessor),
      extensions: { [DRACO]: { bufferView: addView(this.model, encoded.bytes), attributes: encoded.attributes } },
    };
  }

  /** Gives a primitive for each request. They come together so that Draco can encode them side by side. */
  async addAll(requests: StoreRequest[]): Promise<Primitive[]> {
    const surfaces = this.codec === 'draco' ? requests.filter(({ topology }) => topology === 'triangles') : [];
    const results = await encodeAll(surfaces.map((request) => this.forDraco(request)));
    const encoded = new Map(surfaces.map((request, i) => [request, results[i]]));
    return requests.map((request) => this.add(request, encoded.get(request)));
  }

  private add(request: StoreRequest, encoded?: DracoResult): Primitive {
    const { geometry, topology } = request;
    const steps = this.compressor && this.stepsOf(request);
    const addSet = (set: Attributes, isTarget: boolean): Primitive['attributes'] =>
      mapValues(set, (stream, name) =>
        this.addAccessor(
          this.attributeAccessor(
            name,
            stream,
            steps ? attributeStep(name, steps) : 0,
            isTarget,
            request.gridOf?.(name),
          ),
        ),
      );
    // Draco refuses a mesh in which every triangle is degenerate.
    const compressed = encoded?.corners ? this.addDraco(geometry, encoded) : undefined;
    const primitive = compressed ?? {
      attributes: addSet(geometry.attributes, false),
      indices: this.addAccessor(
        this.indexAccessor(geometry.indices, indexType(geometry.count), topology === 'triangles'),
      ),
      mode: MODES[topology],
    };
    if (geometry.targets.length) primitive.targets = geometry.targets.map((target) => addSet(target, true));
    return primitive;
  }
}
