// The candidates of the geometry budget. Each allows one kind of growth for one subject, or joins two vertex formats.
import type { AtlasDesign } from '../../atlas/layout/types';
import { accessorBytes, bytesOfFormat } from '../../gltf/accessors';
import { accessorsOf, type Geometry, storedBytes, UV_BYTES } from '../../gltf/geometry';
import type { Gltf, Mesh, Node, Primitive } from '../../gltf/model';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import type { ResolvedMaterial } from '../../scene/materials';
import { groupSome, linkedSets, sum } from '../../util/collections';
import { byKey, type Divider } from '../constraints/dividers';
import { isPiece, type Part, type Parts } from '../constraints/parts';
import type { AtlasRanking } from './atlas-merges';
import type { Candidates } from './candidates';
import type { FormatRanking } from './format-merges';
import { canBeInstanced, repeatedMeshes } from './instances';

/**
 * - A primitive: its vertices are copied into a batch, whatever else shares them.
 * - A node: this use of a repeated mesh gets a copy of its own.
 * - A mesh: each of its uses does.
 * - A material: its parts get UVs for an atlas.
 * - A group: its batches may pass 65,535 vertices, and so need 32-bit indices.
 */
type Subject = Primitive | Node | Mesh | ResolvedMaterial | Parts;

export interface GeometryCandidate {
  readonly allows?: Subject;
  readonly joins?: readonly [Part, Part];
  /** Bytes for each draw saved. It only orders the candidates: what they cost is counted on a whole draft. */
  readonly price: number;
}

/** Settles ties of price in a way that the order of the file does not. */
function compareDraws({ draw: a }: Part, { draw: b }: Part): number {
  return a.vertices - b.vertices || a.world[12] - b.world[12] || a.world[13] - b.world[13] || a.world[14] - b.world[14];
}

/** A copy costs nothing where it replaces accessors that no other primitive reads. */
function primitiveCandidates({ accessors }: Gltf, parts: Parts): GeometryCandidate[] {
  // Pieces were asked for, and have their own vertices already.
  const uses = [...groupSome(parts, (part) => (isPiece(part) ? undefined : part.draw.primitive))];
  const readers = new Uint32Array(accessors.length);
  for (const [primitive] of uses) for (const accessor of accessorsOf(primitive)) readers[accessor]++;
  return uses.map(([primitive, own]) => {
    const freed = sum(accessorsOf(primitive), (accessor) => accessorBytes(accessors[accessor]) / readers[accessor]);
    return { allows: primitive, price: Math.max(0, storedBytes(own[0].geometry) - freed) / own.length };
  });
}

function copyCandidates({ nodes, meshes }: Gltf, parts: Parts, instancesRest: boolean): GeometryCandidate[] {
  return repeatedMeshes(parts).flatMap((uses): GeometryCandidate[] => {
    const price = sum(uses[0], ({ geometry }) => storedBytes(geometry)) / uses[0].length;
    // Instances are one draw however many they are, so only copying them all saves it.
    if (instancesRest && uses.flat().every(canBeInstanced))
      return [{ allows: meshes[uses[0][0].draw.mesh], price: price * uses.length }];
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

/** `groups` are the parts that could be one draw. */
export function rankGeometryCandidates(
  json: Gltf,
  groups: Parts[],
  formats: FormatRanking,
  textures: AtlasRanking,
  instancesRest: boolean,
): GeometryCandidate[] {
  const parts = groups.flat().sort(compareDraws);
  // Wide indices come before all that makes batches larger: how a split falls is too uneven to have a price.
  const wideIndices = groups.filter(({ length }) => length > 1).map((group) => ({ allows: group, price: 0 }));
  const uvs = uvCandidates(textures.atlasesAfter(textures.length));
  const lists = [
    primitiveCandidates(json, parts),
    wideIndices,
    uvs,
    formats.merges,
    copyCandidates(json, parts, instancesRest),
  ];
  return lists.flat().sort((a, b) => a.price - b.price);
}

interface GeometryTaken {
  readonly refused: ReadonlySet<Subject | undefined>;
  /** Whether the part's node goes on sharing its mesh. */
  isShared(part: Part): boolean;
  /** Each sets apart the parts that a refused candidate would have let merge. */
  readonly dividers: Divider[];
}

function explainFormats(otherName: string, [own]: Parts, [other]: Parts): Reason {
  if (own.geometry.targets.length || other.geometry.targets.length) return REASONS.needsPadding(otherName);
  const hasSameSides = own.material.doubleSided === other.material.doubleSided;
  return hasSameSides ? REASONS.needsOneFormat(otherName) : REASONS.needsBackFaces(otherName);
}

/** Takes the cheapest so many candidates, and refuses the rest. */
export function takeGeometry({ survey, geometry: rank, formats }: Candidates, count: number): GeometryTaken {
  const geometry = count === Infinity ? [] : rank();
  const refused = new Set(geometry.slice(count).map(({ allows }) => allows));
  const formatSetOf = linkedSets(geometry.slice(0, count).flatMap(({ joins }) => (joins ? [joins] : [])));
  const { nodes, meshes } = survey.model.json;
  const isShared = ({ draw }: Part): boolean => refused.has(nodes[draw.node]) || refused.has(meshes[draw.mesh]);
  const apart = (reason: Reason, keyOf: Divider['keyOf']): Divider => byKey(keyOf, () => reason);
  const dividers = [
    apart(REASONS.needsOwnVertices, (part) => refused.has(part.draw.primitive) && part),
    apart(REASONS.needsOwnMesh, (part) => isShared(part) && 1 + part.draw.node),
    { keyOf: ({ draw }: Part) => formatSetOf(formats.formatOf.get(draw)!), explain: explainFormats },
    apart(REASONS.needsUvs, ({ material }) => refused.has(material) && material),
  ];
  return { refused, isShared, dividers: refused.size ? dividers : [] };
}
