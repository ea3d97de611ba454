// Says why each draw of a draft is apart, by comparing it with a draw that is really there.
import type { Gltf } from '../../gltf/model';
import type { BudgetName, Reason } from '../../report/summary';
import { nodeName, type Draw } from '../../scene/draws';
import { groupBy, sortBy } from '../../util/collections';
import { formatBytes } from '../../util/format';
import type { Memory } from '../../util/memory';
import type { Divider } from '../constraints/dividers';
import { BUDGETS } from './budget';
import type { Choice, Chooser } from './choose';
import type { DraftDraw } from './draft';

/**
 * Follows the dividers from the coarsest down. Where one sets draws apart, the most ordinary of them leads, and each
 * other gets that divider's reason. The draw that leads at the top needs none. Returns the reasons by source draw.
 */
export function explainDraws(json: Gltf, draws: readonly DraftDraw[], dividers: readonly Divider[]): Map<Draw, Reason> {
  const reasons = new Map<Draw, Reason>();

  const leaderOf = (own: readonly DraftDraw[], level: number): DraftDraw => {
    if (own.length === 1) return own[0];
    const divider = dividers.at(level);
    const sets = groupBy(own, (draw) => (divider ? divider.keyOf(draw.parts[0]) : draw));
    const leaders = [...sets.values()].map((set) => leaderOf(set, level + 1));
    if (leaders.length === 1) return leaders[0];

    const [leader, ...others] = sortBy(
      leaders,
      (draw) => -(divider?.ordinariness?.(draw.parts[0]) ?? 0),
      ({ parts }) => -parts.length,
    );
    const name = `"${nodeName(json, leader.parts[0].draw)}"`;
    for (const other of others) {
      const reason = divider?.explain(other, leader, name) ?? other.splitReason!;
      for (const { draw } of other.parts) reasons.set(draw, reason);
    }
    return leader;
  };

  if (draws.length) leaderOf(draws, 0);
  return reasons;
}

/** The sentence that follows each reason which a budget caused. */
export function describeBudget(chooser: Chooser, choice: Choice, budget: BudgetName, limits: Memory): string {
  const { memory, name } = BUDGETS[budget];
  const spent = `That would pass the ${name} of ${formatBytes(limits[memory])}`;
  // The draw may need more of both budgets.
  const next =
    chooser.nextDraw(budget, choice) ?? chooser.nextDraw(budget, { ...chooser.all, [budget]: choice[budget] });
  if (!next) return `${spent}.`;
  const needed = chooser.budgetFor(budget, next);
  const more = needed - chooser.memoryOf(choice)[memory];
  return `${spent}: the next draw would cost ${formatBytes(more)} more, ${formatBytes(needed)} in all.`;
}
