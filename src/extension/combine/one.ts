import { type Job, withOptions } from '../../files/job';
import { describeOutcomeOf } from '../../report/offers';
import { ExtensionError } from '../../util/errors';
import { formatCount } from '../../util/format';
import { log, notify } from '../messages';
import { nameOf, uriOf } from '../uris';
import { compare } from '../views/compare-view';
import { openInEditor } from '../views/model-editor';
import { completeStep } from '../walkthrough';
import { stampOf } from '../workspace-storage';
import { inPageWords } from './page-words';
import { saveRecipe } from './recipes';
import { askToReplace, combineAndSave, type Outcome, withProgress } from './run';

export function describeSaving(before: number, after: number): string {
  return `${formatCount(before)} -> ${formatCount(after)} draw calls`;
}

function announce(job: Job, outcome: Outcome, stamps: string[]): void {
  const { written, drawsBefore, drawsAfter, offers, nothingToGain, notes, lost } = outcome;
  const further = offers.map((offer) => ` ${offer.title}: ${describeOutcomeOf(offer)}.`).join('');
  const offerActions = Object.fromEntries(
    offers.map(({ title, options }) => [title, () => combineOne(withOptions(job, options), stamps)]),
  );
  if (notes.length) notify('Information', `${nameOf(job.inputs[0])}: ${inPageWords(notes.join(' '))}`);
  if (!written.length)
    return notify(
      'Information',
      `${nameOf(job.inputs[0])}: nothing was written. ${nothingToGain}${further}`,
      offerActions,
    );
  const [result] = written;
  notify('Information', `${nameOf(result)}: ${describeSaving(drawsBefore, drawsAfter)}.${further}`, {
    Open: () => openInEditor(uriOf(result)),
    Compare: () => compare(job, { inputs: [result] }),
    ...offerActions,
    ...(job.inputs.length > 1 && !job.output && { 'Save recipe': () => saveRecipe(job) }),
  });
  if (lost.length)
    notify('Warning', `${nameOf(result)} does not carry over: ${lost.join(' ')}`, {
      'Show report': () => log().show(),
    });
}

/** The jobs that are at work, as text. A double click asks for one twice. */
const running = new Set<string>();

/** Makes one model, and says what came of it. Files that still have one of `ownStamps` are replaced without asking. */
export async function combineOne(job: Job, ownStamps: string[] = []): Promise<Outcome | undefined> {
  const key = JSON.stringify(job);
  if (running.has(key)) return undefined;
  running.add(key);
  const subject = job.inputs.length > 1 ? `${job.inputs.length} files` : nameOf(job.inputs[0]);
  const mayReplace = async (files: string[]): Promise<boolean> =>
    (await Promise.all(files.map(stampOf))).every((stamp) => ownStamps.includes(stamp)) ||
    !!(await askToReplace(files));
  try {
    const [outcome] = await withProgress(`Combining ${subject}`, (run) => combineAndSave(run, job, mayReplace));
    if (outcome) completeStep('combined');
    if (outcome) announce(job, outcome, await Promise.all(outcome.written.map(stampOf)));
    return outcome;
  } catch (error) {
    if (!(error instanceof ExtensionError)) throw error;
    const dropExtension = [...(job.options?.dropExtension ?? []), error.extension];
    // The button takes the place of the command line's advice.
    notify('Warning', error.message.replace(/ Use --drop-extension .*$/s, ''), {
      'Go on without it': () => combineOne(withOptions(job, { dropExtension }), ownStamps),
    });
    return undefined;
  } finally {
    running.delete(key);
  }
}
