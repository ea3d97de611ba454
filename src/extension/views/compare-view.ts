import { ViewColumn, window, type Disposable, type WebviewPanel } from 'vscode';
import type { Job } from '../../files/job';
import { faultOf, ignoreCancellation } from '../messages';
import type { Ready, ToCompare } from '../protocol';
import { SourceWatcher } from '../source-watcher';
import { nameOf } from '../uris';
import { completeStep } from '../walkthrough';
import { inWorker, Latest } from '../workers';
import { Page, restorePages } from './page';

const VIEW = 'onedraw.comparison';

/** One model, or several files as they are put together before combining. */
export type Side = Pick<Job, 'inputs' | 'rules' | 'attachments' | 'options'>;

function titleOf({ inputs }: Side): string {
  return inputs.length > 1 ? `${nameOf(inputs[0])} and ${inputs.length - 1} more` : nameOf(inputs[0]);
}

function show(panel: WebviewPanel, sides: Side[]): void {
  const loading = new Latest();
  const load = async (): Promise<void> => {
    const signal = loading.next();
    const sources: string[] = [];
    const loadSide = (side: Side, place: number): Promise<void> =>
      inWorker(async (worker) => {
        const fault = await faultOf(async () => {
          const { figures, glb, images, bytes } = await worker.displaySide(side);
          await Promise.all([
            page.post({ type: 'figures', side: place, figures: { ...figures, name: titleOf(side) } }),
            page.post({ type: 'scene', side: place }, glb),
            page.post({ type: 'images', side: place, images }, bytes),
          ]);
        });
        sources.push(...(await worker.sources()));
        watcher.watch(sources);
        if (fault) await page.post({ type: 'failed', side: place, message: fault });
      }, signal);
    await Promise.all(sides.map(loadSide)).catch(ignoreCancellation);
  };
  const watcher = new SourceWatcher(load);
  const page = new Page<ToCompare, Ready>(panel, 'compare', JSON.stringify(sides), load);
  panel.onDidDispose(() => {
    loading.dispose();
    watcher.dispose();
  });
}

export function compare(before: Side, after: Side): void {
  completeStep('compared');
  const sides = [before, after].map(({ inputs, rules, attachments, options: { scene } = {} }): Side => ({
    inputs,
    rules,
    attachments,
    options: scene ? { scene } : undefined,
  }));
  show(
    window.createWebviewPanel(VIEW, sides.map(titleOf).join(' ↔ '), ViewColumn.Active, {
      retainContextWhenHidden: true,
    }),
    sides,
  );
}

export function registerComparisons(): Disposable {
  return restorePages(VIEW, show);
}
