// How much texture a pixel covers, at points all over a source's surface.
import { vec3 } from 'gl-matrix';
import { asFloats, elementAt } from '../../gltf/accessors';
import type { Geometry } from '../../gltf/geometry';
import { scalesOf, transformPoint, triangleArea, type Matrix } from '../../gltf/matrices';
import type { Mapping } from '../../scene/slot-values';
import { evenlySpread, lastPassing, range, sum, unique } from '../../util/collections';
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

/** The running total of a geometry's triangle areas. */
function runningAreas({ attributes, indices }: Geometry): Float64Array {
  const { array: p, offset, stride } = asFloats(attributes.POSITION);
  const totals = new Float64Array(indices.length / 3);
  for (let at = 0, total = 0; at < indices.length; at += 3) {
    const a = offset + stride * indices[at];
    const b = offset + stride * indices[at + 1];
    const c = offset + stride * indices[at + 2];
    const x = (p[b + 1] - p[a + 1]) * (p[c + 2] - p[a + 2]) - (p[b + 2] - p[a + 2]) * (p[c + 1] - p[a + 1]);
    const y = (p[b + 2] - p[a + 2]) * (p[c] - p[a]) - (p[b] - p[a]) * (p[c + 2] - p[a + 2]);
    const z = (p[b] - p[a]) * (p[c + 1] - p[a + 1]) - (p[b + 1] - p[a + 1]) * (p[c] - p[a]);
    totals[at / 3] = total += Math.sqrt(x * x + y * y + z * z) / 2 || 0;
  }
  return totals;
}

/** The most that a transform scales an area. */
function areaScaleOf(matrix: Matrix): number {
  const [x, y, z] = scalesOf(matrix).map(Math.abs);
  return Math.max(x * y, y * z, z * x);
}

function pointOn(geometry: Geometry, islands: Islands, placement: Matrix, triangle: number, sample: number): Footprint {
  const corners = [...geometry.indices.subarray(3 * triangle, 3 * triangle + 3)];
  const [a, b, c] = corners.map((vertex) =>
    transformPoint(placement, [...elementAt(asFloats(geometry.attributes.POSITION), vertex)]),
  );
  const [first, second, third] = corners.map((vertex) => elementAt(islands.uv, vertex));
  const area = triangleArea(a, b, c);
  const gradientOf = (axis: number): number => {
    const [toB, toC] = [second[axis] - first[axis], third[axis] - first[axis]];
    return Math.hypot(...range(3).map((k) => toB * (c[k] - a[k]) - toC * (b[k] - a[k]))) / (2 * area);
  };
  const normal = vec3.cross([], vec3.sub([], b, a), vec3.sub([], c, a));
  const facing = range(3).find((axis) => Math.abs(normal[axis]) > FACING * 2 * area);
  const inSquare = PLASTIC.map((step) => evenlySpread(sample + 1, step));
  const [s, t] = inSquare[0] + inSquare[1] > 1 ? inSquare.map((value) => 1 - value) : inSquare;
  const uv = [0, 1].map((axis) => (1 - s - t) * first[axis] + s * second[axis] + t * third[axis]);
  return { islands, island: islands.ofVertex[corners[0]], uv, gradients: [0, 1].map(gradientOf), facing, area };
}

/** Points that are spread over the source by area. */
export function sampleFootprints(source: TileSource, mapping: Mapping): Footprint[] {
  const { uses, placements } = source;
  const surfaces = source.surfacesOf(mapping);
  const areasOf = new Map(unique(uses).map((use) => [use, runningAreas(use)]));
  const scales = placements.map(({ matrix }) => areaScaleOf(matrix));
  const step = sum(uses.keys(), (i) => scales[i] * areasOf.get(uses[i])!.at(-1)!) / SAMPLES;
  if (!(step > 0 && step < Infinity)) return [];

  const points: Footprint[] = [];
  let next = step / 2;
  uses.forEach((use, i) => {
    const areas = areasOf.get(use)!;
    for (; next < scales[i] * areas.at(-1)!; next += step) {
      const triangle = lastPassing(areas.length - 1, (count) => !count || scales[i] * areas[count - 1] <= next);
      const point = pointOn(use, surfaces.get(use)!.islands, placements[i].matrix, triangle, points.length);
      // An uneven scale makes some triangles smaller than they were taken to be.
      const assumed = scales[i] * (areas[triangle] - (areas[triangle - 1] ?? 0));
      points.push({ ...point, area: (step * point.area) / assumed });
    }
    next -= scales[i] * areas.at(-1)!;
  });
  return points.filter(({ area }) => area > 0);
}
