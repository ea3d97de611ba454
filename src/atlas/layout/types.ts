import type { TileFit } from '../../combine/plan/atlas-usage';
import type { ImageFormat } from '../../gltf/image-header';
import type { Slot } from '../../gltf/slots';
import type { ResolvedMaterial, SlotTexture, SlotValue } from '../../scene/materials';
import type { Grid, Rect, Regions } from '../uv/regions';
import type { Size } from './pack';

/** What one or more looks put on a layer's pages: regions of their textures, or one swatch. */
export interface Content {
  materials: ResolvedMaterial[];
  values: Map<Slot, SlotValue>;
  source?: { grid: Grid; regions: Regions };
  /** Where each region, or the swatch, lies on the layer. Set by `packAtlas`. */
  places: Rect[];
}

export interface Page {
  slots: Slot[];
  /** The page has the layer's size divided by this. */
  reduction: number;
  hasAlpha: boolean;
  /** The format of the page's sources; PNG where they were all lossless. */
  format: ImageFormat;
  /** Some sources were lossless, so PNG is better where the file can afford it. */
  prefersPng: boolean;
}

/** Slots that are repacked with one layout, and sampled with one UV set. */
export interface Layer extends Size {
  slots: Slot[];
  texCoord: number;
  contents: Content[];
  contentOf: Map<ResolvedMaterial, Content>;
  pages: Page[];
  /** Tiles are placed on a grid of this many texels. */
  unit: number;
  aspect?: number;
  /** The layer is one texture, laid out as it was, with swatches in its unused cells. These are its wrap modes. */
  inlaidWrap?: number[];
}

export interface Atlas {
  materials: ResolvedMaterial[];
  /** Each slot's values as they go into the texels, before division by the material's factor. */
  values: Map<ResolvedMaterial, Map<Slot, SlotValue>>;
  /** Slots in which every look has the same value or the same texture: they pass through. */
  shared: Map<Slot, SlotValue>;
  layers: Layer[];
  /** The looks whose triangles are cut at texture borders. */
  cut: Set<ResolvedMaterial>;
  cutoff: number;
  tileFit: TileFit;
  isPacked: boolean;
}

export const texturesIn = (values: Map<Slot, SlotValue>, slots: Slot[]): SlotTexture[] =>
  slots.map((slot) => values.get(slot)?.texture).filter((texture) => texture !== undefined);
