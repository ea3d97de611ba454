import type { Geometry } from '../../gltf/geometry';
import type { Slot } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { type KnownImages, type Mapping, type SlotValue, type SlotValues, withValue } from '../../scene/slot-values';
import { cached, lastPassing, max, min, sortBy, sum } from '../../util/collections';
import { areaOf } from '../../util/rects';
import { type Placement, TileSource } from '../uv/tile-source';
import { BleedFinder, UnmeasuredImage } from './bleed';
import { LayerDesigner } from './layer-designer';
import { divideSlots } from './layers';
import { type AtlasObstacle, isObstacle, overflow } from './obstacles';
import { atlasMemory } from './pages';
import { TilePlacer } from './place';
import { separatePages } from './separate';
import { mappingIn, TileSetFinder } from './tile-sets';
import { findCutMapping } from './tiling';
import { cutoffOf, findConflict, HIGHEST_CUTOFF, type Traits, traitsOf } from './traits';
import type { Atlas, AtlasDesign, AtlasSettings, LayerDesign } from './types';

/** Sources whose tiles are within this factor of each other in area cost about the same. */
const LIKE_AREA = 4;
/** --shrink tries scales from 1/1024 to 1, in steps of about 1%. */
const SCALE_STEPS = { count: 640, perDoubling: 64 };

/** Masked materials share the lowest cut-off; the alpha of the others is scaled so that their edges stay in place. */
function valuesAt(cutoff: number, material: ResolvedMaterial): SlotValues {
  const own = cutoffOf(material);
  if (material.alphaMode !== 'MASK' || own === cutoff) return material.slots;
  const rescale = (value: SlotValue): SlotValue => withValue(value, value.value.with(3, own ? cutoff / own : 0));
  return new Map([...material.slots].map(([slot, value]) => [slot, slot.coverage ? rescale(value) : value]));
}

/**
 * Works out atlases. Every method is a pure function of its arguments, and remembers its answers.
 *
 *     const design = designer.design([designer.sourceOf(brick, walls, placements, 5000), doors]);
 *     const atlas = isObstacle(design) ? undefined : designer.pack(design);
 */
export class AtlasDesigner {
  private readonly finder: TileSetFinder;
  private readonly bleed: BleedFinder;
  private readonly placer: TilePlacer;
  private readonly layers: LayerDesigner;
  private readonly traits = new Map<ResolvedMaterial, Traits>();
  private readonly sources = new Map<string, TileSource>();
  private readonly designs = new Map<string, AtlasDesign | AtlasObstacle>();
  private readonly atlases = new Map<AtlasDesign, Atlas>();

  constructor(
    private readonly settings: AtlasSettings,
    images: KnownImages,
  ) {
    this.finder = new TileSetFinder(settings);
    this.placer = new TilePlacer(settings);
    this.bleed = new BleedFinder(settings.sceneSize, images);
    this.layers = new LayerDesigner(settings, this.finder, this.placer, this.bleed);
  }

  /** Does some work with this designer, but gives it up at the first design that depends on an unmeasured image. */
  withoutGuessing<T>(work: () => T): T | undefined {
    this.bleed.mayGuess = false;
    try {
      return work();
    } catch (error) {
      if (error instanceof UnmeasuredImage) return undefined;
      throw error;
    } finally {
      this.bleed.mayGuess = true;
    }
  }

  private traitsOf = (material: ResolvedMaterial): Traits =>
    cached(this.traits, material, () => traitsOf(material, this.settings.takes));

  /** A material with its geometry, which is cut where that is cheaper than baking its repeats. */
  sourceOf(
    material: ResolvedMaterial,
    uses: Geometry[],
    placements: Placement[],
    mostAddedTriangles: number,
  ): TileSource {
    const key = `${uses.length} ${sum(placements, ({ instances }) => instances)} ${material.key}`;
    const whole = cached(this.sources, key, () => new TileSource(this.sources.size, material, uses, placements));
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
      const overflowing = design.layers.find((layer) => !this.placer.fitsOnePage(layer));
      if (!overflowing) return design;
      return (this.settings.shrink && this.shrunk(sources)) || overflow(overflowing, this.settings);
    });
  }

  pack(design: AtlasDesign): Atlas {
    return cached(this.atlases, design, () => ({
      ...design,
      layers: design.layers.map((layer) => this.placer.place(layer)),
    }));
  }

  /** Its pages take at least this much memory. It is quicker to find than their packed size. */
  leastMemoryOf({ layers }: AtlasDesign): number {
    return atlasMemory({ layers: layers.map((layer) => this.placer.atLeast(layer)) });
  }

  /** The design at the highest scale that fits one page. */
  private shrunk(sources: readonly TileSource[]): AtlasDesign | undefined {
    const at = (step: number): AtlasDesign | undefined => {
      const design = this.designAt(2 ** ((step - SCALE_STEPS.count) / SCALE_STEPS.perDoubling), sources);
      return !isObstacle(design) && design.layers.every((layer) => this.placer.fitsOnePage(layer)) ? design : undefined;
    };
    const step = lastPassing(SCALE_STEPS.count - 1, (tried) => !!at(tried));
    return step ? at(step) : undefined;
  }

  private designAt(scale: number, given: readonly TileSource[]): AtlasDesign | AtlasObstacle {
    const cutoff = Math.min(
      min(given, ({ material }) => cutoffOf(material) ?? Infinity),
      HIGHEST_CUTOFF,
    );
    const values = given.map(({ material }) => valuesAt(cutoff, material));
    const division = divideSlots(given, values, this.settings.takes);
    if (isObstacle(division)) return division;
    const { shared, groups, freeSets } = division;

    // A texture that passes through goes on tiling by itself.
    const isRepacked = (source: TileSource, { key }: Mapping): boolean =>
      groups.some((slots) => mappingIn(source, slots)?.key === key);
    const sources = given.map((source) =>
      source.cut && !isRepacked(source, source.cut.mapping) ? source.cut.uncut : source,
    );

    const layerOf = (slots: Slot[]): LayerDesign | AtlasObstacle =>
      this.layers.design(this.finder.tileSets(sources, values, slots, scale), slots, cutoff);
    const spareSets = this.settings.takes.uvSetForEachSlot ? freeSets.length - groups.length : 0;
    const layers = separatePages(groups, spareSets, sources, layerOf);
    return (
      layers.find(isObstacle) ?? {
        sources,
        shared,
        layers: (layers as LayerDesign[]).map((layer, i) => ({ ...layer, texCoord: freeSets[i] })),
        cutoff,
        scale,
      }
    );
  }
}
