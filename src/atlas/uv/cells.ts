// Which cells of a texture its triangles come near.
import { clamp } from '../../util/collections';
import { type Rect, scaleRect, type Size } from '../../util/rects';
import type { Islands } from './islands';
import type { Surface } from './tile-source';

/** A grid of cells, with 1 for each that is in use. */
export interface CellMask extends Size {
  readonly cells: Uint8Array;
}

export function emptyMask({ width, height }: Size): CellMask {
  return { width, height, cells: new Uint8Array(width * height) };
}

/** Marks the cells within `reach` of a triangle. `points` holds x and y of each corner. All lengths are cells. */
function markTriangle({ cells, width, height }: CellMask, points: Float64Array, reach: number): void {
  const first = Math.max(0, Math.floor(Math.min(points[0], points[2], points[4]) - reach));
  const last = Math.min(width, Math.max(points[0], points[2], points[4]) + reach);
  const top = Math.max(0, Math.floor(Math.min(points[1], points[3], points[5]) - reach));
  const bottom = Math.min(height, Math.max(points[1], points[3], points[5]) + reach);
  for (let row = top; row < bottom; row++) {
    // Most rows of most triangles have been marked by a neighbour.
    let unmarked = first;
    while (unmarked < last && cells[row * width + unmarked]) unmarked++;
    if (unmarked >= last) continue;
    const above = row - reach;
    const below = row + 1 + reach;
    let left = Infinity;
    let right = -Infinity;
    for (let k = 0; k < 6; k += 2) {
      const x = points[k];
      const y = points[k + 1];
      const dx = points[(k + 2) % 6] - x;
      const dy = points[(k + 3) % 6] - y;
      if (Math.max(y, y + dy) < above || Math.min(y, y + dy) > below) continue;
      const enters = dy ? x + dx * clamp((above - y) / dy, 0, 1) : x;
      const leaves = dy ? x + dx * clamp((below - y) / dy, 0, 1) : x + dx;
      left = Math.min(left, enters, leaves);
      right = Math.max(right, enters, leaves);
    }
    const end = Math.min(width, right + reach);
    for (let x = Math.max(0, Math.floor(left - reach)); x < end; x++) cells[row * width + x] = 1;
  }
}

/**
 * For each window onto a texture, the cells within `reach` texels of the triangles that `windowOf` assigns to it.
 * Windows are whole cells in size.
 */
export function findUsedCells(
  { surfaces, grid }: { surfaces: Surface[]; grid: Size },
  windows: Rect[],
  windowOf: (islands: Islands) => Int32Array,
  { cell, reach }: { cell: number; reach: number },
): CellMask[] {
  const masks = windows.map((window) => emptyMask(scaleRect(window, 1 / cell)));
  const points = new Float64Array(6);
  for (const { islands, indices } of surfaces) {
    const { array, offset, stride } = islands.uv;
    const ofIsland = windowOf(islands);
    for (let at = 0; at < indices.length; at += 3) {
      const index = ofIsland[islands.ofVertex[indices[at]]];
      for (let k = 0; k < 3; k++) {
        const from = offset + stride * indices[at + k];
        points[2 * k] = (array[from] * grid.width - windows[index].x) / cell;
        points[2 * k + 1] = (array[from + 1] * grid.height - windows[index].y) / cell;
      }
      markTriangle(masks[index], points, reach / cell);
    }
  }
  return masks;
}

/** The stretches of each row whose cells pass a test. */
export function runsOf({ width, height }: Size, passes: (x: number, y: number) => unknown): Rect[] {
  const runs: Rect[] = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const start = x;
      while (x < width && passes(x, y)) x++;
      if (x > start) runs.push({ x: start, y, width: x - start, height: 1 });
    }
  }
  return runs;
}
