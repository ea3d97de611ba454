// Recipes as jobs, and jobs as recipes.
import picomatch from 'picomatch';
import { type CombineOptions, parseBudget, patternsOf, resolveOptions } from '../combine/options';
import type { PlanSummary } from '../report/summary';
import { unique } from '../util/collections';
import { fail, InputError, messageOf } from '../util/errors';
import { formatBytes, formatCount, plural } from '../util/format';
import { type Task, tasksForEach } from './each';
import { findFiles, isSourceName, resultSuffix } from './find';
import type { Job } from './job';
import { readFile } from './open';
import { checkRecipe, type Limits, type Recipe, RECIPE_SUFFIX, RECIPE_VERSION } from './recipe-format';
import { asFolder, commonFolder, fileName, isRelative, relativePath, sibling, type Storage } from './storage';

export async function parseRecipe(storage: Storage, url: URL): Promise<Recipe> {
  const text = new TextDecoder().decode(await readFile(storage, url));
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const recipe: unknown = parse(text, errors, { allowTrailingComma: true });
  try {
    const [fault] = errors;
    if (fault)
      fail(
        `line ${text.slice(0, fault.offset).split('\n').length} is not valid JSON (${printParseErrorCode(fault.error)}).`,
      );
    checkRecipe(recipe);
    return recipe;
  } catch (error) {
    throw new InputError(`${fileName(url)}: ${messageOf(error)}`);
  }
}

function locate(recipe: URL, written: string): URL {
  const path = written.replaceAll('\\', '/');
  if (!isRelative(path))
    throw new InputError(`${fileName(recipe)}: the path "${written}" is not relative to the recipe.`);
  return sibling(recipe, path);
}

/** The files that one of a recipe's inputs stands for, and the folder that their tree starts from. */
async function expand(
  storage: Storage,
  url: URL,
  path: string,
  isSource: (file: URL) => boolean,
): Promise<{ files: URL[]; start: URL }> {
  const literal = locate(url, path);
  const { base, glob, isGlob } = picomatch.scan(path.replaceAll('\\', '/'));
  // A file's own name may hold brackets.
  const kind = (await storage.stat(literal))?.kind;
  if (kind === 'file' || (!kind && !isGlob)) return { files: [literal], start: literal };
  const start = asFolder(kind ? literal : locate(url, base || '.'));
  const matches = kind ? () => true : picomatch(glob, { nocase: true });
  const all = (await storage.stat(start)) ? await findFiles(storage, [start], isSourceName) : [];
  const files = all.filter((file) => matches(relativePath(start, file)) && isSource(file));
  if (!files.length) throw new InputError(`${fileName(url)}: "${path}" matches no model.`);
  return { files, start };
}

export interface RecipeTasks {
  tasks: Task[];
  /** Whether it makes one result for each input. */
  each: boolean;
  limits: Limits;
}

/** `overrides` take precedence over the recipe's own options. */
export async function readRecipe(storage: Storage, url: URL, overrides: Job['options'] = {}): Promise<RecipeTasks> {
  const recipe = await parseRecipe(storage, url);
  const { each = false, limits = {}, exclude = [] } = recipe;
  const root = [...(recipe.options?.root ?? []).map((folder) => locate(url, folder).href), ...(overrides.root ?? [])];
  const options = { ...recipe.options, ...overrides, root };
  const outDir = recipe.outDir === undefined ? undefined : asFolder(locate(url, recipe.outDir));
  const named = recipe.output === undefined ? undefined : locate(url, recipe.output);
  const isExcluded = exclude.length
    ? picomatch(
        exclude.map((glob) => glob.replace(/^\.\//, '')),
        { nocase: true },
      )
    : () => false;
  const isSource = (file: URL): boolean =>
    file.href !== named?.href && !(outDir && file.href.startsWith(outDir.href)) && !isExcluded(relativePath(url, file));

  const entries = recipe.inputs.map((input) => (typeof input === 'string' ? { file: input } : input));
  const expanded = await Promise.all(entries.map(({ file }) => expand(storage, url, file, isSource)));
  const inputs = unique(expanded.flatMap(({ files }) => files.map(({ href }) => href)));
  const rules = entries.flatMap(({ file, ...own }, i) =>
    Object.keys(own).length ? expanded[i].files.map(({ href }) => [href, own]) : [],
  );
  // A saved recipe holds the patterns of Settings too.
  const shared = {
    options,
    rules: Object.fromEntries(rules),
    selection: { sharedPatterns: patternsOf(each ? options : (recipe.options ?? {})) },
  };
  const stem = fileName(url).replace(RECIPE_SUFFIX, '');
  if (each) {
    const base = commonFolder(expanded.map(({ start }) => start));
    return {
      each,
      limits,
      tasks: tasksForEach(
        inputs.map((href) => new URL(href)),
        base,
        stem,
        { ...recipe, outDir },
        shared,
      ),
    };
  }
  const attachments = recipe.attachments?.map((attachment) => ({
    ...attachment,
    file: locate(url, attachment.file).href,
  }));
  const output = named ?? sibling(url, stem + resultSuffix(inputs, options.dropExtension));
  return { each, limits, tasks: [{ job: { ...shared, inputs, attachments, output: output.href } }] };
}

/** The text of a recipe, to be saved at `url`, that rebuilds the job. Options at their defaults are left out. */
export function formatRecipe(job: Job, url: URL): string {
  const relative = (href: string): string => relativePath(url, href);
  const defaults = resolveOptions();
  const root = job.options?.root?.map((folder) => (URL.canParse(folder) ? relative(folder) || '.' : folder)) ?? [];
  const changed = Object.entries({ ...job.options, root }).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(defaults[key as keyof CombineOptions]),
  );
  const recipe: Recipe = {
    version: RECIPE_VERSION,
    inputs: job.inputs.map((href) =>
      job.rules?.[href] ? { file: relative(href), ...job.rules[href] } : relative(href),
    ),
    attachments: job.attachments?.length
      ? job.attachments.map((attachment) => ({
          ...job.rules?.[attachment.file],
          ...attachment,
          file: relative(attachment.file),
        }))
      : undefined,
    options: changed.length ? Object.fromEntries(changed) : undefined,
    output: job.output && relative(job.output),
  };
  return `${JSON.stringify(recipe, null, 2)}\n`;
}

export interface ResultFigures {
  draws: number;
  triangles: number;
  textureBytes: number;
}

export const figuresOf = ({ drawsAfter, trianglesAfter, after }: PlanSummary): ResultFigures => ({
  draws: drawsAfter,
  triangles: trianglesAfter,
  textureBytes: after.textureBytes,
});

/** A sentence for each limit that a result passes. */
export function findOverruns({ draws, triangles, textureBytes }: ResultFigures, limits: Limits): string[] {
  const bytes = parseBudget(limits.textureMemory ?? 'none')!.bytes!;
  return [
    draws > limits.draws! && `${plural(draws, 'draw call')}, over the limit of ${formatCount(limits.draws!)}.`,
    triangles > limits.triangles! &&
      `${plural(triangles, 'triangle')}, over the limit of ${formatCount(limits.triangles!)}.`,
    textureBytes > bytes && `${formatBytes(textureBytes)} of textures, over the limit of ${formatBytes(bytes)}.`,
  ].filter((sentence) => sentence !== false);
}
