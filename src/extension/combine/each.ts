import { CancellationError } from 'vscode';
import type { Task } from '../../files/each';
import { FOREIGN_ADVICE } from '../../files/find';
import { outputsOf } from '../../files/job';
import { causeOf } from '../../files/storage';
import { sum } from '../../util/collections';
import { plural } from '../../util/format';
import { faultOf, log, notify } from '../messages';
import { pathOf } from '../uris';
import type { ModelWorker } from '../workers';
import { workspaceStorage } from '../workspace-storage';
import { describeSaving } from './one';
import { askToReplace, combineAndSave, type Outcome, type Run, withProgress } from './run';

interface Tally {
  outcomes: Outcome[];
  skipped: number;
  faults: string[];
  isCancelled: boolean;
}

/** A message about one of many files gives its path. */
export function withPath(href: string, message: string): string {
  return `${pathOf(href)}: ${causeOf(new URL(href), message)}`;
}

function announce({ outcomes, skipped, faults, isCancelled }: Tally, models: number, foreign: number): void {
  const combined = outcomes.filter(({ written }) => written.length);
  const total = (key: 'drawsBefore' | 'drawsAfter'): number => sum(combined, (outcome) => outcome[key]);
  const saving = combined.length ? `: ${describeSaving(total('drawsBefore'), total('drawsAfter'))}` : '';
  const idle = outcomes.length - combined.length;
  const losing = combined.filter(({ lost }) => lost.length).length;
  const noted = outcomes.filter(({ notes }) => notes.length).length;
  const sentences = [
    isCancelled && 'Cancelled.',
    `Combined ${combined.length} of ${plural(models, 'model')}${saving}.`,
    isCancelled && combined.length && 'Their results stay.',
    idle && `${idle} had nothing to gain.`,
    skipped && `${skipped} skipped.`,
    foreign && `Passed over ${plural(foreign, 'file')} in other formats than glTF.`,
    losing && `${losing} lost something that the report lists.`,
    noted && `${noted} came with notes.`,
    faults.length && `${faults.length} failed: ${faults[0]}`,
  ];
  notify(faults.length || losing ? 'Warning' : 'Information', sentences.filter(Boolean).join(' '), {
    'Show report': () => log().show(),
  });
}

/** Asks about one file at a time, and no more once the answer is for all. Dismissing a question cancels the rest. */
class Replacing {
  choice = '';
  private asking = Promise.resolve(false);

  readonly allows = (files: string[]): Promise<boolean> =>
    (this.asking = this.asking.then(async () => {
      if (!this.choice.endsWith(' all')) this.choice = await askToReplace(files, 'Replace all', 'Skip', 'Skip all');
      return this.choice.startsWith('Replace');
    }));
}

/** Does each task on its own, on all cores. A bad file is reported, and does not stop the rest. */
export async function combineEach(tasks: Task[], foreign: URL[] = []): Promise<Outcome[]> {
  const models = sum(tasks, ({ job }) => job.kit?.outputs.length ?? 1);
  const outcomes: Outcome[][] = [];
  const faults: string[] = [];
  const replacing = new Replacing();
  const queue = tasks.entries();
  let begun: Promise<unknown> = Promise.resolve();
  let skipped = 0;
  let isCancelled = false;
  const work = async (run: Run, worker: () => ModelWorker): Promise<void> => {
    for (const [index, { job, fault: clash }] of queue) {
      if (isCancelled) return;
      run.report(pathOf(job.inputs[0]), index / tasks.length);
      // Questions come in the order of the files, whichever is ready first.
      const earlier = begun;
      const mayReplace = (files: string[]): Promise<boolean> => earlier.then(() => replacing.allows(files));
      const combine = async (): Promise<void> => {
        const isSkipped = replacing.choice === 'Skip all' && (await workspaceStorage.stat(outputsOf(job)[0]));
        outcomes[index] = isSkipped ? [] : await combineAndSave({ ...run, worker: worker() }, job, mayReplace);
        if (!outcomes[index].length) skipped += outputsOf(job).length;
      };
      const attempt = clash ?? faultOf(combine);
      begun = Promise.allSettled([earlier, attempt]);
      const fault = await attempt;
      if (fault) faults[index] = job.kit ? fault : withPath(job.inputs[0], fault);
    }
  };
  const noteCancel = (error: unknown): void => {
    if (!(error instanceof CancellationError)) throw error;
    isCancelled = true;
  };
  await withProgress(
    `Combining ${plural(models, 'model')}`,
    (run) => Promise.all(run.lanes.map((lane) => work(run, lane).catch(noteCancel))),
    tasks.length === 1,
  );
  const tally: Tally = { outcomes: outcomes.flat(), faults: faults.flat(), skipped, isCancelled };
  for (const { href } of foreign) log().warn(withPath(href, FOREIGN_ADVICE));
  for (const fault of tally.faults) log().error(fault);
  announce(tally, models, foreign.length);
  return tally.outcomes;
}
