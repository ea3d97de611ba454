import { EventEmitter, type Uri } from 'vscode';
import type { Job } from '../files/job';
import { faultOf, ignoreCancellation } from './messages';
import { jobFromSettings, reportSettings } from './settings';
import { SourceWatcher } from './source-watcher';
import { hrefOf } from './uris';
import { inWorker, Latest, startWorker, type ModelWorker } from './workers';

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
  private scene?: number;
  private keptNodes: number[] = [];
  /** Work that the user is watching, which planning must not slow down. */
  private foreground: Promise<unknown> = Promise.resolve();
  private readonly changes = new EventEmitter<Change>();
  readonly onDidChange = this.changes.event;
  private readonly life = new AbortController();
  private readonly planning = new Latest();
  private readonly watcher = new SourceWatcher(() => this.reload());

  constructor(readonly uri: Uri) {
    this.worker = startWorker(this.life.signal);
    this.reload();
  }

  /** What plain "Combine meshes" does with this model. */
  get job(): Job {
    return jobFromSettings([this.uri], this.keptNodes);
  }

  reload(): void {
    this.planning.dispose();
    this.loaded = this.loaded.then(() => this.read()).catch(ignoreCancellation);
  }

  private async read(): Promise<void> {
    this.fault = await faultOf(async () => this.worker.open(hrefOf(this.uri), this.scene, reportSettings(this.uri)));
    // A worker that ran out of memory cannot answer, and that fault must still reach the editor.
    this.watcher.watch(await this.worker.sources().catch(() => []));
    this.hasBeenRead = true;
    this.changes.fire(this.fault ? 'fault' : 'model');
    this.replan();
  }

  /** Takes in changed settings; the plan is made again only where they bear on it. */
  async reconfigure(affectsPlan: boolean): Promise<void> {
    await this.loaded;
    if (this.fault || (await faultOf(async () => this.worker.configure(reportSettings(this.uri)))))
      return this.reload();
    this.changes.fire('report');
    if (affectsPlan) this.replan();
  }

  showScene(scene: number): void {
    this.scene = scene;
    this.reload();
  }

  keep(nodes: number[]): void {
    if (nodes.join() === this.keptNodes.join()) return;
    this.keptNodes = nodes;
    void this.loaded.then(() => this.replan());
  }

  planAfter(work: Promise<unknown>): void {
    this.foreground = work.catch(() => {});
  }

  private replan(): void {
    if (this.fault || this.life.signal.aborted) return;
    const signal = this.planning.next();
    const plan = async (): Promise<void> => {
      await this.foreground;
      const fault = await faultOf(async () =>
        this.worker.setPlan(await inWorker((planner) => planner.plan(this.job), signal)),
      );
      if (fault) await this.worker.setPlanFault(fault);
      this.changes.fire('report');
    };
    plan().catch(ignoreCancellation);
  }

  dispose(): void {
    this.life.abort();
    this.planning.dispose();
    this.watcher.dispose();
    this.changes.dispose();
  }
}
