// What a recipe may say.
import type { InputRules } from '../combine/join/input';
import { type CombineOptions, parseBudget, resolveOptions } from '../combine/options';
import { isCount, isObject, type JsonObject } from '../gltf/model';
import { InputError } from '../util/errors';
import type { Job } from './job';

export const RECIPE_ENDING = '.onedraw.json';
export const RECIPE_SUFFIX = /\.onedraw\.json$/i;
export const RECIPE_VERSION = 1;

/** NAME.onedraw.json. Paths are relative to the recipe. */
export interface Recipe {
  version?: number;
  inputs: (string | (InputRules & { file: string }))[];
  attachments?: Job['attachments'];
  options?: Partial<CombineOptions>;
  /** By default NAME.combined.glb. */
  output?: string;
  /** Globs of files that the inputs' globs pass over. */
  exclude?: string[];
  /** One result for each input, where otherwise they become one. */
  each?: boolean;
  outDir?: string;
  format?: 'glb' | 'gltf';
  sharedAtlas?: boolean;
  limits?: Limits;
}

/** The most that each result may have. */
export interface Limits {
  draws?: number;
  triangles?: number;
  /** A size such as "16MiB". */
  textureMemory?: string;
}

export const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

const isNumbers = (value: unknown, ...lengths: number[]): boolean =>
  Array.isArray(value) && lengths.includes(value.length) && value.every(Number.isFinite);

type FieldCheck = [expected: string, fits: (value: unknown) => boolean];

const NAME_LIST: FieldCheck = ['a list of names', (value) => Array.isArray(value) && value.every(isText)];

/** What each field must be. */
const FIELDS: Record<string, FieldCheck> = {
  output: ['a path', isText],
  outDir: ['a path', isText],
  options: ['an object', isObject],
  limits: ['an object', isObject],
  exclude: ['a list of globs', (value) => Array.isArray(value) && value.every(isText)],
  each: ['true or false', (value) => typeof value === 'boolean'],
  sharedAtlas: ['true or false', (value) => typeof value === 'boolean'],
  format: ['"glb" or "gltf"', (value) => value === 'glb' || value === 'gltf'],
  draws: ['a whole number', isCount],
  triangles: ['a whole number', isCount],
  textureMemory: ['a size such as "16MiB"', (value) => isText(value) && !!parseBudget(value)?.bytes],
  file: ['a path', isText],
  remove: NAME_LIST,
  keep: NAME_LIST,
  scene: ['a name or an index', (value) => isText(value) || isCount(value)],
  bones: [
    'an object of bone names',
    (value) => isObject(value) && Object.values(value).every((name) => name === null || isText(name)),
  ],
  bone: ['a name', isText],
  offset: ['three numbers', (value) => isNumbers(value, 3)],
  rotation: [
    'three angles or a quaternion',
    (value) => isNumbers(value, 3) || (isNumbers(value, 4) && (value as number[]).some(Boolean)),
  ],
  scale: ['one number or three', (value) => Number.isFinite(value) || isNumbers(value, 3)],
};
const RECIPE_FIELDS = ['options', 'output', 'exclude', 'each', 'outDir', 'format', 'sharedAtlas', 'limits'];
const INPUT_FIELDS = ['file', 'remove', 'keep', 'scene', 'bones'];
const ATTACHMENT_FIELDS = ['file', 'remove', 'keep', 'scene', 'bone', 'offset', 'rotation', 'scale'];

function checkFields(entry: object, keys: string[], kind: string): void {
  const fields = entry as JsonObject;
  const stray = Object.keys(fields).find((key) => !keys.includes(key));
  if (stray !== undefined) throw new InputError(`${kind} has no field "${stray}".`);
  const key = keys.find((own) => fields[own] !== undefined && !FIELDS[own][1](fields[own]));
  if (key) throw new InputError(`"${key}"${fields.file ? ` of "${fields.file}"` : ''} must be ${FIELDS[key][0]}.`);
}

const checkInput = (input: object): void => checkFields(input, INPUT_FIELDS, 'an input');
export const checkAttachment = (attachment: object): void =>
  checkFields(attachment, ATTACHMENT_FIELDS, 'an attachment');

export function checkRecipe(recipe: unknown): asserts recipe is Recipe {
  if (!isObject(recipe)) throw new InputError('a recipe is a JSON object.');
  const { $schema, version = RECIPE_VERSION, inputs, attachments = [], ...others } = recipe;
  if (version !== RECIPE_VERSION)
    throw new InputError(`it has version ${JSON.stringify(version)}; this OneDraw reads version ${RECIPE_VERSION}.`);
  checkFields(others, RECIPE_FIELDS, 'a recipe');
  if (
    !Array.isArray(inputs) ||
    !inputs.length ||
    !inputs.every((input) => isText(isObject(input) ? input.file : input))
  )
    throw new InputError('"inputs" must list at least one model.');
  if (
    !Array.isArray(attachments) ||
    !attachments.every((item) => isObject(item) && isText(item.file) && isText(item.bone))
  ) {
    throw new InputError('each of "attachments" needs a "file" and a "bone".');
  }
  inputs.filter(isObject).forEach(checkInput);
  attachments.forEach(checkAttachment);
  const { options = {}, limits = {}, each, output } = others as Partial<Recipe>;
  checkFields(limits, ['draws', 'triangles', 'textureMemory'], '"limits"');
  resolveOptions(options);
  const forEach = ['outDir', 'format', 'sharedAtlas'].find((key) => others[key]);
  if (forEach && !each) throw new InputError(`"${forEach}" needs "each": true.`);
  if (each && (output || attachments.length))
    throw new InputError('with "each" there is no one "output", and there are no "attachments".');
}
