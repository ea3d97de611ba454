import { type Slot, toLinear, toStored } from '../../gltf/slots';
import type { Pixels } from '../../image/codecs';
import { readMaskWindow } from '../../image/coverage';
import { DECODES_AT_ONCE } from '../../image/decoder';
import { readWindow } from '../../image/resample';
import { type SlotTexture, texturesIn } from '../../scene/slot-values';
import { clamp, distinct, groupBy, groupSome, inParallel, range } from '../../util/collections';
import { type Rect, scaleRect } from '../../util/rects';
import { factorsOf, type SlotFactors } from '../layout/factors';
import { pageSize } from '../layout/pages';
import { coverage } from '../layout/rectangles';
import { cutoffOf } from '../layout/traits';
import type { Layer, Page, Tile, TileSet } from '../layout/types';
import { runsOf } from '../uv/cells';
import { copyPart, fill, forEachRow, newPixels } from './pixels';

/** How one channel of a tile is made: from a texture through a table, or as a constant. */
interface Channel {
  index: number;
  texture?: SlotTexture;
  /** The stored result for each stored source value; undefined where they are the same. */
  table?: Uint8Array;
  constant: number;
}

const toByte = (value: number): number => Math.round(clamp(value, 0, 1) * 255);

function channelOf(tileSet: TileSet, slot: Slot, index: number, { factor, strength }: SlotFactors): Channel {
  const own = tileSet.values.get(slot);
  const scale = own && factor[index] ? own.value[index] / factor[index] : slot.neutral[index];
  const constant = toByte(toStored(slot, index, scale));
  const ignoresAlpha =
    index === 3 &&
    (!own?.texture?.mayHaveAlpha || (slot.coverage && tileSet.sources[0].material.alphaMode === 'OPAQUE'));
  if (!own?.texture || ignoresAlpha) return { index, constant };
  const weakening = slot.strength === 'strength' ? own.strength / strength : 1;
  if (scale === 1 && weakening === 1) return { index, texture: own.texture, constant };
  const table = Uint8Array.from({ length: 256 }, (_, stored) =>
    toByte(toStored(slot, index, scale * (1 + weakening * (toLinear(slot, index, stored / 255) - 1)))),
  );
  return { index, texture: own.texture, table, constant };
}

/** Bakes a normal map's scale as a shader applies it: on x and y, then normalized. */
function scaleNormals(page: Pixels, place: Rect, scale: number): void {
  forEachRow(page, place, (row) => {
    for (let at = 0; at < row.length; at += page.channels) {
      const x = (row[at] - 127.5) * scale;
      const y = (row[at + 1] - 127.5) * scale;
      const z = row[at + 2] - 127.5;
      const toUnit = 127.5 / Math.sqrt(x * x + y * y + z * z);
      row[at] = 128 + x * toUnit;
      row[at + 1] = 128 + y * toUnit;
      row[at + 2] = 128 + z * toUnit;
    }
  });
}

function copyChannels(
  page: Pixels,
  place: Rect,
  readRow: (y: number, row: Uint8Array) => void,
  sourceChannels: number,
  channels: Channel[],
): void {
  const source = new Uint8Array(place.width * sourceChannels);
  const step = page.channels;
  forEachRow(page, place, (row, y) => {
    readRow(y, source);
    for (const { index, table } of channels) {
      if (table)
        for (let to = index, from = index; to < row.length; to += step, from += sourceChannels)
          row[to] = table[source[from]];
      else
        for (let to = index, from = index; to < row.length; to += step, from += sourceChannels) row[to] = source[from];
    }
  });
}

/** Gives the pixels of source images, and is told when one is no longer needed. */
export interface ImageSource {
  decode(image: number): Promise<Pixels>;
  release(image: number): void;
}

interface Canvas {
  pixels: Pixels;
  page: Page;
  factors: Map<Slot, SlotFactors>;
  images: ImageSource;
}

async function paintTiles({ pixels, page, factors, images }: Canvas, tileSet: TileSet, tiles: Tile[]): Promise<void> {
  const channels = page.slots.flatMap((slot) =>
    slot.channels
      .filter((index) => index < pixels.channels)
      .map((index) => channelOf(tileSet, slot, index, factors.get(slot)!)),
  );
  const constants = range(pixels.channels).map(
    (index) => channels.find((channel) => channel.index === index)?.constant ?? 255,
  );
  const byImage = [...groupSome(channels, ({ texture }) => texture && `${texture.image} ${texture.wrap}`).values()];
  const sources = await Promise.all(byImage.map(([{ texture }]) => images.decode(texture!.image)));
  // Where one image supplies every channel unchanged, rows are copied whole; channels that nothing reads come along.
  const isCopy =
    byImage.length === 1 &&
    sources[0].channels === pixels.channels &&
    channels.every(({ texture, table }) => texture && !table);
  const [slot] = page.slots;
  const normals = slot.strength === 'scale' ? tileSet.values.get(slot) : undefined;
  const cutoff = slot.coverage && cutoffOf(tileSet.sources[0].material);
  const paint = (target: Pixels, place: Rect, window: Rect): void => {
    if (!isCopy) fill(target, place, constants);
    byImage.forEach((own, k) => {
      const [source, texture, size] = [sources[k], own[0].texture!, pageSize(tileSet.used!.grid, page)];
      const readRow = cutoff
        ? readMaskWindow(source, window, size, texture, cutoff)
        : readWindow(source, window, size, texture);
      if (isCopy) forEachRow(target, place, (row, y) => readRow(y, row));
      else
        copyChannels(
          target,
          place,
          readRow,
          source.channels,
          own.filter(({ index }) => index < source.channels),
        );
    });
    if (normals?.texture && normals.strength !== factors.get(slot)!.strength)
      scaleNormals(target, place, normals.strength);
  };

  const onPage = (rect: Rect): Rect => scaleRect(rect, 1 / page.reduction);
  for (const { place, region = place, parts, isTurned } of tiles) {
    const window = onPage(region);
    if (!parts) {
      paint(pixels, onPage(place), window);
      continue;
    }
    const whole = newPixels(window, pixels.channels);
    paint(whole, { ...window, x: 0, y: 0 }, window);
    for (const part of parts) copyPart(whole, onPage(part), pixels, onPage(place), isTurned);
  }
}

/** Fills the space between tiles with their mean colour, which disturbs the smallest mip levels least. */
function fillGaps(pixels: Pixels, layer: Layer, page: Page): void {
  const cell = layer.cell / page.reduction;
  const grid = { width: layer.width / layer.cell, height: layer.height / layer.cell };
  const painted = [...layer.tiles.values()].flat().map(({ place }) => scaleRect(place, 1 / layer.cell));
  const covered = coverage(painted, grid);
  const totals = new Array<number>(pixels.channels).fill(0);
  let count = 0;
  covered.forEach((isCovered, i) => {
    const at = (Math.floor(i / grid.width) * cell * pixels.width + (i % grid.width) * cell) * pixels.channels;
    if (isCovered) for (let c = 0; c < pixels.channels; c++) totals[c] += pixels.data[at + c];
    count += isCovered;
  });
  const mean = totals.map((total) => Math.round(total / count));
  for (const gap of runsOf(grid, (x, y) => !covered[y * grid.width + x])) fill(pixels, scaleRect(gap, cell), mean);
}

/** A page's textured tile sets, in groups that are painted from the same images. */
export function sourcesOf(layer: Layer, page: Page): { images: number[]; tileSets: TileSet[] }[] {
  const imagesOf = ({ values }: TileSet): number[] => distinct(texturesIn(values, page.slots), ({ image }) => image);
  const alike = groupBy(
    layer.tileSets.filter(({ used }) => used),
    (tileSet) => imagesOf(tileSet).join(),
  );
  return [...alike.values()].map((tileSets) => ({ images: imagesOf(tileSets[0]), tileSets }));
}

/** Releases each image once for each of `sourcesOf` that has it. */
export async function paintPage(layer: Layer, page: Page, images: ImageSource): Promise<Pixels> {
  const pixels = newPixels(pageSize(layer, page), page.hasAlpha ? 4 : 3);
  const canvas = { pixels, page, images, factors: new Map(page.slots.map((slot) => [slot, factorsOf(layer, slot)])) };
  const paint = (tileSet: TileSet): Promise<void> => paintTiles(canvas, tileSet, layer.tiles.get(tileSet)!);

  await inParallel(sourcesOf(layer, page), DECODES_AT_ONCE, async (source) => {
    for (const tileSet of source.tileSets) await paint(tileSet);
    source.images.forEach((image) => images.release(image));
  });
  // Swatches come last, since they may lie inside a texture.
  for (const swatch of layer.tileSets.filter(({ used }) => !used)) await paint(swatch);
  fillGaps(pixels, layer, page);
  return pixels;
}
