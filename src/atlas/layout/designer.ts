import type { Geometry } from '../../gltf/geometry';
import { SLOTS, type Slot } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { texturesIn, withValue, type Mapping, type SlotValue, type SlotValues } from '../../scene/slot-values';
import { cached, lastPassing, min, sum } from '../../util/collections';
import { formatBytes, formatCount } from '../../util/format';
import { areaOf } from '../../util/rects';
import { TileSource } from '../uv/tile-source';
import { InlayFinder } from './inlay';
import { divideSlots } from './layers';
import { atlasMemory, cellSizeOf, designPages } from './pages';
import { cellsOf, fitsOnePage, longestSideOf, placeTiles } from './place';
import { mappingIn, TileSetFinder } from './tile-sets';
import { findCutMapping } from './tiling';
import { findConflict, traitsOf, type Traits } from './traits';
import type { Atlas, AtlasDesign, AtlasObstacle, AtlasSettings, LayerDesign, TileSet } from './types';

/** Filtering may round an opaque material's alpha to just under 1. */
const OPAQUE_CUTOFF = 0.99;
/** --shrink tries scales from 1/1024 to 1, in steps of about 1%. */
const SCALE_STEPS = { count: 640, perDoubling: 64 };

export function isObstacle(outcome: object): outcome is AtlasObstacle {
  return 'cause' in outcome;
}

/** Masked materials share the lowest cut-off; the alpha of the others is scaled so that their edges stay in place. */
function valuesAt(cutoff: number, material: ResolvedMaterial): SlotValues {
  if (material.alphaMode !== 'MASK' || material.cutoff === cutoff) return material.slots;
  const rescale = (value: SlotValue): SlotValue => withValue(value, value.value.with(3, cutoff / material.cutoff));
  return new Map([...material.slots].map(([slot, value]) => [slot, slot.coverage ? rescale(value) : value]));
}

/** A renderer that derives tangents from UVs tilts normals differently once u and v are scaled unequally. */
function aspectOf(tileSets: TileSet[], slots: Slot[]): number | undefined {
  const directional = slots.filter((slot) => slot.directional);
  const derived = tileSets.find(
    ({ sources, values, used }) =>
      used && sources.some(({ material }) => material.tangents === 'derived') && texturesIn(values, directional).length,
  );
  return derived && derived.used!.grid.width / derived.used!.grid.height;
}

function describeOverflow(layer: LayerDesign, settings: AtlasSettings): AtlasObstacle {
  const side = longestSideOf(layer, settings);
  for (const { sources, used } of layer.tileSets) {
    const tile = used?.regions.rects.find(({ width, height }) => Math.max(width, height) > side);
    if (!tile) continue;
    const size = `${formatCount(tile.width)} x ${formatCount(tile.height)} texels`;
    const bytes = formatBytes(atlasMemory({ layers: [{ ...layer, ...tile }] }));
    return {
      code: 'page-size',
      cause: `"${sources[0].material.name}" would need a tile of ${size} (${bytes}), more than a page of ${side} holds`,
    };
  }
  const shape = layer.aspect ? ', whose shape a normal map without tangents fixes' : '';
  return { code: 'page-size', cause: `the tiles would not fit one page of ${side} texels${shape}` };
}

/**
 * Works out atlases. Every method is a pure function of its arguments, and remembers its answers.
 *
 *     const design = designer.design([designer.sourceOf(brick, walls, 5000), designer.sourceOf(paint, doors, 5000)]);
 *     const atlas = isObstacle(design) ? undefined : designer.pack(design);
 */
export class AtlasDesigner {
  private readonly finder: TileSetFinder;
  private readonly inlays = new InlayFinder();
  private readonly traits = new Map<ResolvedMaterial, Traits>();
  private readonly sources = new Map<string, TileSource>();
  private readonly designs = new Map<string, AtlasDesign | AtlasObstacle>();
  private readonly atlases = new Map<AtlasDesign, Atlas>();

  constructor(private readonly settings: AtlasSettings) {
    this.finder = new TileSetFinder(settings);
  }

  traitsOf = (material: ResolvedMaterial): Traits => cached(this.traits, material, () => traitsOf(material));

  /** A material with its geometry, which is cut where that is cheaper than baking its repeats. */
  sourceOf(material: ResolvedMaterial, uses: Geometry[], mostAddedTriangles: number): TileSource {
    const key = `${uses.length} ${material.key}`;
    const whole = cached(this.sources, key, () => new TileSource(this.sources.size, material, uses));
    const mapping = material.textures.length && findCutMapping(whole, this.finder, mostAddedTriangles);
    if (!mapping) return whole;
    const cut = cached(this.sources, `${key} ${mapping.key}`, () => whole.cutAt(mapping, this.sources.size));
    return cut.cut!.addedTriangles <= mostAddedTriangles ? cut : whole;
  }

  /** The texels that a source's own tiles take. */
  texelsOf(source: TileSource): number {
    const { slots, textures } = source.material;
    const first = SLOTS.filter(
      (slot) => textures.length && slots.get(slot)?.texture?.mapping.key === textures[0].mapping.key,
    );
    return first.length && sum(this.finder.usedTexels([source], first).regions.rects, areaOf);
  }

  design(sources: readonly TileSource[]): AtlasDesign | AtlasObstacle {
    return cached(this.designs, sources.map(({ id }) => id).join(), () => {
      const design =
        findConflict(
          sources.map(({ material }) => material),
          this.traitsOf,
        ) ?? this.designAt(1, sources);
      if (isObstacle(design)) return design;
      const overflowing = design.layers.find((layer) => !fitsOnePage(layer, this.settings));
      if (!overflowing) return design;
      return (this.settings.shrink && this.shrunk(sources)) || describeOverflow(overflowing, this.settings);
    });
  }

  pack(design: AtlasDesign): Atlas {
    return cached(this.atlases, design, () => ({
      ...design,
      layers: design.layers.map((layer) => placeTiles(layer, this.settings)),
    }));
  }

  /** The design at the highest scale that fits one page. */
  private shrunk(sources: readonly TileSource[]): AtlasDesign | undefined {
    const at = (step: number): AtlasDesign =>
      this.designAt(2 ** ((step - SCALE_STEPS.count) / SCALE_STEPS.perDoubling), sources) as AtlasDesign;
    const step = lastPassing(SCALE_STEPS.count - 1, (tried) =>
      at(tried).layers.every((layer) => fitsOnePage(layer, this.settings)),
    );
    return step ? at(step) : undefined;
  }

  private designAt(scale: number, given: readonly TileSource[]): AtlasDesign | AtlasObstacle {
    const cutoff = min(given, ({ material }) =>
      material.alphaMode === 'MASK' ? Math.min(1, material.cutoff) : OPAQUE_CUTOFF,
    );
    const values = given.map(({ material }) => valuesAt(cutoff, material));
    const division = divideSlots(given, values);
    if (!division)
      return { code: 'texture', cause: 'their mappings would need more UV sets than engines are sure to have' };

    // A texture that passes through goes on tiling by itself.
    const isRepacked = (source: TileSource, { key }: Mapping): boolean =>
      division.layers.some(({ slots }) => mappingIn(source, slots)?.key === key);
    const sources = given.map((source) =>
      source.cut && !isRepacked(source, source.cut.mapping) ? source.cut.uncut : source,
    );

    const layers = division.layers.map(({ slots, texCoord }): LayerDesign => {
      const tileSets = this.finder.tileSets(sources, values, slots, scale);
      const cell = cellSizeOf(tileSets, slots);
      const side = cell * Math.sqrt(sum(tileSets, (tileSet) => sum(cellsOf(tileSet, cell), areaOf)));
      const pages = designPages(slots, tileSets, cell, this.settings);
      const layer = {
        slots,
        texCoord,
        tileSets,
        pages,
        cell,
        aspect: aspectOf(tileSets, slots),
        width: side,
        height: side,
      };
      return this.inlays.inlay(layer, this.settings) ?? layer;
    });
    return { sources, shared: division.shared, layers, cutoff, scale };
  }
}
