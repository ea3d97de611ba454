import { groupBy } from '../../util/collections';
import { batchesByReason, type PlanSummary } from '../../report/summary';
import type { PlanOutline } from '../protocol';

const NAMES_SHOWN = 3;
/** Messages quote names, so one code may have thousands that differ; past this many, its first speaks for all. */
const MESSAGES_OF_A_CODE = 6;

export function outlinePlan({ batches, pages, ...figures }: PlanSummary): PlanOutline {
  const byCode = [...batchesByReason(batches).values()];
  const groups = byCode.flatMap((alike) => {
    const byMessage = [...groupBy(alike, ({ reason }) => reason!.message).values()];
    return byMessage.length > MESSAGES_OF_A_CODE ? [alike] : byMessage;
  });
  return {
    ...figures,
    pages: pages.map(({ materials, ...page }) => page),
    apart: groups
      .sort((a, b) => b.length - a.length)
      .map((group) => ({
        ...group[0].reason!,
        draws: group.length,
        names: group.slice(0, NAMES_SHOWN).map(({ name }) => name),
      })),
  };
}
