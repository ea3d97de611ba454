// The cells that each tile of a layer needs, for nesting.
import { texturesIn } from '../../scene/slot-values';
import { cached, sum } from '../../util/collections';
import { scaleRect, type Rect, type Size } from '../../util/rects';
import { emptyMask, findUsedCells, type CellMask } from '../uv/cells';
import { reachOf, type Grid } from '../uv/regions';
import { outlineOf, type Outline } from './nest';
import { VERY_MANY_TILES } from './rectangles';
import type { LayerDesign, UsedTexels } from './types';

const SWATCH = outlineOf({ width: 1, height: 1, cells: Uint8Array.of(1) }, 1, false);

/** Room that a place has over its region widens the gutters on both sides. */
export function centred(region: Rect, { width, height }: Size, { align }: Grid): Rect {
  const margin = (spare: number): number => Math.floor(spare / 2 / align) * align;
  return { x: region.x - margin(width - region.width), y: region.y - margin(height - region.height), width, height };
}

/** A region, grown to whole cells. */
export function windowOf(region: Rect, grid: Grid, cell: number): Rect {
  const [width, height] = [region.width, region.height].map((side) => Math.ceil(side / cell) * cell);
  return centred(region, { width, height }, grid);
}

function findOutlines(used: UsedTexels, cell: number, isHollow: boolean, mayTurn: boolean): Outline[] {
  const { grid, regions } = used;
  const windows = regions.rects.map((rect) => windowOf(rect, grid, cell));
  const whole = (window: Rect): CellMask => {
    const mask = emptyMask(scaleRect(window, 1 / cell));
    return { ...mask, cells: mask.cells.fill(1) };
  };
  const masks = isHollow
    ? findUsedCells(used, windows, (islands) => regions.ofIsland.get(islands)!, {
        cell,
        reach: Math.max(1, reachOf(grid)),
      })
    : windows.map(whole);
  return masks.map((mask) => outlineOf(mask, Math.ceil(grid.align / cell), mayTurn));
}

export class OutlineFinder {
  private readonly found = new Map<UsedTexels, Map<string, Outline[]>>();

  /** In the order of its tiles. Undefined where nesting would be slow, or has nothing to gain. */
  of({ tileSets, slots, cell, hosts }: LayerDesign): Outline[] | undefined {
    const tiles = sum(tileSets, ({ used }) => used?.regions.rects.length ?? 1);
    if (tiles > VERY_MANY_TILES || !tileSets.some(({ used }) => used)) return undefined;
    const directional = slots.filter((slot) => slot.directional);
    return tileSets.flatMap((tileSet) => {
      const { used, values } = tileSet;
      if (!used) return SWATCH;
      const [isHollow, mayTurn] = [hosts.has(tileSet), !texturesIn(values, directional).length];
      const known = cached(this.found, used, () => new Map<string, Outline[]>());
      return cached(known, [cell, isHollow, mayTurn].join(), () => findOutlines(used, cell, isHollow, mayTurn));
    });
  }
}
