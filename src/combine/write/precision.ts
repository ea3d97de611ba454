import { asFloats, boundsOf, sharedBounds, type Stream } from '../../gltf/accessors';
import { extentOf } from '../../gltf/bounds';
import { NEAREST, texturesOf } from '../../gltf/materials';
import { type Matrix, scalesOf } from '../../gltf/matrices';
import type { Gltf } from '../../gltf/model';
import { clamp, max, min } from '../../util/collections';
import { FEWEST_STEPS } from '../plan/layout';
import { quantizedSteps } from '../plan/quantize';
import type { Batch } from '../plan/types';
import type { Piece } from './pieces';
import type { StoreRequest } from './store';

/** The grid that a source's positions lie on, found from the smallest step between neighbours. */
function sourceGrid(positions: Stream): { step: number; extent: number } {
  const { array, offset, stride, count } = asFloats(positions);
  const extent = extentOf(sharedBounds(positions));
  const noise = extent / 2 ** 20;
  let gap = Infinity;
  for (let at = offset + stride, end = offset + count * stride; at < end; at += stride) {
    for (let c = at; c < at + 3; c++) {
      const step = Math.abs(array[c] - array[c - stride]);
      if (step > noise && step < gap) gap = step;
    }
  }
  return { step: clamp(gap, extent / 2 ** 15, extent / 2 ** 11), extent };
}

/**
 * The grid on which merged positions lose nothing that shows. Merging widens the range, so it is taken
 * from the sources' own error, not their bit depth; a tiny part may not make it needlessly fine for all.
 */
export function positionStep(parts: { positions: Stream; matrix: Matrix }[]): number {
  const grids = parts.flatMap(({ positions, matrix }) => {
    const [{ step, extent }, scale] = [sourceGrid(positions), Math.max(...scalesOf(matrix))];
    return step * scale > 0 ? [{ step: step * scale, extent: extent * scale }] : [];
  });
  if (!grids.length) return 1;
  const shared =
    Math.max(
      min(grids, ({ step }) => step),
      max(grids, ({ step }) => step) / 16,
    ) / 2;
  return Math.min(shared, min(grids, ({ extent }) => extent) / FEWEST_STEPS);
}

/** A quarter of a texel on the largest default page. */
const UV_STEP = 2 ** -15;
/** Fine enough to keep a coordinate on its side of an unfiltered texel's border. */
const NEAREST_UV_STEP = 2 ** -22;

/** The grid that a material's UVs may be rounded to. A texture transform enlarges the error with the coordinates. */
export function uvStep(json: Gltf, material: number | undefined): number {
  return Math.min(
    UV_STEP,
    min(texturesOf(json.materials[material ?? -1]), ({ info }) => {
      const isNearest = json.samplers[json.textures[info.index].sampler ?? -1]?.magFilter === NEAREST;
      return (
        (isNearest ? NEAREST_UV_STEP : UV_STEP) /
        Math.max(1, max(info.extensions?.KHR_texture_transform?.scale ?? [], Math.abs))
      );
    }),
  );
}

export interface Steps {
  position: number;
  uv: number;
}

/** The spacing at which a float attribute may be rounded; zero where it must stay exact. */
export function attributeStep(name: string, { position, uv }: Steps): number {
  if (name === 'POSITION') return position;
  if (name.startsWith('TEXCOORD')) return uv;
  return /^(NORMAL|TANGENT)$/.test(name) ? 2 ** -9 : /^(COLOR|WEIGHTS)_/.test(name) ? 2 ** -12 : 0;
}

/** Draco works in 32-bit floats, whose own rounding would add to any finer grid. Fewer bits save next to nothing. */
const DRACO_BITS = { most: 22, fewest: 8 };

export function bitsFor(stream: Stream, step: number): number {
  const extent = step && extentOf(boundsOf(stream));
  // Draco divides by the extent, and aborts where that overflows. Zero bits leave the values exact.
  if (!step || (extent > 0 && extent < 1e-20)) return 0;
  const bits = Math.ceil(Math.log2(extent / step));
  // So they do where one part's range is too wide for another's step.
  return bits > DRACO_BITS.most ? 0 : Math.max(DRACO_BITS.fewest, bits);
}

/** Clears the low bits of floats, which is what lets meshopt compress them. */
export function snap(values: Float32Array, step: number): Float32Array {
  const grid = 2 ** Math.floor(Math.log2(step));
  const snapped = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) snapped[at] = Math.round(values[at] / grid) * grid;
  return snapped;
}

/** Under --quantize, UVs are rounded to this share of a texel. */
const TEXEL_SHARE = 1 / 4;

/** The grids of --quantize: each part's own for positions, and its textures' for UVs. */
export function quantizedGrids(batch: Batch, pieces: Piece[]): StoreRequest['gridOf'] {
  const stepOfPart = new Map(quantizedSteps(batch).map((step, i) => [batch.parts[i], step]));
  const steps = new Float32Array(batch.vertices);
  for (const { part, firstVertex, geometry } of pieces)
    steps.fill(stepOfPart.get(part)!, firstVertex, firstVertex + geometry.count);
  const textures = batch.materials.flatMap((material) => material.textures);
  return (name) => {
    if (name === 'POSITION') return (vertex) => steps[vertex];
    if (batch.materials[0].isFixed || textures.some(({ nearest }) => nearest)) return undefined;
    const layer = batch.atlas?.layers.find(({ texCoord }) => name === `TEXCOORD_${texCoord}`);
    const sampling = textures.filter(({ mapping }) => name === `TEXCOORD_${mapping.texCoord}`);
    const texels = layer
      ? Math.max(layer.width, layer.height)
      : max(
          sampling,
          ({ width, height, mapping }) => Math.max(width, height) * max(mapping.transform.slice(0, 4), Math.abs),
        );
    return texels > 0 ? () => TEXEL_SHARE / Math.max(texels, FEWEST_TEXELS) : undefined;
  };
}

/** A small texture is seen magnified, where its own texel is no measure of what shows. */
const FEWEST_TEXELS = 1024;
