// KHR_draco_mesh_compression, as it is read.
import { cached } from '../util/collections';
import { decodedStreams, formatOf, type Stream } from './accessors';
import type { DecodedMesh, EncodedMesh } from './draco-codec';
import { decodeAll } from './draco-threads';
import { mapValues } from './geometry';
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

export interface DracoData {
  bufferView: number;
  attributes: Record<string, number>;
}

const decodedFrom = new WeakMap<Accessor, BufferView>();

interface Compressed {
  primitive: Primitive;
  data: DracoData;
  mesh: number;
}

function damaged(model: Model, { mesh }: Compressed): Error {
  return modelError(model, `the Draco data of "${labelOf(model.json.meshes[mesh], 'mesh', mesh)}" is damaged.`);
}

/** The primitives whose data is only in Draco, and has not been decoded yet. */
function findCompressed({ json: { meshes, accessors, bufferViews } }: Model): Compressed[] {
  return meshes.flatMap(({ primitives }, mesh) =>
    primitives.flatMap((primitive) => {
      const data = extensionOf<DracoData>(primitive, DRACO);
      const position = accessors[primitive.attributes.POSITION];
      if (!data || !position || position.bufferView !== undefined) return [];
      const isDecoded = (accessor = primitive.indices): boolean =>
        decodedFrom.get(accessors[accessor ?? -1]) === (bufferViews[data.bufferView] ?? null);
      const names = Object.keys(data.attributes ?? {});
      const isDone = isDecoded() && names.every((name) => isDecoded(primitive.attributes[name]));
      return isDone ? [] : { primitive, data, mesh };
    }),
  );
}

/** Gives a primitive's accessors their values. */
function attach(
  { json: { accessors, bufferViews } }: Model,
  { primitive, data }: Compressed,
  decoded: DecodedMesh,
): void {
  const view = bufferViews[data.bufferView];
  const fill = (index: number, stream: Stream): number => {
    // An accessor only describes Draco data, so primitives with different data may share one.
    const isTaken = (decodedFrom.get(accessors[index]) ?? view) !== view;
    const own = isTaken ? accessors.push({ ...accessors[index] }) - 1 : index;
    decodedFrom.set(accessors[own], view);
    decodedStreams.set(accessors[own], stream);
    // Some encoders state the count from before they merged or split vertices.
    accessors[own].count = stream.count;
    return own;
  };
  for (const [name, stream] of Object.entries(decoded.attributes))
    primitive.attributes[name] = fill(primitive.attributes[name], stream);
  primitive.indices = fill(primitive.indices!, decoded.indices);
}

/** Makes the accessors of every Draco primitive readable. The compressed data stays, for what passes through. */
export async function decodeDraco(model: Model): Promise<void> {
  if (!model.json.extensionsUsed?.includes(DRACO)) return;
  const compressed = findCompressed(model);
  // Primitives that read the same data alike share one decoding.
  const meshes = new Map<string, EncodedMesh>();
  const meshOf = compressed.map((own) => {
    const { primitive, data } = own;
    if (data.bufferView === undefined || !data.attributes || primitive.indices === undefined) throw damaged(model, own);
    const used = Object.entries(data.attributes).filter(([name]) => primitive.attributes[name] !== undefined);
    const attributes = mapValues(Object.fromEntries(used), (id, name) => ({
      id,
      format: formatOf(model.json.accessors[primitive.attributes[name]]),
    }));
    return cached(meshes, JSON.stringify([data.bufferView, attributes]), () => ({
      // A copy, since a message to a thread would carry the whole file.
      bytes: new Uint8Array(viewBytes(model, data.bufferView)),
      attributes,
    }));
  });
  const distinct = [...meshes.values()];
  const decoded = new Map((await decodeAll(distinct)).map((result, i) => [distinct[i], result]));
  compressed.forEach((own, i) => {
    const result = decoded.get(meshOf[i]);
    if (!result) throw damaged(model, own);
    attach(model, own, result);
  });
}
