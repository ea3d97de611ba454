import type { Slot } from '../../gltf/slots';
import type { Encoding } from '../../image/codecs';
import type { AskedFormat } from '../../image/formats';
import type { Takes } from '../../report/targets';
import type { SlotValues } from '../../scene/slot-values';
import type { Rect, Size } from '../../util/rects';
import type { Grid, Regions } from '../uv/regions';
import type { Surface, TileSource } from '../uv/tile-source';

export interface AtlasSettings {
  readonly atlasSize: number;
  /** The gutter in texels; null sizes each from its texture. */
  readonly padding: number | null;
  readonly powerOfTwo: boolean;
  readonly shrink: boolean;
  /** Pages are PNG or JPEG, whatever their sources were. */
  readonly coreFormatsOnly: boolean;
  /** The format of every page, where the user asks for one. */
  readonly format?: AskedFormat;
  readonly takes: Takes;
  /** The longest extent of the scene that the sources are part of. */
  readonly sceneSize: number;
}

/** The texels of a texture that some surfaces sample. */
export interface UsedTexels {
  readonly grid: Grid;
  readonly regions: Regions;
  readonly surfaces: Surface[];
}

/** What materials with equal values put on a layer: a tile for each used region of their textures, or one swatch. */
export interface TileSet {
  readonly sources: TileSource[];
  readonly values: SlotValues;
  /** Absent for a swatch. */
  readonly used?: UsedTexels;
}

/** One image of an atlas. */
export interface Page extends Encoding {
  readonly slots: Slot[];
  /** The page has the layer's size divided by this. */
  readonly reduction: number;
  readonly hasAlpha: boolean;
}

/** Slots that share one arrangement of tiles, and one UV set. Until it is packed, its size is its tiles' area alone. */
export interface LayerDesign extends Size {
  readonly slots: Slot[];
  readonly texCoord: number;
  readonly tileSets: TileSet[];
  /** Those that are never seen from so far that other tiles would show from their empty room. */
  readonly hosts: ReadonlySet<TileSet>;
  readonly pages: Page[];
  /** Tiles lie on a grid of cells this many texels a side. A swatch is one cell. */
  readonly cell: number;
  /** Width over height, where that is not free. */
  readonly aspect?: number;
  /** The layer is one texture as it was, under its own wrap modes, with the swatches in these unused cells. */
  readonly inlay?: Rect[];
}

/** What an atlas holds. It is enough to price the atlas, and to lay out the vertices that use it. */
export interface AtlasDesign {
  readonly sources: readonly TileSource[];
  /** Slots in which every material has the same value or the same texture. They need no page. */
  readonly shared: SlotValues;
  readonly layers: readonly LayerDesign[];
  /** The alpha cut-off that its masked materials share. */
  readonly cutoff: number;
  /** Below 1 where --shrink scaled its textures down. */
  readonly scale: number;
}

export interface Tile {
  /** Where it lies on the layer. */
  readonly place: Rect;
  /** The part of the texture that it shows, which may reach past the texture's edges. Absent for a swatch. */
  readonly region?: Rect;
  /** Its x and y are swapped on the layer. */
  readonly isTurned?: boolean;
  /** Where tiles are nested: the parts of its place that it paints, from that place's corner. */
  readonly parts?: Rect[];
}

export interface Layer extends LayerDesign {
  readonly tiles: ReadonlyMap<TileSet, Tile[]>;
}

/** A design in which every tile has its place. */
export interface Atlas extends AtlasDesign {
  readonly layers: readonly Layer[];
}
