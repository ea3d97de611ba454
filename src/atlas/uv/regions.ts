import { areaOf, type Rect } from '../../util/rects';
import { coverPieces } from './cover';
import type { Islands } from './islands';
import type { Surface } from './tile-source';

/** How a texture is divided for packing. All lengths are texels. */
export interface Grid {
  width: number;
  height: number;
  gutter: number;
  /** Regions begin at multiples of this, so that the first mip levels average the same texels as in the source. */
  align: number;
  /** Where set, a region that is longer than this both ways is divided, as far as its islands allow. */
  bulk?: number;
}

/** The parts of a texture that are used, gutters included. They may reach past its edges, where it wraps. */
export interface Regions {
  rects: Rect[];
  /** The least distance from an island to its rectangle's border. */
  clearance: number;
  ofIsland: Map<Islands, Int32Array>;
}

/** 32-bit coordinates miss the texel border that they mean by up to this. */
const ROUNDING_TEXELS = 0.01;
/** Each tile is charged this share of its texture, for the gaps and the time that packing it costs. */
const TILE_CHARGE = 1 / 1000;
/** An island that pokes just over a grid line gives up a little gutter instead of taking a whole further cell. */
export function reachOf({ gutter, align }: Grid): number {
  return gutter - (gutter >= align ? align / 4 : 0) - ROUNDING_TEXELS;
}

/** The grid line at or before a coordinate. */
const floorTo = (value: number, align: number): number => Math.floor(value / align) * align;

export function findRegions(surfaces: Surface[], grid: Grid): Regions {
  const { align, bulk = Infinity } = grid;
  const reach = reachOf(grid);
  const pieces: Rect[] = [];
  /** Pieces by a hash of their corner. Most islands snap to the same cells as some other. */
  const known = new Map<number, number[]>();
  const pieceAt = (x: number, y: number, width: number, height: number): number => {
    const hash = (x * 32749 + y) & 0x3fffffff;
    const alike = known.get(hash) ?? known.set(hash, []).get(hash)!;
    for (let i = 0; i < alike.length; i++) {
      const rect = pieces[alike[i]];
      if (rect.width === width && rect.height === height && rect.x === x && rect.y === y) return alike[i];
    }
    alike.push(pieces.length);
    return pieces.push({ x, y, width, height }) - 1;
  };
  const ofIsland = new Map<Islands, Int32Array>();
  let clearance = Infinity;
  for (const { islands } of surfaces) {
    const { bounds, count } = islands;
    const places = new Int32Array(count);
    for (let i = 0; i < count; i++) {
      const left = bounds[4 * i] * grid.width;
      const top = bounds[4 * i + 1] * grid.height;
      const right = bounds[4 * i + 2] * grid.width;
      const bottom = bounds[4 * i + 3] * grid.height;
      const x = floorTo(left - reach, align);
      const y = floorTo(top - reach, align);
      const width = Math.max(align, -floorTo(-right - reach, align) - x);
      const height = Math.max(align, -floorTo(-bottom - reach, align) - y);
      clearance = Math.min(clearance, left - x, top - y, x + width - right, y + height - bottom);
      places[i] = pieceAt(x, y, width, height);
    }
    ofIsland.set(islands, places);
  }
  const clusters = coverPieces(pieces, areaOf(grid) * TILE_CHARGE, bulk);
  const clusterOf = new Int32Array(pieces.length);
  clusters.forEach((cluster, index) => cluster.pieces.forEach((piece) => (clusterOf[piece] = index)));
  for (const places of ofIsland.values()) for (let i = 0; i < places.length; i++) places[i] = clusterOf[places[i]];
  return { rects: clusters.map(({ rect }) => rect), clearance, ofIsland };
}
