import { topologyOf } from '../../scene/draws';
import { asFloats } from '../../gltf/accessors';
import { removeExtension } from '../../gltf/extensions';
import { mapValues, readGeometry, type Attributes } from '../../gltf/geometry';
import { FORMAT_EXTENSIONS, imageHeader, imagesOfTexture } from '../../gltf/images';
import { IDENTITY } from '../../gltf/matrices';
import {
  addBuffer,
  addView,
  DRACO,
  MESHOPT_EXTENSIONS,
  meshoptOf,
  QUANTIZATION,
  viewBytes,
  type Accessor,
  type Model,
} from '../../gltf/model';
import { decodeImage, encodeImage, type Pixels } from '../../image/codecs';
import { isCoreFormat } from '../plan/layout';
import type { Codec } from '../plan/types';
import { positionStep } from './precision';
import type { GeometryStore } from './store';

function isOpaque({ data, channels }: Pixels): boolean {
  for (let at = 3; channels === 4 && at < data.length; at += 4) if (data[at] !== 255) return false;
  return true;
}

/** Rewrites, in the codec that the user asked for, the primitives that Combine passed through. */
export function transcodeGeometry(
  model: Model,
  codec: Codec,
  store: GeometryStore,
  sourceAccessors: Set<Accessor>,
): void {
  const { json } = model;
  const plain = (set: Attributes, isTarget: boolean): Attributes =>
    codec === 'none'
      ? mapValues(set, (stream, name) => (isCoreFormat(name, stream, isTarget) ? stream : asFloats(stream)))
      : set;
  json.meshes.forEach((mesh, index) => {
    for (const primitive of mesh.primitives) {
      const { attributes, mode = 4, extensions = {} } = primitive;
      if (!sourceAccessors.has(json.accessors[attributes.POSITION]) || (codec === 'draco' && extensions[DRACO]))
        continue;
      const geometry = readGeometry(model, primitive, index);
      if (!geometry.indices.length) continue;
      const stored = store.add(
        {
          ...geometry,
          attributes: plain(geometry.attributes, false),
          targets: geometry.targets.map((target) => plain(target, true)),
        },
        {
          topology: topologyOf(mode),
          material: primitive.material,
          keepsOrder: json.materials[primitive.material ?? -1]?.alphaMode === 'BLEND',
          positionStep: () => positionStep([{ positions: geometry.attributes.POSITION, matrix: IDENTITY }]),
        },
      );
      removeExtension(primitive, DRACO);
      Object.assign(
        primitive,
        { mode: undefined },
        stored,
        stored.extensions && { extensions: { ...primitive.extensions, ...stored.extensions } },
      );
    }
  });
  if (codec === 'none') json.extensionsUsed = json.extensionsUsed?.filter((name) => name !== QUANTIZATION);
  if (codec === 'meshopt') return;
  // What is still compressed holds key frames and the like.
  json.bufferViews.forEach((view, index) => {
    if (!meshoptOf(view)) return;
    Object.assign(view, { buffer: addBuffer(model, viewBytes(model, index)), byteOffset: 0 });
    MESHOPT_EXTENSIONS.forEach((name) => removeExtension(view, name));
  });
}

/** Gives every texture a PNG or JPEG image, and no other. Call it once unused textures are gone. */
export async function transcodeImages(model: Model): Promise<void> {
  const { json } = model;
  const converted = new Set<number>();
  for (const [index, texture] of json.textures.entries()) {
    const [image] = imagesOfTexture(json, index);
    Object.values(FORMAT_EXTENSIONS).forEach((name) => removeExtension(texture, name));
    texture.source = image;
    const header = image === undefined ? undefined : imageHeader(model, image);
    if (!header || !FORMAT_EXTENSIONS[header.format] || converted.has(image)) continue;
    converted.add(image);
    const pixels = await decodeImage(model, image);
    const format = header.lossless || !isOpaque(pixels) ? 'png' : 'jpeg';
    Object.assign(json.images[image], {
      mimeType: `image/${format}`,
      bufferView: addView(model, await encodeImage(pixels, format, false, 1)),
    });
  }
}
