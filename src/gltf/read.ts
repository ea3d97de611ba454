import { fail, InputError, messageOf } from '../util/errors';
import { checkJson } from './check';
import { checkData } from './check-data';
import { impostorCause, parseJson, readContainer } from './container';
import { readImageHeader } from './image-header';
import { LIMITS } from './limits';
import {
  addView,
  extensionOf,
  isCount,
  labelOf,
  MESHOPT_EXTENSIONS,
  meshoptOf,
  type Model,
  modelError,
  viewBytes,
} from './model';
import { KNOWN_EXTENSIONS, visitReferences } from './references';

/** Supplies a file that the model refers to. */
export type ReadResource = (uri: string, kind: 'buffer' | 'image') => Promise<Uint8Array>;

async function readUri(uri: string, kind: 'buffer' | 'image', readResource: ReadResource): Promise<Uint8Array> {
  if (/^data:/i.test(uri)) return Buffer.from(uri.slice(uri.indexOf(',') + 1), 'base64');
  try {
    return await readResource(uri, kind);
  } catch (error) {
    throw new InputError(`the ${kind} "${uri}" cannot be read: ${messageOf(error)}`);
  }
}

async function loadImage(model: Model, index: number, read: ReadResource): Promise<void> {
  const image = model.json.images[index];
  const label = image.uri && !image.uri.startsWith('data:') ? image.uri : labelOf(image, 'image', index);
  if (image.uri === undefined && image.bufferView === undefined)
    throw new InputError(`the image "${label}" has no data`);
  const bytes = image.uri === undefined ? viewBytes(model, image.bufferView!) : await read(image.uri, 'image');
  const header = readImageHeader(bytes);
  // Only real images come in from other files, so an image URI cannot pull a private file into the output.
  if (!header && image.uri !== undefined) {
    throw new InputError(
      `the image "${label}" cannot be read: ${impostorCause(bytes) ?? 'it is not PNG, JPEG, WebP, AVIF or KTX2'}`,
    );
  }
  if (header) image.mimeType = `image/${header.format}`;
  if (image.uri === undefined) return;
  if (label === image.uri) image.name ??= label.replace(/^.*[/\\]|\.\w+$/g, '');
  image.bufferView = addView(model, bytes);
  delete image.uri;
}

/** Viewers never load an image that nothing uses. With an unknown extension, though, any image may be in use. */
function forgiveUnusedImages(model: Model): void {
  if (!model.missingImages.size || model.json.extensionsUsed?.some((name) => !KNOWN_EXTENSIONS.has(name))) return;
  const unused = new Map(model.missingImages);
  visitReferences(
    model.json,
    (image) => void unused.delete(image),
    ({ target }) => target === 'images',
  );
  for (const image of unused.keys()) model.missingImages.delete(image);
  model.lost = [...unused.values()].map((cause) => `An unused image, since ${cause}.`);
}

function checkSize({ fileBytes }: Model): void {
  if (fileBytes > LIMITS.totalBytes) fail('with the files that it refers to, it is larger than the limit of 4 GiB');
}

async function load(name: string, bytes: Uint8Array, readResource: ReadResource): Promise<Model> {
  const { text, binary } = readContainer(bytes);
  const json = checkJson(parseJson(text));
  const model: Model = { name, json, buffers: [], missingImages: new Map(), fileBytes: bytes.length };
  const resources = new Map<string, Uint8Array>();
  const read: ReadResource = async (uri, kind) => {
    if (!resources.has(uri)) {
      checkSize(model);
      resources.set(uri, await readUri(uri, kind, readResource));
      if (!uri.startsWith('data:')) model.fileBytes += resources.get(uri)!.length;
      checkSize(model);
    }
    return resources.get(uri)!;
  };
  for (const [index, buffer] of json.buffers.entries()) {
    // The views of a meshopt fallback buffer are expanded from elsewhere, so its file need not be there.
    if (MESHOPT_EXTENSIONS.some((extension) => extensionOf(buffer, extension)?.fallback)) delete buffer.uri;
    const data =
      buffer.uri === undefined ? (index === 0 && binary) || new Uint8Array() : await read(buffer.uri, 'buffer');
    const cause =
      buffer.uri !== undefined && isCount(buffer.byteLength) && data.length < buffer.byteLength && impostorCause(data);
    if (cause) throw new InputError(`the buffer "${buffer.uri}" cannot be read: ${cause}`);
    model.buffers.push(data);
    delete buffer.uri;
  }
  checkData(model);
  if (json.bufferViews.some(meshoptOf)) await (await import('./meshopt')).enableMeshopt(model);
  for (const index of json.images.keys()) {
    await loadImage(model, index, read).catch((error: unknown) => model.missingImages.set(index, messageOf(error)));
  }
  checkSize(model);
  forgiveUnusedImages(model);
  return model;
}

/** Reads and checks a .glb or .gltf. Draco geometry and image pixels stay encoded until something needs them. */
export async function readModel(name: string, bytes: Uint8Array, readResource: ReadResource): Promise<Model> {
  try {
    return await load(name, bytes, readResource);
  } catch (error) {
    if (error instanceof InputError && error.message.startsWith(`${name}: `)) throw error;
    throw modelError({ name }, `${error instanceof InputError ? '' : 'it is not valid glTF: '}${messageOf(error)}.`);
  }
}
