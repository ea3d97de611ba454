// A texture that repeats goes on a page in one of two ways: the repeats are baked into the tile, which costs texels,
// or the triangles are cut at the texture's borders, which costs vertices.
import type { Geometry } from '../../gltf/geometry';
import { textureMemory } from '../../gltf/images';
import { CLAMP } from '../../gltf/materials';
import { scalesOf } from '../../gltf/matrices';
import { NO_WRAP, type Mapping } from '../../scene/slot-values';
import { cached, groupBy, sum } from '../../util/collections';
import { areaOf } from '../../util/rects';
import { crossedRepeats, widestCutAngle } from '../uv/cut';
import { periodOf } from '../uv/islands';
import type { TileSource } from '../uv/tile-source';
import { mappingIn, type TileSetFinder } from './tile-sets';

/** A triangle that a cut adds, with its share of the vertices. */
const CUT_TRIANGLE_BYTES = 100;
/** Changing a mesh's triangles is not worth fewer texels than a small texture has. */
const NOT_WORTH_CUTTING = 256 * 256;
/** Nor is it where the repeats only just pass the texture's border. */
const SLIGHT_OVERLAP = 1 / 8;
/** Each repeat that a triangle's bounds touch adds at most about two triangles, and a thin diagonal one far fewer. */
const TRIANGLES_PER_REPEAT = 0.5;

/** In radians: a degree. */
const MOST_BEND = Math.PI / 180;

/** Joints, feature IDs and morph targets cannot be interpolated to a new vertex. */
function canBeCut({ attributes, targets }: Geometry): boolean {
  return (
    !targets.length &&
    Object.keys(attributes).every((name) => /^(POSITION|NORMAL|TANGENT|TEXCOORD_\d+|COLOR_0)$/.test(name))
  );
}

/**
 * A shader normalizes each vertex's normal, so a new vertex bends the normals around it: more on a triangle whose
 * normals diverge, and more again under an uneven scale.
 */
function keepsShading({ uses, placements }: TileSource, mapping: Mapping): boolean {
  const divergences = new Map<Geometry, number>();
  return uses.every((use, i) => {
    const angle = cached(divergences, use, () => widestCutAngle(use, mapping));
    const scales = scalesOf(placements[i].matrix).map(Math.abs);
    const unevenness = Math.max(...scales) / Math.min(...scales) - 1;
    return !angle || angle ** 3 / 64 + (unevenness * angle ** 2) / 8 <= MOST_BEND;
  });
}

/** The mapping of a source at which cutting takes less memory than baking, and is not sure to add too many triangles. */
export function findCutMapping(source: TileSource, finder: TileSetFinder, mostTriangles: number): Mapping | undefined {
  const { material, uses } = source;
  for (const slots of source.slotsByMapping) {
    const mapping = mappingIn(source, slots)!;
    // Past a clamped edge a cut leaves triangles without UV area, from which no tangents can be derived.
    if (material.tangents === 'derived' && mapping.wrap.includes(CLAMP)) continue;

    if (mapping.wrap.includes(NO_WRAP)) continue;

    const { grid, regions } = finder.usedTexels([source], slots);
    const [across, down] = mapping.wrap.map(periodOf);
    const oneRepeat = (across * grid.width + 2 * grid.gutter) * (down * grid.height + 2 * grid.gutter);
    const savedTexels = sum(regions.rects, areaOf) - oneRepeat;
    if (savedTexels <= Math.max(oneRepeat * SLIGHT_OVERLAP, NOT_WORTH_CUTTING) || !uses.every(canBeCut)) continue;

    const byGeometry = groupBy(uses, (use) => use);
    const repeats = sum(byGeometry, ([geometry, { length }]) => length * crossedRepeats(geometry, mapping));
    const savedBytes = slots.length * textureMemory({ format: 'png', width: savedTexels, height: 1 });
    const isWorthIt = repeats * TRIANGLES_PER_REPEAT <= mostTriangles && 2 * repeats * CUT_TRIANGLE_BYTES < savedBytes;
    if (isWorthIt && keepsShading(source, mapping)) return mapping;
  }
  return undefined;
}
