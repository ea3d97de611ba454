import { cached, range } from '../../util/collections';
import { areaOf, floorPowerOfTwo, scaleRect, type Rect } from '../../util/rects';
import { findUsedCells } from '../uv/cells';
import { UV_SLACK } from '../uv/islands';
import type { Surface } from '../uv/tile-source';
import { longestSideOf, type TilePlacer } from './place';
import type { AtlasSettings, LayerDesign, UsedTexels } from './types';

/** The cells of a texture that no triangle samples or borders on. Undefined where the texture repeats. */
function findUnusedCells({ grid: texture, surfaces }: UsedTexels, cell: number): Rect[] | undefined {
  const grid = { width: texture.width / cell, height: texture.height / cell };
  const staysInside = ({ islands }: Surface): boolean =>
    islands.bounds.every((value) => value >= -UV_SLACK && value <= 1 + UV_SLACK);
  if (!Number.isInteger(grid.width) || !Number.isInteger(grid.height) || !surfaces.every(staysInside)) return undefined;
  // A margin of one cell catches what wraps around the edges.
  const window = scaleRect({ x: -1, y: -1, width: grid.width + 2, height: grid.height + 2 }, cell);
  const [mask] = findUsedCells({ surfaces, grid: texture }, [window], ({ count }) => new Int32Array(count), {
    cell,
    reach: cell,
  });
  const used = new Uint8Array(areaOf(grid));
  const wrap = (index: number, length: number): number => (index - 1 + length) % length;
  mask.cells.forEach((isUsed, at) => {
    used[wrap(Math.floor(at / mask.width), grid.height) * grid.width + wrap(at % mask.width, grid.width)] |= isUsed;
  });
  return range(used.length)
    .filter((index) => !used[index])
    .map((index) => scaleRect({ x: index % grid.width, y: Math.floor(index / grid.width), width: 1, height: 1 }, cell));
}

/** Where a layer is one well-used texture and some swatches, keeping the texture whole is smaller than repacking it. */
export class InlayFinder {
  private readonly unused = new Map<UsedTexels, Rect[] | undefined>();

  inlay(layer: LayerDesign, settings: AtlasSettings, placer: TilePlacer): LayerDesign | undefined {
    const [host, ...others] = layer.tileSets.filter(({ used }) => used);
    if (!host || others.length || settings.padding !== null) return undefined;
    const { grid, surfaces } = host.used!;
    const { width, height } = grid;
    const isShapeAllowed = !settings.powerOfTwo || areaOf(grid) === floorPowerOfTwo(areaOf(grid));
    if (!isShapeAllowed || Math.max(width, height) > longestSideOf(layer, settings)) return undefined;
    if (areaOf(layer) < areaOf(grid) && placer.fitsOnePage(layer)) return undefined;

    const cells = cached(this.unused, host.used!, () => findUnusedCells(host.used!, layer.cell));
    if (!cells || cells.length < layer.tileSets.length - 1) return undefined;
    const regions = {
      rects: [{ x: 0, y: 0, width, height }],
      clearance: layer.cell,
      ofIsland: new Map(surfaces.map(({ islands }) => [islands, new Int32Array(islands.count)])),
    };
    const tileSets = layer.tileSets.with(layer.tileSets.indexOf(host), { ...host, used: { grid, surfaces, regions } });
    return { ...layer, tileSets, width, height, inlay: cells };
  }
}
