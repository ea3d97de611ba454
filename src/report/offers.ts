import { formatCount, plural } from '../util/format';
import type { BatchSummary, Offer, PlanSummary, ReasonCode } from './summary';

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
