// Gives tiles their places on a layer.
import { max, sortBy } from '../../util/collections';
import { scaleRect, type Rect, type Size } from '../../util/rects';
import type { Grid } from '../uv/regions';
import { fitsPage, pack, type PageShape } from './pack';
import { BLOCK, isLargePalette } from './pages';
import type { AtlasSettings, Layer, LayerDesign, Tile, TileSet } from './types';

/** Pages that the Basis encoder finishes in seconds; it refuses 4096 x 4096 outright. */
const LONGEST_KTX2_SIDE = 2560;

/** The size of each tile, in cells. */
export function cellsOf(tileSets: TileSet[], cell: number): Size[] {
  const inCells = ({ width, height }: Size): Size => ({
    width: Math.ceil(width / cell),
    height: Math.ceil(height / cell),
  });
  return tileSets.flatMap(({ used }) => used?.regions.rects.map(inCells) ?? { width: 1, height: 1 });
}

export function longestSideOf({ pages }: LayerDesign, { atlasSize }: AtlasSettings): number {
  return Math.min(atlasSize, pages.some(({ format }) => format === 'ktx2') ? LONGEST_KTX2_SIDE : Infinity);
}

/** A layer's sides are multiples of this, so that each of its pages is whole blocks. */
function sideStep({ cell, pages }: LayerDesign): number {
  return Math.max(cell, BLOCK * max(pages, ({ reduction }) => reduction));
}

function shapeOf(layer: LayerDesign, settings: AtlasSettings): PageShape {
  const step = sideStep(layer);
  const longestSide = (Math.floor(longestSideOf(layer, settings) / step) * step) / layer.cell;
  return { longestSide, aspect: layer.aspect, powerOfTwo: settings.powerOfTwo };
}

export function fitsOnePage(layer: LayerDesign, settings: AtlasSettings): boolean {
  return !!layer.inlay || fitsPage(cellsOf(layer.tileSets, layer.cell), shapeOf(layer, settings));
}

/** Orders swatches along a Z-order curve through their values on the reduced pages, so that like lies beside like. */
function likeBesideLike({ tileSets, pages }: LayerDesign): TileSet[] {
  const slots = pages.slice(1).flatMap((page) => page.slots);
  const channels = slots.flatMap((slot) => slot.channels.map((channel) => ({ slot, channel })));
  return sortBy(tileSets, ({ values }) => {
    const bytes = channels.map(({ slot, channel }) =>
      Math.round(255 * Math.min(1, values.get(slot)?.value[channel] ?? 0)),
    );
    let position = 0;
    for (let bit = 7; bit >= 0; bit--) for (const byte of bytes) position = 2 * position + ((byte >> bit) & 1);
    return position;
  });
}

/** Room that a place has over its region widens the gutters on both sides. */
function centred(region: Rect, { width, height }: Size, { align }: Grid): Rect {
  const margin = (spare: number): number => Math.floor(spare / 2 / align) * align;
  return { x: region.x - margin(width - region.width), y: region.y - margin(height - region.height), width, height };
}

function placeInlay(layer: LayerDesign, cells: Rect[]): Layer {
  const whole = { x: 0, y: 0, width: layer.width, height: layer.height };
  let next = 0;
  const tilesOf = ({ used }: TileSet): Tile[] => [used ? { place: whole, region: whole } : { place: cells[next++] }];
  return { ...layer, tiles: new Map(layer.tileSets.map((tileSet) => [tileSet, tilesOf(tileSet)])) };
}

/** A layer that fits one page, at its real size. */
export function placeTiles(layer: LayerDesign, settings: AtlasSettings): Layer {
  if (layer.inlay) return placeInlay(layer, layer.inlay.cells);
  const { cell } = layer;
  const tileSets = isLargePalette(layer.tileSets) ? likeBesideLike(layer) : layer.tileSets;
  const packing = pack(cellsOf(tileSets, cell), shapeOf(layer, settings));

  let next = 0;
  const nextPlace = (): Rect => scaleRect(packing.places[next++], cell);
  const tilesOf = ({ used }: TileSet): Tile[] =>
    used?.regions.rects.map((region) => {
      const place = nextPlace();
      return { place, region: centred(region, place, used.grid) };
    }) ?? [{ place: nextPlace() }];

  const step = sideStep(layer);
  const [width, height] = [packing.width, packing.height].map((cells) => Math.ceil((cells * cell) / step) * step);
  return { ...layer, width, height, tiles: new Map(tileSets.map((tileSet) => [tileSet, tilesOf(tileSet)])) };
}
