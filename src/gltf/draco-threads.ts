// Shares Draco's work, which is most of a compressed model's time, between this thread and any others on offer.
import { best, sortBy, sum } from '../util/collections';
import { codecThreads } from '../util/threads';
import { type NumberArray, packed, type Stream } from './accessors';
import {
  type DecodedMesh,
  decodeMeshes,
  type DracoResult,
  type EncodedMesh,
  encodeMeshes,
  type MeshToEncode,
} from './draco-codec';
import { mapValues } from './geometry';

export const dracoCodec = { decodeMeshes, encodeMeshes };
type Codec = typeof dracoCodec;

/** Rough times, which only have to keep small jobs on this thread. */
const THREAD_START_MS = 100;
const DECODED_BYTES_PER_MS = 8000;
const ENCODED_CORNERS_PER_MS = 1000;

interface Thread {
  readonly isStarted: boolean;
  run<T>(call: (codec: Codec) => Promise<T>): Promise<T>;
}

const THIS_THREAD: Thread = {
  isStarted: true,
  run: (call) => call(dracoCodec),
};

/** Gives each mesh, the longest first, to the thread that would be free soonest. Results are in the meshes' order. */
async function shareOut<Mesh, Result>(
  meshes: Mesh[],
  timeOf: (mesh: Mesh) => number,
  run: (codec: Codec, share: Mesh[]) => Promise<Result[]>,
): Promise<(Result | undefined)[]> {
  const worthStarting = Math.floor(sum(meshes, timeOf) / (2 * THREAD_START_MS));
  // This thread takes one core. It comes last, since its share blocks it until it is done.
  const threads: Thread[] = [...codecThreads.slice(1, 1 + worthStarting), THIS_THREAD];
  const busyUntil = new Map(threads.map((thread) => [thread, thread.isStarted ? 0 : THREAD_START_MS]));
  const threadOf = new Map<Mesh, Thread>();
  for (const mesh of sortBy(meshes, (own) => -timeOf(own))) {
    const thread = best(threads.toReversed(), (own) => -busyUntil.get(own)!);
    busyUntil.set(thread, busyUntil.get(thread)! + timeOf(mesh));
    threadOf.set(mesh, thread);
  }
  const results = new Map<Mesh, Result>();
  await Promise.all(
    threads.map(async (thread) => {
      const share = meshes.filter((mesh) => threadOf.get(mesh) === thread);
      if (!share.length) return;
      const own = await thread.run((codec) => run(codec, share));
      own.forEach((result, i) => results.set(share[i], result));
    }),
  );
  return meshes.map((mesh) => results.get(mesh));
}

/** The first mesh without a result is damaged. */
export function decodeAll(meshes: EncodedMesh[]): Promise<(DecodedMesh | undefined)[]> {
  return shareOut(
    meshes,
    ({ bytes }) => bytes.length / DECODED_BYTES_PER_MS,
    (codec, share) => codec.decodeMeshes(share),
  );
}

/** A message to a thread carries the whole buffer of each array, and that may be a whole file. */
const owned = (array: NumberArray): NumberArray => (array.byteLength < array.buffer.byteLength ? array.slice() : array);

function withOwnArrays(mesh: MeshToEncode): MeshToEncode {
  const detach = (stream: Stream): Stream => ({
    ...stream,
    array: owned(packed(stream)),
    offset: 0,
    stride: stream.size,
  });
  return { ...mesh, indices: owned(mesh.indices), attributes: mapValues(mesh.attributes, detach) };
}

export function encodeAll(meshes: MeshToEncode[]): Promise<(DracoResult | undefined)[]> {
  return shareOut(
    meshes,
    ({ indices }) => indices.length / ENCODED_CORNERS_PER_MS,
    (codec, share) => codec.encodeMeshes(share.map(withOwnArrays)),
  );
}
