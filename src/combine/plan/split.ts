import type { Reason } from '../../report/summary';
import { best, groupBy } from '../../util/collections';
import type { Group, Member } from './types';

export type Explain = (members: Member[]) => Reason | undefined;

/** Turns the parts of a group into groups. One part carries on as the group; each other gets its own reason. */
export function regroup(group: Group, parts: Member[][], explain: Explain, otherwise?: Reason): Group[] {
  if (parts.length === 1) return [{ members: parts[0], reason: group.reason }];
  const reasons = parts.map(explain);
  const heir = best(parts.keys(), (i) => parts[i].length + (reasons[i] ? 0 : 1e9));
  const fallback = reasons.find(Boolean) ?? otherwise;
  return parts.map((members, i) => ({ members, reason: i === heir ? group.reason : (reasons[i] ?? fallback) }));
}

export function split(
  groups: Group[],
  keyOf: (member: Member) => unknown,
  explain: Explain,
  otherwise?: Reason,
): Group[] {
  return groups.flatMap((group) =>
    group.members.length === 1
      ? group
      : regroup(group, [...groupBy(group.members, keyOf).values()], explain, otherwise),
  );
}

export function because(code: Reason['code'], message: string): Explain {
  return () => ({ code, message });
}

export function isOnOneNode(members: Member[]): boolean {
  return members.every(({ draw }) => draw.node === members[0].draw.node);
}
