import { EventEmitter, type Uri } from 'vscode';
import { resolveOptions } from '../combine/options';
import type { Target } from '../report/report-types';
import { faultOf, ignoreCancellation } from './messages';
import { changeRecipe, exists, jobOfModel, type ModelJob, recipePlaces } from './model-recipe';
import { reportSettings, setTarget } from './settings';
import { SourceWatcher } from './source-watcher';
import { hrefOf, nameOf } from './uris';
import type { Viewpoint } from './worker/inspector';
import { inWorker, Latest, type ModelWorker, startWorker } from './workers';

/** `model`: the file was read again. `report`: the same model has new figures. `fault`: it cannot be read. */
export type Change = 'model' | 'report' | 'fault';

/**
 * A model that is open in some editor. Its data lives in a worker that answers hovers and the panel;
 * planning, which may take seconds, runs in another.
 */
export class OpenModel {
  readonly worker: ModelWorker;
  /** Settles when the latest reading has ended, either way. */
  loaded: Promise<void> = Promise.resolve();
  hasBeenRead = false;
  fault?: string;
  /** Its own recipe, even where that cannot be read. */
  recipe?: Uri;
  private scene?: string;
  private variant?: string;
  private isValidated = false;
  /** Work that the user is watching, which planning must not slow down. */
  private foreground: Promise<unknown> = Promise.resolve();
  private recipeEdits: Promise<unknown> = Promise.resolve();
  private readonly changes = new EventEmitter<Change>();
  readonly onDidChange = this.changes.event;
  private readonly life = new AbortController();
  private readonly planning = new Latest();
  private readonly watcher = new SourceWatcher(() => this.reload());
  private readonly recipeWatcher = new SourceWatcher(() => this.reconfigure(true));

  constructor(readonly uri: Uri) {
    this.worker = startWorker(this.life.signal);
    this.recipeWatcher.watch(recipePlaces(uri).map(hrefOf));
    this.reload();
  }

  /** A broken recipe or setting stops the plan, which then says so. The other figures do not need it. */
  private async viewpoint(): Promise<Viewpoint> {
    const { job, recipe } = await jobOfModel(this.uri).catch((): Partial<ModelJob> => ({}));
    const settings = reportSettings(this.uri);
    const places = job ? [] : recipePlaces(this.uri);
    this.recipe = recipe ?? places[(await Promise.all(places.map(exists))).indexOf(true)];
    return {
      settings: recipe ? { ...settings, target: resolveOptions(job!.options).target } : settings,
      variant: this.variant,
      recipe: this.recipe && nameOf(this.recipe),
      keep: job?.options?.keep ?? [],
    };
  }

  private enqueue(work: () => Promise<void>): void {
    this.loaded = this.loaded.then(work).catch(ignoreCancellation);
  }

  reload(): void {
    this.planning.dispose();
    this.enqueue(() => this.read());
  }

  private async read(): Promise<void> {
    this.fault = await faultOf(async () => this.worker.open(hrefOf(this.uri), this.scene, await this.viewpoint()));
    // A worker that ran out of memory cannot answer, and that fault must still reach the editor.
    this.watcher.watch(await this.worker.sources().catch(() => []));
    this.hasBeenRead = true;
    this.isValidated = false;
    this.changes.fire(this.fault ? 'fault' : 'model');
    this.replan();
  }

  /** Takes in a changed setting, recipe or variant. The plan is made again only where that bears on it. */
  reconfigure(affectsPlan: boolean): void {
    if (affectsPlan) this.planning.dispose();
    this.enqueue(async () => {
      if (this.fault) return this.read();
      await this.worker.configure(await this.viewpoint(), affectsPlan);
      this.changes.fire('report');
      if (affectsPlan) this.replan();
    });
  }

  /** With none, the file's default scene. */
  showScene(scene: string | undefined): void {
    if (scene === this.scene) return;
    this.scene = scene;
    this.reload();
  }

  showVariant(variant: string | undefined): void {
    if (variant === this.variant) return;
    this.variant = variant;
    this.reconfigure(false);
  }

  /** One change at a time, since each starts from the recipe as the last one left it. */
  private changeKept(change: (patterns: string[]) => string[] | Promise<string[]>): Promise<void> {
    const edit = this.recipeEdits.then(async () => {
      const { job } = await jobOfModel(this.uri);
      await changeRecipe(this.uri, { keep: await change(job.options?.keep ?? []) });
      this.reconfigure(true);
    });
    this.recipeEdits = edit.catch(() => {});
    return edit;
  }

  mark(nodes: number[], kept: boolean): Promise<void> {
    return this.changeKept((patterns) => this.worker.marked(patterns, nodes, kept));
  }

  removeMark(pattern: string): Promise<void> {
    return this.changeKept((patterns) => patterns.filter((other) => other !== pattern));
  }

  async setTarget(target: Target): Promise<void> {
    const { recipe } = await jobOfModel(this.uri);
    await (recipe ? changeRecipe(this.uri, { target }) : setTarget(this.uri, target));
  }

  planAfter(work: Promise<unknown>): void {
    this.foreground = work.catch(() => {});
  }

  /** The validator is slow on large files, so it comes last. */
  private replan(): void {
    if (this.fault || this.life.signal.aborted) return;
    const signal = this.planning.next();
    const plan = async (planner: ModelWorker): Promise<void> => {
      const fault = await faultOf(async () =>
        this.worker.setPlan(await planner.plan((await jobOfModel(this.uri)).job)),
      );
      if (fault) await this.worker.setPlanFault(fault);
      this.changes.fire('report');
      if (this.isValidated) return;
      const errors = await planner.validate(hrefOf(this.uri));
      this.isValidated = true;
      if (!errors.length) return;
      await this.worker.setErrors(errors);
      this.changes.fire('report');
    };
    this.foreground.then(() => inWorker(plan, signal)).catch(ignoreCancellation);
  }

  dispose(): void {
    this.life.abort();
    this.planning.dispose();
    this.watcher.dispose();
    this.recipeWatcher.dispose();
    this.changes.dispose();
  }
}
