import type { GLTF } from '@gltf-transform/core';
import type { Credit } from '../util/credit';
import { InputError } from '../util/errors';

export type Accessor = GLTF.IAccessor;
export type Animation = GLTF.IAnimation;
export type BufferView = GLTF.IBufferView;
export type Material = GLTF.IMaterial;
export type Mesh = GLTF.IMesh;
export type Node = GLTF.INode;
export type Primitive = GLTF.IMeshPrimitive;
export type Skin = GLTF.ISkin;
export type JsonObject = Record<string, unknown>;

export const COLLECTIONS = [
  'scenes',
  'nodes',
  'cameras',
  'animations',
  'skins',
  'meshes',
  'materials',
  'textures',
  'samplers',
  'images',
  'accessors',
  'bufferViews',
  'buffers',
] as const;
export type Collection = (typeof COLLECTIONS)[number];

/** The glTF JSON as parsed, except that every top-level array is present. */
export type Gltf = GLTF.IGLTF & Required<Pick<GLTF.IGLTF, Collection>>;

export interface Model {
  /** The file's name, for messages. */
  name: string;
  json: Gltf;
  /** The bytes of each buffer. Images that came from files or data URIs have buffers and views of their own. */
  buffers: Uint8Array[];
  /** Why an image has no bytes, by image index. Such a model can be inspected but not combined. */
  missingImages: Map<number, string>;
  /** The size of the file and all that it refers to. */
  fileBytes: number;
  /** Nodes known to be bones though no skin may list them, as in a model put together from parts. */
  bones?: number[];
  /** Where it is several files that share an atlas and stay separate: the node that holds each. */
  members?: number[];
  /** Nodes that the user asked to leave out. They stay in the JSON until a result is written. */
  removed?: Set<Node>;
  /** Nodes that stay separate by a rule for their own file. */
  kept?: Set<Node>;
  /** The file that each image came from, where that is not the one that names the model. */
  imageFiles?: Map<GLTF.IImage, string>;
  /** What was given up in making this model from its files, as sentences. */
  lost?: string[];
  /** What else the user should know of how it was made. */
  notes?: string[];
  /** The texture memory that its files had more, before their textures were scaled down. */
  downscaledBytes?: number;
  /** Who made each of its files, and on what terms. */
  credits?: Credit[];
  /** Expands a meshopt-compressed buffer view; present where the model has one. */
  expandView?: (view: BufferView) => Uint8Array;
}

export function modelError(model: { name: string }, cause: string): InputError {
  return new InputError(`${model.name}: ${cause}`);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function extensionOf<T = JsonObject>(
  owner: { extensions?: JsonObject } | undefined,
  name: string,
): T | undefined {
  return owner?.extensions?.[name] as T | undefined;
}

export function hasExtras({ extras }: { extras?: unknown }): boolean {
  return isObject(extras) ? Object.keys(extras).length > 0 : extras !== undefined && extras !== null;
}

/** What to call an item in a message: its name, or its kind and index. */
export function labelOf(item: { name?: string } | undefined, kind: string, index: number): string {
  return item?.name || `${kind} ${index}`;
}

export function declareExtension(json: Gltf, name: string, required: boolean): void {
  if (!json.extensionsUsed?.includes(name)) (json.extensionsUsed ??= []).push(name);
  if (required && !json.extensionsRequired?.includes(name)) (json.extensionsRequired ??= []).push(name);
}

/** Gives bytes a buffer and a view of their own, and returns the view's index. */
export function addView(model: Model, bytes: Uint8Array, properties: Partial<BufferView> = {}): number {
  const buffer = addBuffer(model, bytes);
  return model.json.bufferViews.push({ buffer, byteLength: bytes.length, ...properties }) - 1;
}

export function addBuffer(model: Model, bytes: Uint8Array): number {
  model.buffers.push(bytes);
  return model.json.buffers.push({ byteLength: bytes.length }) - 1;
}

export function viewBytes(model: Model, index: number): Uint8Array {
  const view = model.json.bufferViews[index];
  if (model.expandView && meshoptOf(view)) return model.expandView(view);
  const start = view.byteOffset ?? 0;
  return model.buffers[view.buffer].subarray(start, start + view.byteLength);
}

export const DRACO = 'KHR_draco_mesh_compression';
export const MESHOPT_EXTENSIONS = ['EXT_meshopt_compression', 'KHR_meshopt_compression'];
export const QUANTIZATION = 'KHR_mesh_quantization';
export const INSTANCING = 'EXT_mesh_gpu_instancing';
export const VARIANTS = 'KHR_materials_variants';

export interface MeshoptView {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
  byteStride: number;
  count: number;
  mode: 'ATTRIBUTES' | 'TRIANGLES' | 'INDICES';
  filter?: string;
}

export function meshoptOf(view: BufferView): MeshoptView | undefined {
  return view.extensions && (extensionOf(view, MESHOPT_EXTENSIONS[0]) ?? extensionOf(view, MESHOPT_EXTENSIONS[1]));
}

/** A mesh's or a primitive's own data, without the names of its morph targets. */
export function meshExtras({ extras }: Mesh | Primitive): unknown {
  if (!isObject(extras)) return extras;
  const { targetNames, ...rest } = extras;
  return hasExtras({ extras: rest }) ? rest : undefined;
}

export const isAvatar = ({ extensions }: Gltf): boolean => !!(extensions?.VRM || extensions?.VRMC_vrm);

/** Fills `target` with what it lacks of `source`. Returns false where both have a value and the values differ. */
export function mergeData(target: JsonObject, source: JsonObject): boolean {
  let agrees = true;
  for (const [key, value] of Object.entries(source)) {
    const own = Object.hasOwn(target, key) ? target[key] : undefined;
    if (own === undefined)
      Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
    else if (isObject(own) && isObject(value)) agrees = mergeData(own, value) && agrees;
    else agrees &&= JSON.stringify(own) === JSON.stringify(value);
  }
  return agrees;
}

/** The objects at a path, in which `*` is every item or value. Whatever is not an object is passed over. */
export function objectsAt(start: unknown, path: string): JsonObject[] {
  const step = (holder: unknown, key: string): unknown[] =>
    typeof holder !== 'object' || !holder ? [] : key === '*' ? Object.values(holder) : [(holder as JsonObject)[key]];
  return path
    .split('/')
    .reduce((holders, key) => holders.flatMap((holder) => step(holder, key)), [start])
    .filter(isObject);
}
