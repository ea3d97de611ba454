import { fail } from '../util/errors';
import { accessorBytes, ARRAY_TYPES, elementBytes, INDEX_TYPES } from './accessors';
import { imageHeader } from './images';
import { LIMITS } from './limits';
import { type Accessor, type Gltf, isCount, labelOf, meshoptOf, type Model, modelError } from './model';

interface Place {
  bufferView?: number;
  byteOffset?: number;
}

function fitsView({ bufferViews }: Gltf, { bufferView, byteOffset = 0 }: Place, count: number, width: number): boolean {
  const view = bufferViews[bufferView!];
  if (!view || !isCount(byteOffset) || !isCount(count)) return false;
  return count === 0 || byteOffset + (view.byteStride || width) * (count - 1) + width <= view.byteLength;
}

function checkAccessor(json: Gltf, accessor: Accessor, index: number): void {
  const { bufferView, count, sparse } = accessor;
  const width = elementBytes(accessor);
  if (bufferView !== undefined && !fitsView(json, accessor, count, width))
    fail(`accessor ${index} reaches past the end of its buffer view`);
  if (!sparse) return;
  const { indices, values } = sparse;
  const isValid =
    values &&
    INDEX_TYPES.includes(indices?.componentType) &&
    fitsView(json, indices, sparse.count, ARRAY_TYPES[indices.componentType].BYTES_PER_ELEMENT) &&
    fitsView(json, values, sparse.count, width);
  if (!isValid) fail(`accessor ${index} has sparse data that is incomplete or reaches past the end of its buffer view`);
}

/** Returns the bytes of all views, once expanded. */
function checkViews({ json, buffers }: Model): number {
  let total = 0;
  json.bufferViews.forEach((view, index) => {
    const meshopt = meshoptOf(view);
    const { buffer, byteOffset = 0, byteLength } = meshopt ?? view;
    const expanded = meshopt
      ? isCount(meshopt.count) && isCount(meshopt.byteStride) && meshopt.count * meshopt.byteStride
      : byteLength;
    const isValid =
      isCount(byteOffset) &&
      isCount(byteLength) &&
      isCount(view.byteStride ?? 0) &&
      isCount(view.byteLength) &&
      isCount(expanded);
    if (!isValid || expanded < view.byteLength || !buffers[buffer] || view.buffer === undefined)
      fail(`buffer view ${index} has no valid range`);
    if (byteOffset + byteLength > buffers[buffer].length) {
      fail(
        `the data is truncated: buffer view ${index} needs ${byteOffset + byteLength} bytes, and buffer ${buffer} has ${buffers[buffer].length}`,
      );
    }
    total += expanded;
  });
  return total;
}

/** About what the primitives hold once each has its own copy of the data that it shares. */
function primitiveBytes({ meshes, accessors }: Gltf): number {
  let total = 0;
  for (const { primitives } of meshes) {
    for (const { attributes, indices, targets } of primitives) {
      const vertices = accessors[attributes.POSITION]?.count ?? 0;
      const corners = indices === undefined ? vertices : accessors[indices].count;
      total += 2 * corners + 12 * Math.min(corners, vertices) * (1 + (targets?.length ?? 0));
    }
  }
  return total;
}

/** The keys that all channels read, though many may share one accessor. */
function keyBytes({ animations, accessors }: Gltf): number {
  let total = 0;
  for (const { channels, samplers } of animations) {
    for (const { sampler } of channels)
      total += accessorBytes(accessors[samplers[sampler].input]) + accessorBytes(accessors[samplers[sampler].output]);
  }
  return total;
}

/** Checks that every range lies within the bytes that are there, and that they expand to a sane size. */
export function checkData(model: Model): void {
  const { json, fileBytes } = model;
  const viewBytes = checkViews(model);
  let decoded = 0;
  json.accessors.forEach((accessor, index) => {
    decoded += accessorBytes(accessor);
    checkAccessor(json, accessor, index);
  });
  const limit = Math.min(LIMITS.decodedBytes, Math.max(LIMITS.expansionAllowance, fileBytes * LIMITS.expansion));
  const declared = Math.max(decoded, viewBytes, primitiveBytes(json), keyBytes(json));
  if (declared > limit)
    fail(
      `it declares ${Math.ceil(declared / 2 ** 20)} MiB of geometry, over the limit of ${Math.floor(limit / 2 ** 20)} MiB for a file of its size`,
    );
}

export function checkNoImageMissing(model: Model): void {
  for (const cause of model.missingImages.values()) throw modelError(model, `${cause}.`);
}

/** Checks, from their headers alone, that the images are all there and are safe to decode. */
export function checkImages(model: Model): void {
  checkNoImageMissing(model);
  const pixelsByView = new Map<number | undefined, number>();
  model.json.images.forEach((image, index) => {
    const { width = 0, height = 0 } = imageHeader(model, index) ?? {};
    if (width * height > LIMITS.imagePixels)
      throw modelError(
        model,
        `the image "${labelOf(image, 'image', index)}" is ${width} x ${height}, over the limit of 16384 x 16384 pixels.`,
      );
    pixelsByView.set(image.bufferView, width * height);
  });
  const total = [...pixelsByView.values()].reduce((sum, pixels) => sum + pixels, 0);
  const limit = Math.max(LIMITS.pixelAllowance, model.fileBytes * LIMITS.expansion);
  if (total > limit)
    throw modelError(
      model,
      `its images have ${Math.ceil(total / 1e6)} megapixels, over the limit of ${Math.floor(limit / 1e6)} for a file of its size.`,
    );
}
