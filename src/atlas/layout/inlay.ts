import { cached, range } from '../../util/collections';
import { areaOf, floorPowerOfTwo, scaleRect, type Rect, type Size } from '../../util/rects';
import { UV_SLACK } from '../uv/islands';
import type { Surface } from '../uv/tile-source';
import { fitsOnePage, longestSideOf } from './place';
import { mappingIn } from './tile-sets';
import type { AtlasSettings, LayerDesign, UsedTexels } from './types';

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

/** The cells of a texture that no triangle samples or borders on. Undefined where the texture repeats. */
function findUnusedCells({ grid: texture, surfaces }: UsedTexels, cell: number): Rect[] | undefined {
  const grid = { width: texture.width / cell, height: texture.height / cell };
  const staysInside = ({ islands }: Surface): boolean =>
    islands.bounds.every((value) => value >= -UV_SLACK && value <= 1 + UV_SLACK);
  if (!Number.isInteger(grid.width) || !Number.isInteger(grid.height) || !surfaces.every(staysInside)) return undefined;
  const used = new Uint8Array(areaOf(grid));
  for (const { islands, indices } of surfaces) {
    const { array: uv, offset, stride } = islands.uv;
    for (let at = 0; at < indices.length; at += 3) {
      const along = (axis: number, cells: number): number[] =>
        [0, 1, 2].map((k) => cells * uv[offset + stride * indices[at + k] + axis]);
      markTriangle(used, grid, along(0, grid.width), along(1, grid.height));
    }
  }
  return range(used.length)
    .filter((index) => !used[index])
    .map((index) => scaleRect({ x: index % grid.width, y: Math.floor(index / grid.width), width: 1, height: 1 }, cell));
}

/** Where a layer is one well-used texture and some swatches, keeping the texture whole is smaller than repacking it. */
export class InlayFinder {
  private readonly unused = new Map<UsedTexels, Rect[] | undefined>();

  inlay(layer: LayerDesign, settings: AtlasSettings): LayerDesign | undefined {
    const [host, ...others] = layer.tileSets.filter(({ used }) => used);
    if (!host || others.length || settings.padding !== null) return undefined;
    const { grid, surfaces } = host.used!;
    const { width, height } = grid;
    const isShapeAllowed = !settings.powerOfTwo || areaOf(grid) === floorPowerOfTwo(areaOf(grid));
    if (!isShapeAllowed || Math.max(width, height) > longestSideOf(layer, settings)) return undefined;
    if (areaOf(layer) < areaOf(grid) && fitsOnePage(layer, settings)) return undefined;

    const cells = cached(this.unused, host.used!, () => findUnusedCells(host.used!, layer.cell));
    if (!cells || cells.length < layer.tileSets.length - 1) return undefined;
    const regions = {
      rects: [{ x: 0, y: 0, width, height }],
      clearance: layer.cell,
      ofIsland: new Map(surfaces.map(({ islands }) => [islands, new Int32Array(islands.count)])),
    };
    const tileSets = layer.tileSets.with(layer.tileSets.indexOf(host), { ...host, used: { grid, surfaces, regions } });
    return { ...layer, tileSets, width, height, inlay: { wrap: mappingIn(host.sources[0], layer.slots)!.wrap, cells } };
  }
}
