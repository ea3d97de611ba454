// A second UV set that no texture samples is taken to be a lightmap's, in which no two parts may cover the same spot.
import { asFloats } from '../../gltf/accessors';
import { NO_NODE } from '../../gltf/hierarchy';
import { texCoordOf, texturesOf } from '../../gltf/materials';
import { VARIANTS, type Gltf } from '../../gltf/model';
import { SLOTS } from '../../gltf/slots';
import { texturesIn } from '../../scene/slot-values';
import type { Parts } from '../constraints/parts';
import type { BatchDraft } from './types';

/** Overlap is looked for at this many points a side. */
const SAMPLES = 256;

/** Visits the sample points inside a triangle, until the visitor returns true. */
function someSampleIn(xs: number[], ys: number[], visit: (sample: number) => boolean): boolean {
  const side = (i: number, j: number, x: number, y: number): number =>
    Math.sign((xs[j] - xs[i]) * (y - ys[i]) - (ys[j] - ys[i]) * (x - xs[i]));
  const [left, top] = [xs, ys].map((values) => Math.max(0, Math.ceil(Math.min(...values))));
  const [right, bottom] = [xs, ys].map((values) => Math.min(SAMPLES - 1, Math.max(...values)));
  for (let y = top; y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const isInside = Math.abs(side(0, 1, x, y) + side(1, 2, x, y) + side(2, 0, x, y)) === 3;
      if (isInside && visit(y * SAMPLES + x)) return true;
    }
  }
  return false;
}

/** Whether parts of different nodes cover the same spot. Within one node the charts are as their author laid them out. */
function chartsOverlap(parts: Parts): boolean {
  const owners = new Int32Array(SAMPLES * SAMPLES).fill(NO_NODE);
  return parts.some(({ draw: { node }, geometry: { attributes, indices } }) => {
    if (!attributes.TEXCOORD_1) return false;
    const { array, offset, stride } = asFloats(attributes.TEXCOORD_1);
    const claim = (sample: number): boolean => {
      if (owners[sample] === NO_NODE) owners[sample] = node;
      return owners[sample] !== node;
    };
    for (let at = 0; at < indices.length; at += 3) {
      const [xs, ys] = [0, 1].map((axis) =>
        [0, 1, 2].map((k) => array[offset + stride * indices[at + k] + axis] * SAMPLES - 0.5),
      );
      if (someSampleIn(xs, ys, claim)) return true;
    }
    return false;
  });
}

function isSampled(json: Gltf, { atlas, parts: [{ draw, material }] }: BatchDraft): boolean {
  if (atlas) {
    const sets = [...atlas.layers, ...texturesIn(atlas.shared, SLOTS).map(({ mapping }) => mapping)];
    return sets.some(({ texCoord }) => texCoord === 1);
  }
  const own = json.materials[material.index ?? -1];
  const isKnown =
    !draw.primitive.extensions?.[VARIANTS] && !json.extensions?.VRM && (!material.isFixed || !own?.extensions);
  return !isKnown || texturesOf(own).some(({ info }) => texCoordOf(info) === 1 || info.texCoord === 1);
}

export function repacksSecondUv(json: Gltf, batch: BatchDraft): boolean {
  const { layout, inPlace, parts } = batch;
  const hasLightmapUvs =
    !!layout.attributes.TEXCOORD_1 && parts[0].draw.topology === 'triangles' && !isSampled(json, batch);
  return hasLightmapUvs && !inPlace && chartsOverlap(parts);
}
