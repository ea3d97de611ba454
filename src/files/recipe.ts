import { posix } from 'node:path';
import type { InputRules } from '../combine/join/input';
import { type CombineOptions, patternsOf, resolveOptions } from '../combine/options';
import { InputError, messageOf } from '../gltf/errors';
import { isCount, isObject, type JsonObject } from '../gltf/model';
import { resultSuffix } from './find';
import type { Job } from './job';
import { readFile } from './open';
import { fileName, isRelative, sibling, type Storage } from './storage';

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
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

const isNumbers = (value: unknown, ...lengths: number[]): boolean =>
  Array.isArray(value) && lengths.includes(value.length) && value.every(Number.isFinite);

/** What may be said of one file, and what each field must be. */
const FIELDS: Record<string, [expected: string, fits: (value: unknown) => boolean]> = {
  file: ['a path', isText],
  remove: ['a list of names', (value) => Array.isArray(value) && value.every(isText)],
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
const INPUT_FIELDS = ['file', 'remove', 'scene', 'bones'];
const ATTACHMENT_FIELDS = ['file', 'remove', 'scene', 'bone', 'offset', 'rotation', 'scale'];

export function checkAttachment(attachment: object): void {
  checkFields(attachment, ATTACHMENT_FIELDS);
}

function checkFields(entry: object, keys: string[]): void {
  const fields = entry as JsonObject;
  const key = keys.find((own) => fields[own] !== undefined && !FIELDS[own][1](fields[own]));
  if (key) throw new InputError(`"${key}" of "${fields.file}" must be ${FIELDS[key][0]}.`);
}

function checkInput(input: JsonObject): void {
  const stray = Object.keys(input).find((key) => !INPUT_FIELDS.includes(key));
  if (stray !== undefined) throw new InputError(`an input has no field "${stray}".`);
  checkFields(input, INPUT_FIELDS);
}

function checkRecipe(recipe: unknown): asserts recipe is Recipe {
  if (!isObject(recipe)) throw new InputError('a recipe is a JSON object.');
  const { $schema, version = RECIPE_VERSION, inputs, attachments = [], options = {}, output, ...others } = recipe;
  if (version !== RECIPE_VERSION)
    throw new InputError(`it has version ${JSON.stringify(version)}; this OneDraw reads version ${RECIPE_VERSION}.`);
  const [stray] = Object.keys(others);
  if (stray !== undefined) throw new InputError(`a recipe has no field "${stray}".`);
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
  if (output !== undefined && !isText(output)) throw new InputError('"output" must be a path.');
  if (!isObject(options)) throw new InputError('"options" must be an object.');
  resolveOptions(options);
}

export async function readRecipe(storage: Storage, url: URL): Promise<Job> {
  const text = new TextDecoder().decode(await readFile(storage, url));
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const recipe: unknown = parse(text, errors, { allowTrailingComma: true });
  try {
    if (errors.length) {
      throw new InputError(
        `line ${text.slice(0, errors[0].offset).split('\n').length} is not valid JSON (${printParseErrorCode(errors[0].error)}).`,
      );
    }
    checkRecipe(recipe);
  } catch (error) {
    throw new InputError(`${fileName(url)}: ${messageOf(error)}`);
  }
  const locate = (written: string): string => {
    const path = written.replaceAll('\\', '/');
    if (!isRelative(path))
      throw new InputError(`${fileName(url)}: the path "${written}" is not relative to the recipe.`);
    return sibling(url, path).href;
  };
  const inputs = recipe.inputs.map((input) => (isText(input) ? { file: input } : input));
  const ruled = recipe.inputs.filter((input) => typeof input !== 'string');
  const suffix = resultSuffix(
    inputs.map(({ file }) => file),
    recipe.options?.dropExtension,
  );
  return {
    inputs: inputs.map(({ file }) => locate(file)),
    rules: Object.fromEntries(ruled.map(({ file, ...rules }) => [locate(file), rules])),
    attachments: recipe.attachments?.map((attachment) => ({ ...attachment, file: locate(attachment.file) })),
    options: recipe.options,
    // A saved recipe holds the patterns of Settings too.
    selection: { sharedPatterns: patternsOf(recipe.options ?? {}) },
    output: locate(recipe.output ?? fileName(url).replace(RECIPE_SUFFIX, suffix)),
  };
}

/** The text of a recipe, to be saved at `url`, that rebuilds the job. Options at their defaults are left out. */
export function formatRecipe(job: Job, url: URL): string {
  const pathOf = (href: string): string => decodeURIComponent(new URL(href).pathname);
  const relative = (href: string): string => posix.relative(posix.dirname(pathOf(url.href)), pathOf(href));
  const defaults = resolveOptions();
  const changed = Object.entries(job.options ?? {}).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(defaults[key as keyof CombineOptions]),
  );
  const recipe: Recipe = {
    version: RECIPE_VERSION,
    inputs: job.inputs.map((href) =>
      job.rules?.[href] ? { file: relative(href), ...job.rules[href] } : relative(href),
    ),
    attachments: job.attachments?.length
      ? job.attachments.map((attachment) => ({ ...attachment, file: relative(attachment.file) }))
      : undefined,
    options: changed.length ? Object.fromEntries(changed) : undefined,
    output: job.output && relative(job.output),
  };
  return `${JSON.stringify(recipe, null, 2)}\n`;
}
