import { clamp, groupBy, unique } from '../../util/collections';
import type { SlotTexture } from '../../scene/materials';
import type { Survey } from '../../scene/survey';
import type { Pixels } from '../../image/codecs';
import { pageSize } from '../layout/placement';
import { texturesIn, type Atlas, type Content, type Layer, type Page } from '../layout/types';
import { factorsOf, type SlotFactors } from '../layout/factors';
import { coverage } from '../layout/pack';
import type { Rect } from '../uv/regions';
import { readWindow } from '../../image/resample';
import { toLinear, toStored, type Slot } from '../../gltf/slots';

/** How one channel of a tile is made: from a texture through a table, or as a constant. */
interface Channel {
  index: number;
  texture?: SlotTexture;
  /** The stored result for each stored source value; undefined where they are the same. */
  table?: Uint8Array;
  constant: number;
}

const toByte = (value: number): number => Math.round(clamp(value, 0, 1) * 255);

function channelOf(content: Content, slot: Slot, index: number, { factor, strength }: SlotFactors): Channel {
  const own = content.values.get(slot);
  const scale = own && factor[index] ? own.value[index] / factor[index] : slot.neutral[index];
  const constant = toByte(toStored(slot, index, scale));
  const ignoresAlpha =
    index === 3 && (!own?.texture?.mayHaveAlpha || (slot.coverage && content.materials[0].alphaMode === 'OPAQUE'));
  if (!own?.texture || ignoresAlpha) return { index, constant };
  const weakening = slot.strength === 'strength' ? own.strength / strength : 1;
  if (scale === 1 && weakening === 1) return { index, texture: own.texture, constant };
  const table = Uint8Array.from({ length: 256 }, (_, stored) =>
    toByte(toStored(slot, index, scale * (1 + weakening * (toLinear(slot, index, stored / 255) - 1)))),
  );
  return { index, texture: own.texture, table, constant };
}

export function reduceRect({ x, y, width, height }: Rect, by: number): Rect {
  return { x: x / by, y: y / by, width: width / by, height: height / by };
}

function forEachRow({ data, width, channels }: Pixels, place: Rect, paint: (row: Uint8Array, y: number) => void): void {
  for (let y = 0; y < place.height; y++) {
    const start = ((place.y + y) * width + place.x) * channels;
    paint(data.subarray(start, start + place.width * channels), y);
  }
}

function fill(page: Pixels, place: Rect, texel: number[]): void {
  const pattern = Buffer.alloc(place.width * page.channels, Uint8Array.from(texel));
  forEachRow(page, place, (row) => row.set(pattern));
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

async function paintContent(
  pixels: Pixels,
  content: Content,
  page: Page,
  factors: Map<Slot, SlotFactors>,
  survey: Survey,
): Promise<void> {
  const channels = page.slots.flatMap((slot) =>
    slot.channels
      .filter((index) => index < pixels.channels)
      .map((index) => channelOf(content, slot, index, factors.get(slot)!)),
  );
  const constants = Array.from(
    { length: pixels.channels },
    (_, index) => channels.find((channel) => channel.index === index)?.constant ?? 255,
  );
  const places = content.places.map((place) => reduceRect(place, page.reduction));
  const byImage = [
    ...groupBy(
      channels.filter(({ texture }) => texture),
      ({ texture }) => texture!.image,
    ).values(),
  ];
  const sources = await Promise.all(byImage.map(([{ texture }]) => survey.decode(texture!.image)));
  // Where one image supplies every channel unchanged, rows are copied whole; channels that nothing reads come along.
  const isCopy =
    byImage.length === 1 &&
    sources[0].channels === pixels.channels &&
    channels.every(({ texture, table }) => texture && !table);
  places.forEach((place, i) => {
    if (!isCopy) fill(pixels, place, constants);
    byImage.forEach((own, k) => {
      const { grid, regions } = content.source!;
      const { mapping, nearest } = own[0].texture!;
      const window = { ...reduceRect(regions.rects[i], page.reduction), width: place.width, height: place.height };
      const readRow = readWindow(
        sources[k],
        window,
        [grid.width / page.reduction, grid.height / page.reduction],
        mapping.wrap,
        nearest,
      );
      if (isCopy) forEachRow(pixels, place, (row, y) => readRow(y, row));
      else
        copyChannels(
          pixels,
          place,
          readRow,
          sources[k].channels,
          own.filter(({ index }) => index < sources[k].channels),
        );
    });
    const [slot] = page.slots;
    const normals = slot.strength === 'scale' ? content.values.get(slot) : undefined;
    if (normals?.texture && normals.strength !== factors.get(slot)!.strength)
      scaleNormals(pixels, place, normals.strength);
  });
}

/** Fills the space between tiles with their mean colour, which disturbs the smallest mip levels least. */
function fillGaps(pixels: Pixels, layer: Layer, page: Page): void {
  const cell = layer.unit / page.reduction;
  const grid = { width: layer.width / layer.unit, height: layer.height / layer.unit };
  const covered = coverage(
    layer.contents.flatMap(({ places }) => places.map((place) => reduceRect(place, layer.unit))),
    grid,
  );
  const totals = new Array<number>(pixels.channels).fill(0);
  let count = 0;
  covered.forEach((isCovered, i) => {
    const at = (Math.floor(i / grid.width) * cell * pixels.width + (i % grid.width) * cell) * pixels.channels;
    if (isCovered) for (let c = 0; c < pixels.channels; c++) totals[c] += pixels.data[at + c];
    count += isCovered;
  });
  const mean = totals.map((total) => Math.round(total / count));
  for (let start = covered.indexOf(0); start >= 0;) {
    let end = start + 1;
    while (end % grid.width && !covered[end]) end++;
    fill(
      pixels,
      {
        x: (start % grid.width) * cell,
        y: Math.floor(start / grid.width) * cell,
        width: (end - start) * cell,
        height: cell,
      },
      mean,
    );
    start = covered.indexOf(0, end);
  }
}

/** Images decoded at once: enough to keep the thread pool busy, few enough to bound memory. */
const DECODES_AT_ONCE = 8;

export async function paintPage(atlas: Atlas, layer: Layer, page: Page, survey: Survey): Promise<Pixels> {
  const { width, height } = pageSize(layer, page);
  const channels = page.hasAlpha ? 4 : 3;
  const pixels: Pixels = { data: new Uint8Array(width * height * channels), width, height, channels };
  const factors = new Map(page.slots.map((slot) => [slot, factorsOf(atlas, slot)]));
  const imagesOf = (content: Content): number[] =>
    unique(texturesIn(content.values, page.slots).map(({ image }) => image));
  const queue = [
    ...groupBy(
      layer.contents.filter(({ source }) => source),
      (content) => imagesOf(content).join(),
    ).values(),
  ].values();
  const work = async (): Promise<void> => {
    for (const contents of queue) {
      for (const content of contents) await paintContent(pixels, content, page, factors, survey);
      imagesOf(contents[0]).forEach((image) => survey.release(image));
    }
  };
  await Promise.all(Array.from({ length: DECODES_AT_ONCE }, work));
  // Swatches come last, since they may lie inside a texture.
  for (const swatch of layer.contents.filter(({ source }) => !source))
    await paintContent(pixels, swatch, page, factors, survey);
  fillGaps(pixels, layer, page);
  return pixels;
}
