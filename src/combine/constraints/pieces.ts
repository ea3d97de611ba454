// A mesh that spans many cells is cut into pieces, between its triangles, so that each can go to its own cell.
import { asFloats } from '../../gltf/accessors';
import { extentOf } from '../../gltf/bounds';
import { compact } from '../../gltf/geometry';
import { determinant } from '../../gltf/matrices';
import type { Primitive } from '../../gltf/model';
import { sceneSizeOf, worldBoundsOf } from '../../scene/bounds';
import { type Draw, isStill } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { best, groupBy, range } from '../../util/collections';
import type { CombineOptions } from '../options';
import type { Constraints } from './constraints';
import type { FreeDraw } from './parts';

/** The cells of "auto" are made of pieces this small: half of what a draw is worth. */
const PIECE_TRIANGLES = 2500;
/** A mesh is cut for them only where it spans this share of the scene, and has several draws' worth of triangles. */
const WIDE_SHARE = 1 / 8;
export const MANY_TRIANGLES = 10_000;

/** The cube of a grid that a point is in. Floors often lie exactly on a grid line, so the grid is lowered a little. */
export function cubeOf([x, y, z]: number[], side: number): string {
  return `${Math.floor(x / side)} ${Math.floor(y / side + 1 / 8)} ${Math.floor(z / side)}`;
}

/** The middle of each triangle in the world, as three numbers. */
function centresOf({ draw: { world: m }, geometry: { attributes, indices } }: FreeDraw): Float64Array {
  const { array, offset, stride } = asFloats(attributes.POSITION);
  const centres = new Float64Array(indices.length);
  for (let at = 0; at < indices.length; at += 3) {
    const a = offset + stride * indices[at];
    const b = offset + stride * indices[at + 1];
    const c = offset + stride * indices[at + 2];
    const x = (array[a] + array[b] + array[c]) / 3;
    const y = (array[a + 1] + array[b + 1] + array[c + 1]) / 3;
    const z = (array[a + 2] + array[b + 2] + array[c + 2]) / 3;
    for (let axis = 0; axis < 3; axis++)
      centres[at + axis] = m[axis] * x + m[4 + axis] * y + m[8 + axis] * z + m[12 + axis];
  }
  return centres;
}

function spanAlong(
  axis: number,
  triangles: number[],
  centres: Float64Array,
): { axis: number; low: number; high: number } {
  let low = Infinity;
  let high = -Infinity;
  for (let i = 0; i < triangles.length; i++) {
    const value = centres[3 * triangles[i] + axis];
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return { axis, low, high };
}

function halve(triangles: number[], centres: Float64Array): number[][] {
  if (triangles.length <= PIECE_TRIANGLES) return [triangles];
  const spans = range(3).map((along) => spanAlong(along, triangles, centres));
  const { axis, low, high } = best(spans, (span) => span.high - span.low);
  const isLow = (triangle: number): boolean => centres[3 * triangle + axis] < (low + high) / 2;
  const firstIsLow = isLow(triangles[0]);
  const halves: number[][] = [[], []];
  for (let i = 0; i < triangles.length; i++) halves[isLow(triangles[i]) === firstIsLow ? 0 : 1].push(triangles[i]);
  return halves[1].length ? halves.flatMap((half) => halve(half, centres)) : [triangles];
}

function cut(free: FreeDraw, side: number): FreeDraw[] {
  const centres = centresOf(free);
  const all = range(centres.length / 3);
  const cubeAt = (triangle: number): string =>
    cubeOf([centres[3 * triangle], centres[3 * triangle + 1], centres[3 * triangle + 2]], side);
  const sets = side ? [...groupBy(all, cubeAt).values()] : halve(all, centres);
  if (sets.length < 2) return [free];
  const { indices: whole } = free.geometry;
  return sets.map((triangles) => {
    const indices = new Uint32Array(3 * triangles.length);
    for (let i = 0; i < triangles.length; i++)
      for (let corner = 0; corner < 3; corner++) indices[3 * i + corner] = whole[3 * triangles[i] + corner];
    return { ...free, geometry: compact({ ...free.geometry, indices }), pieceCorners: indices.length };
  });
}

/** Cuts the wide meshes that stand still, are free to merge and are shown once. */
export function cutForCells(
  survey: Survey,
  free: readonly FreeDraw[],
  { solo }: Constraints,
  { cells, merge }: CombineOptions,
): readonly FreeDraw[] {
  if (cells === '' || !merge) return free;
  const side = Number(cells);
  const widest = side ? 2 * side : WIDE_SHARE * sceneSizeOf(survey);
  let uses: Map<Primitive, Draw[]> | undefined;
  const isCut = ({ draw, material, geometry }: FreeDraw): boolean =>
    (side > 0 || draw.corners > 3 * MANY_TRIANGLES) &&
    draw.topology === 'triangles' &&
    isStill({ draw }) &&
    !geometry.targets.length &&
    !material.isSeeThrough &&
    !material.isThick &&
    !solo.has(draw.node) &&
    (uses ??= groupBy(survey.scene.draws, ({ primitive }) => primitive)).get(draw.primitive)!.length === 1 &&
    determinant(draw.world) !== 0 &&
    extentOf(worldBoundsOf(survey, draw)) > widest;
  return free.flatMap((own) => (isCut(own) ? cut(own, side) : own));
}
