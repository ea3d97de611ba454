import { formatCount, plural } from '../util/format';
import type { BatchSummary, InView, Offer, PlanSummary, ReasonCode } from './summary';

const LIFTED_BY: Record<string, ReasonCode[] | undefined> = {
  moving: ['moving'],
  attachments: ['attachment'],
  repeats: ['repeated'],
  alpha: ['order'],
  dropExtras: ['extras'],
};

/** Whether an offer's options remove the reason why a batch is apart. */
export function lifts({ options }: Offer, { reason }: BatchSummary): boolean {
  return (
    !!reason &&
    Object.keys(options).some((option) => option === reason.budget || LIFTED_BY[option]?.includes(reason.code))
  );
}

export function describeOffer({ title, flags, drawsAfter }: Offer, plan: PlanSummary): string {
  return `${title} (${flags}) would leave ${plural(drawsAfter, 'draw')} in all, not ${formatCount(plan.drawsAfter)}.`;
}

export const describeInView = ({ draws, triangles }: InView): string =>
  `${draws} ${draws === 1 ? 'draw' : 'draws'} and ${plural(triangles, 'triangle')}`;

/** What an offer leaves, in a few words. */
export function describeOutcomeOf({ drawsAfter, inView }: Offer): string {
  return inView
    ? `${describeInView(inView.after)} in view, not ${describeInView(inView.before)}`
    : plural(drawsAfter, 'draw');
}
