import {
  bytesOf,
  decodedStreams,
  FLOAT,
  type Format,
  formatOf,
  newStream,
  packed,
  type Stream,
  UNSIGNED_INT,
} from './accessors';
import type { Geometry } from './geometry';
import {
  type Accessor,
  type BufferView,
  DRACO,
  extensionOf,
  labelOf,
  type Model,
  modelError,
  type Primitive,
  viewBytes,
} from './model';

/* eslint-disable @typescript-eslint/no-explicit-any -- Draco's published types leave out most of its API. */
type DracoModule = any;

export interface DracoData {
  bufferView: number;
  attributes: Record<string, number>;
}

/** Draco's names for each component type: in `DT_*` constants, and in `Add*Attribute` methods. */
const TYPE_NAMES: Record<number, [string, string]> = {
  5120: ['INT8', 'Int8'],
  5121: ['UINT8', 'UInt8'],
  5122: ['INT16', 'Int16'],
  5123: ['UINT16', 'UInt16'],
  5125: ['UINT32', 'UInt32'],
  5126: ['FLOAT32', 'Float'],
};

const decodedFrom = new WeakMap<Accessor, BufferView>();
let decoderModule: Promise<DracoModule> | undefined;
let encoderModule: Promise<DracoModule> | undefined;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would start the ES module loader.
const loadDraco = (): DracoModule => require('draco3dgltf');

function copyOut(
  draco: DracoModule,
  format: Format,
  count: number,
  fill: (bytes: number, pointer: number) => boolean,
): Stream | undefined {
  const stream = newStream(format, count);
  const { byteLength } = stream.array;
  const pointer = draco._malloc(byteLength);
  const filled = fill(byteLength, pointer);
  bytesOf(stream.array).set(draco.HEAPU8.subarray(pointer, pointer + byteLength));
  draco._free(pointer);
  return filled ? stream : undefined;
}

/** Draco rounds each part of a direction on its own, which leaves it a little short or long. */
function normalizeDirections({ array, componentType, count, size }: Stream): void {
  for (let at = 0; componentType === FLOAT && size >= 3 && at < count * size; at += size) {
    const length = Math.sqrt(array[at] ** 2 + array[at + 1] ** 2 + array[at + 2] ** 2) || 1;
    for (let part = at; part < at + 3; part++) array[part] /= length;
    if (size === 4) array[at + 3] = array[at + 3] < 0 ? -1 : 1;
  }
}

function decodePrimitive(draco: DracoModule, model: Model, primitive: Primitive, data: DracoData): boolean {
  const [decoder, mesh] = [new draco.Decoder(), new draco.Mesh()];
  const { accessors, bufferViews } = model.json;
  const keep = <K extends string>(holder: Partial<Record<K, number>>, key: K, stream: Stream | undefined): boolean => {
    if (!stream) return false;
    if (key === 'NORMAL' || key === 'TANGENT') normalizeDirections(stream);
    // An accessor only describes Draco data, so primitives with different data may share one.
    const isTaken =
      (decodedFrom.get(accessors[holder[key]!]) ?? bufferViews[data.bufferView]) !== bufferViews[data.bufferView];
    if (isTaken) holder[key] = accessors.push({ ...accessors[holder[key]!] }) - 1;
    const accessor = accessors[holder[key]!];
    decodedFrom.set(accessor, bufferViews[data.bufferView]);
    // Some encoders state the count from before they merged or split vertices.
    accessor.count = stream.count;
    decodedStreams.set(accessor, stream);
    return true;
  };
  try {
    const bytes = viewBytes(model, data.bufferView);
    if (!decoder.DecodeArrayToMesh(bytes, bytes.length, mesh).ok()) return false;
    for (const [name, id] of Object.entries(data.attributes)) {
      if (primitive.attributes[name] === undefined) continue;
      const format = formatOf(model.json.accessors[primitive.attributes[name]]);
      const attribute = decoder.GetAttributeByUniqueId(mesh, id);
      if (!draco.getPointer(attribute) || attribute.num_components() !== format.size) return false;
      const type = draco[`DT_${TYPE_NAMES[format.componentType][0]}`];
      const fill = (length: number, pointer: number): boolean =>
        decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, type, length, pointer);
      if (!keep(primitive.attributes, name, copyOut(draco, format, mesh.num_points(), fill))) return false;
    }
    if (primitive.indices === undefined) return false;
    const format = { componentType: UNSIGNED_INT, normalized: false, size: 1 };
    return keep(
      primitive,
      'indices',
      copyOut(draco, format, mesh.num_faces() * 3, (length, pointer) =>
        decoder.GetTrianglesUInt32Array(mesh, length, pointer),
      ),
    );
  } catch {
    // WebAssembly that trapped or ran out of memory cannot be trusted with the next file.
    decoderModule = undefined;
    return false;
  } finally {
    draco.destroy(mesh);
    draco.destroy(decoder);
  }
}

/** Makes the accessors of every Draco primitive readable. The compressed data stays, for what passes through. */
export async function decodeDraco(model: Model): Promise<void> {
  if (!model.json.extensionsUsed?.includes(DRACO)) return;
  const draco = await (decoderModule ??= loadDraco().createDecoderModule());
  model.json.meshes.forEach((mesh, index) => {
    for (const primitive of mesh.primitives) {
      const data = extensionOf<DracoData>(primitive, DRACO);
      const position = model.json.accessors[primitive.attributes.POSITION];
      if (!data || !position || position.bufferView !== undefined) continue;
      const isDecoded = (accessor: number | undefined): boolean =>
        decodedFrom.get(model.json.accessors[accessor ?? -1]) === (model.json.bufferViews[data.bufferView] ?? null);
      if (
        isDecoded(primitive.indices) &&
        Object.keys(data.attributes ?? {}).every((name) => isDecoded(primitive.attributes[name] ?? primitive.indices))
      )
        continue;
      if (data.bufferView === undefined || !data.attributes || !decodePrimitive(draco, model, primitive, data)) {
        throw modelError(model, `the Draco data of "${labelOf(mesh, 'mesh', index)}" is damaged.`);
      }
    }
  });
}

export interface DracoResult {
  bytes: Uint8Array;
  attributes: Record<string, number>;
  vertices: number;
  corners: number;
}

/** `bitsOf` gives the quantization of each float attribute. Sequential encoding keeps the order of vertices and triangles. */
export type EncodeDraco = (
  geometry: Geometry,
  bitsOf: (name: string, stream: Stream) => number,
  sequential: boolean,
) => DracoResult | undefined;

/** The encoder aborts on NaN, and on values whose squares overflow. */
function isEncodable(stream: Stream): boolean {
  const values = stream.componentType === FLOAT ? packed(stream) : [];
  for (let at = 0; at < values.length; at++) if (!(Math.abs(values[at]) < 1e18)) return false;
  return true;
}

export async function dracoEncoder(): Promise<EncodeDraco> {
  const draco = await (encoderModule ??= loadDraco().createEncoderModule());
  return (geometry, bitsOf, sequential) => {
    if (!Object.values(geometry.attributes).every(isEncodable)) return undefined;
    const [builder, mesh, output] = [new draco.MeshBuilder(), new draco.Mesh(), new draco.DracoInt8Array()];
    builder.AddFacesToMesh(mesh, geometry.indices.length / 3, new Uint32Array(geometry.indices));
    const attributes: Record<string, number> = {};
    for (const [name, stream] of Object.entries(geometry.attributes)) {
      const kind =
        draco[
          name
            .replace(/_\d+$/, '')
            .replace('TEXCOORD', 'TEX_COORD')
            .replace(/^(?!POSITION$|NORMAL$|COLOR$|TEX_COORD$).*/, 'GENERIC')
        ];
      attributes[name] = builder[`Add${TYPE_NAMES[stream.componentType][1]}Attribute`](
        mesh,
        kind,
        stream.count,
        stream.size,
        packed(stream),
      );
      if (stream.normalized) builder.SetNormalizedFlagForAttribute(mesh, attributes[name], true);
    }
    const encoder = new draco.ExpertEncoder(mesh);
    try {
      for (const [name, stream] of Object.entries(geometry.attributes)) {
        const bits = stream.componentType === FLOAT && bitsOf(name, stream);
        if (bits) encoder.SetAttributeQuantization(attributes[name], bits);
      }
      // Quicker settings save under 5% of a run, for files up to 2.5 times as large.
      encoder.SetSpeedOptions(5, 5);
      encoder.SetTrackEncodedProperties(true);
      encoder.SetEncodingMethod(sequential ? draco.MESH_SEQUENTIAL_ENCODING : draco.MESH_EDGEBREAKER_ENCODING);
      // Merging equal vertices would break their pairing with morph targets.
      const length = encoder.EncodeToDracoBuffer(!sequential, output);
      if (length <= 0) return undefined;
      const bytes = new Uint8Array(length);
      for (let i = 0; i < length; i++) bytes[i] = output.GetValue(i);
      return {
        bytes,
        attributes,
        vertices: encoder.GetNumberOfEncodedPoints(),
        corners: encoder.GetNumberOfEncodedFaces() * 3,
      };
    } finally {
      [encoder, output, mesh, builder].forEach((object) => draco.destroy(object));
    }
  };
}
