// Neighbouring tiles begin to blend at the mip level where a texel is as wide as the gutter.
import type { SlotTexture } from '../../scene/slot-values';
import { clamp, max } from '../../util/collections';
import { floorPowerOfTwo } from '../../util/rects';
import type { Grid } from '../uv/regions';
import type { AtlasSettings } from './types';

/** Keeps five mip levels clean: a 1024 texture shows no neighbour until it is 32 pixels wide. */
const GUTTER = 32;
/** Small textures get half their side, which keeps all their levels clean, but at least two blocks of a GPU format. */
const NARROWEST_GUTTER = 8;
/** A coarser texture's page can stay coarse while its gutter is a whole block of its own texels. */
const COARSE_GUTTER = 4;
/** Past this, such a tile would be more gutter than texture. */
const WIDEST_GUTTER = 128;

/** A page's sides are multiples of the coarsest alignment on it. */
const COARSEST_ALIGNMENT = 256;

/** How textures that one mapping samples are divided for packing, at the finest of their resolutions. */
export function gridOf(textures: SlotTexture[], { padding }: AtlasSettings, scale = 1): Grid {
  const side = (of: 'width' | 'height'): number =>
    Math.max(1, Math.round(scale * max(textures, (texture) => texture[of])));
  const [width, height] = [side('width'), side('height')];
  const coarseness = max(textures, (texture) => width / texture.width);
  const widest = clamp(COARSE_GUTTER * floorPowerOfTwo(coarseness), GUTTER, WIDEST_GUTTER);
  const gutter = padding ?? clamp(floorPowerOfTwo(Math.max(width, height) / 2), NARROWEST_GUTTER, widest);
  return { width, height, gutter, align: clamp(floorPowerOfTwo(gutter), 1, widest) };
}

/** A grid that keeps one more mip level clean. A gutter wider than its texture would cost more than a draw is worth. */
export function widened(grid: Grid): Grid {
  const gutter = grid.gutter < Math.max(grid.width, grid.height) ? 2 * grid.gutter : Infinity;
  return { ...grid, gutter, align: Math.min(gutter, COARSEST_ALIGNMENT) };
}
