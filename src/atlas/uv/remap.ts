import type { Geometry } from '../../gltf/geometry';
import type { ResolvedMaterial } from '../../scene/materials';
import { mappingIn } from '../layout/design';
import type { Layer } from '../layout/types';
import { islandsOf } from '../../combine/plan/atlas-usage';

/** Keeps a coordinate that lay exactly on a texel's border from rounding into the texel before it. */
const NEAREST_BIAS = 1 / 512;

/** Where a look without textures samples the layer's pages. */
export function swatchUv(material: ResolvedMaterial, { contentOf, width, height }: Layer): number[] {
  const [place] = contentOf.get(material)!.places;
  return [(place.x + place.width / 2) / width, (place.y + place.height / 2) / height];
}

/** Writes where each vertex of a geometry samples the layer's pages. */
export function remapUv(
  geometry: Geometry,
  material: ResolvedMaterial,
  layer: Layer,
  out: Float32Array,
  firstVertex: number,
): void {
  const { source, places, values } = layer.contentOf.get(material)!;
  const { width, height } = layer;
  const start = 2 * firstVertex;
  if (!source) {
    const [u, v] = swatchUv(material, layer);
    for (let at = start, end = start + 2 * geometry.count; at < end; at += 2) {
      out[at] = u;
      out[at + 1] = v;
    }
    return;
  }
  const { grid, regions } = source;
  const islands = islandsOf(geometry, mappingIn(material, layer.slots)!);
  const {
    ofVertex,
    uv: { array: uv, offset, stride },
  } = islands;
  const regionOf = regions.ofIsland.get(islands)!;
  const bias = layer.slots.some((slot) => values.get(slot)?.texture?.nearest) ? NEAREST_BIAS : 0;
  const shiftX = Float64Array.from(regions.rects, ({ x }, i) => places[i].x - x + bias);
  const shiftY = Float64Array.from(regions.rects, ({ y }, i) => places[i].y - y + bias);
  for (let i = 0, from = offset; i < geometry.count; i++, from += stride) {
    const region = regionOf[ofVertex[i]];
    out[start + 2 * i] = (uv[from] * grid.width + shiftX[region]) / width;
    out[start + 2 * i + 1] = (uv[from + 1] * grid.height + shiftY[region]) / height;
  }
}
