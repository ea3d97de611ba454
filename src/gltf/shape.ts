import { InputError } from '../util/errors';
import { LIMITS } from './limits';
import { type Collection, COLLECTIONS, DRACO, INSTANCING, isObject, type JsonObject, VARIANTS } from './model';
import { EXTENSION_LISTS, KNOWN_EXTENSIONS } from './references';
import { TEXTURE_PATHS } from './slots';

/** The JSON type that a value must have. Indices and byte ranges have checks of their own. */
interface Shape {
  noun: string;
  fits: (value: unknown) => boolean;
  fields?: Map<string, Shape>;
  items?: Shape;
}

const TEXT: Shape = { noun: 'text', fits: (value) => typeof value === 'string' };
const NUMBER: Shape = { noun: 'a number', fits: Number.isFinite };
const PRESENT: Shape = { noun: 'a value', fits: () => true };
const list = (items?: Shape): Shape => ({ noun: 'a list', fits: Array.isArray, items });
const numbers = (length?: number): Shape => ({
  noun: `a list of ${length ? `${length} ` : ''}numbers`,
  fits: (value) => Array.isArray(value) && value.length === (length ?? value.length) && value.every(Number.isFinite),
});
const record = (fields: Record<string, Shape> = {}): Shape => ({
  noun: 'an object',
  fits: isObject,
  fields: new Map(Object.entries(fields)),
});
const KNOWN_DATA = Object.fromEntries([...KNOWN_EXTENSIONS].map((name) => [name, record()]));
const object = (fields: Record<string, Shape> = {}, extensions: Record<string, Shape> = {}): Shape =>
  record({ ...fields, extensions: record({ ...KNOWN_DATA, ...extensions }) });

const isPrimitive = (value: unknown): boolean => value === null || typeof value !== 'object';
/** For values that later code doubts anyway. A wrong one does no harm, unless it is an object, on which arithmetic may throw. */
const AMOUNT: Shape = {
  noun: 'a number or a list of numbers',
  fits: (value) => (Array.isArray(value) ? value.every(isPrimitive) : isPrimitive(value)),
};
/** Factors that are not named after a texture. */
const OTHER_FACTORS = [
  'alphaCutoff',
  'pbrMetallicRoughness/metallicFactor',
  'pbrMetallicRoughness/roughnessFactor',
  ...[
    'emissive_strength/emissiveStrength',
    'anisotropy/anisotropyStrength',
    'pbrSpecularGlossiness/specularFactor',
    'pbrSpecularGlossiness/glossinessFactor',
  ].map((path) => `extensions/KHR_materials_${path}`),
];

function materialShape(): Shape {
  const material = object();
  const add = (path: string, shape: Shape): void => {
    const steps = path.split('/');
    let { fields } = material;
    // Copies, since other kinds of item share the shapes of known extensions.
    for (const step of steps.slice(0, -1))
      fields = fields!.set(step, record(Object.fromEntries(fields!.get(step)?.fields ?? []))).get(step)!.fields;
    fields!.set(steps.at(-1)!, shape);
  };
  const transform = record({ offset: numbers(2), rotation: NUMBER, scale: numbers(2), texCoord: NUMBER });
  const info = object(
    { index: PRESENT, texCoord: NUMBER, scale: AMOUNT, strength: AMOUNT },
    { KHR_texture_transform: transform },
  );
  for (const path of TEXTURE_PATHS) add(path, info);
  for (const path of [...TEXTURE_PATHS.map((texture) => texture.replace(/Texture$/, 'Factor')), ...OTHER_FACTORS])
    add(path, AMOUNT);
  return material;
}

const PRIMITIVE = object(
  { attributes: record(), targets: list(record()), indices: PRESENT, material: PRESENT, mode: PRESENT },
  { [DRACO]: record({ attributes: record() }), [VARIANTS]: record({ mappings: list(record({ variants: list() })) }) },
);
const CHANNEL = object({
  target: object({ node: PRESENT, path: TEXT }, { KHR_animation_pointer: record({ pointer: TEXT }) }),
});

const ITEMS: Record<Collection, Shape> = {
  scenes: object({ nodes: list() }),
  nodes: object(
    {
      children: list(),
      matrix: numbers(16),
      translation: numbers(3),
      rotation: numbers(4),
      scale: numbers(3),
      weights: numbers(),
      mesh: PRESENT,
      skin: PRESENT,
      camera: PRESENT,
    },
    { [INSTANCING]: record({ attributes: record() }) },
  ),
  cameras: object(),
  animations: object({ channels: list(CHANNEL), samplers: list(object({ interpolation: TEXT })) }),
  skins: object({ joints: list(), skeleton: PRESENT, inverseBindMatrices: PRESENT }),
  meshes: object({ primitives: list(PRIMITIVE), weights: numbers() }),
  materials: materialShape(),
  textures: object({ source: PRESENT, sampler: PRESENT }),
  samplers: object({ wrapS: NUMBER, wrapT: NUMBER, magFilter: NUMBER, minFilter: NUMBER }),
  images: object({ uri: TEXT, bufferView: PRESENT }),
  accessors: object({
    sparse: object({ indices: object(), values: object() }),
    byteOffset: PRESENT,
    bufferView: PRESENT,
    min: AMOUNT,
    max: AMOUNT,
  }),
  bufferViews: object({ byteOffset: PRESENT, byteStride: PRESENT }),
  buffers: object({ uri: TEXT }),
};

const ROOT = object(
  {
    ...Object.fromEntries(COLLECTIONS.map((name) => [name, list(ITEMS[name])])),
    asset: object({ copyright: TEXT }),
    scene: PRESENT,
    extensionsUsed: list(TEXT),
    extensionsRequired: list(TEXT),
  },
  {
    ...Object.fromEntries(
      Object.values(EXTENSION_LISTS).map(([name, key]) => [name, record({ [key]: list(record()) })]),
    ),
    VRM: record({
      materialProperties: list(
        record({
          shader: TEXT,
          floatProperties: record(),
          vectorProperties: record(),
          textureProperties: record(),
          keywordMap: record(),
        }),
      ),
    }),
  },
);

/** Returns the fault, after the path to it. `extensions` collects names, and is absent inside extras, which are free-form. */
function findFault(
  value: unknown,
  shape: Shape | undefined,
  depth: number,
  extensions: Set<string> | undefined,
): string | undefined {
  if (shape && !shape.fits(value)) return ` is not ${shape.noun}`;
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth > LIMITS.jsonDepth)
    throw new InputError(`its JSON is nested deeper than the limit of ${LIMITS.jsonDepth} levels`);
  if (Array.isArray(value)) {
    const items = shape?.items;
    for (let index = 0; index < value.length; index++) {
      const fault =
        (items || typeof value[index] === 'object') && findFault(value[index], items, depth + 1, extensions);
      if (fault) return `/${index}${fault}`;
    }
    return undefined;
  }
  for (const key in value) {
    const child = (value as JsonObject)[key];
    const field = shape?.fields?.get(key);
    if (typeof child !== 'object' && (!field || field === PRESENT)) continue;
    // Some exporters write null for what is absent.
    if (child === null && field) {
      delete (value as JsonObject)[key];
      continue;
    }
    const fault = findFault(child, field, depth + 1, key === 'extras' ? undefined : extensions);
    if (fault) return `/${key}${fault}`;
    if (key === 'extensions' && isObject(child)) for (const name in child) extensions?.add(name);
  }
  return undefined;
}

/** Checks, in one walk, each value that later code takes apart. Returns the names of the extensions that it met. */
export function checkShape(json: JsonObject): Set<string> {
  const extensions = new Set<string>();
  const fault = findFault(json, ROOT, 0, extensions);
  if (fault) throw new InputError(fault);
  return extensions;
}
