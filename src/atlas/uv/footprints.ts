// How much texture a pixel covers, at points all over a source's surface.
import { vec3 } from 'gl-matrix';
import { asFloats, elementAt, type Stream } from '../../gltf/accessors';
import { type Geometry, runningAreas } from '../../gltf/geometry';
import { type Matrix, scalesOf, transformPoint } from '../../gltf/matrices';
import type { Mapping } from '../../scene/slot-values';
import { cached, evenlySpread, lastPassing, sum, unique } from '../../util/collections';
import type { Islands } from './islands';
import type { TileSource } from './tile-source';

/** A point of a surface. */
export interface Footprint {
  readonly islands: Islands;
  readonly island: number;
  readonly uv: number[];
  /** How far u and v move across one unit of length in the world. */
  readonly gradients: number[];
  /** The axis that it faces along, if any. */
  readonly facing: number | undefined;
  /** The world area that it stands for. */
  readonly area: number;
}

const SAMPLES = 128;
/** With the golden ratio's multiples, these spread points evenly over a triangle. */
const PLASTIC = [0.7548776662, 0.569840291];

/** The cosine of 25 degrees. */
const FACING = 0.9;

const knownFloats = new WeakMap<Geometry, Stream<Float32Array>>();

function floatPositions(geometry: Geometry): Stream<Float32Array> {
  return cached(knownFloats, geometry, () => asFloats(geometry.attributes.POSITION));
}

/** The most that a transform scales an area. */
function areaScaleOf(matrix: Matrix): number {
  const [x, y, z] = scalesOf(matrix).map(Math.abs);
  return Math.max(x * y, y * z, z * x);
}

/** What all the points of one triangle have in common. */
interface Facet extends Omit<Footprint, 'uv'> {
  /** The UVs of its corners. */
  readonly corners: Float32Array[];
}

function facetOf(geometry: Geometry, islands: Islands, placement: Matrix, triangle: number): Facet {
  const { array, offset, stride } = floatPositions(geometry);
  const placed = (corner: number): number[] => {
    const at = offset + stride * geometry.indices[3 * triangle + corner];
    return transformPoint(placement, [array[at], array[at + 1], array[at + 2]]);
  };
  const a = placed(0);
  const toB = vec3.sub([0, 0, 0], placed(1), a);
  const toC = vec3.sub([0, 0, 0], placed(2), a);
  const normal = vec3.cross([0, 0, 0], toB, toC);
  const doubleArea = vec3.length(normal);
  const corners = [0, 1, 2].map((corner) => elementAt(islands.uv, geometry.indices[3 * triangle + corner]));
  const gradientOf = (axis: number): number => {
    const alongC = vec3.scale([0, 0, 0], toC, corners[1][axis] - corners[0][axis]);
    return vec3.length(vec3.scaleAndAdd(alongC, alongC, toB, corners[0][axis] - corners[2][axis])) / doubleArea;
  };
  return {
    islands,
    island: islands.ofVertex[geometry.indices[3 * triangle]],
    corners,
    gradients: [gradientOf(0), gradientOf(1)],
    facing: [0, 1, 2].find((axis) => Math.abs(normal[axis]) > FACING * doubleArea),
    area: doubleArea / 2,
  };
}

function pointOn({ islands, island, corners, gradients, facing }: Facet, sample: number, area: number): Footprint {
  let s = evenlySpread(sample + 1, PLASTIC[0]);
  let t = evenlySpread(sample + 1, PLASTIC[1]);
  if (s + t > 1) [s, t] = [1 - s, 1 - t];
  const mix = (axis: number): number => (1 - s - t) * corners[0][axis] + s * corners[1][axis] + t * corners[2][axis];
  return { islands, island, uv: [mix(0), mix(1)], gradients, facing, area };
}

/** Points that are spread over the source by area. */
export function sampleFootprints(source: TileSource, mapping: Mapping): Footprint[] {
  const { uses, placements } = source;
  const surfaces = source.surfacesOf(mapping);
  const areasOf = new Map(unique(uses).map((use) => [use, runningAreas(floatPositions(use), use.indices)]));
  const scales = placements.map(({ matrix }) => areaScaleOf(matrix));
  const step = sum(uses.keys(), (i) => scales[i] * areasOf.get(uses[i])!.at(-1)!) / SAMPLES;
  if (!(step > 0 && step < Infinity)) return [];

  const points: Footprint[] = [];
  let next = step / 2;
  uses.forEach((use, i) => {
    const areas = areasOf.get(use)!;
    const facets = new Map<number, Facet>();
    for (; next < scales[i] * areas.at(-1)!; next += step) {
      const triangle = lastPassing(areas.length - 1, (count) => !count || scales[i] * areas[count - 1] <= next);
      const facet = cached(facets, triangle, () =>
        facetOf(use, surfaces.get(use)!.islands, placements[i].matrix, triangle),
      );
      // An uneven scale makes some triangles smaller than they were taken to be.
      const assumed = scales[i] * (areas[triangle] - (areas[triangle - 1] ?? 0));
      points.push(pointOn(facet, points.length, (step * facet.area) / assumed));
    }
    next -= scales[i] * areas.at(-1)!;
  });
  return points.filter(({ area }) => area > 0);
}
