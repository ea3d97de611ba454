import type { LayerDesign } from '../../atlas/layout/types';
import {
  BYTE,
  bytesOfFormat,
  FLOAT,
  floats,
  type Format,
  indexBytes,
  isCoreFormat,
  sharedBounds,
  SHORT,
  type Stream,
  UNIT_VALUES,
  UNSIGNED_BYTE,
  UNSIGNED_SHORT,
} from '../../gltf/accessors';
import { extentOf, middleOf } from '../../gltf/bounds';
import { mapValues } from '../../gltf/geometry';
import { IDENTITY, type Matrix, scalesOf, transformPoint } from '../../gltf/matrices';
import { spareSetsOf } from '../../scene/materials';
import { texturesIn } from '../../scene/slot-values';
import { cached, max, min, range, sum, varies } from '../../util/collections';
import type { Part, Parts } from '../constraints/parts';
import { MOST_JOINTS } from './skins';
import type { StoragePlan } from './storage';
import type { Additions, BatchContents, BatchDraft, VertexLayout } from './types';

type Formats = Record<string, Format>;
type Streams = Map<string, Stream[]>;

export const units = (componentType: number, size: number): Format => ({ componentType, normalized: true, size });
const isInteger = ({ componentType }: Format): boolean => componentType !== FLOAT;

export function additionsOf(parts: Parts): Additions {
  const addsBackFaces = varies(parts, ({ material }) => material.doubleSided);
  return { addsBackFaces, addsNormals: varies(parts, ({ geometry }) => !geometry.attributes.NORMAL) };
}

export function cornersOf({ material, geometry }: Part, { addsBackFaces }: Additions): number {
  return geometry.indices.length * (addsBackFaces && material.doubleSided ? 2 : 1);
}

export function verticesOf(part: Part, additions: Additions): number {
  const { attributes, count, indices } = part.geometry;
  const corners = cornersOf(part, additions);
  return additions.addsNormals && !attributes.NORMAL ? corners : count * (corners / indices.length);
}

/** The transform that is baked into a part's vertices. */
export function bakedMatrix({ inPlace, skin }: BatchContents, part: Part): Matrix {
  return inPlace ? IDENTITY : (skin?.bindings.get(part)!.matrix ?? part.matrix);
}

/** The streams' own format where they all have the same one, and floats otherwise. */
function commonFormat(streams: Stream[]): Format {
  const [{ componentType, normalized }] = streams;
  const size = max(streams, (stream) => stream.size);
  const isSame = streams.every((stream) => stream.componentType === componentType && stream.normalized === normalized);
  return isSame ? { componentType, normalized, size } : floats(size);
}

/** The steps between -1 and 1 of a normalized short. */
export const SHORT_STEPS = 65534;
/** Tools that store normalized shorts keep 14 of their bits by default, so their grid is this many units wide. */
const USUAL_STEP = 4;
/** A part keeps at least this many steps along its longest side, however large the others are. */
export const FEWEST_STEPS = 256;
/** A matrix whose off-diagonal entries are below this share of its scale does not turn. */
const NO_TURN = 1e-4;

/** Whether 16 bits over the whole batch lose nothing that the quantized sources showed. */
function fitsShorts(batch: BatchContents): boolean {
  const placed = batch.parts.map((part) => {
    const matrix = bakedMatrix(batch, part);
    const { POSITION: position } = part.geometry.attributes;
    const bounds = sharedBounds(position);
    const scale = Math.max(...scalesOf(matrix));
    const step = scale * (position.normalized ? USUAL_STEP / UNIT_VALUES[position.componentType] : 1);
    return { centre: transformPoint(matrix, middleOf(bounds)), step, extent: scale * extentOf(bounds) };
  });
  const lengthAlong = (axis: number): number =>
    max(placed, ({ centre, extent }) => centre[axis] + extent / 2) -
    min(placed, ({ centre, extent }) => centre[axis] - extent / 2);
  const coarsest = max(placed, ({ step }) => step);
  const forSmallest = min(placed, ({ extent, step }) => Math.max(step, extent / FEWEST_STEPS));
  return max(range(3), lengthAlong) / SHORT_STEPS <= Math.min(coarsest, forSmallest);
}

function gatherStreams(sets: Iterable<Record<string, Stream>>): Map<string, Stream[]> {
  const streams = new Map<string, Stream[]>();
  for (const set of sets) {
    for (const name in set) cached(streams, name, () => []).push(set[name]);
  }
  return streams;
}

/** Tangents have no neutral value, but any will do on a part without a normal map. */
function keepsTangents({ parts }: BatchContents, streams: Streams): boolean {
  if (!streams.has('NORMAL') || parts.some(({ material }) => material.tangents === 'derived')) return false;
  return (
    streams.get('TANGENT')?.length === parts.length || parts.some(({ material }) => material.tangents === 'stored')
  );
}

interface Sampling {
  isPalette: boolean;
  isNearest: boolean;
}

/** Thousands of batches may share a layer of thousands of tiles. */
const knownSamplings = new WeakMap<LayerDesign, Sampling>();

function samplingOf(layer: LayerDesign): Sampling {
  return cached(knownSamplings, layer, () => {
    const textures = layer.tileSets.flatMap(({ values, used }) => (used ? texturesIn(values, layer.slots) : []));
    return { isPalette: !textures.length, isNearest: textures.some(({ nearest }) => nearest) };
  });
}

function layOutUvs({ parts, atlas }: BatchContents, attributes: Formats, streams: Streams, storage: StoragePlan): void {
  if (!atlas) return;
  const needed = new Set([...atlas.shared.values()].flatMap(({ texture }) => texture?.mapping.texCoord ?? []));
  for (const { material, geometry } of parts) for (const set of spareSetsOf(material, geometry)) needed.add(set);
  const isQuantized =
    [...streams].every(([name, own]) => !name.startsWith('TEXCOORD') || own.every(isInteger)) &&
    isInteger(attributes.POSITION);
  for (const name of streams.keys())
    if (name.startsWith('TEXCOORD_') && name !== 'TEXCOORD_0' && !needed.has(Number(name.slice(9))))
      delete attributes[name];
  for (const layer of atlas.layers) {
    const { isPalette, isNearest } = samplingOf(layer);
    const isCoarseEnough = storage.codec !== 'draco' && (isQuantized ? !isNearest : storage.shortUvs && isPalette);
    attributes[`TEXCOORD_${layer.texCoord}`] = isCoarseEnough ? units(UNSIGNED_SHORT, 2) : floats(2);
  }
  // UV sets must be numbered without gaps.
  const last = max(Object.keys(attributes), (name) => (name.startsWith('TEXCOORD_') ? Number(name.slice(9)) : -1));
  for (let set = 0; set < last; set++) attributes[`TEXCOORD_${set}`] ??= floats(2);
}

function layOutTargets(batch: BatchContents, attributes: Formats, rescalesPositions: boolean): Formats {
  const targets: Formats = {};
  const matrices = batch.morphTargets.length
    ? batch.parts.filter(({ geometry }) => geometry.targets.length).map((part) => bakedMatrix(batch, part))
    : [];
  const isTurned = matrices.some((m) => [1, 2, 4, 6, 8, 9].some((i) => Math.abs(m[i]) > NO_TURN * Math.abs(m[0])));
  for (const [name, own] of gatherStreams(
    batch.morphTargets.length ? batch.parts.flatMap(({ geometry }) => geometry.targets) : [],
  )) {
    if (!attributes[name]) continue;
    if (matrices.every((matrix) => matrix === IDENTITY) && !(name === 'POSITION' && rescalesPositions))
      targets[name] = commonFormat(own);
    else if (name === 'POSITION') targets[name] = rescalesPositions ? units(SHORT, 3) : floats(3);
    // A turned delta may leave the range of a normalized integer.
    else targets[name] = isTurned ? floats(3) : commonFormat(own);
  }
  return targets;
}

/** The attributes of a batch, each in the narrowest format that its sources had. */
export function layOut(batch: BatchContents, storage: StoragePlan): VertexLayout {
  const { isPlain } = storage;
  const { parts, skin } = batch;
  const streams = gatherStreams(parts.map(({ geometry }) => geometry.attributes));
  const attributes: Formats = {};
  for (const [name, own] of streams) attributes[name] = commonFormat(own);
  const isMoved = parts.some((part) => bakedMatrix(batch, part) !== IDENTITY);
  // A thickness would grow with the node that scales the positions back.
  const mayRescale = !isPlain && !parts.some(({ material }) => material.isThick);
  const rescalesPositions = isMoved && mayRescale && streams.get('POSITION')!.every(isInteger);
  if (isMoved) attributes.POSITION = rescalesPositions && fitsShorts(batch) ? units(SHORT, 3) : floats(3);
  if (!keepsTangents(batch, streams)) delete attributes.TANGENT;
  else if (attributes.TANGENT.componentType === BYTE && attributes.NORMAL.componentType === FLOAT)
    attributes.TANGENT = floats(4);
  if (batch.addsTints)
    attributes.COLOR_0 = attributes.COLOR_0?.componentType === FLOAT ? attributes.COLOR_0 : units(UNSIGNED_SHORT, 4);
  // Lightmap charts may be repacked, into fine fractions of the unit square.
  const { componentType, normalized } = attributes.TEXCOORD_1 ?? floats(2);
  if (!batch.inPlace && componentType !== FLOAT && !(normalized && componentType === UNSIGNED_SHORT))
    attributes.TEXCOORD_1 = floats(2);
  if (batch.partIds) attributes[batch.partIds] = floats(1);
  layOutUvs(batch, attributes, streams, storage);
  if (skin) {
    attributes.WEIGHTS_0 ??= units(UNSIGNED_BYTE, 4);
    const joints = {
      ...units(skin.joints.length > MOST_JOINTS ? UNSIGNED_SHORT : UNSIGNED_BYTE, 4),
      normalized: false,
    };
    for (let set = 0; attributes[`WEIGHTS_${set}`]; set++) attributes[`JOINTS_${set}`] = joints;
  } else if (!batch.inPlace) {
    // Without a skin these mean nothing.
    for (const name in attributes) if (/^(JOINTS|WEIGHTS)_/.test(name)) delete attributes[name];
  }
  const targets = layOutTargets(batch, attributes, rescalesPositions);
  if (!isPlain) return { attributes, targets, rescalesPositions };
  return { attributes: coreFormats(attributes, false), targets: coreFormats(targets, true), rescalesPositions };
}

/** Widens the formats that core glTF does not allow. */
function coreFormats(formats: Formats, isTarget: boolean): Formats {
  return mapValues(formats, (format, name) => (isCoreFormat(name, format, isTarget) ? format : floats(format.size)));
}

export function batchBytes({ layout, vertices, corners, morphTargets }: BatchDraft): number {
  const bytesOf = (formats: Formats): number => sum(Object.values(formats), bytesOfFormat);
  const vertexBytes = bytesOf(layout.attributes) + morphTargets.length * bytesOf(layout.targets);
  return vertices * vertexBytes + corners * indexBytes(vertices);
}
