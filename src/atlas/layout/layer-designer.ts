import type { Slot } from '../../gltf/slots';
import { texturesIn } from '../../scene/slot-values';
import { sum } from '../../util/collections';
import { areaOf } from '../../util/rects';
import { isBulky } from '../uv/cover';
import type { Grid } from '../uv/regions';
import type { BleedFinder } from './bleed';
import { InlayFinder } from './inlay';
import { type AtlasObstacle, bleeds, smears, softens } from './obstacles';
import { cellSizeOf, designPages, findSoftened, withoutKtx2 } from './pages';
import { cellsOf, type TilePlacer } from './place';
import type { TileSetFinder } from './tile-sets';
import type { AtlasSettings, LayerDesign, TileSet } from './types';

/** A tile this wide still fits beside a texture of half a page and its gutters. */
const BULKY_SHARE = 15 / 32;

/** A renderer that derives tangents from UVs tilts normals differently once u and v are scaled unequally. */
function aspectOf(tileSets: TileSet[], slots: Slot[]): number | undefined {
  const directional = slots.filter((slot) => slot.directional);
  const derived = tileSets.find(
    ({ sources, values, used }) =>
      used && sources.some(({ material }) => material.tangents === 'derived') && texturesIn(values, directional).length,
  );
  return derived && derived.used!.grid.width / derived.used!.grid.height;
}

/** Makes a layer of some tile sets: their gutters, its pages, and whether one texture can stay whole. */
export class LayerDesigner {
  private readonly inlays = new InlayFinder();

  constructor(
    private readonly settings: AtlasSettings,
    private readonly finder: TileSetFinder,
    private readonly placer: TilePlacer,
    private readonly bleed: BleedFinder,
  ) {}

  design(given: TileSet[], slots: Slot[], cutoff: number): LayerDesign | AtlasObstacle {
    const tileSets = this.lessBulky(given, slots);
    const layer = this.layerWith(tileSets, slots);
    const softened = findSoftened(layer);
    if (softened) return softens(softened.name);
    const smeared = this.bleed.findSmeared(layer);
    if (smeared) return smears(smeared.sources[0].material.name);

    const inlaid = this.inlays.inlay(layer, this.settings, this.placer);
    if (inlaid && !this.bleed.findWiderGrids(layer, cutoff, true).size) return inlaid;

    const grids = this.settings.padding === null ? this.bleed.findWiderGrids(layer, cutoff) : new Map<TileSet, Grid>();
    if (!grids.size) return layer;
    const hopeless = tileSets.find((own) => grids.get(own)?.gutter === Infinity);
    if (hopeless) return bleeds(hopeless.sources[0].material.name);
    const wider = tileSets.map((own) => (grids.has(own) ? this.finder.regrid(own, slots, grids.get(own)!) : own));
    return this.layerWith(wider, slots, layer.cell);
  }

  /** Two tiles of over half a page each way cannot share it, however much room is left. Their parts may. */
  private lessBulky(tileSets: TileSet[], slots: Slot[]): TileSet[] {
    const bulk = this.settings.atlasSize * BULKY_SHARE;
    const bulky = tileSets.filter(({ used }) => used?.regions.rects.some((rect) => isBulky(rect, bulk)));
    if (bulky.length < 2 || this.placer.fitsOnePage(this.layerWith(tileSets, slots))) return tileSets;
    return tileSets.map((own) => (bulky.includes(own) ? this.finder.regrid(own, slots, { bulk }) : own));
  }

  private layerWith(
    tileSets: TileSet[],
    slots: Slot[],
    cell = cellSizeOf(tileSets, slots, this.settings.format),
  ): LayerDesign {
    const side = cell * Math.sqrt(sum(cellsOf(tileSets, cell), areaOf));
    const pages = designPages(slots, tileSets, cell, this.settings);
    const hosts = new Set(tileSets.filter((own) => own.used && (this.bleed.viewOf(own, slots)?.isClose ?? true)));
    const layer = {
      slots,
      texCoord: 0,
      tileSets,
      hosts,
      pages,
      cell,
      aspect: aspectOf(tileSets, slots),
      width: side,
      height: side,
    };
    const outgrowsKtx2 = pages.some(({ format }) => format === 'ktx2') && !this.placer.fitsOnePage(layer);
    return outgrowsKtx2 && !this.settings.shrink && !this.settings.format ? withoutKtx2(layer) : layer;
  }
}
