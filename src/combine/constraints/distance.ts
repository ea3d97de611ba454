import { boundsOfPoints, extentOf, middleOf, type Bounds } from '../../gltf/bounds';
import { REASONS } from '../../report/reasons';
import { worldBoundsOf } from '../../scene/bounds';
import type { Draw } from '../../scene/draws';
import { best, groupBy, range } from '../../util/collections';
import type { Divider } from './dividers';
import type { Inventory } from './inventory';

/** Within half of this from a batch's origin, 32-bit floats round a position by at most half a millimetre. */
const WIDEST_BATCH = 2 ** 15;

function translationBounds(draws: Draw[]): Bounds {
  return boundsOfPoints(draws.map(({ world }) => world.slice(12, 15)));
}

/** Divides draws in the middle of their longest extent, until each set is near enough together. */
function nearSets(draws: Draw[]): Draw[][] {
  const bounds = translationBounds(draws);
  if (!(extentOf(bounds) > WIDEST_BATCH && extentOf(bounds) < Infinity)) return [draws];
  const axis = best(range(3), (along) => bounds.max[along] - bounds.min[along]);
  const halves = groupBy(draws, ({ world }) => world[12 + axis] < middleOf(bounds)[axis]);
  return [...halves.values()].flatMap(nearSets);
}

/** Keeps apart the rigid parts that lie too far from each other for one mesh to hold their detail. */
export function byDistance({ survey, free }: Inventory): Divider {
  const rigid = free.flatMap(({ draw }) => (draw.skin === undefined ? draw : []));
  // A part that is this large itself never held a millimetre.
  const isDetailed = (draw: Draw): boolean => extentOf(worldBoundsOf(survey, draw)) < WIDEST_BATCH;
  const sets = nearSets(rigid).length > 1 ? nearSets(rigid.filter(isDetailed)) : [];
  const setOf = new Map(sets.flatMap((set) => set.map((draw) => [draw, set])));
  return { keyOf: ({ draw }) => setOf.get(draw), explain: REASONS.farApart };
}
