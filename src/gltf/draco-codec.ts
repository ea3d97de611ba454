// Draco's WebAssembly, behind calls that take and give plain data, so that any thread can make them.
import { bytesOf, FLOAT, type Format, newStream, packed, type Stream, UNSIGNED_INT } from './accessors';
import { type Attributes, type Geometry, mapValues } from './geometry';

/* eslint-disable @typescript-eslint/no-explicit-any -- Draco's published types leave out most of its API. */
type DracoModule = any;

/** Draco's names for each component type: in `DT_*` constants, and in `Add*Attribute` methods. */
const TYPE_NAMES: Record<number, [string, string]> = {
  5120: ['INT8', 'Int8'],
  5121: ['UINT8', 'UInt8'],
  5122: ['INT16', 'Int16'],
  5123: ['UINT16', 'UInt16'],
  5125: ['UINT32', 'UInt32'],
  5126: ['FLOAT32', 'Float'],
};

let decoderModule: Promise<DracoModule> | undefined;
let encoderModule: Promise<DracoModule> | undefined;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would start the ES module loader.
const loadDraco = (): DracoModule => require('draco3dgltf');

export interface EncodedMesh {
  bytes: Uint8Array;
  /** Draco's own number for each attribute. */
  attributes: Record<string, { id: number; format: Format }>;
}

export interface DecodedMesh {
  attributes: Attributes;
  indices: Stream;
}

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

function decodeMesh(draco: DracoModule, { bytes, attributes: wanted }: EncodedMesh): DecodedMesh | undefined {
  const [decoder, mesh] = [new draco.Decoder(), new draco.Mesh()];
  try {
    if (!decoder.DecodeArrayToMesh(bytes, bytes.length, mesh).ok()) return undefined;
    const attributes: Attributes = {};
    for (const [name, { id, format }] of Object.entries(wanted)) {
      const attribute = decoder.GetAttributeByUniqueId(mesh, id);
      if (!draco.getPointer(attribute) || attribute.num_components() !== format.size) return undefined;
      const type = draco[`DT_${TYPE_NAMES[format.componentType][0]}`];
      const stream = copyOut(draco, format, mesh.num_points(), (length, pointer) =>
        decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, type, length, pointer),
      );
      if (!stream) return undefined;
      if (name === 'NORMAL' || name === 'TANGENT') normalizeDirections(stream);
      attributes[name] = stream;
    }
    const format = { componentType: UNSIGNED_INT, normalized: false, size: 1 };
    const indices = copyOut(draco, format, mesh.num_faces() * 3, (length, pointer) =>
      decoder.GetTrianglesUInt32Array(mesh, length, pointer),
    );
    return indices && { attributes, indices };
  } catch {
    // WebAssembly that trapped or ran out of memory cannot be trusted with the next file.
    decoderModule = undefined;
    return undefined;
  } finally {
    draco.destroy(mesh);
    draco.destroy(decoder);
  }
}

/** The list ends before the first mesh that is damaged. */
export async function decodeMeshes(meshes: EncodedMesh[]): Promise<DecodedMesh[]> {
  const draco = await (decoderModule ??= loadDraco().createDecoderModule());
  const decoded: DecodedMesh[] = [];
  for (const mesh of meshes) {
    const own = decodeMesh(draco, mesh);
    if (!own) break;
    decoded.push(own);
  }
  return decoded;
}

export interface MeshToEncode extends Pick<Geometry, 'attributes' | 'indices'> {
  /** The quantization of each float attribute. Zero leaves it exact. */
  bits: Record<string, number>;
  /** Keep the order of vertices and triangles. */
  sequential: boolean;
}

export interface DracoResult {
  bytes: Uint8Array;
  attributes: Record<string, number>;
  vertices: number;
  corners: number;
}

/** The encoder aborts on NaN, and on values whose squares overflow. */
function isEncodable(stream: Stream): boolean {
  const values = stream.componentType === FLOAT ? packed(stream) : [];
  for (let at = 0; at < values.length; at++) if (!(Math.abs(values[at]) < 1e18)) return false;
  return true;
}

const kindOf = (attribute: string): string =>
  /^(POSITION|NORMAL|COLOR|TEX_COORD)(_\d+)?$/.exec(attribute.replace('TEXCOORD', 'TEX_COORD'))?.[1] ?? 'GENERIC';

function encodeMesh(
  draco: DracoModule,
  { attributes: streams, indices, bits, sequential }: MeshToEncode,
): DracoResult | undefined {
  if (!Object.values(streams).every(isEncodable)) return undefined;
  const [builder, mesh, output] = [new draco.MeshBuilder(), new draco.Mesh(), new draco.DracoInt8Array()];
  builder.AddFacesToMesh(mesh, indices.length / 3, new Uint32Array(indices));
  const attributes = mapValues(streams, (stream, name): number => {
    const method = `Add${TYPE_NAMES[stream.componentType][1]}Attribute`;
    const id = builder[method](mesh, draco[kindOf(name)], stream.count, stream.size, packed(stream));
    if (stream.normalized) builder.SetNormalizedFlagForAttribute(mesh, id, true);
    return id;
  });
  const encoder = new draco.ExpertEncoder(mesh);
  try {
    for (const name in bits) if (bits[name]) encoder.SetAttributeQuantization(attributes[name], bits[name]);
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
}

/** A mesh that Draco cannot take has no result. */
export async function encodeMeshes(meshes: MeshToEncode[]): Promise<(DracoResult | undefined)[]> {
  const draco = await (encoderModule ??= loadDraco().createEncoderModule());
  return meshes.map((mesh) => encodeMesh(draco, mesh));
}
