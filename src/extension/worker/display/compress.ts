import { accessorBytes, elementBytes } from '../../../gltf/accessors';
import { meshoptCompressor } from '../../../gltf/meshopt';
import { declareExtension, MESHOPT_EXTENSIONS, type Model, viewBytes } from '../../../gltf/model';
import { sum } from '../../../util/collections';

/** Below this, sending the bytes is quicker than starting the encoder. */
const WORTHWHILE_BYTES = 1 << 20;

/** Compresses a large display model without loss: getting it to a remote page costs more than encoding and decoding it. */
export async function compressLarge(display: Model): Promise<void> {
  const { json } = display;
  if (sum(json.accessors, accessorBytes) < WORTHWHILE_BYTES) return;
  const [extension] = MESHOPT_EXTENSIONS;
  const { compress } = await meshoptCompressor(display, extension);
  declareExtension(json, extension, true);
  const triangleLists = new Set(
    json.meshes.flatMap(({ primitives }) =>
      primitives.filter(({ mode = 4 }) => mode === 4).map(({ indices }) => indices),
    ),
  );
  json.accessors.forEach((accessor, index) => {
    const [view, stride, isTriangles] = [accessor.bufferView!, elementBytes(accessor), triangleLists.has(index)];
    if (accessor.count && stride % (isTriangles ? 2 : 4) === 0)
      compress(json.bufferViews[view], viewBytes(display, view), stride, isTriangles ? 'TRIANGLES' : 'ATTRIBUTES');
  });
}
