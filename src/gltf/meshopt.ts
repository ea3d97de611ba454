import { addBuffer, meshoptOf, modelError, type BufferView, type MeshoptView, type Model } from './model';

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

export async function meshoptCompressor(model: Model, extension: string): Promise<CompressView> {
  const { MeshoptEncoder } = await import('meshoptimizer/encoder');
  await MeshoptEncoder.ready;
  return (view, bytes, byteStride, mode) => {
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
}
