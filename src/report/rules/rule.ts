import type { Analysis } from '../analysis';
import { groupSome } from '../../util/collections';
import type { InspectedPart } from '../parts';
import { meshCount } from '../phrases';

/** What a rule saw: all like cases in one. */
export interface Observation {
  parts: InspectedPart[];
  /** What is wrong, with the measured value beside the limit. */
  problem: string;
  fix: string;
  /** What the finding points at, of its first part. */
  subject: 'node' | 'primitive' | 'material';
  /** Set where merging meshes does not help. */
  beyondCombine?: true;
}

export type Rule = (analysis: Analysis) => Observation[];

/** One observation, or none where there are no parts. */
export function observe(
  parts: InspectedPart[],
  describe: (first: InspectedPart) => Omit<Observation, 'parts'>,
): Observation[] {
  return parts.length ? [{ parts, ...describe(parts[0]) }] : [];
}

/** Splits each set by a key, and keeps the pieces with several members. */
export function alike(sets: InspectedPart[][], keyOf: (part: InspectedPart) => unknown): InspectedPart[][] {
  return sets.flatMap((set) => [...groupSome(set, keyOf).values()].filter((piece) => piece.length > 1));
}

/** '"Bench"', or '14 meshes, such as "Bench"'. */
export function nameParts(parts: InspectedPart[]): string {
  return parts.length > 1 ? `${meshCount(parts.length)}, such as "${parts[0].name}"` : `"${parts[0].name}"`;
}
