import { unique } from '../util/collections';
import { ExtensionError } from '../util/errors';
import { FORMAT_EXTENSIONS } from './images';
import {
  type Collection,
  COLLECTIONS,
  DRACO,
  type Gltf,
  isCount,
  isObject,
  type JsonObject,
  type Material,
  MESHOPT_EXTENSIONS,
  type Model,
  type Primitive,
  QUANTIZATION,
  VARIANTS,
} from './model';
import { KNOWN_EXTENSIONS } from './references';

/** One `extensions` entry somewhere in the file. */
export interface ExtensionUse {
  name: string;
  /** The object whose `extensions` holds it. */
  holder: { extensions: JsonObject };
  owner: Collection | 'root';
  /** The index of the top-level item that it is in. */
  item: number;
}

/** Every use of an extension, outside extras. */
export function findExtensions(json: Gltf): ExtensionUse[] {
  const uses: ExtensionUse[] = [];
  const stack: JsonObject[] = [];
  const search = (start: unknown, owner: ExtensionUse['owner'], item: number): void => {
    for (let holder = start as JsonObject | undefined; holder; holder = stack.pop()) {
      for (const key in holder) {
        const value = holder[key];
        if (typeof value !== 'object' || value === null || key === 'extras') continue;
        if (key === 'extensions' && isObject(value))
          for (const name in value) uses.push({ name, holder: holder as ExtensionUse['holder'], owner, item });
        if (!Array.isArray(value) || typeof value[0] === 'object') stack.push(value as JsonObject);
      }
    }
  };
  search(json.asset, 'root', 0);
  if (isObject(json.extensions)) search({ extensions: json.extensions }, 'root', 0);
  for (const owner of COLLECTIONS) json[owner].forEach((item, index) => search(item, owner, index));
  return uses;
}

export function removeExtension(holder: { extensions?: JsonObject }, name: string): void {
  delete holder.extensions?.[name];
  if (holder.extensions && !Object.keys(holder.extensions).length) delete holder.extensions;
}

/** Keys whose whole numbers are plainly amounts. Any other whole number may be an index. */
const AMOUNT =
  /(version|factor|strength|intensity|radius|distance|angle|speed|duration|mass|width|height|opacity|texCoord|^m(in|ax)Value)$/i;
/** Keys whose lists are plainly vectors. A single number under one may be an accessor or a texture. */
const VECTOR = /(colou?r|scale|offset|rotation|translation|position)$/i;
const POINTER = new RegExp(`^#?/(?:${COLLECTIONS.join('|')})/(\\d+)`);

/** The whole numbers in an unknown extension's data that could be indices: values, keys, and steps of JSON pointers. */
export function possibleIndices(data: unknown): number[] {
  const found = new Set<number>();
  const stack: [string, unknown][] = [['', data]];
  while (stack.length) {
    const [key, value] = stack.pop()!;
    for (const match of [/^(\d+)$/.exec(key), POINTER.exec(key), typeof value === 'string' && POINTER.exec(value)])
      if (match) found.add(Number(match[1]));
    if (isCount(value)) {
      if (!AMOUNT.test(key)) found.add(value);
    } else if (Array.isArray(value)) {
      const isVector =
        value.every((item) => typeof item === 'number') && (VECTOR.test(key) || !value.every(Number.isInteger));
      if (!isVector) for (const item of value) stack.push([key, item]);
    } else if (isObject(value)) {
      for (const entry of Object.entries(value)) stack.push(entry);
    }
  }
  return [...found];
}

/** The files beside the model that an extension's data names. */
export function namedFiles(data: unknown): string[] {
  const uris: string[] = [];
  JSON.stringify(data, (key, value: unknown) => {
    if (/ur[il]$/i.test(key) && typeof value === 'string' && !/^[a-z][a-z\d+.-]*:/i.test(value)) uris.push(value);
    return value;
  });
  return uris;
}

export function unknownExtensions(json: Gltf): ExtensionUse[] {
  if ((json.extensionsUsed ?? []).every((name) => KNOWN_EXTENSIONS.has(name))) return [];
  // What sits inside VRM's own data is part of that data.
  const isInsideVrm = ({ name, owner }: ExtensionUse): boolean =>
    owner === 'root' && name.startsWith('VRMC_') && !json.extensions?.[name];
  return findExtensions(json).filter((use) => !KNOWN_EXTENSIONS.has(use.name) && !isInsideVrm(use));
}

export function cannotKeep(model: Model, name: string, cause: string): ExtensionError {
  return new ExtensionError(
    `${model.name}: the extension ${name} is unknown, and ${cause}. Use --drop-extension ${name} to go on without it.`,
    name,
  );
}

export function hasUnknownExtension({ extensions = {} }: Material): boolean {
  return Object.keys(extensions).some((name) => !KNOWN_EXTENSIONS.has(name));
}

/** Whether something that Combine cannot see into may choose a primitive's textures or UV sets. */
export function mayReadAnyUvSet({ materials }: Gltf, primitive: Primitive): boolean {
  return (
    !!primitive.extensions?.[VARIANTS] ||
    !!materials[primitive.material ?? -1]?.extensions?.VRM ||
    hasUnknownExtension(materials[primitive.material ?? -1] ?? {})
  );
}

/** Indices that unknown extensions may hold. */
export interface FixedIndices {
  /** Of any top-level list. */
  readonly any: number[];
  readonly textures: number[];
}

/** On a material, an object with an `index` is a texture reference, as it is in every registered extension. */
export function indicesIn({ name, holder, owner }: ExtensionUse): FixedIndices {
  const textures: number[] = [];
  const withoutTextures = (_: string, value: unknown): unknown => {
    if (owner !== 'materials' || !isObject(value) || !isCount(value.index)) return value;
    textures.push(value.index);
    return { ...value, index: undefined };
  };
  return { any: possibleIndices(JSON.parse(JSON.stringify(holder.extensions[name], withoutTextures))), textures };
}

export function fixedIndicesOf(uses: ExtensionUse[]): FixedIndices {
  const all = uses.map(indicesIn);
  return { any: unique(all.flatMap(({ any }) => any)), textures: unique(all.flatMap(({ textures }) => textures)) };
}

/** Without these the data that they encode could not be read. */
export const ENCODINGS = [DRACO, QUANTIZATION, ...MESHOPT_EXTENSIONS, ...Object.values(FORMAT_EXTENSIONS)];
