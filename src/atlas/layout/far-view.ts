// Seen from afar a pixel covers more texels than a gutter has, and mip levels mix a tile with those around it.
// This works out from the geometry how much they mix.
import { cached, sum } from '../../util/collections';
import { floorPowerOfTwo } from '../../util/rects';
import type { Footprint } from '../uv/footprints';
import type { Grid } from '../uv/regions';
import type { UsedTexels } from './types';

/** The farthest view has the whole scene across this many pixels. */
const SCENE_PIXELS = 256;
/** Seen from upon it, the far half of a large surface is as foreshortened as if it lay across this many. */
const GRAZING_PIXELS = 64;
/** The outline of a tile always mixes a little. Up to this many pixels of such a view are not noticed. */
const UNNOTICED_PIXELS = 64;
/** Nor is this share of a larger surface: slivers, on which the source's own mip levels mix most of its texture. */
const UNNOTICED_SHARE = 0.02;

/** A point of a surface in the farthest view. */
interface Sight {
  /** The texels that a pixel spans there. */
  readonly span: number;
  /** To the left, right, top and bottom of its tile, in texels. */
  readonly distances: number[];
  /** The pixels that it stands for. */
  readonly pixels: number;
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

/** Some used texels, as the farthest view shows them. */
export class FarView {
  /** The points at which a pixel spans more than the gutter. */
  private readonly sights: Sight[];
  private readonly unnoticedPixels: number;
  private readonly usual: Grid;
  private readonly shares = new Map<number, number>();

  constructor({ grid, regions }: UsedTexels, points: Footprint[], sceneSize: number) {
    const side = Math.sqrt(sum(points, ({ area }) => area));
    const pixel = Math.max(sceneSize / SCENE_PIXELS, side / GRAZING_PIXELS);
    const sights = points.map(({ islands, island, uv, gradients, area }): Sight => {
      const { x, y, width, height } = regions.rects[regions.ofIsland.get(islands)![island]];
      const [across, down] = [uv[0] * grid.width - x, uv[1] * grid.height - y];
      const span = pixel * Math.max(gradients[0] * grid.width, gradients[1] * grid.height);
      return { span, distances: [across, width - across, down, height - down], pixels: area / pixel ** 2 };
    });
    this.sights = sights.filter(({ span }) => span > grid.gutter);
    this.unnoticedPixels = Math.max(UNNOTICED_PIXELS, UNNOTICED_SHARE * pixelsOf(sights));
    this.usual = grid;
  }

  /** Whether the gutter alone keeps all that lies around the islands from showing. */
  get isClose(): boolean {
    return pixelsOf(this.sights) <= this.unnoticedPixels;
  }

  /** How much of the neighbours the pixels show on this grid, at most, leaving out those too few to notice. */
  shareOn(grid: Grid): number {
    return cached(this.shares, grid.gutter, () => {
      const mixed = this.sights.map((sight) => ({
        pixels: sight.pixels,
        share: shareOfNeighbours(sight, grid, this.usual),
      }));
      let seen = 0;
      return (
        mixed.sort((a, b) => b.share - a.share).find(({ pixels }) => (seen += pixels) > this.unnoticedPixels)?.share ??
        0
      );
    });
  }
}
