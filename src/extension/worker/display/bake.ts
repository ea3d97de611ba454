// Joins small still meshes that share a material, so that a scene of thousands of parts orbits smoothly.
// It shares no transform code with Combine on purpose: Compare could not show a fault that both sides had.
import { mat3 } from 'gl-matrix';
import type { Draw } from '../../../scene/draws';
import { groupBy, sum } from '../../../util/collections';
import { asFloats, floatStream, packed, type Stream } from '../../../gltf/accessors';
import { mapValues, readGeometry, type Geometry } from '../../../gltf/geometry';
import { NO_NODE } from '../../../gltf/hierarchy';
import { determinant } from '../../../gltf/matrices';
import { extensionOf, VARIANTS, type Gltf, type Model } from '../../../gltf/model';
import type { DrawRange } from '../../protocol';

/** A mesh whose copies would hold more vertices than this gains little from joining, and stays as it is. */
const MAX_COPIED_VERTICES = 20_000;
/** Keeps indices within 16 bits. */
const MAX_BATCH_VERTICES = 65_535;

/** The attributes that the viewer's shaders read. */
export const SHOWN_ATTRIBUTE = /^(POSITION|NORMAL|TANGENT|COLOR_0|JOINTS_0|WEIGHTS_0|TEXCOORD_[0-3])$/;

export interface Batch {
  material: number | undefined;
  /** Positions are relative to this, which keeps their precision far from the world's origin. */
  origin: number[];
  attributes: Record<string, Stream>;
  indices: Uint16Array;
  ranges: DrawRange[];
}

/** The draws of the nodes that can be joined whole. */
export function bakeable(json: Gltf, draws: Draw[]): Draw[] {
  const copies = new Float64Array(json.accessors.length);
  for (const { primitive, vertices } of draws) copies[primitive.attributes.POSITION] += vertices;
  const isSorted = json.materials.map(
    (material) => material.alphaMode === 'BLEND' || !!extensionOf(material, 'KHR_materials_transmission'),
  );
  const mustStay = ({ primitive, topology, mover, skin, instances, world, corners }: Draw): boolean =>
    topology !== 'triangles' ||
    !corners ||
    mover !== NO_NODE ||
    skin !== undefined ||
    instances !== undefined ||
    !determinant(world) ||
    !!primitive.targets?.length ||
    !!extensionOf(primitive, VARIANTS) ||
    isSorted[primitive.material ?? -1] ||
    copies[primitive.attributes.POSITION] > MAX_COPIED_VERTICES;
  const staying = new Set(draws.filter(mustStay).map(({ node }) => node));
  return draws.filter(({ node }) => !staying.has(node));
}

/** Writes `matrix` times each vector, plus `shift`. Shaders normalize directions, but only after they have been blended. */
function transform(
  { array, offset, stride, count, size }: Stream<Float32Array>,
  m: mat3,
  shift: number[] | undefined,
  target: Float32Array,
  start: number,
): void {
  const [a, b, c, d, e, f, g, h, i] = m as number[];
  const [dx, dy, dz] = shift ?? [0, 0, 0];
  for (let from = offset, to = start * size, end = to + count * size; to < end; from += stride, to += size) {
    const x = a * array[from] + d * array[from + 1] + g * array[from + 2];
    const y = b * array[from] + e * array[from + 1] + h * array[from + 2];
    const z = c * array[from] + f * array[from + 1] + i * array[from + 2];
    const scale = shift ? 1 : 1 / (Math.sqrt(x * x + y * y + z * z) || 1);
    target[to] = x * scale + dx;
    target[to + 1] = y * scale + dy;
    target[to + 2] = z * scale + dz;
  }
}

function append(
  batch: Batch,
  { world, mirrored }: Draw,
  { attributes, indices }: Geometry,
  { firstVertex, firstIndex, vertices }: DrawRange,
): void {
  const linear = mat3.fromMat4(new Array<number>(9), world);
  for (const name in batch.attributes) {
    const source = asFloats(attributes[name]);
    const target = batch.attributes[name].array as Float32Array;
    if (name === 'POSITION')
      transform(
        source,
        linear,
        batch.origin.map((origin, axis) => world[12 + axis] - origin),
        target,
        firstVertex,
      );
    else if (name === 'NORMAL')
      transform(source, mat3.normalFromMat4(new Array<number>(9), world)!, undefined, target, firstVertex);
    else target.set(packed(source), firstVertex * source.size);
    if (name !== 'TANGENT') continue;
    transform(source, linear, undefined, target, firstVertex);
    if (mirrored)
      for (let vertex = firstVertex; vertex < firstVertex + vertices; vertex++) target[4 * vertex + 3] *= -1;
  }
  const turn = mirrored ? 1 : 0;
  for (let at = 0; at < indices.length; at += 3) {
    batch.indices[firstIndex + at] = firstVertex + indices[at];
    batch.indices[firstIndex + at + 1] = firstVertex + indices[at + 1 + turn];
    batch.indices[firstIndex + at + 2] = firstVertex + indices[at + 2 - turn];
  }
}

function join(model: Model, draws: Draw[]): Batch {
  const geometries = draws.map(({ primitive, mesh }) => readGeometry(model, primitive, mesh));
  const total = sum(draws, ({ vertices }) => vertices);
  const shown = Object.fromEntries(
    Object.entries(geometries[0].attributes).filter(([name]) => SHOWN_ATTRIBUTE.test(name)),
  );
  const batch: Batch = {
    material: draws[0].primitive.material,
    origin: draws[0].world.slice(12, 15),
    attributes: mapValues(shown, ({ size }) => floatStream(new Float32Array(total * size), size)),
    indices: new Uint16Array(sum(geometries, ({ indices }) => indices.length)),
    ranges: [],
  };
  let [firstVertex, firstIndex] = [0, 0];
  draws.forEach((draw, place) => {
    const range = {
      draw: draw.index,
      firstIndex,
      indices: geometries[place].indices.length,
      firstVertex,
      vertices: draw.vertices,
    };
    append(batch, draw, geometries[place], range);
    batch.ranges.push(range);
    firstVertex += range.vertices;
    firstIndex += range.indices;
  });
  return batch;
}

export function bake(model: Model, draws: Draw[]): Batch[] {
  const layoutOf = ({ primitive: { attributes, material } }: Draw): string =>
    `${material} ${Object.keys(attributes).sort().join()} ${model.json.accessors[attributes.COLOR_0]?.type}`;
  const runs: Draw[][] = [];
  for (const alike of groupBy(draws, layoutOf).values()) {
    let room = 0;
    for (const draw of alike) {
      if (draw.vertices > room) {
        runs.push([]);
        room = MAX_BATCH_VERTICES;
      }
      runs.at(-1)!.push(draw);
      room -= draw.vertices;
    }
  }
  return runs.map((run) => join(model, run));
}
