// The candidates of the geometry budget. Each allows one kind of growth for one subject, or joins two vertex formats.
import type { AtlasDesign } from '../../atlas/layout/types';
import { accessorBytes, bytesOfFormat } from '../../gltf/accessors';
import { accessorsOf, storedBytes, type Geometry } from '../../gltf/geometry';
import type { Gltf, Node, Primitive } from '../../gltf/model';
import type { ResolvedMaterial } from '../../scene/materials';
import { groupBy, sum } from '../../util/collections';
import { isOnOneNode } from '../constraints/dividers';
import { isSolo, type Part } from '../constraints/parts';
import type { FormatRanking } from './format-merges';

/**
 * - A primitive: its vertices are copied into a batch, whatever else shares them.
 * - A node: this use of a repeated mesh gets a copy of its own.
 * - A material: its parts get UVs for an atlas.
 * - A group: its batches may pass 65,535 vertices, and so need 32-bit indices.
 */
export type Subject = Primitive | Node | ResolvedMaterial | readonly Part[];

export interface GeometryCandidate {
  readonly allows?: Subject;
  readonly joins?: readonly [Part, Part];
  /** Bytes for each draw saved. It only orders the candidates: what they cost is counted on a whole draft. */
  readonly price: number;
}

/** Two 32-bit floats. */
const UV_BYTES = 8;

/** Settles ties of price in a way that the order of the file does not. */
function byPosition(parts: readonly Part[]): Part[] {
  return parts.toSorted(
    ({ draw: a }, { draw: b }) =>
      a.vertices - b.vertices || a.world[12] - b.world[12] || a.world[13] - b.world[13] || a.world[14] - b.world[14],
  );
}

/** A copy costs nothing where it replaces accessors that no other primitive reads. */
function primitiveCandidates({ accessors }: Gltf, parts: readonly Part[]): GeometryCandidate[] {
  const uses = [...groupBy(parts, ({ draw }) => draw.primitive)];
  const readers = new Uint32Array(accessors.length);
  for (const [primitive] of uses) for (const accessor of accessorsOf(primitive)) readers[accessor]++;
  return uses.map(([primitive, own]) => {
    const freed = sum(accessorsOf(primitive), (accessor) => accessorBytes(accessors[accessor]) / readers[accessor]);
    return { allows: primitive, price: Math.max(0, storedBytes(own[0].geometry) - freed) / own.length };
  });
}

/** For each mesh that several nodes show, the parts of each such node. */
export function repeatedMeshes(parts: readonly Part[]): Part[][][] {
  const byMesh = groupBy(
    parts.filter((part) => !isSolo(part)),
    ({ draw }) => draw.mesh,
  );
  const repeated = [...byMesh.values()].filter((own) => !isOnOneNode(own));
  return repeated.map((own) => [...groupBy(own, ({ draw }) => draw.node).values()]);
}

function copyCandidates({ nodes }: Gltf, parts: readonly Part[]): GeometryCandidate[] {
  return repeatedMeshes(parts).flatMap((uses) => {
    const price = sum(uses[0], ({ geometry }) => storedBytes(geometry)) / uses[0].length;
    return uses.map(([{ draw }]) => ({ allows: nodes[draw.node], price }));
  });
}

function uvCandidates(atlases: AtlasDesign[]): GeometryCandidate[] {
  const uvBytes = ({ attributes: { TEXCOORD_0: uv } }: Geometry): number => (uv ? bytesOfFormat(uv) : 0);
  return atlases.flatMap(({ sources, layers }) =>
    sources.map(({ material, uses, cut }) => {
      const forUvs = sum(uses, (use) => use.count * Math.max(0, layers.length * UV_BYTES - uvBytes(use)));
      const forCuts = cut ? sum(uses, storedBytes) - sum(cut.uncut.uses, storedBytes) : 0;
      return { allows: material, price: forUvs + forCuts };
    }),
  );
}

/** `groups` are the parts that could be one draw, and `atlases` those that an unlimited texture budget would buy. */
export function rankGeometryCandidates(
  json: Gltf,
  groups: readonly (readonly Part[])[],
  formats: FormatRanking,
  atlases: AtlasDesign[],
): GeometryCandidate[] {
  const parts = byPosition(groups.flat());
  // Wide indices come before all that makes batches larger: how a split falls is too uneven to have a price.
  const wideIndices = groups.filter(({ length }) => length > 1).map((group) => ({ allows: group, price: 0 }));
  const candidates = [
    ...primitiveCandidates(json, parts),
    ...wideIndices,
    ...uvCandidates(atlases),
    ...formats.merges,
    ...copyCandidates(json, parts),
  ];
  return candidates.sort((a, b) => a.price - b.price);
}
