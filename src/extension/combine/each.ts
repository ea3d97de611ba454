import { plural } from '../../util/format';
import type { Job } from '../../files/job';
import { faultOf, log, notify } from '../messages';
import { nameOf } from '../uris';
import { describeSaving } from './one';
import { askToReplace, combineAndSave, withProgress, type Outcome } from './run';

/** Combines each job on its own. A bad file is reported, and does not stop the rest. */
export async function combineEach(jobs: Job[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const faults: string[] = [];
  let choice = '';
  const mayReplace = async (files: string[]): Promise<boolean> => {
    if (choice !== 'Replace all') choice = await askToReplace(files, 'Replace all', 'Skip');
    return choice !== 'Skip';
  };
  await withProgress(
    `Combining ${plural(jobs.length, 'model')}`,
    async (run) => {
      for (const [index, job] of jobs.entries()) {
        run.report(nameOf(job.inputs[0]), index && 100 / jobs.length);
        const fault = await faultOf(async () => {
          const outcome = await combineAndSave(run, job, mayReplace);
          if (outcome) outcomes.push(outcome);
        });
        if (fault) faults.push(fault);
      }
    },
    false,
  );
  for (const fault of faults) log().error(fault);
  const combined = outcomes.filter(({ written }) => written.length);
  const total = (key: 'drawsBefore' | 'drawsAfter'): number => combined.reduce((sum, outcome) => sum + outcome[key], 0);
  const idle = outcomes.length - combined.length;
  const losing = combined.filter(({ lost }) => lost.length).length;
  const noted = outcomes.filter(({ notes }) => notes.length).length;
  const sentences = [
    `Combined ${combined.length} of ${plural(jobs.length, 'model')}${combined.length ? `: ${describeSaving(total('drawsBefore'), total('drawsAfter'))}` : ''}.`,
    idle && `${idle} had nothing to gain.`,
    losing && `${losing} lost something that the report lists.`,
    noted && `${noted} came with notes.`,
    faults.length && `${faults.length} failed: ${faults[0]}`,
  ];
  notify(faults.length || losing ? 'Warning' : 'Information', sentences.filter(Boolean).join(' '), {
    'Show report': () => log().show(),
  });
  return outcomes;
}
