// Runs recipes, and passes over the results whose inputs, options and version of OneDraw have not changed.
import { version } from '../../package.json';
import { isGltfName } from '../gltf/write';
import { cached, sum } from '../util/collections';
import { digestOf } from '../util/digest';
import { InputError, messageOf } from '../util/errors';
import { formatCount } from '../util/format';
import { checkReplaceable, findOrphans, removeWritten } from './build-files';
import { type DigestedResult, type JobRecord, writeRecord } from './build-record';
import { markClashes, type Task } from './each';
import { findFiles, MODEL_SUFFIX } from './find';
import { inputsOf, type Job, outputsOf } from './job';
import { digestOfFile } from './open';
import { figuresOf, findOverruns, formatRecipe, type ResultFigures } from './recipe';
import { filesIn, type OpenRecipe, openRecipes } from './recipe-chain';
import { type Limits, RECIPE_SUFFIX } from './recipe-format';
import type { CombineReport } from './results';
import { findReplaced, saveResult } from './save';
import { fileName, isRelative, relativePath, sibling, type Storage } from './storage';

/** What became of one result, or of a recipe that could not be read. Files are URLs. */
export interface BuildOutcome {
  recipe: string;
  /** The result; the source, where it failed or had nothing to gain; or the recipe. */
  file: string;
  status: 'built' | 'unchanged' | 'removed' | 'failed';
  error?: string;
  figures?: ResultFigures;
  /** A sentence for each limit that it passes. */
  overruns: string[];
  report?: CombineReport;
}

export interface BuildControls {
  /** Build everything, and replace pages that were repainted. */
  force?: boolean;
  signal?: AbortSignal;
  /** Each does one job at a time. */
  runners: ((job: Job) => Promise<DigestedResult>)[];
  onOutcome?: (outcome: BuildOutcome) => void;
  onProgress?: (done: number, total: number) => void;
}

interface BuildTask extends Task {
  recipe: OpenRecipe;
}

/** A build that is killed keeps the record of all but this much of its work. */
const RECORD_EVERY_MS = 2000;

export const findRecipes = (storage: Storage, urls: URL[]): Promise<URL[]> =>
  findFiles(storage, urls, (name) => RECIPE_SUFFIX.test(name));

const nameOf = ({ job, recipe }: BuildTask): string => relativePath(recipe.url, outputsOf(job)[0]);

function keyOf({ job, recipe: { url } }: BuildTask): string {
  const outputs = outputsOf(job).map((output) => relativePath(url, output));
  return digestOf([version, formatRecipe(job, url), JSON.stringify([outputs, !!job.kit])]);
}

/** One recipe's result may be another's input, so tasks run in waves. Those that wait for each other come last. */
function inWaves(tasks: BuildTask[]): BuildTask[][] {
  if (!tasks.length) return [];
  const makers = new Map(
    tasks.flatMap((task) => (task.fault ? [] : outputsOf(task.job).map(({ href }) => [href, task]))),
  );
  const waits = (task: BuildTask): boolean => inputsOf(task.job).some((href) => (makers.get(href) ?? task) !== task);
  const [now, later] = [false, true].map((waiting) => tasks.filter((task) => waits(task) === waiting));
  return now.length ? [now, ...inWaves(later)] : [later];
}

class Build {
  readonly outcomes: BuildOutcome[] = [];
  private readonly recipes: OpenRecipe[] = [];
  /** Many models may share one texture. */
  private digests = new Map<string, Promise<string>>();
  private readonly retired = new Map<OpenRecipe, Promise<string[]>>();
  private readonly unsaved = new Set<OpenRecipe>();
  private savedAt = Date.now();

  constructor(
    private readonly storage: Storage,
    private readonly controls: BuildControls,
  ) {}

  async run(urls: URL[]): Promise<void> {
    for (const recipe of await openRecipes(this.storage, urls)) {
      const { href } = recipe.url;
      if ('error' in recipe) this.tell({ recipe: href, file: href, status: 'failed', error: messageOf(recipe.error) });
      else this.recipes.push(recipe);
    }
    const found = this.recipes.flatMap((recipe) => recipe.tasks.map((task) => ({ ...task, recipe })));
    const tasks = markClashes(found).map((task, i) => ({ ...found[i], ...task }));
    let done = 0;
    try {
      for (const wave of inWaves(tasks)) {
        this.digests = new Map();
        const queue = wave.values();
        const work = async (runner: BuildControls['runners'][number]): Promise<void> => {
          for (const task of queue) {
            await this.attempt(task, runner);
            this.controls.onProgress?.(++done, tasks.length);
            if (Date.now() - this.savedAt > RECORD_EVERY_MS) await this.saveRecords();
          }
        };
        await Promise.all(this.controls.runners.map(work));
      }
      await this.removeOrphans(tasks);
    } finally {
      await this.saveRecords();
    }
  }

  private tell(outcome: Omit<BuildOutcome, 'overruns'>, limits: Limits = {}): void {
    const whole = { ...outcome, overruns: outcome.figures ? findOverruns(outcome.figures, limits) : [] };
    this.outcomes.push(whole);
    this.controls.onOutcome?.(whole);
  }

  /** The recipe's earlier models that this build will remove. */
  private retiredBy(recipe: OpenRecipe): Promise<string[]> {
    return cached(this.retired, recipe, () => {
      const outputs = new Set(recipe.tasks.flatMap(({ job }) => outputsOf(job).map(({ href }) => href)));
      return findOrphans(this.storage, recipe, (href) => outputs.has(href) || !isGltfName(href));
    });
  }

  private digestAt(url: URL): Promise<string> {
    return cached(this.digests, url.href, () => digestOfFile(this.storage, url));
  }

  /** A page may have been repainted since, which is no reason to build it again. */
  private async isCurrent(task: BuildTask, { key, inputs, files }: JobRecord): Promise<boolean> {
    if (key !== keyOf(task)) return false;
    for (const [path, digest] of [...Object.entries(inputs), ...Object.entries(files)]) {
      if (!isRelative(path)) return false;
      const url = sibling(task.recipe.url, path);
      const isPage = path in files && fileName(url).includes('.atlas.');
      if (isPage ? !(await this.storage.stat(url)) : (await this.digestAt(url)) !== digest) return false;
    }
    return true;
  }

  private async attempt(task: BuildTask, runner: BuildControls['runners'][number]): Promise<void> {
    const { job, recipe, fault } = task;
    const { force, signal } = this.controls;
    const told = { recipe: recipe.url.href };
    signal?.throwIfAborted();
    try {
      if (fault) throw new InputError(fault);
      const known = recipe.record.get(nameOf(task));
      if (known && !force && (await this.isCurrent(task, known))) {
        for (const [path, figures] of Object.entries(known.figures))
          this.tell({ ...told, file: sibling(recipe.url, path).href, status: 'unchanged', figures }, recipe.limits);
        return;
      }
      const result = await runner({ ...job, retired: await this.retiredBy(recipe) });
      await this.save(task, result);
      result.reports.forEach((report, i) =>
        this.tell(
          { ...told, file: report.written[0] ?? job.inputs[i], status: 'built', figures: figuresOf(report), report },
          recipe.limits,
        ),
      );
    } catch (error) {
      signal?.throwIfAborted();
      const isOneModel = inputsOf(job).length === 1;
      this.tell({ ...told, file: isOneModel ? job.inputs[0] : told.recipe, status: 'failed', error: messageOf(error) });
    }
  }

  private async save(task: BuildTask, result: DigestedResult): Promise<void> {
    const { job, recipe } = task;
    const from = (href: string): string => relativePath(recipe.url, href);
    const files = Object.fromEntries(result.files.map(({ url, chunks }) => [from(url), digestOf(chunks)]));
    const recorded = (href: string): string | undefined => recipe.written.get(from(href));
    const outputs = result.files.map(({ url }) => url);
    const replaced = await findReplaced(this.storage, outputs, result.inputs);
    if (!this.controls.force)
      await checkReplaceable(this.storage, replaced, result.earlier, (href) => [files[from(href)], recorded(href)]);
    await saveResult(this.storage, result, this.controls.signal);
    recipe.record.set(nameOf(task), {
      key: keyOf(task),
      inputs: Object.fromEntries(Object.entries(result.digests).map(([href, digest]) => [from(href), digest])),
      files,
      figures: Object.fromEntries(
        result.reports.map((report, i) => [from(report.written[0] ?? job.inputs[i]), figuresOf(report)]),
      ),
    });
    this.unsaved.add(recipe);
  }

  /** Removes what earlier builds wrote and no recipe makes now, unless it has been changed or is an input. */
  private async removeOrphans(tasks: BuildTask[]): Promise<void> {
    const names = new Set(tasks.map((task) => `${task.recipe.url} ${nameOf(task)}`));
    for (const recipe of this.recipes) {
      for (const name of recipe.record.keys())
        if (!names.has(`${recipe.url} ${name}`) && recipe.record.delete(name)) this.unsaved.add(recipe);
    }
    const needed = new Set([
      ...tasks.flatMap(({ job }) => job.inputs),
      ...this.recipes.flatMap(({ url, record }) =>
        [...record.values()].flatMap(({ files, inputs }) => filesIn(url, { ...files, ...inputs })),
      ),
    ]);
    for (const recipe of this.recipes) {
      for (const file of await findOrphans(this.storage, recipe, (href) => needed.has(href))) {
        await removeWritten(this.storage, file);
        if (MODEL_SUFFIX.test(file)) this.tell({ recipe: recipe.url.href, file, status: 'removed' });
      }
    }
  }

  private async saveRecords(): Promise<void> {
    this.savedAt = Date.now();
    for (const recipe of this.unsaved) {
      this.unsaved.delete(recipe);
      await writeRecord(this.storage, recipe.url, recipe.record).catch((error: unknown) =>
        this.tell({ recipe: recipe.url.href, file: recipe.url.href, status: 'failed', error: messageOf(error) }),
      );
    }
  }
}

/** One bad recipe or model does not stop the rest. */
export async function buildRecipes(storage: Storage, recipes: URL[], controls: BuildControls): Promise<BuildOutcome[]> {
  const build = new Build(storage, controls);
  await build.run(recipes);
  return build.outcomes;
}

export function describeBuild(outcomes: BuildOutcome[]): string {
  const counts = (['built', 'unchanged', 'removed', 'failed'] as const).map(
    (status) => [sum(outcomes, (own) => Number(own.status === status)), status] as const,
  );
  const over = sum(outcomes, ({ overruns }) => Number(overruns.length > 0));
  const parts = [...counts, [over, 'over a limit'] as const].filter(([count], i) => count || i < 2);
  return `${parts.map(([count, status]) => `${formatCount(count)} ${status}`).join(', ')}.`;
}
