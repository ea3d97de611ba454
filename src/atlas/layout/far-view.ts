// Seen from afar a pixel covers more texels than a gutter has, and mip levels mix a tile with those around it.
// This works out from the geometry how much they mix.
import { best, cached, groupSome, max, sum } from '../../util/collections';
import { areaOf, floorPowerOfTwo, type Size } from '../../util/rects';
import type { Footprint } from '../uv/footprints';
import type { Grid } from '../uv/regions';
import type { UsedTexels } from './types';

/** The farthest view has the whole scene across this many pixels. */
const SCENE_PIXELS = 256;
/** Any surface may be seen, small or foreshortened, as if it lay across this many. */
const GRAZING_PIXELS = 64;
/** From eye height, a fiftieth of its length, the far end of a floor is as if the floor lay across this many. */
const HORIZON_PIXELS = 8;
/** A material is a floor's or a wall's if this share of it faces one way. Each side of a box has a third. */
const FLAT_SHARE = 0.45;
/** With fewer repeats than two by two, only the rim of a surface is near the border of its tile. */
const FEWEST_REPEATS = 4;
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
  const rest = 1.5 - distance;
  return distance >= 0.5 ? (rest * rest * rest) / 6 : 0.5 - 0.75 * distance + (distance * distance * distance) / 3;
}

/** A GPU blends the two mip levels whose texels are nearest the span in size. */
function shareOfNeighbours({ span, distances }: Sight, grid: Grid, usual: Grid): number {
  const moreGutter = grid.gutter - usual.gutter;
  const ownShare = (side: number, texel: number): number =>
    1 - weightPast((distances[side] + moreGutter) / texel) - weightPast((distances[side + 1] + moreGutter) / texel);
  // Up to the alignment, a level's texels are the source's own.
  const shareAt = (texel: number): number => (texel <= grid.align ? 0 : 1 - ownShare(0, texel) * ownShare(2, texel));
  const finer = floorPowerOfTwo(span);
  const blend = Math.log2(span / finer);
  return (1 - blend) * shareAt(finer) + blend * shareAt(2 * finer);
}

/** Some points, as one view shows them. */
interface View {
  /** Those at which a pixel spans more than the gutter. */
  readonly sights: Sight[];
  readonly unnoticedPixels: number;
}

const areaIn = (points: Footprint[]): number => sum(points, ({ area }) => area);

const spanOf = ({ gradients }: Footprint, { width, height }: Size, pixel: number): number =>
  pixel * Math.max(gradients[0] * width, gradients[1] * height);

function sightsOf({ grid, regions }: UsedTexels, points: Footprint[], pixel: number): Sight[] {
  const far = points.filter((point) => spanOf(point, grid, pixel) > grid.gutter);
  return far.map((point): Sight => {
    const { islands, island, uv, area } = point;
    const { x, y, width, height } = regions.rects[regions.ofIsland.get(islands)![island]];
    const across = uv[0] * grid.width - x;
    const down = uv[1] * grid.height - y;
    return {
      span: spanOf(point, grid, pixel),
      distances: [across, width - across, down, height - down],
      pixels: area / pixel ** 2,
    };
  });
}

/** A floor or a wall that repeats its texture shows it smaller and smaller, up to the horizon. */
function horizonOf(used: UsedTexels, points: Footprint[], sceneSize: number): View[] {
  const planes = groupSome(points, ({ facing }) => facing).values();
  const plane = best(planes, areaIn) ?? [];
  const pixel = Math.sqrt(areaIn(plane)) / HORIZON_PIXELS;
  const texels = areaOf(used.grid) * sum(plane, ({ gradients, area }) => area * gradients[0] * gradients[1]);
  const isLarge = areaIn(plane) >= FLAT_SHARE * areaIn(points) && pixel >= sceneSize / GRAZING_PIXELS;
  const repeats = texels >= FEWEST_REPEATS * Math.min(areaOf(used.grid), sum(used.regions.rects, areaOf));
  return isLarge && repeats ? [{ sights: sightsOf(used, plane, pixel), unnoticedPixels: HORIZON_PIXELS ** 2 / 2 }] : [];
}

/** Some used texels, as the farthest views show them. */
export class FarView {
  /** Whether the gutter alone keeps all that lies around the islands from showing. */
  readonly isClose: boolean;
  private readonly views: View[];
  private readonly pixel: number;
  private readonly shares = new Map<number, number>();

  constructor(
    private readonly used: UsedTexels,
    private readonly points: Footprint[],
    sceneSize: number,
  ) {
    const pixel = Math.max(sceneSize / SCENE_PIXELS, Math.sqrt(areaIn(points)) / GRAZING_PIXELS);
    const unnoticedPixels = Math.max(UNNOTICED_PIXELS, (UNNOTICED_SHARE * areaIn(points)) / pixel ** 2);
    this.pixel = pixel;
    this.views = [{ sights: sightsOf(used, points, pixel), unnoticedPixels }, ...horizonOf(used, points, sceneSize)];
    this.isClose = this.views.every((view) => pixelsOf(view.sights) <= view.unnoticedPixels);
  }

  /** Whether a noticeable part of the surface lies past the texture's edges on an axis, and is seen from mip levels. */
  overhangs(axis: number): boolean {
    const outside = this.points.filter(
      (point) => Math.abs(point.uv[axis] - 0.5) >= 0.5 && spanOf(point, this.used.grid, this.pixel) > 1,
    );
    return areaIn(outside) / this.pixel ** 2 > this.views[0].unnoticedPixels;
  }

  /** How much of the neighbours the pixels show on this grid, at most, leaving out those too few to notice. */
  shareOn(grid: Grid): number {
    const shareIn = ({ sights, unnoticedPixels }: View): number => {
      const mixed = sights.map((sight) => ({
        pixels: sight.pixels,
        share: shareOfNeighbours(sight, grid, this.used.grid),
      }));
      let seen = 0;
      return (
        mixed.sort((a, b) => b.share - a.share).find(({ pixels }) => (seen += pixels) > unnoticedPixels)?.share ?? 0
      );
    };
    return cached(this.shares, grid.gutter, () => max(this.views, shareIn));
  }
}
