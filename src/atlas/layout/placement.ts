import { best, max, sum, unique } from '../../util/collections';
import { textureMemory } from '../../gltf/images';
import type { ResolvedMaterial, SlotTexture } from '../../scene/materials';
import { fitsPage, pack, type PageShape, type Size } from './pack';
import { areaOf, type Rect } from '../uv/regions';
import { texturesIn, type Atlas, type Content, type Layer, type Page } from './types';
import type { TextureUsage } from '../../combine/plan/atlas-usage';

/** Pages that the Basis encoder finishes in seconds; it refuses 4096 x 4096 outright. */
const LONGEST_KTX2_SIDE = 2560;
/** Engines compress textures in blocks of this many texels a side, so swatches and page sides come in whole blocks. */
export const BLOCK = 4;

/** The size of each tile of a content, in grid cells. */
function contentCells({ source }: Content, unit: number): Size[] {
  return (
    source?.regions.rects.map(({ width, height }) => ({
      width: Math.ceil(width / unit),
      height: Math.ceil(height / unit),
    })) ?? [{ width: 1, height: 1 }]
  );
}

/** The room that a look's tiles take, over all layers. */
export function texelsOf({ layers }: Atlas, material: ResolvedMaterial): number {
  return sum(layers, ({ contentOf, unit }) => sum(contentCells(contentOf.get(material)!, unit), areaOf) * unit ** 2);
}

export function cellsOf({ contents, unit }: Layer): Size[] {
  return contents.flatMap((content) => contentCells(content, unit));
}

export function longestSideOf({ pages }: Layer, { options }: TextureUsage): number {
  return Math.min(options.atlasSize, pages.some(({ format }) => format === 'ktx2') ? LONGEST_KTX2_SIDE : Infinity);
}

function sideStep({ unit, pages }: Layer): number {
  return Math.max(unit, BLOCK * max(pages, ({ reduction }) => reduction));
}

export function shapeOf(layer: Layer, usage: TextureUsage): PageShape {
  const step = sideStep(layer);
  return {
    longestSide: (Math.floor(longestSideOf(layer, usage) / step) * step) / layer.unit,
    aspect: layer.aspect,
    powerOfTwo: usage.options.powerOfTwo,
  };
}

export function fitsOnePage(atlas: Atlas, usage: TextureUsage): boolean {
  return atlas.layers.every((layer) => layer.inlaidWrap || fitsPage(cellsOf(layer), shapeOf(layer, usage)));
}

/** Gives every tile its place, and each layer its real size. Returns false where one does not fit a page. */
export function packAtlas(atlas: Atlas, usage: TextureUsage): boolean {
  for (const layer of atlas.layers.filter(({ inlaidWrap }) => !inlaidWrap)) {
    const { unit } = layer;
    const packing = pack(cellsOf(layer), shapeOf(layer, usage));
    if (!packing) return false;
    const step = sideStep(layer);
    [layer.width, layer.height] = [packing.width, packing.height].map(
      (cells) => Math.ceil((cells * unit) / step) * step,
    );
    const places = packing.places.map(({ x, y, width, height }) => ({
      x: x * unit,
      y: y * unit,
      width: width * unit,
      height: height * unit,
    }));
    let next = 0;
    for (const content of layer.contents) {
      const { source } = content;
      content.places = places.slice(next, (next += source?.regions.rects.length ?? 1));
      // Room that a place has over its region widens the gutters on both sides.
      const margin = (spare: number): number => Math.floor(spare / 2 / source!.grid.align) * source!.grid.align;
      const centred = (rect: Rect, { width, height }: Rect): Rect => ({
        x: rect.x - margin(width - rect.width),
        y: rect.y - margin(height - rect.height),
        width,
        height,
      });
      if (source)
        content.source = {
          ...source,
          regions: {
            ...source.regions,
            rects: source.regions.rects.map((rect, i) => centred(rect, content.places[i])),
          },
        };
    }
  }
  return (atlas.isPacked = true);
}

export function pageSize({ width, height }: Layer, { reduction }: Page): Size {
  return { width: width / reduction, height: height / reduction };
}

export function atlasMemory({ layers }: Atlas): number {
  return sum(layers, (layer) =>
    sum(layer.pages, (page) => textureMemory({ ...pageSize(layer, page), format: page.format })),
  );
}

/** A rough forecast of the pages' size on disk, from how well their sources compressed. */
export function atlasFileBytes({ layers }: Atlas): number {
  const bytesPerTexel = (texture: SlotTexture, { format }: Page): number => {
    const own = texture.fileBytes / areaOf(texture);
    return format === 'png' && !texture.lossless ? Math.min(2.5, 9 * own) : 1.25 * own;
  };
  return sum(layers, ({ pages, contents, unit }) =>
    sum(pages, (page) =>
      sum(contents, (content) => {
        const textures = unique(texturesIn(content.values, page.slots));
        const densest = best(textures, (texture) => bytesPerTexel(texture, page));
        return densest
          ? sum(contentCells(content, unit), areaOf) * (unit / page.reduction) ** 2 * bytesPerTexel(densest, page)
          : 0;
      }),
    ),
  );
}
