// The images of a layer: which slots share one, and its resolution and format.
import { textureMemory } from '../../gltf/images';
import type { Slot } from '../../gltf/slots';
import type { Encoding } from '../../image/codecs';
import { reencodingQuality } from '../../image/quality';
import { texturesIn, type SlotTexture } from '../../scene/slot-values';
import { clamp, groupBy, max, min, sum, varies } from '../../util/collections';
import { floorPowerOfTwo, type Size } from '../../util/rects';
import type { AtlasDesign, AtlasSettings, Page, TileSet } from './types';

/** Engines compress textures in blocks of this many texels a side, so swatches and page sides come in whole blocks. */
export const BLOCK = 4;
/** JPEG and WebP work in blocks of this size, which a swatch must fill to keep its colour. */
const LOSSY_BLOCK = 16;
/** Pages come in whole blocks, so a greater reduction would round the other pages of its layer up by too much. */
const MOST_REDUCTION = 8;
/** Among this many swatches each has three others so nearly equal, past the first page, that they can share a block. */
const LARGE_PALETTE = 4096;

export function cellSizeOf(tileSets: TileSet[], slots: Slot[]): number {
  const isLossy = tileSets.some(
    ({ values, used }) => used && texturesIn(values, slots).some(({ lossless }) => !lossless),
  );
  return max(tileSets, ({ used }) => Math.max(used?.grid.align ?? 0, isLossy ? LOSSY_BLOCK : BLOCK));
}

export function isLargePalette(tileSets: TileSet[]): boolean {
  return tileSets.length > LARGE_PALETTE && tileSets.every(({ used }) => !used);
}

/** The greatest reduction that loses no texel of any source, keeps gutters whole, and leaves each swatch a block. */
function reductionOf(slots: Slot[], tileSets: TileSet[], cell: number): number {
  const allowed = min(tileSets, ({ values, used }) => {
    if (!used) return cell / BLOCK;
    const { grid, regions } = used;
    const coarseness = min(texturesIn(values, slots), ({ width, height }) =>
      Math.min(grid.width / width, grid.height / height),
    );
    return Math.min(coarseness, grid.align, grid.gutter, 2 * regions.clearance);
  });
  return floorPowerOfTwo(clamp(allowed, 1, MOST_REDUCTION));
}

function needsAlpha(slot: Slot, { values, sources }: TileSet): boolean {
  const own = values.get(slot);
  const isRead = slot.channels.includes(3) && (!slot.coverage || sources[0].material.alphaMode !== 'OPAQUE');
  return !!own && isRead && (!!own.texture?.mayHaveAlpha || own.value[3] !== 1);
}

/** A page is lossy only where all of its textures were. */
function encodingOf(textures: SlotTexture[], hasAlpha: boolean, { coreFormatsOnly }: AtlasSettings): Encoding {
  const formats = textures.map(({ format }) => (coreFormatsOnly ? 'jpeg' : format));
  const format = formats.find((candidate) => candidate !== 'jpeg') ?? (hasAlpha ? undefined : formats[0]);
  if (!format || textures.some(({ lossless }) => lossless)) return { format: 'png' };
  return { format, quality: reencodingQuality(textures.map(({ quality }) => quality)) };
}

export function designPages(slots: Slot[], tileSets: TileSet[], cell: number, settings: AtlasSettings): Page[] {
  const textured = tileSets.filter(({ used }) => used);
  const texturesOn = (own: Slot[]): SlotTexture[] => textured.flatMap(({ values }) => texturesIn(values, own));
  // A page has one sampler, so slots share it only if they are filtered alike.
  const slotsByPage = [...groupBy(slots, ({ page }) => page).values()].flatMap((own) =>
    varies(texturesOn(own), ({ nearest }) => nearest) ? own.map((slot) => [slot]) : [own],
  );
  return slotsByPage.map((own, index) => {
    const hasAlpha = own.some((slot) => tileSets.some((tileSet) => needsAlpha(slot, tileSet)));
    const reduction = index > 0 && isLargePalette(tileSets) ? 2 : reductionOf(own, tileSets, cell);
    return { slots: own, hasAlpha, reduction, ...encodingOf(texturesOn(own), hasAlpha, settings) };
  });
}

export function pageSize({ width, height }: Size, { reduction }: Page): Size {
  return { width: width / reduction, height: height / reduction };
}

export function atlasMemory({ layers }: Pick<AtlasDesign, 'layers'>): number {
  return sum(layers, (layer) =>
    sum(layer.pages, (page) => textureMemory({ ...pageSize(layer, page), format: page.format })),
  );
}
