// A mesh that spans many cells is cut into pieces, between its triangles, so that each can go to its own cell.
import { asFloats } from '../../gltf/accessors';
import { boundsOfPoints, extentOf, middleOf } from '../../gltf/bounds';
import { compact } from '../../gltf/geometry';
import { determinant, transformPoint } from '../../gltf/matrices';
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
const [WIDE_SHARE, MANY_TRIANGLES] = [1 / 8, 10_000];

/** The cube of a grid that a point is in. Floors often lie exactly on a grid line, so the grid is lowered a little. */
export function cubeOf([x, y, z]: number[], side: number): string {
  return `${Math.floor(x / side)} ${Math.floor(y / side + 1 / 8)} ${Math.floor(z / side)}`;
}

/** The middle of each triangle, in the world. */
function centresOf({ draw, geometry: { attributes, indices } }: FreeDraw): number[][] {
  const { array, offset, stride } = asFloats(attributes.POSITION);
  const along = (at: number, axis: number): number => array[offset + indices[at] * stride + axis];
  return range(indices.length / 3).map((triangle) => {
    const middle = [0, 1, 2].map(
      (axis) => (along(3 * triangle, axis) + along(3 * triangle + 1, axis) + along(3 * triangle + 2, axis)) / 3,
    );
    return transformPoint(draw.world, middle);
  });
}

function halve(triangles: number[], centres: number[][]): number[][] {
  if (triangles.length <= PIECE_TRIANGLES) return [triangles];
  const bounds = boundsOfPoints(triangles.map((triangle) => centres[triangle]));
  const axis = best(range(3), (along) => bounds.max[along] - bounds.min[along]);
  const middle = middleOf(bounds)[axis];
  const halves = [...groupBy(triangles, (triangle) => centres[triangle][axis] < middle).values()];
  return halves.length > 1 ? halves.flatMap((half) => halve(half, centres)) : halves;
}

function cut(free: FreeDraw, side: number): FreeDraw[] {
  const centres = centresOf(free);
  const all = range(centres.length);
  const sets = side ? [...groupBy(all, (triangle) => cubeOf(centres[triangle], side)).values()] : halve(all, centres);
  if (sets.length < 2) return [free];
  return sets.map((triangles) => {
    const indices = Uint32Array.from(
      triangles.flatMap((triangle) => [...free.geometry.indices.subarray(3 * triangle, 3 * triangle + 3)]),
    );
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
