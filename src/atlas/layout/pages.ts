// The images of a layer: which slots share one, and its resolution and format.
import { textureMemory } from '../../gltf/images';
import { BASE_COLOR, SHADE, type Slot } from '../../gltf/slots';
import type { Encoding } from '../../image/codecs';
import { askedEncoding, type AskedFormat } from '../../image/formats';
import { reencodingQuality } from '../../image/quality';
import { contentOf } from '../../scene/image-uses';
import type { ResolvedMaterial } from '../../scene/materials';
import { type SlotTexture, texturesIn } from '../../scene/slot-values';
import { clamp, groupBy, max, min, range, sum, varies } from '../../util/collections';
import { floorPowerOfTwo, type Size } from '../../util/rects';
import { filterOf } from './traits';
import type { AtlasDesign, AtlasSettings, LayerDesign, Page, TileSet } from './types';

/** Engines compress textures in blocks of this many texels a side, so swatches and page sides come in whole blocks. */
export const BLOCK = 4;
/** JPEG and WebP work in blocks of this size, which a swatch must fill to keep its colour. */
const LOSSY_BLOCK = 16;
/** Pages come in whole blocks, so reducing one of plain values further would round the others up by too much. */
const MOST_REDUCTION = 8;
/** Among this many swatches each has three others so nearly equal, past the first page, that they can share a block. */
const LARGE_PALETTE = 4096;

export function cellSizeOf(tileSets: TileSet[], slots: Slot[], format?: AskedFormat): number {
  const isLossy =
    format === 'jpeg' ||
    tileSets.some(
      ({ values, used }) => used && texturesIn(values, slots).some(({ lossless }) => !lossless || format === 'webp'),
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
  const hasTextures = tileSets.some(({ values, used }) => used && texturesIn(values, slots).length);
  return floorPowerOfTwo(clamp(allowed, 1, hasTextures ? Infinity : MOST_REDUCTION));
}

/** An alpha that is the same everywhere stays in the factor. */
function needsAlpha(slot: Slot, tileSets: TileSet[]): boolean {
  if (!slot.channels.includes(3)) return false;
  const hasOwn = ({ values, sources }: TileSet): boolean =>
    !!values.get(slot)?.texture?.mayHaveAlpha && (!slot.coverage || sources[0].material.alphaMode !== 'OPAQUE');
  return (
    tileSets.some(hasOwn) ||
    varies(
      tileSets.flatMap(({ values }) => values.get(slot)?.value[3] ?? []),
      Number,
    )
  );
}

/** A page is lossy only where all of its textures were. It is KTX2 only where all were, since that codec loses most. */
function encodingOf(textures: SlotTexture[], hasAlpha: boolean, { coreFormatsOnly }: AtlasSettings): Encoding {
  const formats = textures.map(({ format }) => (coreFormatsOnly ? 'jpeg' : format));
  const format = formats.find((candidate) => candidate !== 'jpeg') ?? (hasAlpha ? undefined : formats[0]);
  const mixesKtx2 = varies(formats, (own) => own === 'ktx2');
  if (!format || mixesKtx2 || textures.some(({ lossless }) => lossless)) return { format: 'png' };
  return { format, quality: reencodingQuality(textures.map(({ quality }) => quality)) };
}

/** For a layer that is too large for the KTX2 encoder. */
export function withoutKtx2(layer: LayerDesign): LayerDesign {
  const asPng = (page: Page): Page => (page.format === 'ktx2' ? { ...page, format: 'png', quality: undefined } : page);
  return { ...layer, pages: layer.pages.map(asPng) };
}

/** A material whose texture a page would enlarge, and so soften, though its filter keeps it crisp. */
export function findSoftened({ pages, tileSets }: LayerDesign): ResolvedMaterial | undefined {
  const isSoftened = ({ values, used }: TileSet, page: Page): boolean => {
    const { width, height } = pageSize(used!.grid, page);
    return texturesIn(values, page.slots).some(
      (texture) => texture.minifiesNearest && !texture.nearest && (texture.width < width || texture.height < height),
    );
  };
  return tileSets.find((own) => own.used && pages.some((page) => isSoftened(own, page)))?.sources[0].material;
}

/** Less than the step of an 8-bit texel near black. */
const SAME_TEXEL = 1e-4;

/** Toon materials mostly shade with their base colour's texture. Where all do so alike, one page serves both slots. */
function shadesByBaseColor(tileSets: TileSet[]): boolean {
  const [base, shade] = [BASE_COLOR, SHADE].map((slot) => {
    const values = tileSets.map((own) => own.values.get(slot)!);
    const highest = range(3).map((channel) => max(values, ({ value }) => value[channel]) || 1);
    return values.map(({ value, texture }) => ({
      texture: `${texture?.image} ${texture?.wrap}`,
      shares: highest.map((most, channel) => value[channel] / most),
    }));
  });
  return base.every(
    ({ texture, shares }, i) =>
      texture === shade[i].texture &&
      shares.every((share, channel) => Math.abs(share - shade[i].shares[channel]) < SAME_TEXEL),
  );
}

export function designPages(slots: Slot[], tileSets: TileSet[], cell: number, settings: AtlasSettings): Page[] {
  const textured = tileSets.filter(({ used }) => used);
  const texturesOn = (own: Slot[]): SlotTexture[] => textured.flatMap(({ values }) => texturesIn(values, own));
  const sharesShade = slots.includes(SHADE) && slots.includes(BASE_COLOR) && shadesByBaseColor(tileSets);
  const pageOf = (slot: Slot): string => (sharesShade && slot === SHADE ? BASE_COLOR : slot).page;
  // A page has one sampler, so slots share it only if they are filtered alike.
  const slotsByPage = [...groupBy(slots, pageOf).values()].flatMap((own) =>
    varies(texturesOn(own), filterOf) ? own.map((slot) => [slot]) : [own],
  );
  return slotsByPage.map((own, index) => {
    const hasAlpha = own.some((slot) => needsAlpha(slot, tileSets));
    const reduction = index > 0 && isLargePalette(tileSets) ? 2 : reductionOf(own, tileSets, cell);
    const page = { slots: own, hasAlpha, reduction };
    if (!settings.format) return { ...page, ...encodingOf(texturesOn(own), hasAlpha, settings) };
    const isExact = texturesOn(own).every(({ nearest }) => nearest);
    return { ...page, ...askedEncoding(settings.format, contentOf(own[0]), hasAlpha, isExact) };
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
