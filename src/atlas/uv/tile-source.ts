import type { NumberArray } from '../../gltf/accessors';
import type { Geometry } from '../../gltf/geometry';
import type { Matrix } from '../../gltf/matrices';
import { SLOTS, type Slot } from '../../gltf/slots';
import { spareSetsOf, type ResolvedMaterial } from '../../scene/materials';
import type { Mapping } from '../../scene/slot-values';
import { cached, groupSome, sum, unique } from '../../util/collections';
import { cutAtBorders } from './cut';
import { findIslands, type Islands } from './islands';

/** A geometry's triangles, as they lie on a texture. */
export interface Surface {
  readonly islands: Islands;
  readonly indices: NumberArray;
}

/** Where one draw puts its geometry in the world, and how many times the GPU draws it. */
export interface Placement {
  readonly matrix: Matrix;
  readonly instances: number;
}

/** How a source's triangles were cut at the borders of a tiling texture. */
export interface Cut {
  readonly mapping: Mapping;
  readonly uncut: TileSource;
  /** The cut form of each geometry. */
  readonly geometries: ReadonlyMap<Geometry, Geometry>;
  /** Over all uses and instances. */
  readonly addedTriangles: number;
}

/** What an atlas takes: a material, and the geometry that samples it. */
export class TileSource {
  readonly spareSets: number[];
  /** Its textured slots, by the mapping that samples them. */
  readonly slotsByMapping: Slot[][];
  private readonly surfaces = new Map<string, Map<Geometry, Surface>>();

  /** `uses` has a geometry once for each draw of it, and `placements` an entry for each too. */
  constructor(
    readonly id: number,
    readonly material: ResolvedMaterial,
    readonly uses: readonly Geometry[],
    readonly placements: readonly Placement[],
    readonly cut?: Cut,
  ) {
    const keyOf = (slot: Slot): string | undefined => material.slots.get(slot)?.texture?.mapping.key;
    this.slotsByMapping = material.textures.length ? [...groupSome(SLOTS, keyOf).values()] : [];
    const withSecondSet = uses.filter(({ attributes }) => attributes.TEXCOORD_1);
    this.spareSets = unique(withSecondSet.flatMap((geometry) => spareSetsOf(material, geometry)));
  }

  /** Each geometry under one of the material's mappings. */
  surfacesOf(mapping: Mapping): ReadonlyMap<Geometry, Surface> {
    const surfaceOf = (geometry: Geometry): Surface => ({
      islands: findIslands(geometry, mapping),
      indices: geometry.indices,
    });
    return cached(this.surfaces, mapping.key, () => new Map(unique(this.uses).map((use) => [use, surfaceOf(use)])));
  }

  /** The same source, with no triangle that spans two repeats of a mapping. */
  cutAt(mapping: Mapping, id: number): TileSource {
    const geometries = new Map(unique(this.uses).map((use) => [use, cutAtBorders(use, mapping)]));
    const uses = this.uses.map((use) => geometries.get(use)!);
    const trianglesIn = (list: readonly Geometry[]): number =>
      sum(list.keys(), (i) => (this.placements[i].instances * list[i].indices.length) / 3);
    const addedTriangles = trianglesIn(uses) - trianglesIn(this.uses);
    return new TileSource(id, this.material, uses, this.placements, {
      mapping,
      uncut: this,
      geometries,
      addedTriangles,
    });
  }
}
