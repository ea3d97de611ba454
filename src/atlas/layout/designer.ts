import type { Geometry } from '../../gltf/geometry';
import type { Slot } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { texturesIn, withValue, type Mapping, type SlotValue, type SlotValues } from '../../scene/slot-values';
import { cached, lastPassing, max, min, sortBy, sum } from '../../util/collections';
import { areaOf } from '../../util/rects';
import { TileSource } from '../uv/tile-source';
import { InlayFinder } from './inlay';
import { divideSlots } from './layers';
import { isObstacle, overflow, type AtlasObstacle } from './obstacles';
import { cellSizeOf, designPages } from './pages';
import { cellsOf, fitsOnePage, placeTiles } from './place';
import { mappingIn, TileSetFinder } from './tile-sets';
import { findCutMapping } from './tiling';
import { findConflict, traitsOf, type Traits } from './traits';
import type { Atlas, AtlasDesign, AtlasSettings, LayerDesign, TileSet } from './types';

/** Filtering may round an opaque material's alpha to just under 1. */
const OPAQUE_CUTOFF = 0.99;
/** Sources whose tiles are within this factor of each other in area cost about the same. */
const LIKE_AREA = 4;
/** --shrink tries scales from 1/1024 to 1, in steps of about 1%. */
const SCALE_STEPS = { count: 640, perDoubling: 64 };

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

  private traitsOf = (material: ResolvedMaterial): Traits => cached(this.traits, material, () => traitsOf(material));

  /** A material with its geometry, which is cut where that is cheaper than baking its repeats. */
  sourceOf(material: ResolvedMaterial, uses: Geometry[], mostAddedTriangles: number): TileSource {
    const key = `${uses.length} ${material.key}`;
    const whole = cached(this.sources, key, () => new TileSource(this.sources.size, material, uses));
    const mapping = findCutMapping(whole, this.finder, mostAddedTriangles);
    if (!mapping) return whole;
    const cut = cached(this.sources, `${key} ${mapping.key}`, () => whole.cutAt(mapping, this.sources.size));
    return cut.cut!.addedTriangles <= mostAddedTriangles ? cut : whole;
  }

  /** An order that depends on nothing but the sources' content. */
  likeBesideLike(sources: TileSource[]): TileSource[] {
    const texelsOf = (source: TileSource): number => this.texelsOf(source);
    return sortBy(sources, this.kindOf, texelsOf, ({ material }) => material.key);
  }

  /** Equal for sources that need the same pages, and about as much of them. */
  kindOf = (source: TileSource): string => {
    const { slots, textures } = source.material;
    const finest = max(textures, ({ width }) => width);
    const pages = source.slotsByMapping.map((own) =>
      own.map((slot) => slot.name + finest / slots.get(slot)!.texture!.width),
    );
    const size = Math.floor(Math.log(this.texelsOf(source)) / Math.log(LIKE_AREA));
    return [pages.join(';'), ...this.traitsOf(source.material), size].join();
  };

  private texelsOf(source: TileSource): number {
    const [slots] = source.slotsByMapping;
    return slots ? sum(this.finder.usedTexels([source], slots).regions.rects, areaOf) : 0;
  }

  design(sources: readonly TileSource[]): AtlasDesign | AtlasObstacle {
    return cached(this.designs, sources.map(({ id }) => id).join(), () => {
      const design = findConflict(sources, this.traitsOf) ?? this.designAt(1, sources);
      if (isObstacle(design)) return design;
      const overflowing = design.layers.find((layer) => !fitsOnePage(layer, this.settings));
      if (!overflowing) return design;
      return (this.settings.shrink && this.shrunk(sources)) || overflow(overflowing, this.settings);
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
      const side = cell * Math.sqrt(sum(cellsOf(tileSets, cell), areaOf));
      const pages = designPages(slots, tileSets, cell, this.settings);
      const aspect = aspectOf(tileSets, slots);
      const layer = { slots, texCoord, tileSets, pages, cell, aspect, width: side, height: side };
      return this.inlays.inlay(layer, this.settings) ?? layer;
    });
    return { sources, shared: division.shared, layers, cutoff, scale };
  }
}
