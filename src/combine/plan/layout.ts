import {
  BYTE,
  FLOAT,
  bytesOfFormat,
  sharedBounds,
  SHORT,
  UNIT_VALUES,
  UNSIGNED_BYTE,
  UNSIGNED_SHORT,
  type Format,
  type Stream,
} from '../../gltf/accessors';
import { IDENTITY, scalesOf, transformPoint, type Matrix } from '../../gltf/matrices';
import { texturesIn } from '../../atlas/layout/types';
import { spareSetsOf } from '../../scene/materials';
import { max, min, sum } from '../../util/collections';
import { MOST_JOINTS } from './skins';
import type { Batch, Codec, Layout, Part } from './types';

export type Draft = Pick<Batch, 'parts' | 'inPlace' | 'atlas' | 'rig' | 'morphTargets'>;

const floats = (size: number): Format => ({ componentType: FLOAT, normalized: false, size });
const units = (componentType: number, size: number): Format => ({ componentType, normalized: true, size });
const isInteger = ({ componentType }: Format): boolean => componentType !== FLOAT;

/** The transform that is baked into a member's vertices. */
export function bakedMatrix({ inPlace, rig }: Draft, part: Part): Matrix {
  return inPlace ? IDENTITY : (rig?.bindings.get(part)!.matrix ?? part.matrix);
}

/** The streams' own format where they all have the same one, and floats otherwise. */
function commonFormat(streams: Stream[]): Format {
  const [{ componentType, normalized }] = streams;
  const size = max(streams, (stream) => stream.size);
  const isSame = streams.every((stream) => stream.componentType === componentType && stream.normalized === normalized);
  return isSame ? { componentType, normalized, size } : floats(size);
}

/** Whether 16 bits over the whole batch lose nothing that the quantized sources showed. */
function fitsShorts(draft: Draft): boolean {
  const placed = draft.parts.map((part) => {
    const matrix = bakedMatrix(draft, part);
    const { POSITION: position } = part.geometry.attributes;
    const { min: low, max: high } = sharedBounds(position);
    const scale = Math.max(...scalesOf(matrix));
    const centre = transformPoint(
      matrix,
      low.map((value, axis) => (value + high[axis]) / 2),
    );
    // Tools that store normalized shorts keep 14 of their bits by default.
    const step = scale * (position.normalized ? 4 / UNIT_VALUES[position.componentType] : 1);
    return { centre, step, extent: scale * max(low.keys(), (axis) => high[axis] - low[axis]) };
  });
  const range = max(
    [0, 1, 2],
    (axis) =>
      max(placed, ({ centre, extent }) => centre[axis] + extent / 2) -
      min(placed, ({ centre, extent }) => centre[axis] - extent / 2),
  );
  return (
    range / 65534 <=
    Math.min(
      max(placed, ({ step }) => step),
      min(placed, ({ extent, step }) => Math.max(step, extent / 256)),
    )
  );
}

function gatherStreams(sets: Iterable<Record<string, Stream>>): Map<string, Stream[]> {
  const streams = new Map<string, Stream[]>();
  for (const set of sets) {
    for (const name in set) {
      const known = streams.get(name);
      if (known) known.push(set[name]);
      else streams.set(name, [set[name]]);
    }
  }
  return streams;
}

/** Tangents have no neutral value, but any will do on a part without a normal map. */
function keepsTangents({ parts }: Draft, streams: Map<string, Stream[]>): boolean {
  if (!streams.has('NORMAL') || parts.some(({ material }) => material.derivesTangents)) return false;
  return (
    streams.get('TANGENT')?.length === parts.length || parts.some(({ material }) => material.traits.tangents === 0)
  );
}

function layOutUvs(
  { parts, atlas }: Draft,
  attributes: Layout['attributes'],
  streams: Map<string, Stream[]>,
  codec: Codec,
): void {
  if (!atlas) return;
  const needed = new Set([...atlas.shared.values()].flatMap(({ texture }) => texture?.mapping.texCoord ?? []));
  for (const { material, draw } of parts) for (const set of spareSetsOf(material, draw)) needed.add(set);
  const isQuantized =
    [...streams].every(([name, own]) => !name.startsWith('TEXCOORD') || own.every(isInteger)) &&
    isInteger(attributes.POSITION);
  for (const name of streams.keys())
    if (name.startsWith('TEXCOORD_') && name !== 'TEXCOORD_0' && !needed.has(Number(name.slice(9))))
      delete attributes[name];
  for (const { texCoord, contents, slots } of atlas.layers) {
    const textures = contents.flatMap(({ values }) => texturesIn(values, slots));
    const isCoarseEnough =
      codec !== 'draco' && (!textures.length || (isQuantized && !textures.some(({ nearest }) => nearest)));
    attributes[`TEXCOORD_${texCoord}`] = isCoarseEnough ? units(UNSIGNED_SHORT, 2) : floats(2);
  }
  // UV sets must be numbered without gaps.
  const last = max(Object.keys(attributes), (name) => (name.startsWith('TEXCOORD_') ? Number(name.slice(9)) : -1));
  for (let set = 0; set < last; set++) attributes[`TEXCOORD_${set}`] ??= units(UNSIGNED_BYTE, 2);
}

function layOutTargets(draft: Draft, { attributes, rescalesPositions }: Omit<Layout, 'targets'>): Layout['targets'] {
  const targets: Layout['targets'] = {};
  const matrices = draft.morphTargets.length
    ? draft.parts.filter(({ geometry }) => geometry.targets.length).map((part) => bakedMatrix(draft, part))
    : [];
  const isTurned = matrices.some((m) => [1, 2, 4, 6, 8, 9].some((i) => Math.abs(m[i]) > 1e-4 * Math.abs(m[0])));
  for (const [name, own] of gatherStreams(
    draft.morphTargets.length ? draft.parts.flatMap(({ geometry }) => geometry.targets) : [],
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
export function layOut(draft: Draft, codec: Codec, plainOnly: boolean): Layout {
  const { parts, rig } = draft;
  const streams = gatherStreams(parts.map(({ geometry }) => geometry.attributes));
  const attributes: Layout['attributes'] = {};
  for (const [name, own] of streams) attributes[name] = commonFormat(own);
  const isMoved = parts.some((part) => bakedMatrix(draft, part) !== IDENTITY);
  // A thickness would grow with the node that scales the positions back.
  const rescalesPositions =
    isMoved &&
    !plainOnly &&
    !parts.some(({ material }) => material.isThick) &&
    streams.get('POSITION')!.every(isInteger);
  if (isMoved) attributes.POSITION = rescalesPositions && fitsShorts(draft) ? units(SHORT, 3) : floats(3);
  if (!keepsTangents(draft, streams)) delete attributes.TANGENT;
  else if (attributes.TANGENT.componentType === BYTE && attributes.NORMAL.componentType === FLOAT)
    attributes.TANGENT = floats(4);
  if (parts.some(({ tint }) => tint))
    attributes.COLOR_0 = attributes.COLOR_0?.componentType === FLOAT ? attributes.COLOR_0 : units(UNSIGNED_SHORT, 4);
  // Lightmap charts may be repacked, into fine fractions of the unit square.
  const { componentType, normalized } = attributes.TEXCOORD_1 ?? floats(2);
  if (!draft.inPlace && componentType !== FLOAT && !(normalized && componentType === UNSIGNED_SHORT))
    attributes.TEXCOORD_1 = floats(2);
  layOutUvs(draft, attributes, streams, codec);
  if (rig) {
    attributes.WEIGHTS_0 ??= units(UNSIGNED_BYTE, 4);
    const joints = {
      componentType: rig.joints.length > MOST_JOINTS ? UNSIGNED_SHORT : UNSIGNED_BYTE,
      normalized: false,
      size: 4,
    };
    for (let set = 0; attributes[`WEIGHTS_${set}`]; set++) attributes[`JOINTS_${set}`] = joints;
  } else if (!draft.inPlace) {
    // Without a skin these mean nothing.
    for (const name in attributes) if (/^(JOINTS|WEIGHTS)_/.test(name)) delete attributes[name];
  }
  const layout = { attributes, rescalesPositions, targets: layOutTargets(draft, { attributes, rescalesPositions }) };
  return plainOnly ? plainLayout(layout) : layout;
}

/** Whether core glTF allows a format for an attribute, without KHR_mesh_quantization. */
export function isCoreFormat(name: string, { componentType, normalized }: Format, isTarget: boolean): boolean {
  if (componentType === FLOAT) return true;
  if (/^(POSITION|NORMAL|TANGENT)$/.test(name)) return false;
  return (
    !name.startsWith('TEXCOORD') ||
    (normalized && (isTarget || componentType === UNSIGNED_BYTE || componentType === UNSIGNED_SHORT))
  );
}

/** Widens, in place, the formats that core glTF does not allow. */
export function plainLayout(layout: Layout): Layout {
  for (const [set, isTarget] of [
    [layout.attributes, false],
    [layout.targets, true],
  ] as const) {
    for (const name in set) if (!isCoreFormat(name, set[name], isTarget)) set[name] = floats(set[name].size);
  }
  return layout;
}

/** Index 65535 means "restart the strip" in 16 bits, so it cannot name a vertex. */
export const MOST_SHORT_INDEXED = 65535;

export function batchBytes({
  layout,
  vertices,
  corners,
  morphTargets,
}: Pick<Batch, 'layout' | 'vertices' | 'corners'> & { morphTargets: unknown[] }): number {
  const perVertex =
    sum(Object.values(layout.attributes), bytesOfFormat) +
    morphTargets.length * sum(Object.values(layout.targets), bytesOfFormat);
  return vertices * perVertex + corners * (vertices > MOST_SHORT_INDEXED ? 4 : 2);
}
