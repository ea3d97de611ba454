import type { Geometry } from '../../gltf/geometry';
import type { ResolvedMaterial } from '../../scene/materials';
import { texturesIn } from '../../scene/slot-values';
import type { Islands } from '../uv/islands';
import { mappingIn } from './tile-sets';
import type { Layer } from './types';

/** Keeps a coordinate that lay exactly on a texel's border from rounding into the texel before it. In texels. */
const NEAREST_BIAS = 1 / 512;

/** Where a geometry samples a layer: all at one point, or at `uv * scale + offset`, with an offset for each region. */
export type UvRemap =
  | { readonly swatch: number[] }
  | {
      readonly islands: Islands;
      readonly regionOf: Int32Array;
      readonly scale: number[];
      readonly offsets: Float64Array;
    };

/** For each material on a layer, the remap of each of its geometries. */
export function uvRemapsOf(layer: Layer): Map<ResolvedMaterial, (geometry: Geometry) => UvRemap> {
  const remaps = new Map<ResolvedMaterial, (geometry: Geometry) => UvRemap>();
  for (const [{ sources, values, used }, tiles] of layer.tiles) {
    if (!used) {
      const [{ place }] = tiles;
      const remap = {
        swatch: [(place.x + place.width / 2) / layer.width, (place.y + place.height / 2) / layer.height],
      };
      for (const { material } of sources) remaps.set(material, () => remap);
      continue;
    }
    const bias = texturesIn(values, layer.slots).some(({ nearest }) => nearest) ? NEAREST_BIAS : 0;
    const scale = [used.grid.width / layer.width, used.grid.height / layer.height];
    const offsets = Float64Array.from(
      tiles.flatMap(({ place, region }) => [
        (place.x - region!.x + bias) / layer.width,
        (place.y - region!.y + bias) / layer.height,
      ]),
    );
    for (const source of sources) {
      const surfaces = source.surfacesOf(mappingIn(source, layer.slots)!);
      remaps.set(source.material, (geometry) => {
        const { islands } = surfaces.get(geometry)!;
        return { islands, regionOf: used.regions.ofIsland.get(islands)!, scale, offsets };
      });
    }
  }
  return remaps;
}
