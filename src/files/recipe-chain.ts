// Recipes that are built together. One's globs may match another's results, which need not be on the disk yet.
import { cached } from '../util/collections';
import { InputError } from '../util/errors';
import { type BuildRecord, readRecord } from './build-record';
import type { Task } from './each';
import { outputsOf } from './job';
import { readRecipe, type RecipeTasks } from './recipe';
import type { Limits } from './recipe-format';
import { asFolder, fileName, isRelative, sibling, type Storage } from './storage';

export interface OpenRecipe {
  url: URL;
  limits: Limits;
  tasks: Task[];
  record: BuildRecord;
  /** The record as it was read. */
  earlier: BuildRecord;
  /** The digest of each file in that, by its path. */
  written: Map<string, string>;
}

type Reading = RecipeTasks | { error: unknown };

/** The files that a record's paths name. */
export function filesIn(recipe: URL, paths: object): string[] {
  return Object.keys(paths)
    .filter(isRelative)
    .map((path) => sibling(recipe, path).href);
}

const writtenBy = (recipe: URL, record: BuildRecord): string[] =>
  [...record.values()].flatMap(({ files }) => filesIn(recipe, files));

const outputsIn = (reading: Reading): string[] =>
  'error' in reading ? [] : reading.tasks.flatMap(({ job }) => outputsOf(job).map(({ href }) => href));

/** For each folder above some files, its entries that lead to them. */
function treeOf(files: string[]): Map<string, Map<string, 'file' | 'folder'>> {
  const tree = new Map<string, Map<string, 'file' | 'folder'>>();
  for (const file of files) {
    const steps = file.split('/');
    for (let depth = steps.length - 1; depth > 2; depth--) {
      const entries = cached(tree, `${steps.slice(0, depth).join('/')}/`, () => new Map());
      entries.set(decodeURIComponent(steps[depth]), depth === steps.length - 1 ? 'file' : 'folder');
    }
  }
  return tree;
}

/** The folders as a clean build would leave them: with the planned results, and without the earlier ones. */
function asPlanned(storage: Storage, planned: ReturnType<typeof treeOf>, isHidden: (href: string) => boolean): Storage {
  return {
    ...storage,
    stat: async (url) =>
      (await storage.stat(url)) ?? (planned.has(asFolder(url).href) ? { kind: 'folder', size: 0 } : undefined),
    async list(url) {
      const folder = asFolder(url);
      const present = (await storage.stat(url)) ? await storage.list(url) : [];
      const kinds = new Map([
        ...present.map(({ name, kind }) => [name, kind] as const),
        ...(planned.get(folder.href) ?? []),
      ]);
      return [...kinds].flatMap(([name, kind]) => (isHidden(sibling(folder, name).href) ? [] : { name, kind }));
    },
  };
}

/** Reads the recipes again and again, until none finds a result that it did not know. */
async function readChain(storage: Storage, urls: URL[], earlier: Set<string>): Promise<Reading[]> {
  let outputs: string[][] = urls.map(() => []);
  let inputs: string[] = [];
  for (let pass = 0; ; pass++) {
    const makers = new Map(outputs.flatMap((own, recipe) => own.map((href) => [href, recipe])));
    const planned = treeOf([...makers.keys()]);
    const readings = await Promise.all(
      urls.map(async (url, recipe): Promise<Reading> => {
        const isHidden = (href: string): boolean =>
          makers.has(href) ? makers.get(href) === recipe : earlier.has(href);
        try {
          const reading = await readRecipe(asPlanned(storage, planned, isHidden), url);
          outputsIn(reading);
          return reading;
        } catch (error) {
          return { error };
        }
      }),
    );
    const found = readings.map((own) => ('error' in own ? '' : own.tasks.map(({ job }) => job.inputs).join()));
    const isSettled = found.map((own, recipe) => own === inputs[recipe]);
    if (urls.length === 1 || isSettled.every(Boolean)) return readings;
    if (pass > Math.min(urls.length, LONGEST_CHAIN)) {
      const circular = (url: URL): Reading => ({
        error: new InputError(`${fileName(url)}: its inputs include what is made from its own results. Exclude those.`),
      });
      return readings.map((own, recipe) => (isSettled[recipe] ? own : circular(urls[recipe])));
    }
    [outputs, inputs] = [readings.map(outputsIn), found];
  }
}

/** Recipes whose globs feed each other in a circle would multiply their results with each pass. */
const LONGEST_CHAIN = 6;

export async function openRecipes(
  storage: Storage,
  urls: URL[],
): Promise<(OpenRecipe | { url: URL; error: unknown })[]> {
  const records = await Promise.all(urls.map((url) => readRecord(storage, url)));
  const readings = await readChain(storage, urls, new Set(urls.flatMap((url, i) => writtenBy(url, records[i]))));
  return readings.map((reading, i) => ({
    ...reading,
    url: urls[i],
    record: records[i],
    earlier: new Map(records[i]),
    written: new Map([...records[i].values()].flatMap(({ files }) => Object.entries(files))),
  }));
}
