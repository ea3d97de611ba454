// Finds the one transform that takes a file's world to the skeleton's: its unit, its up axis and where it stands.
import {
  compose,
  IDENTITY,
  invert,
  keepsAngles,
  type Matrix,
  meanScaleOf,
  multiply,
  positionOf,
  scaling,
  transformPoint,
  withPosition,
} from '../../gltf/matrices';
import { difference, distanceBetween, rotationOnto, spanOf, turnBetween, type Vector } from '../../gltf/vectors';
import { groupBy, max, min, sortBy } from '../../util/collections';
import { type Comparison, EXACT, type SharedBone } from './compare';

/** A bone may be this share of the skeleton's size from its place, on what is still the same figure. */
export const SAME_FIGURE = 0.05;

const quarterTurn = (x: number, y: number, z: number): Matrix =>
  compose(
    undefined,
    [x, y, z, 1].map((part) => part * Math.SQRT1_2),
  ).map(Math.round);

const UP_AXES = [quarterTurn(-1, 0, 0), quarterTurn(1, 0, 0)];

/** The 24 rotations that take axes to axes, the smallest first. */
function axisTurns(): Matrix[] {
  const turns = new Map([[IDENTITY.join(), IDENTITY]]);
  for (const turn of turns.values()) {
    for (const step of [quarterTurn(0, 1, 0), ...UP_AXES]) {
      const next = multiply(step, turn);
      turns.set(next.join(), next);
    }
  }
  return sortBy(turns.values(), (turn) => turnBetween(IDENTITY, turn));
}

/** The bones nearest the top that show which way the figure faces. Limbs may be posed otherwise. */
function findTrunk({ bones, links }: Comparison): SharedBone[] {
  const linked = new Set(links);
  const placed = bones.filter((bone) => !bone.parent || bone.travels || linked.has(bone));
  const trunk: SharedBone[] = [];
  for (const level of groupBy(
    sortBy(placed, ({ depth }) => depth),
    ({ depth }) => depth,
  ).values()) {
    trunk.push(...level);
    const [, second] = spanOf(trunk.map(({ rest }) => difference(positionOf(rest), positionOf(trunk[0].rest))));
    if (second !== undefined) break;
  }
  return trunk;
}

/** Lays the file's trunk on the skeleton's, wherever it stood. */
function fitTrunk(trunk: SharedBone[], scale: Matrix): Matrix {
  const [own, rest] = (['own', 'rest'] as const).map((world) => trunk.map((bone) => positionOf(bone[world])));
  const fromTop = (points: Vector[]): Vector[] => points.map((point) => difference(point, points[0]));
  const turned = multiply(rotationOnto(fromTop(own), fromTop(rest)), scale);
  return withPosition(turned, difference(rest[0], transformPoint(turned, own[0])));
}

/** Lays the node that holds the file's bones on the one that holds the skeleton's. */
function fitHolder([own, rest]: Matrix[], scale: number): Matrix[] {
  const resized = multiply(rest, scaling((scale * meanScaleOf(own)) / meanScaleOf(rest)));
  const placement = multiply(resized, invert(own) ?? IDENTITY);
  return keepsAngles(placement) ? [placement] : [];
}

/** Of the placements that fit about as well as any, takes the plainest. `holders` are the file's and the skeleton's. */
export function findPlacement(comparison: Comparison, isPosed: boolean, holders?: Matrix[]): Matrix {
  const trunk = findTrunk(comparison);
  if (!trunk.length) return IDENTITY;
  const { size, isSameBody } = comparison;
  const scale = comparison.scale === 1 ? IDENTITY : scaling(comparison.scale);
  const scaled = (turn: Matrix): Matrix => multiply(turn, scale);
  const errorOf = (placement: Matrix): number =>
    max(trunk, ({ own, rest }) => distanceBetween(transformPoint(placement, positionOf(own)), positionOf(rest)));

  const usual = [scale, ...(holders ? fitHolder(holders, comparison.scale) : []), ...UP_AXES.map(scaled)];
  const turned = axisTurns().map(scaled);
  // A figure that a clip has turned or moved must stay so.
  const unusual = isPosed
    ? turned.filter((placement) => errorOf(placement) <= EXACT * size)
    : [...turned, fitTrunk(trunk, scale)];
  const placements = [...usual, ...unusual];
  const allowed = Math.max(2 * min(placements, errorOf), (isSameBody ? EXACT / 10 : SAME_FIGURE) * size);
  return placements.find((placement) => errorOf(placement) <= allowed) ?? scale;
}
