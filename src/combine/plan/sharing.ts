import type { Draw } from '../../scene/draws';
import { accessorBytes, elementBytes } from '../../gltf/accessors';
import { cached, groupBy, sum } from '../../util/collections';
import type { Survey } from '../../scene/survey';

/**
 * Primitives may share accessors, and a batch holds a copy for each. Returns the draws to leave as they are,
 * the costliest first, so that the copies of the rest take no more than `spare` bytes.
 */
export function findCostlySharers(survey: Survey, draws: Draw[], spare: number): Set<Draw> {
  const { accessors } = survey.model.json;
  const uses = new Map<number, { draws: Draw[]; elements: number }[]>();
  for (const [{ attributes, indices, targets = [] }, own] of groupBy(draws, ({ primitive }) => primitive)) {
    const { count } = survey.geometry(own[0]);
    for (const accessor of new Set([attributes, ...targets].flatMap((set) => Object.values(set))))
      cached(uses, accessor, () => []).push({ draws: own, elements: count });
    if (indices !== undefined) cached(uses, indices, () => []).push({ draws: own, elements: accessors[indices].count });
  }
  const copies = [...uses].map(([index, own]) => ({
    own,
    bytes: elementBytes(accessors[index]) * sum(own, ({ elements }) => elements) - accessorBytes(accessors[index]),
  }));
  const costly = copies.filter(({ bytes }) => bytes > 0).sort((a, b) => b.bytes - a.bytes);
  const sharers = new Set<Draw>();
  let excess = sum(costly, ({ bytes }) => bytes) - spare;
  for (const { own, bytes } of costly) {
    if (excess <= 0) break;
    for (const use of own) use.draws.forEach((draw) => sharers.add(draw));
    excess -= bytes;
  }
  return sharers;
}
