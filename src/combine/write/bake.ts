import type { UvRemap } from '../../atlas/layout/remap';
import {
  asFloats,
  boundsOf,
  floatStream,
  type Format,
  MOST_SHORT_INDEXED,
  newStream,
  type Stream,
} from '../../gltf/accessors';
import { type Attributes, type Geometry, mapValues } from '../../gltf/geometry';
import { compose, IDENTITY, type Matrix, multiply } from '../../gltf/matrices';
import { max } from '../../util/collections';
import type { Part } from '../constraints/parts';
import type { Batch } from '../plan/types';
import { bakeInfluences } from './influences';
import { copyElements, copyIndices, normalMatrix, quantize, transformDirections, transformPositions } from './kernels';
import { separateCharts } from './lightmap';
import { listPieces, type Piece } from './pieces';
import { bakeTarget, storeTarget } from './targets';

type Baked = Record<string, Float32Array>;

/** Any unit tangent at right angles to the normal: it is used only with a flat normal map. */
function inventTangents({ firstVertex, geometry }: Piece, { NORMAL: normals, TANGENT: out }: Baked): void {
  for (let vertex = firstVertex; vertex < firstVertex + geometry.count; vertex++) {
    const [x, y, z] = [normals[3 * vertex], normals[3 * vertex + 1], normals[3 * vertex + 2]];
    const length = Math.abs(y) < 0.9 ? Math.sqrt(x * x + z * z) : Math.sqrt(y * y + z * z);
    out.set(Math.abs(y) < 0.9 ? [z / length, 0, -x / length, 1] : [0, z / length, -y / length, 1], 4 * vertex);
  }
}

function bakeTangents(piece: Piece, baked: Baked): void {
  const { geometry, matrix, mirrored, facing, firstVertex } = piece;
  if (!geometry.attributes.TANGENT) return inventTangents(piece, baked);
  const source = asFloats(geometry.attributes.TANGENT);
  transformDirections(source, matrix, facing, baked.TANGENT, 4 * firstVertex, 4);
  const handedness = mirrored ? -facing : facing;
  for (let i = 0; i < geometry.count; i++)
    baked.TANGENT[4 * (firstVertex + i) + 3] =
      source.array[source.offset + i * source.stride + 3] < 0 ? -handedness : handedness;
}

function bakeColours(
  { part: { material, tint }, geometry, firstVertex }: Piece,
  colours: Float32Array,
  size: number,
  { isMasked, addsTints }: { isMasked: boolean; addsTints: boolean },
): void {
  const out = colours.subarray(size * firstVertex, size * (firstVertex + geometry.count)).fill(1);
  if (geometry.attributes.COLOR_0) copyElements(asFloats(geometry.attributes.COLOR_0), out, 0, size);
  if (addsTints && tint)
    for (let at = 0; at < out.length; at += size) for (let c = 0; c < 3; c++) out[at + c] *= tint[c];
  // An opaque part ignored its alpha, which a masked material would not.
  if (size === 4 && isMasked && material.alphaMode === 'OPAQUE') for (let at = 3; at < out.length; at += 4) out[at] = 1;
}

function remapUvs(remap: UvRemap, out: Float32Array): void {
  if ('swatch' in remap) {
    for (let at = 0; at < out.length; at += 2) {
      out[at] = remap.swatch[0];
      out[at + 1] = remap.swatch[1];
    }
    return;
  }
  const {
    islands: { ofVertex, uv },
    regionOf,
    transforms: m,
  } = remap;
  const { array, stride } = uv;
  for (let i = 0, from = uv.offset; i < ofVertex.length; i++, from += stride) {
    const at = 6 * regionOf[ofVertex[i]];
    out[2 * i] = array[from] * m[at] + array[from + 1] * m[at + 2] + m[at + 4];
    out[2 * i + 1] = array[from] * m[at + 1] + array[from + 1] * m[at + 3] + m[at + 5];
  }
}

/** Remapping is worked out for the welded vertices, so an unwelded piece takes its UVs from those. */
function bakeAtlasUv({ part, geometry, firstVertex }: Piece, remap: UvRemap, uvs: Float32Array): void {
  const out = uvs.subarray(2 * firstVertex, 2 * (firstVertex + geometry.count));
  if (geometry === part.geometry) return remapUvs(remap, out);
  const welded = new Float32Array(2 * part.geometry.count);
  remapUvs(remap, welded);
  part.geometry.indices.forEach((vertex, corner) => out.set(welded.subarray(2 * vertex, 2 * vertex + 2), 2 * corner));
}

/** On a palette, all of a piece's vertices have one pair of 16-bit coordinates, which fills like a single number. */
function bakePaletteUv(
  remaps: ReadonlyMap<Part, UvRemap>,
  format: Format,
  { vertices }: Batch,
  pieces: Piece[],
): Stream {
  const stream = newStream(format, vertices);
  const pairs = new Uint32Array(stream.array.buffer);
  for (const { part, geometry, firstVertex } of pieces) {
    const [u, v] = (remaps.get(part) as { swatch: number[] }).swatch;
    pairs.fill(Math.round(u * 65535) + 65536 * Math.round(v * 65535), firstVertex, firstVertex + geometry.count);
  }
  return stream;
}

/** The function that writes one piece's share of an attribute. */
function bakerOf(name: string, { size }: Format, batch: Batch, baked: Baked): (piece: Piece) => void {
  const out = baked[name];
  const remaps = batch.uvRemaps.find((_, layer) => name === `TEXCOORD_${batch.atlas!.layers[layer].texCoord}`);
  if (remaps) return (piece) => bakeAtlasUv(piece, remaps.get(piece.part)!, out);
  if (name === batch.partIds)
    return ({ part, geometry, firstVertex }) => out.fill(part.draw.node, firstVertex, firstVertex + geometry.count);
  if (name === 'POSITION')
    return ({ geometry, matrix, firstVertex }) =>
      transformPositions(asFloats(geometry.attributes.POSITION), matrix, 1, out, 3 * firstVertex);
  if (name === 'NORMAL') {
    return ({ geometry, matrix, facing, firstVertex }) =>
      transformDirections(asFloats(geometry.attributes.NORMAL), normalMatrix(matrix), facing, out, 3 * firstVertex, 3);
  }
  if (name === 'TANGENT') return (piece) => bakeTangents(piece, baked);
  if (name !== 'COLOR_0')
    return ({ geometry: { attributes }, firstVertex }) =>
      attributes[name] && copyElements(asFloats(attributes[name]), out, size * firstVertex, size);
  const isMasked = batch.materials.some(({ alphaMode }) => alphaMode === 'MASK');
  return (piece) => bakeColours(piece, out, size, { isMasked, addsTints: batch.addsTints });
}

/** Scales positions and their deltas into the range of normalized integers. Returns the transform that undoes it. */
function fitToUnitCube(positions: Float32Array, deltas: Float32Array[]): Matrix {
  const { min: low, max: high } = boundsOf(floatStream(positions, 3));
  const centre = low.map((value, axis) => (value + high[axis]) / 2);
  const reach = max(deltas, (values) => max(Object.values(boundsOf(floatStream(values, 3))).flat(), Math.abs));
  // One scale for all axes leaves normals alone.
  const scale =
    Math.max(
      reach,
      max(low.keys(), (axis) => high[axis] - centre[axis]),
    ) || 1;
  for (let i = 0; i < positions.length; i++) positions[i] = (positions[i] - centre[i % 3]) / scale;
  for (const values of deltas) for (let i = 0; i < values.length; i++) values[i] /= scale;
  return compose(centre, undefined, [scale, scale, scale]);
}

export interface BakedBatch {
  geometry: Geometry;
  /** What the node or the skin must apply to the stored positions. */
  dequantize?: Matrix;
  pieces: Piece[];
}

/** Carries out one batch: every array is sized by the plan, and allocated once. */
export function bakeBatch(batch: Batch): BakedBatch {
  const { layout, vertices, corners, morphTargets, origin } = batch;
  const pieces = listPieces(batch);
  const stored = bakeInfluences(batch, pieces);
  for (const [i, layer] of (batch.atlas?.layers ?? []).entries()) {
    const name = `TEXCOORD_${layer.texCoord}`;
    const isPalette = layout.attributes[name].normalized && layer.tileSets.every(({ used }) => !used);
    if (isPalette) stored[name] = bakePaletteUv(batch.uvRemaps[i], layout.attributes[name], batch, pieces);
  }
  const baked: Baked = {};
  // Invented tangents are made from the baked normals.
  const names = Object.keys(layout.attributes)
    .filter((name) => !stored[name])
    .sort((a, b) => Number(a === 'TANGENT') - Number(b === 'TANGENT'));
  for (const name of names) {
    baked[name] = new Float32Array(vertices * layout.attributes[name].size);
    pieces.forEach(bakerOf(name, layout.attributes[name], batch, baked));
  }
  if (batch.secondUv === 'repacked') separateCharts(pieces, baked.TEXCOORD_1, baked.POSITION);
  const targets = morphTargets.map((target) =>
    mapValues(layout.targets, (format, name) => bakeTarget(target, name, format, pieces)),
  );
  const rescale = layout.rescalesPositions
    ? fitToUnitCube(
        baked.POSITION,
        targets.flatMap(({ POSITION = [] }) => POSITION.map(({ values }) => values)),
      )
    : undefined;
  const dequantize = origin ? multiply(compose(origin), rescale ?? IDENTITY) : rescale;
  const indices = vertices > MOST_SHORT_INDEXED ? new Uint32Array(corners) : new Uint16Array(corners);
  const isSurface = batch.parts[0].draw.topology === 'triangles';
  for (const { geometry, mirrored, facing, firstVertex, firstCorner } of pieces) {
    copyIndices(geometry.indices, firstVertex, isSurface && mirrored !== facing < 0, indices, firstCorner);
  }
  const attributes = { ...mapValues(baked, (values, name) => quantize(values, layout.attributes[name])), ...stored };
  const storeAll = (target: (typeof targets)[number]): Attributes =>
    mapValues(target, (runs, name) => storeTarget(runs, layout.targets[name], vertices));
  return {
    geometry: { count: vertices, indices, attributes, targets: targets.map(storeAll) },
    dequantize,
    pieces,
  };
}
