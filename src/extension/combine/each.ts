import { CancellationError } from 'vscode';
import type { Task } from '../../files/each';
import { FOREIGN_ADVICE } from '../../files/find';
import { outputsOf } from '../../files/job';
import { causeOf } from '../../files/storage';
import { sum } from '../../util/collections';
import { plural } from '../../util/format';
import { faultOf, log, notify } from '../messages';
import { pathOf } from '../uris';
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

/** Does each task on its own. A bad file is reported, and does not stop the rest. */
export async function combineEach(tasks: Task[], foreign: URL[] = []): Promise<Outcome[]> {
  const tally: Tally = { outcomes: [], skipped: 0, faults: [], isCancelled: false };
  const models = sum(tasks, ({ job }) => job.kit?.outputs.length ?? 1);
  let choice = '';
  const mayReplace = async (files: string[]): Promise<boolean> => {
    if (!choice.endsWith(' all')) choice = await askToReplace(files, 'Replace all', 'Skip', 'Skip all');
    return choice.startsWith('Replace');
  };
  const work = async (run: Run): Promise<void> => {
    for (const [index, { job, fault: clash }] of tasks.entries()) {
      run.report(pathOf(job.inputs[0]), index && 100 / tasks.length);
      const combine = async (): Promise<void> => {
        const isSkipped = choice === 'Skip all' && (await workspaceStorage.stat(outputsOf(job)[0]));
        const outcomes = isSkipped ? [] : await combineAndSave(run, job, mayReplace);
        tally.outcomes.push(...outcomes);
        if (!outcomes.length) tally.skipped += outputsOf(job).length;
      };
      const fault = clash ?? (await faultOf(combine));
      if (fault) tally.faults.push(job.kit ? fault : withPath(job.inputs[0], fault));
    }
  };
  await withProgress(`Combining ${plural(models, 'model')}`, work, tasks.length === 1).catch((error: unknown) => {
    if (!(error instanceof CancellationError)) throw error;
    tally.isCancelled = true;
  });
  for (const { href } of foreign) log().warn(withPath(href, FOREIGN_ADVICE));
  for (const fault of tally.faults) log().error(fault);
  announce(tally, models, foreign.length);
  return tally.outcomes;
}
