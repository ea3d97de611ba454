// Says why each draw is apart, by comparing it with a draw that is really there.
import { otherBudget, withBudget, type SpentBudget } from '../../report/reasons';
import type { BudgetName, Reason } from '../../report/summary';
import { nodeName, type Draw } from '../../scene/draws';
import { cached, groupBy } from '../../util/collections';
import type { Memory } from '../../util/memory';
import { MEMORY_OF } from './budget';
import type { Choice, Chooser } from './choose';
import type { DraftDraw } from './draft';

function spentBudget(chooser: Chooser, choice: Choice, wanted: BudgetName, limits: Memory): SpentBudget {
  const alone = chooser.nextDraw(wanted, choice);
  const next = alone ?? chooser.nextDraw(wanted, { ...chooser.all, [wanted]: choice[wanted] });
  // An atlas costs geometry too, and that may be all that stops it.
  const fits = next && chooser.budgetFor(wanted, next) <= limits[MEMORY_OF[wanted]];
  const budget = fits ? otherBudget(wanted) : wanted;
  return {
    budget,
    limit: limits[MEMORY_OF[budget]],
    spent: chooser.memoryOf(choice)[MEMORY_OF[budget]],
    next: next && chooser.budgetFor(budget, next),
    needsBoth: !alone && !fits,
  };
}

/**
 * Follows the dividers from the coarsest down. Where one sets draws apart, the most ordinary of them leads, and each
 * other gets that divider's reason. The draw that leads at the top needs none. Returns the reasons by source draw.
 */
export function explainDraws(chooser: Chooser, choice: Choice, limits: Memory): Map<Draw, Reason> {
  const draft = chooser.draft(choice);
  const dividers = [...chooser.candidates.dividers, ...draft.dividers];
  const reasons = new Map<Draw, Reason>();
  const budgets = new Map<BudgetName, SpentBudget>();
  const record = ({ parts }: DraftDraw, cause: Reason): void => {
    const { budget } = cause;
    const spent = budget && cached(budgets, budget, () => spentBudget(chooser, choice, budget, limits));
    const reason = spent ? withBudget(cause, spent) : cause;
    for (const { draw } of parts) reasons.set(draw, reason);
  };

  const leaderOf = (draws: readonly DraftDraw[], level: number): DraftDraw => {
    if (draws.length <= 1) return draws[0];
    // Past the last divider, only a limit on vertices or joints can have split them.
    const divider = dividers.at(level);
    const sets = groupBy(draws, (draw) => (divider ? divider.keyOf(draw.parts[0]) : draw));
    const leaders = [...sets.values()].map((set) => leaderOf(set, level + 1));
    const scoreOf = ({ parts }: DraftDraw): number => divider?.ordinariness?.(parts[0]) ?? 0;
    const [leader, ...others] = leaders.sort((a, b) => scoreOf(b) - scoreOf(a) || b.parts.length - a.parts.length);
    const name = nodeName(chooser.candidates.survey.model.json, leader.parts[0].draw);
    for (const other of others) record(other, divider?.explain(name, other.parts, leader.parts) ?? other.splitReason!);
    return leader;
  };
  leaderOf(draft.draws, 0);
  return reasons;
}
