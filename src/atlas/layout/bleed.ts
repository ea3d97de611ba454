// Seen from afar a pixel covers more texels than a gutter has, and mip levels mix a tile with those around it.
// This works out from the geometry how much they mix, and from the tiles' mean values whether that would show.
import type { Slot } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { slotValue, texturesIn, type KnownImages } from '../../scene/slot-values';
import { cached, min, sum } from '../../util/collections';
import { linearToSrgb, srgbToLinear } from '../../util/colour';
import { areaOf, floorPowerOfTwo } from '../../util/rects';
import { sampleFootprints, type Footprint } from '../uv/footprints';
import type { Grid } from '../uv/regions';
import { widened } from './gutter';
import { mappingIn } from './tile-sets';
import type { LayerDesign, TileSet, UsedTexels } from './types';

/** The farthest view has the whole scene across this many pixels. */
const SCENE_PIXELS = 256;
/** Seen from upon it, the far half of a large surface is as foreshortened as if it lay across this many. */
const GRAZING_PIXELS = 64;
/** A change of a displayed value, from 0 to 1, that is plain to see. */
const VISIBLE_CHANGE = 0.06;
/** The outline of a tile always mixes a little. Up to this many pixels of such a view are not noticed. */
const UNNOTICED_PIXELS = 64;
/** Nor is this share of a larger surface: slivers, on which the source's own mip levels mix most of its texture. */
const UNNOTICED_SHARE = 0.02;
/** The light that a dull surface reflects, to which a neighbour's glow adds. */
const DIM_LIGHT = 0.05;

/** A point of a surface in the farthest view. */
interface Sight {
  /** The texels that a pixel spans there. */
  readonly span: number;
  /** To the left, right, top and bottom of its tile, in texels. */
  readonly distances: number[];
  /** The pixels that it stands for. */
  readonly pixels: number;
}

interface View {
  /** The points at which a pixel spans more than the gutter. */
  readonly sights: Sight[];
  readonly unnoticedPixels: number;
}

const pixelsOf = (sights: Sight[]): number => sum(sights, ({ pixels }) => pixels);

/** A mip level and the bilinear filter make a quadratic B-spline. This is its weight past a distance, in its texels. */
function weightPast(distance: number): number {
  if (distance >= 1.5) return 0;
  return distance >= 0.5 ? (1.5 - distance) ** 3 / 6 : 0.5 - 0.75 * distance + distance ** 3 / 3;
}

/** A GPU blends the two mip levels whose texels are nearest the span in size. */
function shareOfNeighbours({ span, distances }: Sight, grid: Grid, usual: Grid): number {
  const moreGutter = grid.gutter - usual.gutter;
  const shareAt = (texel: number): number => {
    // Up to here a level's texels are the source's own.
    if (texel <= grid.align) return 0;
    const [left, right, top, bottom] = distances.map((distance) => weightPast((distance + moreGutter) / texel));
    return 1 - (1 - left - right) * (1 - top - bottom);
  };
  const finer = floorPowerOfTwo(span);
  const blend = Math.log2(span / finer);
  return (1 - blend) * shareAt(finer) + blend * shareAt(2 * finer);
}

const areaOfSet = ({ used }: TileSet, cell: number): number => (used ? sum(used.regions.rects, areaOf) : cell * cell);

/** How far a channel may move from its value before that shows. */
function toleranceOf(
  slot: Slot,
  channel: number,
  value: number,
  { alphaMode }: ResolvedMaterial,
  cutoff: number,
): number {
  // An opaque part of a masked batch vanishes where its alpha falls under the cut-off.
  if (slot.coverage && channel === 3) return alphaMode === 'OPAQUE' ? 1 - cutoff : VISIBLE_CHANGE;
  if (!slot.srgb || channel === 3) return 2 * VISIBLE_CHANGE;
  const light = value + DIM_LIGHT;
  return srgbToLinear(linearToSrgb(light) + VISIBLE_CHANGE) - light;
}

/** Finds the gutters that keep neighbours from showing. */
export class BleedFinder {
  /** Whether some answer assumed the worst of a texture, for want of its mean colour. */
  lacksMeans = false;
  private readonly footprints = new Map<string, Footprint[]>();
  private readonly views = new Map<UsedTexels, View>();

  constructor(
    private readonly sceneSize: number,
    private readonly images: KnownImages,
  ) {}

  private viewOf({ sources, values, used }: TileSet, slots: Slot[]): View {
    if (!used || !texturesIn(values, slots).some(({ hasMipmaps }) => hasMipmaps))
      return { sights: [], unnoticedPixels: 0 };
    return cached(this.views, used, () => {
      const { grid, regions } = used;
      const points = sources.flatMap((source) => {
        const mapping = mappingIn(source, slots)!;
        return cached(this.footprints, `${source.id} ${mapping.key}`, () => sampleFootprints(source, mapping));
      });
      const side = Math.sqrt(sum(points, ({ area }) => area));
      const pixel = Math.max(this.sceneSize / SCENE_PIXELS, side / GRAZING_PIXELS);
      const sights = points.map(({ islands, island, uv, gradients, area }): Sight => {
        const { x, y, width, height } = regions.rects[regions.ofIsland.get(islands)![island]];
        const [across, down] = [uv[0] * grid.width - x, uv[1] * grid.height - y];
        const span = pixel * Math.max(gradients[0] * grid.width, gradients[1] * grid.height);
        return { span, distances: [across, width - across, down, height - down], pixels: area / pixel ** 2 };
      });
      const unnoticedPixels = Math.max(UNNOTICED_PIXELS, UNNOTICED_SHARE * pixelsOf(sights));
      return { sights: sights.filter(({ span }) => span > grid.gutter), unnoticedPixels };
    });
  }

  /** Whether its gutter alone keeps all that lies around its islands from showing. */
  isSeenClose(tileSet: TileSet, slots: Slot[]): boolean {
    const { sights, unnoticedPixels } = this.viewOf(tileSet, slots);
    return pixelsOf(sights) <= unnoticedPixels;
  }

  /** In linear light. Undefined where its texture has not been measured. */
  private meanOf({ values, sources }: TileSet, slot: Slot, channel: number): number | undefined {
    const { value, texture } = values.get(slot) ?? slotValue(slot.neutral);
    const isIgnored = slot.coverage && channel === 3 && sources[0].material.alphaMode === 'OPAQUE';
    if (!texture || isIgnored) return value[channel];
    const statistics = this.images.get(texture.image);
    return statistics && value[channel] * (slot.srgb ? statistics.linearMean : statistics.mean)[channel];
  }

  /** For each tile set, the share of its neighbours that would not show in any channel. */
  private tolerableShares({ tileSets, slots, cell }: LayerDesign, cutoff: number): (tileSet: TileSet) => number {
    const total = sum(tileSets, (own) => areaOfSet(own, cell));
    const channels = slots.flatMap((slot) =>
      slot.channels.map((channel) => {
        const moment = (power: number): number =>
          sum(tileSets, (own) => areaOfSet(own, cell) * (this.meanOf(own, slot, channel) ?? NaN) ** power);
        return { slot, channel, first: moment(1), second: moment(2) };
      }),
    );
    return (tileSet) => {
      const area = areaOfSet(tileSet, cell);
      return min(channels, ({ slot, channel, first, second }) => {
        const own = this.meanOf(tileSet, slot, channel) ?? NaN;
        // The root mean square leans to the most unlike tile. Others that are small can border only some of this one.
        const squares = Math.max(0, second - 2 * own * first + own * own * total);
        const contrast = Math.sqrt(squares / Math.max(total - area, area));
        this.lacksMeans ||= Number.isNaN(contrast);
        return contrast === 0
          ? Infinity
          : toleranceOf(slot, channel, own, tileSet.sources[0].material, cutoff) / contrast || 0;
      });
    };
  }

  /**
   * For each tile set that needs a wider gutter, the first grid that will do. Its gutter is Infinity where none
   * would.
   */
  findWiderGrids(layer: LayerDesign, cutoff: number): Map<TileSet, Grid> {
    const grids = new Map<TileSet, Grid>();
    let toleranceFor: ((tileSet: TileSet) => number) | undefined;
    for (const tileSet of layer.tileSets.length > 1 ? layer.tileSets : []) {
      const { sights, unnoticedPixels } = this.viewOf(tileSet, layer.slots);
      const shows = (tolerable: number, grid: Grid): boolean =>
        pixelsOf(sights.filter((sight) => shareOfNeighbours(sight, grid, tileSet.used!.grid) > tolerable)) >
        unnoticedPixels;
      if (!sights.length || !shows(0, tileSet.used!.grid)) continue;

      const tolerable = (toleranceFor ??= this.tolerableShares(layer, cutoff))(tileSet);
      let { grid } = tileSet.used!;
      const { gutter: usual } = grid;
      while (grid.gutter < Infinity && shows(tolerable, grid)) grid = widened(grid);
      if (grid.gutter > usual) grids.set(tileSet, grid);
    }
    return grids;
  }
}
