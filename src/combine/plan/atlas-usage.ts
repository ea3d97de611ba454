import type { Draw } from '../../scene/draws';
import type { Geometry } from '../../gltf/geometry';
import type { GeometryBudget } from './budget';
import { cached, clamp, max, sum, unique } from '../../util/collections';
import { CLAMP } from '../../gltf/materials';
import type { ResolvedMaterial, Mapping, SlotTexture } from '../../scene/materials';
import type { CombineOptions } from '../options';
import type { Survey } from '../../scene/survey';
import { cutAtBorders, cutVertices } from '../../atlas/uv/cut';
import type { Surface } from '../../atlas/layout/inlay';
import { findIslands, periodOf, type Islands } from '../../atlas/uv/islands';
import { areaOf, findRegions, type Grid, type Regions } from '../../atlas/uv/regions';

/** A vertex of a cut, with its share of the indices. */
const CUT_VERTEX_BYTES = 56;
/** Cutting changes a mesh's triangles, which is not worth it for fewer texels than this. */
const NOT_WORTH_CUTTING = 256 * 256;
const MOST_CUT_VERTICES = 2_000_000;

export const floorPowerOfTwo = (value: number): number => 2 ** Math.floor(Math.log2(value));

/** The uses of one look that a tile must cover. */
export interface Use {
  material: ResolvedMaterial;
  mapping: Mapping;
  /** Whether its triangles are cut at the texture's borders. */
  cut: boolean;
}

/** Ways to make an atlas smaller, used only where they save a draw. */
export interface TileFit {
  /** No gutter at a texture's own edge, where no island touches that edge. */
  tight?: boolean;
  /** The widest that a gutter may be. */
  widestGutter?: number;
  /** Below 1 only for --shrink. */
  scale?: number;
}

export const NARROW_GUTTER = 16;

const islandCache = new WeakMap<Geometry, Map<string, Islands>>();

export function islandsOf(geometry: Geometry, mapping: Mapping): Islands {
  if (!islandCache.has(geometry)) islandCache.set(geometry, new Map());
  return cached(islandCache.get(geometry)!, mapping.key, () => findIslands(geometry, mapping));
}

/** Which texels each look uses. */
export class TextureUsage {
  /** The widest gutter of every atlas that is designed from now on. */
  widestGutter: number | undefined;
  private readonly cuts = new Map<ResolvedMaterial, Mapping>();
  private readonly uncut = new Set<string>();
  private readonly cutGeometry = new Map<string, Map<Geometry, Geometry>>();
  private readonly regions = new Map<string, Regions>();

  constructor(
    private readonly survey: Survey,
    readonly options: CombineOptions,
    readonly drawsOf: Map<ResolvedMaterial, Draw[]>,
    private readonly geometryBudget: GeometryBudget,
  ) {}

  /** The grid of textures that one mapping samples, at the finest of their resolutions. */
  gridOf(textures: SlotTexture[], { scale = 1, tight = false, widestGutter: own }: TileFit = {}): Grid {
    const widestGutter = this.widestGutter ?? own;
    const side = (of: 'width' | 'height'): number =>
      Math.max(1, Math.round(max(textures, (texture) => texture[of]) * scale));
    const [width, height] = [side('width'), side('height')];
    // Neighbours begin to bleed in at the mip level where a texel is as wide as the gutter.
    const longest = Math.max(width, height);
    // A colour texture that is enlarged to match a finer one keeps its own mip grid.
    const enlargement = clamp(
      floorPowerOfTwo(max(textures, (texture) => (texture.isColour ? width / texture.width : 1))),
      1,
      4,
    );
    const gutter =
      this.options.padding ??
      (widestGutter
        ? clamp(floorPowerOfTwo(longest / 16), 8, widestGutter)
        : clamp(floorPowerOfTwo(longest / 2), 8, 32 * enlargement));
    // Bilinear filtering reaches half a texel, of the coarsest texture.
    const edgeClearance = tight
      ? 0.5 *
        Math.max(
          1,
          max(textures, (texture) => Math.max(width / texture.width, height / texture.height)),
        )
      : Infinity;
    return { width, height, gutter, align: clamp(floorPowerOfTwo(gutter), 1, 32 * enlargement), edgeClearance };
  }

  geometry(draw: Draw, material: ResolvedMaterial, cut: boolean): Geometry {
    const geometry = this.survey.geometry(draw);
    if (!cut) return geometry;
    const mapping = this.cutMapping(material)!;
    return cached(
      cached(this.cutGeometry, mapping.key, () => new Map()),
      geometry,
      () => cutAtBorders(geometry, mapping),
    );
  }

  regionsOf(uses: Use[], grid: Grid): Regions {
    const key = [
      ...Object.values(grid),
      ...uses.flatMap(({ material, mapping, cut }) => [material.id, mapping.key, cut]),
    ].join();
    return cached(this.regions, key, () =>
      findRegions(
        this.surfacesOf(uses).map(({ islands }) => islands),
        grid,
      ),
    );
  }

  surfacesOf(uses: Use[]): Surface[] {
    const surfaces = new Map<Islands, Surface>();
    for (const { material, mapping, cut } of uses) {
      for (const geometry of unique(this.drawsOf.get(material)!.map((draw) => this.geometry(draw, material, cut)))) {
        const islands = islandsOf(geometry, mapping);
        surfaces.set(islands, { islands, indices: geometry.indices });
      }
    }
    return [...surfaces.values()];
  }

  /** The mapping at whose borders a look's triangles are cut, where that is cheaper than baking its repeats. */
  cutMapping(material: ResolvedMaterial): Mapping | undefined {
    // What was not worth cutting may be once room is short; a cut that was bought stays bought.
    if (this.cuts.has(material) || this.uncut.has(`${material.id} ${!this.widestGutter}`))
      return this.cuts.get(material);
    const { textures } = material;
    const mapping = textures.find((first) =>
      this.buysCut(
        material,
        first.mapping,
        textures.filter((texture) => texture.mapping.key === first.mapping.key),
      ),
    )?.mapping;
    if (mapping) this.cuts.set(material, mapping);
    else this.uncut.add(`${material.id} ${!this.widestGutter}`);
    return mapping;
  }

  private buysCut(material: ResolvedMaterial, mapping: Mapping, textures: SlotTexture[]): boolean {
    const grid = this.gridOf(textures);
    const oneRepeat =
      (periodOf(mapping.wrap[0]) * grid.width + 2 * grid.gutter) *
      (periodOf(mapping.wrap[1]) * grid.height + 2 * grid.gutter);
    const savedTexels = sum(this.regionsOf([{ material, mapping, cut: false }], grid).rects, areaOf) - oneRepeat;
    if (
      savedTexels <= Math.max(oneRepeat / 8, this.widestGutter ? 0 : NOT_WORTH_CUTTING) ||
      (material.derivesTangents && mapping.wrap.includes(CLAMP))
    )
      return false;
    const geometries = this.drawsOf.get(material)!.map((draw) => this.survey.geometry(draw));
    // Joints and ids cannot be interpolated.
    const isSmooth = ({ attributes, targets }: Geometry): boolean =>
      !targets.length &&
      Object.keys(attributes).every((name) => /^(POSITION|NORMAL|TANGENT|TEXCOORD_\d+|COLOR_0)$/.test(name));
    if (!geometries.every(isSmooth)) return false;
    const added = new Map<Geometry, number>();
    const vertices = sum(geometries, (geometry) => cached(added, geometry, () => cutVertices(geometry, mapping)));
    const bytes = vertices * CUT_VERTEX_BYTES;
    return (
      vertices <= MOST_CUT_VERTICES &&
      bytes < (savedTexels * unique(textures.map(({ image }) => image)).length * 16) / 3 &&
      this.geometryBudget.trySpend(bytes)
    );
  }
}
