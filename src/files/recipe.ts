import { posix } from 'node:path';
import { patternsOf, resolveOptions, type CombineOptions } from '../combine/options';
import { InputError, messageOf } from '../gltf/errors';
import { isObject } from '../gltf/model';
import { resultSuffix } from './find';
import type { Job } from './job';
import { readFile } from './open';
import { fileName, isRelative, sibling, type Storage } from './storage';

export const RECIPE_SUFFIX = /\.onedraw\.json$/i;
export const RECIPE_VERSION = 1;

/** NAME.onedraw.json. Paths are relative to the recipe. */
export interface Recipe {
  version?: number;
  inputs: string[];
  attachments?: { file: string; bone: string }[];
  options?: Partial<CombineOptions>;
  /** By default NAME.combined.glb. */
  output?: string;
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

function checkRecipe(recipe: unknown): asserts recipe is Recipe {
  if (!isObject(recipe)) throw new InputError('a recipe is a JSON object.');
  const { $schema, version = RECIPE_VERSION, inputs, attachments = [], options = {}, output, ...others } = recipe;
  if (version !== RECIPE_VERSION)
    throw new InputError(`it has version ${JSON.stringify(version)}; this OneDraw reads version ${RECIPE_VERSION}.`);
  const [stray] = Object.keys(others);
  if (stray !== undefined) throw new InputError(`a recipe has no field "${stray}".`);
  if (!Array.isArray(inputs) || !inputs.length || !inputs.every(isText))
    throw new InputError('"inputs" must list at least one model.');
  if (
    !Array.isArray(attachments) ||
    !attachments.every((item) => isObject(item) && isText(item.file) && isText(item.bone))
  ) {
    throw new InputError('each of "attachments" needs a "file" and a "bone".');
  }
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
  return {
    inputs: recipe.inputs.map(locate),
    attachments: recipe.attachments?.map(({ file, bone }) => ({ file: locate(file), bone })),
    options: recipe.options,
    // A saved recipe holds the patterns of Settings too.
    selection: { sharedPatterns: patternsOf(recipe.options ?? {}) },
    output: locate(recipe.output ?? fileName(url).replace(RECIPE_SUFFIX, resultSuffix(recipe.inputs))),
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
    inputs: job.inputs.map(relative),
    attachments: job.attachments?.length
      ? job.attachments.map(({ file, bone }) => ({ file: relative(file), bone }))
      : undefined,
    options: changed.length ? Object.fromEntries(changed) : undefined,
    output: job.output && relative(job.output),
  };
  return `${JSON.stringify(recipe, null, 2)}\n`;
}
