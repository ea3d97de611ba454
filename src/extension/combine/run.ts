import { availableParallelism } from 'node:os';
import { CancellationError, ProgressLocation, window } from 'vscode';
import type { Job } from '../../files/job';
import { findReplaced, saveResult } from '../../files/save';
import { range } from '../../util/collections';
import { type Stage, STAGES } from '../../util/progress';
import { log } from '../messages';
import { notificationText } from '../plain-text';
import { pathOf } from '../uris';
import type { Made } from '../worker/jobs';
import { inWorker, type ModelWorker, startWorker } from '../workers';
import { workspaceStorage } from '../workspace-storage';
import { ProgressBar } from './progress-bar';

/** What a run of Combine did for one model. The commands return these, for other extensions and for tasks. */
export type Outcome = Made;

export interface Run {
  worker: ModelWorker;
  /** A worker for each core, `worker` first. The others start when they are first asked for. */
  lanes: (() => ModelWorker)[];
  signal: AbortSignal;
  report: ProgressBar['report'];
}

/** Runs a task in a worker, under a progress notification whose Cancel ends the worker at once. */
export async function withProgress<T>(title: string, task: (run: Run) => Promise<T>, isOneJob = true): Promise<T> {
  return window.withProgress(
    { location: ProgressLocation.Notification, title: notificationText(title), cancellable: true },
    (progress, token) => {
      const cancel = new AbortController();
      const { signal } = cancel;
      token.onCancellationRequested(() => cancel.abort(new CancellationError()));
      const bar = new ProgressBar(progress);
      const { report } = bar;
      const showStage = (stage: Stage): void => report(stage, STAGES.indexOf(stage) / STAGES.length);
      const start = async (worker: ModelWorker, life: AbortSignal): Promise<T> => {
        if (isOneJob) await worker.useAllCores();
        const workers = [worker];
        const lanes = range(availableParallelism()).map((lane) => () => (workers[lane] ??= startWorker(life)));
        return task({ worker, lanes, signal, report });
      };
      return inWorker(start, signal, { onProgress: isOneJob ? showStage : undefined }).finally(() => bar.dispose());
    },
  );
}

/** Asks whether files may be replaced, and gives the button that was pressed. Dismissing it cancels the run. */
export async function askToReplace(files: string[], ...otherChoices: string[]): Promise<string> {
  const [first, ...others] = files.map(pathOf);
  const detail = others.length ? `These files will be replaced too:\n${others.join('\n')}` : undefined;
  const choice = await window.showWarningMessage(
    `${first} already exists. Replace it?`,
    { modal: true, detail },
    'Replace',
    ...otherChoices,
  );
  if (!choice) throw new CancellationError();
  return choice;
}

/** Combines in the worker, then writes the files. There is no outcome where `mayReplace` refuses. */
export async function combineAndSave(
  { worker, signal }: Run,
  job: Job,
  mayReplace: (files: string[]) => Promise<boolean>,
): Promise<Outcome[]> {
  const result = await worker.combine(job);
  const replaced = await findReplaced(
    workspaceStorage,
    result.files.map(({ url }) => url),
    result.inputs,
  );
  if (replaced.length && !(await mayReplace(replaced.map(({ href }) => href)))) return [];
  signal.throwIfAborted();
  await saveResult(workspaceStorage, result, signal);
  log().info(result.details);
  return result.reports;
}
