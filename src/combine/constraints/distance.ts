import { asFloats, elementAt } from '../../gltf/accessors';
import { boundsOfPoints, extentOf, middleOf, type Bounds } from '../../gltf/bounds';
import { transformPoint } from '../../gltf/matrices';
import { REASONS } from '../../report/reasons';
import { worldBoundsOf } from '../../scene/bounds';
import type { Draw } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { best, groupBy, max, range } from '../../util/collections';
import type { Divider } from './dividers';
import type { Inventory } from './inventory';

/** Half a millimetre. */
const MOST_ROUNDING = 0.0005;
/** Within half of this from a batch's origin, 32-bit floats round a position by no more than that. */
const WIDEST_BATCH = 2 ** 15;

/** This far out, 32-bit floats are half a millimetre apart. */
const FAR = 4096;

/** The origin for parts that lie within these bounds, where their frame's own is too far away, as on a map. */
export function originAmong(bounds: Bounds): number[] | undefined {
  const areAllFar = range(3).some((axis) => bounds.min[axis] > FAR || bounds.max[axis] < -FAR);
  const leanOut = extentOf(bounds) <= WIDEST_BATCH && max(middleOf(bounds), Math.abs) > FAR;
  return areAllFar || leanOut ? middleOf(bounds) : undefined;
}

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

function wouldRound(survey: Survey, draw: Draw, origin: number[]): boolean {
  const { attributes, count } = survey.geometry(draw);
  const positions = asFloats(attributes.POSITION);
  const rounds = (value: number): boolean => Math.abs(Math.fround(value) - value) > MOST_ROUNDING;
  return range(count).some((vertex) =>
    transformPoint(draw.world, [...elementAt(positions, vertex)]).some((value, axis) => rounds(value - origin[axis])),
  );
}

/** Keeps apart the rigid parts that lie too far from each other for one mesh to hold their detail. */
export function byDistance({ survey, free }: Inventory): Divider {
  const rigid = free.flatMap(({ draw }) => (draw.skin === undefined ? draw : []));
  // A part that is this large itself never held a millimetre.
  const isDetailed = (draw: Draw): boolean => extentOf(worldBoundsOf(survey, draw)) < WIDEST_BATCH;
  const detailed = nearSets(rigid).length > 1 ? rigid.filter(isDetailed) : [];
  const origin = originAmong(translationBounds(detailed)) ?? [0, 0, 0];
  const sets = detailed.some((draw) => wouldRound(survey, draw, origin)) ? nearSets(detailed) : [];
  const setOf = new Map(sets.flatMap((set) => set.map((draw) => [draw, set])));
  return { keyOf: ({ draw }) => setOf.get(draw), explain: REASONS.farApart };
}
