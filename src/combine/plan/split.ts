import type { Reason } from '../../report/summary';
import { best, groupBy } from '../../util/collections';
import type { Group, Part } from './types';

export type Explain = (parts: Part[]) => Reason | undefined;

/** Turns the parts of a group into groups. One part carries on as the group; each other gets its own reason. */
export function regroup(group: Group, subsets: Part[][], explain: Explain, otherwise?: Reason): Group[] {
  if (subsets.length === 1) return [{ parts: subsets[0], reason: group.reason }];
  const reasons = subsets.map(explain);
  const heir = best(subsets.keys(), (i) => subsets[i].length + (reasons[i] ? 0 : 1e9));
  const fallback = reasons.find(Boolean) ?? otherwise;
  return subsets.map((parts, i) => ({ parts, reason: i === heir ? group.reason : (reasons[i] ?? fallback) }));
}

export function split(groups: Group[], keyOf: (part: Part) => unknown, explain: Explain, otherwise?: Reason): Group[] {
  return groups.flatMap((group) =>
    group.parts.length === 1 ? group : regroup(group, [...groupBy(group.parts, keyOf).values()], explain, otherwise),
  );
}

export function because(code: Reason['code'], message: string): Explain {
  return () => ({ code, message });
}

export function isOnOneNode(parts: Part[]): boolean {
  return parts.every(({ draw }) => draw.node === parts[0].draw.node);
}
