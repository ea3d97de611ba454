import type { NumberArray } from '../../gltf/accessors';
import { UV_SLACK, type Islands } from '../uv/islands';
import type { Size } from './pack';
import type { Rect } from '../uv/regions';

export interface Surface {
  islands: Islands;
  indices: NumberArray;
}

/** Marks the cells that a triangle may touch, and one more on each side, wrapping at the edges. Points are in cells. */
function markTriangle(used: Uint8Array, { width, height }: Size, xs: number[], ys: number[]): void {
  for (let row = Math.floor(Math.min(...ys)); row <= Math.max(...ys); row++) {
    let [left, right] = [Infinity, -Infinity];
    for (let k = 0; k < 3; k++) {
      const [x, y, dx, dy] = [xs[k], ys[k], xs[(k + 1) % 3] - xs[k], ys[(k + 1) % 3] - ys[k]];
      if (Math.max(y, y + dy) < row || Math.min(y, y + dy) > row + 1) continue;
      for (const line of [row, row + 1]) {
        const along = dy ? Math.min(1, Math.max(0, (line - y) / dy)) : line - row;
        [left, right] = [Math.min(left, x + along * dx), Math.max(right, x + along * dx)];
      }
    }
    for (let y = row - 1; y <= row + 1; y++) {
      for (let x = Math.floor(left) - 1; x <= right + 1; x++)
        used[((y + 2 * height) % height) * width + ((x + 2 * width) % width)] = 1;
    }
  }
}

/**
 * Finds `count` cells of a texture that no triangle samples or borders on. Swatches can go there,
 * and the texture keeps its size and layout. Undefined where there are too few, or the texture repeats.
 */
export function findUnusedCells(surfaces: Surface[], texture: Size, cell: number, count: number): Rect[] | undefined {
  const grid = { width: texture.width / cell, height: texture.height / cell };
  const staysInside = ({ islands }: Surface): boolean =>
    islands.bounds.every((value) => value >= -UV_SLACK && value <= 1 + UV_SLACK);
  if (!Number.isInteger(grid.width) || !Number.isInteger(grid.height) || !surfaces.every(staysInside)) return undefined;
  const used = new Uint8Array(grid.width * grid.height);
  for (const {
    islands: {
      uv: { array: uv, offset, stride },
    },
    indices,
  } of surfaces) {
    for (let at = 0; at < indices.length; at += 3) {
      const [a, b, c] = [
        offset + stride * indices[at],
        offset + stride * indices[at + 1],
        offset + stride * indices[at + 2],
      ];
      markTriangle(
        used,
        grid,
        [uv[a] * grid.width, uv[b] * grid.width, uv[c] * grid.width],
        [uv[a + 1] * grid.height, uv[b + 1] * grid.height, uv[c + 1] * grid.height],
      );
    }
  }
  const free = [...used.keys()].filter((index) => !used[index]).slice(0, count);
  return free.length < count
    ? undefined
    : free.map((index) => ({
        x: (index % grid.width) * cell,
        y: Math.floor(index / grid.width) * cell,
        width: cell,
        height: cell,
      }));
}
