import { clamp } from '../util/collections';
import { addBuffer, addView, type BufferView, meshoptOf, type MeshoptView, type Model, modelError } from './model';

/** Lets the model's compressed views be read. Each is expanded once, when first asked for. */
export async function enableMeshopt(model: Model): Promise<void> {
  const { MeshoptDecoder } = await import('meshoptimizer/decoder');
  await MeshoptDecoder.ready;
  const expanded = new WeakMap<BufferView, Uint8Array>();
  model.expandView = (view) => {
    if (!expanded.has(view)) {
      const { buffer, byteOffset = 0, byteLength, byteStride, count, mode, filter } = meshoptOf(view)!;
      const bytes = new Uint8Array(count * byteStride);
      try {
        MeshoptDecoder.decodeGltfBuffer(
          bytes,
          count,
          byteStride,
          model.buffers[buffer].subarray(byteOffset, byteOffset + byteLength),
          mode,
          filter,
        );
      } catch {
        throw modelError(model, 'its meshopt-compressed data is damaged.');
      }
      expanded.set(view, bytes);
    }
    return expanded.get(view)!;
  };
}

/** Compresses a plain view in place, without loss. */
export type CompressView = (view: BufferView, bytes: Uint8Array, byteStride: number, mode: MeshoptView['mode']) => void;

/** A lossy form that compresses better: unit vectors or rotations in so many bits, or floats on a grid. */
export type Filter =
  { name: 'OCTAHEDRAL' | 'QUATERNION'; bits: number } | { name: 'EXPONENTIAL'; stepOf: (element: number) => number };

/** An exponent's byte, and a mantissa's three. */
const MANTISSA_BITS = 24;
const LARGEST_MANTISSA = 2 ** (MANTISSA_BITS - 1) - 1;

/** The library chooses exponents from the values' size. Ours come from the error that is allowed. */
function encodeExponential(values: Float32Array, size: number, stepOf: (element: number) => number): Uint8Array {
  const encoded = new Int32Array(values.length);
  for (let at = 0; at < values.length; at++) {
    const fitting = Math.ceil(Math.log2(Math.abs(values[at]) / LARGEST_MANTISSA));
    const exponent = clamp(Math.max(Math.floor(Math.log2(stepOf(Math.floor(at / size)))), fitting), -100, 100);
    encoded[at] = (exponent << MANTISSA_BITS) | (Math.round(values[at] / 2 ** exponent) & (2 ** MANTISSA_BITS - 1));
  }
  return new Uint8Array(encoded.buffer);
}

export interface Compressor {
  compress: CompressView;
  /** Compresses floats into a new view. Also returns the bytes that it will decode to. */
  addFiltered(values: Float32Array, byteStride: number, filter: Filter): { view: number; decoded: Uint8Array };
  /** Orders a triangle list in place, for size. Returns each vertex's new index, and how many are used. */
  reorder(indices: Uint32Array): [Uint32Array, number];
}

export async function meshoptCompressor(model: Model, extension: string): Promise<Compressor> {
  const [{ MeshoptEncoder }, { MeshoptDecoder }] = await Promise.all([
    import('meshoptimizer/encoder'),
    import('meshoptimizer/decoder'),
  ]);
  await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
  const compress: CompressView = (view, bytes, byteStride, mode) => {
    const count = bytes.length / byteStride;
    // Version 0 is the only one that EXT_meshopt_compression allows.
    const encoded = MeshoptEncoder.encodeGltfBuffer(bytes, count, byteStride, mode, 0);
    const data: MeshoptView = {
      buffer: addBuffer(model, encoded),
      byteLength: encoded.length,
      byteStride,
      count,
      mode,
    };
    view.extensions = { ...view.extensions, [extension]: data };
  };
  const addFiltered: Compressor['addFiltered'] = (values, byteStride, filter) => {
    const { name } = filter;
    const count = name === 'EXPONENTIAL' ? values.byteLength / byteStride : values.length / 4;
    const filtered =
      filter.name === 'EXPONENTIAL'
        ? encodeExponential(values, byteStride / 4, filter.stepOf)
        : MeshoptEncoder[name === 'OCTAHEDRAL' ? 'encodeFilterOct' : 'encodeFilterQuat'](
            values,
            count,
            byteStride,
            filter.bits,
          );
    const decoded = new Uint8Array(filtered.length);
    const view = addView(model, decoded);
    compress(model.json.bufferViews[view], filtered, byteStride, 'ATTRIBUTES');
    const data = Object.assign(meshoptOf(model.json.bufferViews[view])!, { filter: name });
    MeshoptDecoder.decodeGltfBuffer(decoded, count, byteStride, model.buffers[data.buffer], 'ATTRIBUTES', name);
    return { view, decoded };
  };
  return { compress, addFiltered, reorder: (indices) => MeshoptEncoder.reorderMesh(indices, true, true) };
}
