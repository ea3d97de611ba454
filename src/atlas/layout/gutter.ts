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
/** Past this, a colour texture that is enlarged to match a finer slot would be more gutter than tile. */
const MOST_ENLARGEMENT = 4;

/** How textures that one mapping samples are divided for packing, at the finest of their resolutions. */
export function gridOf(textures: SlotTexture[], { padding }: AtlasSettings, scale = 1): Grid {
  const side = (of: 'width' | 'height'): number =>
    Math.max(1, Math.round(scale * max(textures, (texture) => texture[of])));
  const [width, height] = [side('width'), side('height')];
  // An enlarged colour texture keeps its own mip grid, and so its gutter grows with it.
  const enlargement = max(textures, (texture) => (texture.isColour ? width / texture.width : 1));
  const widest = GUTTER * clamp(floorPowerOfTwo(enlargement), 1, MOST_ENLARGEMENT);
  const gutter = padding ?? clamp(floorPowerOfTwo(Math.max(width, height) / 2), NARROWEST_GUTTER, widest);
  return { width, height, gutter, align: clamp(floorPowerOfTwo(gutter), 1, widest) };
}
