// A second UV set that no texture samples is a lightmap's, in which no two parts may cover the same spot; or a shader's data.
import { UV_SLACK } from '../../atlas/uv/islands';
import { asFloats, sharedBounds } from '../../gltf/accessors';
import { mayReadAnyUvSet } from '../../gltf/extensions';
import type { Geometry } from '../../gltf/geometry';
import { NO_NODE } from '../../gltf/hierarchy';
import { texCoordOf, texturesOf } from '../../gltf/materials';
import type { Gltf } from '../../gltf/model';
import { SLOTS } from '../../gltf/slots';
import { texturesIn } from '../../scene/slot-values';
import { distinct } from '../../util/collections';
import type { Parts } from '../constraints/parts';
import type { CombineOptions } from '../options';
import type { Batch, BatchDraft } from './types';

/** Charts are compared at this many points a side. */
const SAMPLES = 256;
/** A real unwrap covers no point twice. This share allows for a few flipped or doubled triangles. */
const MOST_SELF_OVERLAP = 0.05;

/** The side of an edge that a point is on, both measured from the edge's start. */
const sideOf = (edgeX: number, edgeY: number, x: number, y: number): number => Math.sign(edgeX * y - edgeY * x);

/** Visits the sample points that lie inside each triangle of a geometry's second UV set. */
function forEachSample({ attributes, indices }: Geometry, visit: (sample: number) => void): void {
  const { array, offset, stride } = asFloats(attributes.TEXCOORD_1);
  const coordinateAt = (corner: number, axis: number): number =>
    array[offset + stride * indices[corner] + axis] * SAMPLES - 0.5;
  for (let at = 0; at < indices.length; at += 3) {
    const ax = coordinateAt(at, 0);
    const ay = coordinateAt(at, 1);
    const bx = coordinateAt(at + 1, 0);
    const by = coordinateAt(at + 1, 1);
    const cx = coordinateAt(at + 2, 0);
    const cy = coordinateAt(at + 2, 1);
    const right = Math.min(SAMPLES - 1, Math.max(ax, bx, cx));
    const bottom = Math.min(SAMPLES - 1, Math.max(ay, by, cy));
    for (let y = Math.max(0, Math.ceil(Math.min(ay, by, cy))); y <= bottom; y++) {
      for (let x = Math.max(0, Math.ceil(Math.min(ax, bx, cx))); x <= right; x++) {
        const sides =
          sideOf(bx - ax, by - ay, x - ax, y - ay) +
          sideOf(cx - bx, cy - by, x - bx, y - by) +
          sideOf(ax - cx, ay - cy, x - cx, y - cy);
        if (Math.abs(sides) === 3) visit(y * SAMPLES + x);
      }
    }
  }
}

/** Whether a second UV set lies in the unit square, covers some of it, and covers it once. */
function isUnwrap(geometry: Geometry): boolean {
  const { min: low, max: high } = sharedBounds(geometry.attributes.TEXCOORD_1);
  if (Math.min(...low) < -UV_SLACK || Math.max(...high) > 1 + UV_SLACK) return false;
  const seen = new Uint8Array(SAMPLES * SAMPLES);
  let [once, again] = [0, 0];
  forEachSample(geometry, (sample) => (seen[sample]++ ? again++ : once++));
  return once > 0 && again <= MOST_SELF_OVERLAP * once;
}

/** Whether parts of different nodes cover the same spot. Within one node the charts are as their author laid them out. */
function chartsOverlap(parts: Parts): boolean {
  const owners = new Int32Array(SAMPLES * SAMPLES).fill(NO_NODE);
  return parts.some(({ draw: { node }, geometry }) => {
    let overlaps = false;
    forEachSample(geometry, (sample) => {
      overlaps ||= owners[sample] !== NO_NODE && owners[sample] !== node;
      owners[sample] = node;
    });
    return overlaps;
  });
}

function isSampled(json: Gltf, { atlas, parts: [{ draw, material }] }: BatchDraft): boolean {
  if (atlas) {
    const sets = [...atlas.layers, ...texturesIn(atlas.shared, SLOTS).map(({ mapping }) => mapping)];
    return sets.some(({ texCoord }) => texCoord === 1);
  }
  return (
    mayReadAnyUvSet(json, draw.primitive) ||
    texturesOf(json.materials[material.index ?? -1]).some(({ info }) => texCoordOf(info) === 1 || info.texCoord === 1)
  );
}

export function secondUvOf(json: Gltf, batch: BatchDraft, mode: CombineOptions['secondUv']): Batch['secondUv'] {
  const { layout, inPlace, parts } = batch;
  if (!layout.attributes.TEXCOORD_1 || inPlace || parts[0].draw.topology !== 'triangles' || isSampled(json, batch))
    return undefined;
  if (mode !== 'auto') return mode === 'repack' ? 'repacked' : undefined;

  const charted = parts.filter(({ geometry }) => geometry.attributes.TEXCOORD_1);
  if (!chartsOverlap(charted)) return undefined;
  const unwraps = new Set(distinct(charted, ({ geometry }) => geometry).filter(isUnwrap));
  const unwrapped = charted.filter(({ geometry }) => unwraps.has(geometry));
  if (unwrapped.length === charted.length) return 'repacked';
  return chartsOverlap(unwrapped) ? 'overlapping' : undefined;
}
