// Whether a tile's neighbours would show on it from afar, given how much they mix and how unlike their mean values are.
import { CLAMP } from '../../gltf/materials';
import type { Slot } from '../../gltf/slots';
import type { Spread } from '../../image/statistics';
import type { ResolvedMaterial } from '../../scene/materials';
import { type KnownImages, type SlotTexture, slotValue, texturesIn } from '../../scene/slot-values';
import { cached, min, sum } from '../../util/collections';
import { linearToSrgb, srgbToLinear } from '../../util/colour';
import { areaOf } from '../../util/rects';
import { type Footprint, sampleFootprints } from '../uv/footprints';
import type { Grid } from '../uv/regions';
import type { TileSource } from '../uv/tile-source';
import { FarView } from './far-view';
import { widened } from './gutter';
import { mappingIn } from './tile-sets';
import type { LayerDesign, TileSet, UsedTexels } from './types';

/** A change of a displayed value, from 0 to 1, that is plain to see. */
const VISIBLE_CHANGE = 0.06;
/** The light that a dull surface reflects, to which a neighbour's glow adds. */
const DIM_LIGHT = 0.05;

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

export class UnmeasuredImage extends Error {}

/** Finds the gutters that keep neighbours from showing. */
export class BleedFinder {
  /** Whether to assume the worst of a texture that has not been measured, and not to throw `UnmeasuredImage`. */
  mayGuess = true;
  private readonly footprints = new Map<string, Footprint[]>();
  private readonly views = new Map<UsedTexels, FarView>();

  constructor(
    private readonly sceneSize: number,
    private readonly images: KnownImages,
  ) {}

  /** Undefined where only full-size texels are ever sampled. */
  viewOf({ sources, values, used }: TileSet, slots: Slot[]): FarView | undefined {
    if (!used || !texturesIn(values, slots).some(({ hasMipmaps }) => hasMipmaps)) return undefined;
    const pointsOf = (source: TileSource): Footprint[] => {
      const mapping = mappingIn(source, slots)!;
      return cached(this.footprints, `${source.id} ${mapping.key}`, () => sampleFootprints(source, mapping));
    };
    return cached(this.views, used, () => new FarView(used, sources.flatMap(pointsOf), this.sceneSize));
  }

  /**
   * Past a clamped edge a GPU repeats the last texel of each mip level, and a tile can repeat only that of the first.
   * Finds a tile set on which those differ visibly.
   */
  findSmeared({ tileSets, slots }: LayerDesign): TileSet | undefined {
    const isSmeared = (tileSet: TileSet, { wrap, image }: SlotTexture, axis: number): boolean => {
      if (wrap[axis] !== CLAMP || !this.viewOf(tileSet, slots)?.overhangs(axis)) return false;
      const contrast = this.images.get(image)?.edgeContrast[axis];
      if (contrast === undefined && !this.mayGuess) throw new UnmeasuredImage();
      return (contrast ?? 1) > VISIBLE_CHANGE;
    };
    return tileSets.find(
      (own) =>
        own.used &&
        texturesIn(own.values, slots).some((texture) => [0, 1].some((axis) => isSmeared(own, texture, axis))),
    );
  }

  /** In linear light. NaN where its texture has not been measured. */
  private spreadOf({ values, sources }: TileSet, slot: Slot, channel: number): Spread {
    const { value, texture } = values.get(slot) ?? slotValue(slot.neutral);
    const isIgnored = slot.coverage && channel === 3 && sources[0].material.alphaMode === 'OPAQUE';
    if (!texture || isIgnored) return { mean: value[channel], deviation: 0 };
    const { mean = NaN, deviation = NaN } =
      this.images.get(texture.image)?.[slot.srgb ? 'asColour' : 'asData'][channel] ?? {};
    return { mean: value[channel] * mean, deviation: value[channel] * deviation };
  }

  /** For each tile set, the share of its neighbours that would not show in any channel. */
  private tolerableShares(
    { tileSets, slots, cell }: LayerDesign,
    cutoff: number,
    staysWhole: boolean,
  ): (tileSet: TileSet) => number {
    const total = sum(tileSets, (own) => areaOfSet(own, cell));
    const channels = slots.flatMap((slot) =>
      slot.channels.map((channel) => {
        const moment = (of: (spread: Spread) => number): number =>
          sum(tileSets, (own) => areaOfSet(own, cell) * of(this.spreadOf(own, slot, channel)));
        return { slot, channel, first: moment(({ mean }) => mean), second: moment(({ mean }) => mean ** 2) };
      }),
    );
    return (tileSet) => {
      const area = areaOfSet(tileSet, cell);
      return min(channels, ({ slot, channel, first, second }) => {
        const { mean: own, deviation } = this.spreadOf(tileSet, slot, channel);
        // The root mean square leans to the most unlike tile. Others that are small can border only some of this one.
        const squares = Math.max(0, second - 2 * own * first + own * own * total);
        const toOthers = Math.sqrt(squares / Math.max(total - area, area));
        // Even beside its like, a palette's part meets another part than it did. In a whole texture it does not.
        const contrast = Math.max(toOthers, staysWhole ? 0 : deviation);
        if (Number.isNaN(contrast) && !this.mayGuess) throw new UnmeasuredImage();
        const tolerance = toleranceOf(slot, channel, own, tileSet.sources[0].material, cutoff);
        return Number.isNaN(contrast) ? 0 : tolerance / contrast;
      });
    };
  }

  /**
   * For each tile set that needs a wider gutter, the first grid that will do. Its gutter is Infinity where none
   * would.
   */
  findWiderGrids(layer: LayerDesign, cutoff: number, staysWhole = false): Map<TileSet, Grid> {
    const grids = new Map<TileSet, Grid>();
    let toleranceFor: ((tileSet: TileSet) => number) | undefined;
    for (const tileSet of layer.tileSets) {
      const view = this.viewOf(tileSet, layer.slots);
      if (!view?.shareOn(tileSet.used!.grid)) continue;

      const tolerable = (toleranceFor ??= this.tolerableShares(layer, cutoff, staysWhole))(tileSet);
      let { grid } = tileSet.used!;
      const { gutter: usual } = grid;
      while (grid.gutter < Infinity && view.shareOn(grid) > tolerable) grid = widened(grid);
      if (grid.gutter > usual) grids.set(tileSet, grid);
    }
    return grids;
  }
}
