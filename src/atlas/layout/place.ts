// Gives tiles their places on a layer.
import { LONGEST_SIDES } from '../../image/formats';
import { max, min, sortBy, sum } from '../../util/collections';
import { areaOf, type Rect, scaleRect, type Size } from '../../util/rects';
import type { Grid } from '../uv/regions';
import { nest, type NestedPlace, shareCells } from './nest';
import { centred, OutlineFinder, windowOf } from './outlines';
import { largestPage, pack, type Packer, type Packing, type PageShape } from './pack';
import { BLOCK, cellSizeOf, isLargePalette } from './pages';
import { packRectangles, placeCells, spread } from './rectangles';
import type { AtlasSettings, Layer, LayerDesign, Tile, TileSet } from './types';

/** Rectangles paint faster and keep more of a texture's own surroundings, so nesting must save this share of a page. */
const WORTH_NESTING = 0.04;

/** The size of each tile, in cells. */
export function cellsOf(tileSets: TileSet[], cell: number): Size[] {
  const inCells = ({ width, height }: Size): Size => ({
    width: Math.ceil(width / cell),
    height: Math.ceil(height / cell),
  });
  return tileSets.flatMap(({ used }) => used?.regions.rects.map(inCells) ?? { width: 1, height: 1 });
}

export function longestSideOf({ pages }: LayerDesign, { atlasSize }: AtlasSettings): number {
  return Math.min(
    atlasSize,
    min(pages, ({ format }) => LONGEST_SIDES[format] ?? Infinity),
  );
}

/** The cell on which every tile is aligned wherever it lies. It is larger than the layer's own where gutters were widened. */
function coarseCellOf({ tileSets, slots, cell }: LayerDesign): number {
  return Math.max(cell, cellSizeOf(tileSets, slots));
}

/** A layer's sides are multiples of this, so that each of its pages is whole blocks. */
function sideStep(layer: LayerDesign): number {
  return Math.max(coarseCellOf(layer), BLOCK * max(layer.pages, ({ reduction }) => reduction));
}

function shapeOf(layer: LayerDesign, settings: AtlasSettings): PageShape {
  const step = sideStep(layer);
  const longestSide = (Math.floor(longestSideOf(layer, settings) / step) * step) / layer.cell;
  return { longestSide, aspect: layer.aspect, powerOfTwo: settings.powerOfTwo };
}

function rectanglePacker({ tileSets, cell }: LayerDesign): Packer<Rect> {
  const sizes = cellsOf(tileSets, cell);
  return { sizes, area: sum(sizes, areaOf), place: (page) => packRectangles(sizes, page) };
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

function placeInlay(layer: LayerDesign, cells: Rect[]): Layer {
  const whole = { x: 0, y: 0, width: layer.width, height: layer.height };
  let next = 0;
  const tilesOf = ({ used }: TileSet): Tile[] => [used ? { place: whole, region: whole } : { place: cells[next++] }];
  return { ...layer, tiles: new Map(layer.tileSets.map((tileSet) => [tileSet, tilesOf(tileSet)])) };
}

/** `tileAt` makes the tile that has this index among all of them. */
function withTiles(layer: LayerDesign, page: Size, tileAt: (index: number, rect?: Rect, grid?: Grid) => Tile): Layer {
  let next = 0;
  const tilesOf = ({ used }: TileSet): Tile[] =>
    used?.regions.rects.map((rect) => tileAt(next++, rect, used.grid)) ?? [tileAt(next++)];
  const step = sideStep(layer);
  const [width, height] = [page.width, page.height].map((cells) => Math.ceil((cells * layer.cell) / step) * step);
  return { ...layer, width, height, tiles: new Map(layer.tileSets.map((tileSet) => [tileSet, tilesOf(tileSet)])) };
}

function placeRectangles(layer: LayerDesign, packing: Packing): Layer {
  const { places } = spread(placeCells(packing));
  return withTiles(layer, packing, (index, rect, grid) => {
    const place = scaleRect(places[index], layer.cell);
    return { place, region: rect && centred(rect, place, grid!) };
  });
}

function placeNested(layer: LayerDesign, packing: Packing<NestedPlace>): Layer {
  const shares = shareCells(packing.places, packing);
  return withTiles(layer, packing, (index, rect, grid) => ({
    place: scaleRect(packing.places[index], layer.cell),
    region: rect && windowOf(rect, grid!, layer.cell),
    isTurned: packing.places[index].isTurned,
    parts: rect && shares[index].map((run) => scaleRect(run, layer.cell)),
  }));
}

/** Places tiles as rectangles or, where that takes a clearly smaller page, turned and nested. */
export class TilePlacer {
  private readonly outlines = new OutlineFinder();

  constructor(private readonly settings: AtlasSettings) {}

  private nestingPacker(layer: LayerDesign): Packer<NestedPlace> | undefined {
    const sizes = this.outlines.of(layer);
    return sizes && { sizes, area: sum(sizes, ({ area }) => area), place: (page) => nest(sizes, page) };
  }

  fitsOnePage(layer: LayerDesign): boolean {
    if (layer.inlay) return true;
    const coarse = { ...layer, cell: coarseCellOf(layer) };
    const [coarsePage, page] = [coarse, layer].map((own) => largestPage(shapeOf(own, this.settings)));
    const rectangles = rectanglePacker(coarse);
    if (rectangles.sizes.some(({ width, height }) => width > coarsePage.width || height > coarsePage.height))
      return false;
    return !!(rectangles.place(coarsePage) ?? this.nestingPacker(layer)?.place(page));
  }

  /** No placing takes a smaller layer than this one. */
  atLeast(layer: LayerDesign): LayerDesign {
    const cells = layer.inlay ? undefined : this.nestingPacker(layer)?.area;
    return cells ? { ...layer, width: layer.cell, height: cells * layer.cell } : layer;
  }

  /** A layer that fits one page, at its real size. */
  place(design: LayerDesign): Layer {
    if (design.inlay) return placeInlay(design, design.inlay);
    const layer = isLargePalette(design.tileSets) ? { ...design, tileSets: likeBesideLike(design) } : design;
    const coarse = { ...layer, cell: coarseCellOf(layer) };
    const rectangles = pack(rectanglePacker(coarse), shapeOf(coarse, this.settings));
    const plain = rectangles && placeRectangles(coarse, rectangles);

    const mostTexels = plain ? areaOf(plain) * (1 - WORTH_NESTING) : Infinity;
    const nesting = this.nestingPacker(layer);
    const outlines = nesting && pack(nesting, shapeOf(layer, this.settings), mostTexels / layer.cell ** 2);
    const nested = outlines && placeNested(layer, outlines);
    return nested && areaOf(nested) <= mostTexels ? nested : plain!;
  }
}
