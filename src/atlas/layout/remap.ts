import type { Geometry } from '../../gltf/geometry';
import type { ResolvedMaterial } from '../../scene/materials';
import { texturesIn } from '../../scene/slot-values';
import type { Size } from '../../util/rects';
import type { Islands } from '../uv/islands';
import { mappingIn } from './tile-sets';
import type { Layer, Tile } from './types';

/** Keeps a coordinate that lay exactly on a texel's border from rounding into the texel before it. In texels. */
const NEAREST_BIAS = 1 / 512;

/** Where a geometry samples a layer: all at one point, or through a transform for each region, in the form of a mapping's. */
export type UvRemap =
  | { readonly swatch: number[] }
  | {
      readonly islands: Islands;
      readonly regionOf: Int32Array;
      readonly transforms: Float64Array;
    };

function transformOf({ place, region, isTurned }: Tile, { width, height }: Size, layer: Size, bias: number): number[] {
  const { x, y } = region!;
  const inTexels = isTurned
    ? [0, width, height, 0, place.x - y + bias, place.y - x + bias]
    : [width, 0, 0, height, place.x - x + bias, place.y - y + bias];
  return inTexels.map((value, i) => value / (i % 2 ? layer.height : layer.width));
}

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
    const transforms = Float64Array.from(tiles.flatMap((tile) => transformOf(tile, used.grid, layer, bias)));
    for (const source of sources) {
      const surfaces = source.surfacesOf(mappingIn(source, layer.slots)!);
      remaps.set(source.material, (geometry) => {
        const { islands } = surfaces.get(geometry)!;
        return { islands, regionOf: used.regions.ofIsland.get(islands)!, transforms };
      });
    }
  }
  return remaps;
}
