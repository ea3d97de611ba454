// The draws that some of the candidates leave.
import type { AtlasDesign } from '../../atlas/layout/types';
import { MOST_SHORT_INDEXED } from '../../gltf/accessors';
import { freeFeatureIdName } from '../../gltf/metadata';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import { allowsBackFaces, type ResolvedMaterial } from '../../scene/materials';
import { distinct, sum, unique, varies } from '../../util/collections';
import { divide, type Divider } from '../constraints/dividers';
import { isOnOneNode, isPiece, type Part, type Parts, trianglesDrawn } from '../constraints/parts';
import type { Candidates } from './candidates';
import { takeGeometry } from './geometry-merges';
import { findInstanceSets, followersOf, instancesUncopied } from './instances';
import { additionsOf, cornersOf, layOut, verticesOf } from './layout';
import { mergeMorphTargets } from './morphs';
import { splitByPlace } from './neighbourhoods';
import { quantizeLayout } from './quantize';
import { TRIANGLES_PER_DRAW } from './ranking';
import { MOST_JOINTS, splitByJoints } from './skins';
import type { BatchDraft, InstanceSet, MergedSkin } from './types';

export interface DraftDraw {
  readonly parts: Parts;
  /** Absent where its one part passes through as it is. */
  readonly batch?: BatchDraft;
  /** Set where a limit on vertices or joints split it from others. */
  readonly splitReason?: Reason;
}

export interface Draft {
  readonly draws: readonly DraftDraw[];
  readonly batches: readonly BatchDraft[];
  readonly atlases: readonly AtlasDesign[];
  readonly instanceSets: readonly InstanceSet[];
  /** What divides the groups further, for want of the candidates that were not taken. */
  readonly dividers: readonly Divider[];
}

/** The name of the attribute that holds a batch's part IDs. A mesh that several nodes show can have none. */
function partIdsOf({ options, survey }: Candidates, parts: Parts): string | undefined {
  if (!options.partIds || (isOnOneNode(parts) && survey.isRepeated(parts[0].draw.mesh))) return undefined;
  return freeFeatureIdName(parts[0].geometry.attributes);
}

/** The materials that a batch's own must stand for: those of its parts or, in a kit, all that are on its atlas. */
function materialsServed({ uniform }: Candidates, parts: Parts, atlas?: AtlasDesign): readonly ResolvedMaterial[] {
  return atlas && uniform.has(parts[0].material) ? materialsOn(atlas) : distinct(parts, ({ material }) => material);
}

const knownMaterials = new WeakMap<AtlasDesign, ResolvedMaterial[]>();

/** Thousands of batches may share an atlas. */
function materialsOn(atlas: AtlasDesign): ResolvedMaterial[] {
  if (!knownMaterials.has(atlas))
    knownMaterials.set(
      atlas,
      atlas.sources.map(({ material }) => material),
    );
  return knownMaterials.get(atlas)!;
}

/** Double-sided parts get back faces to share a single-sided material, where those look the same and are few. */
function turnsSingleSided({ survey }: Candidates, parts: Parts, served: readonly ResolvedMaterial[]): boolean {
  if (!parts[0].material.doubleSided || served.every(({ doubleSided }) => doubleSided)) return false;
  const areFew = !!survey.model.members || sum(parts, trianglesDrawn) <= TRIANGLES_PER_DRAW;
  return areFew && parts.every(({ material, hint }) => allowsBackFaces(material) && !hint);
}

function draftBatch(candidates: Candidates, parts: Parts, atlas?: AtlasDesign, skin?: MergedSkin): BatchDraft {
  const { survey, storage } = candidates;
  const materials = materialsServed(candidates, parts, atlas);
  const own = additionsOf(parts);
  const additions = { ...own, addsBackFaces: own.addsBackFaces || turnsSingleSided(candidates, parts, materials) };
  // Parts of one tint can keep their own material.
  const addsTints = atlas ? parts.some(({ tint }) => tint) : varies(parts, ({ tint }) => tint?.join());
  const morphTargets = mergeMorphTargets(survey, parts);
  const contents = {
    parts,
    atlas,
    skin,
    morphTargets,
    inPlace: isOnOneNode(parts),
    addsTints,
    materials,
    partIds: partIdsOf(candidates, parts),
    ...additions,
  };
  const vertices = sum(parts, (part) => verticesOf(part, additions));
  const corners = sum(parts, (part) => cornersOf(part, additions));
  const exact = layOut(contents, storage);
  const layout =
    storage.quantizes && !storage.isPlain && storage.codec !== 'draco'
      ? quantizeLayout(contents, exact, storage.codec === 'meshopt')
      : exact;
  return { ...contents, layout, vertices, corners };
}

/** Whether a lone part is written anew. */
const needsBatch = (candidates: Candidates, parts: Parts): boolean =>
  isPiece(parts[0]) || candidates.storage.quantizes || !!partIdsOf(candidates, parts);

/** Splits parts that would pass a limit on vertices or joints. */
function withinLimits(candidates: Candidates, parts: Parts, mostVertices: number, atlas?: AtlasDesign): DraftDraw[] {
  const isByOption = mostVertices === candidates.options.maxVertices;
  const byVertices = isByOption ? REASONS.vertexLimit(mostVertices) : REASONS.needsWideIndices;
  const neighbourhoods = splitByPlace(parts, mostVertices);
  return neighbourhoods.flatMap((near) => {
    const skinned = splitByJoints(candidates.survey, near);
    const splitReason = skinned.length > 1 ? REASONS.jointLimit(MOST_JOINTS) : byVertices;
    return skinned.map(({ parts: own, skin }) => {
      const batch =
        own.length > 1 || atlas || needsBatch(candidates, own) ? draftBatch(candidates, own, atlas, skin) : undefined;
      return { parts: own, batch, splitReason };
    });
  });
}

/** The draws that are left with these atlases, and the cheapest so many geometry candidates. */
export function draftPlan(candidates: Candidates, atlases: readonly AtlasDesign[], geometryCount: number): Draft {
  const { options, groups } = candidates;
  const { refused, isShared, dividers: byGeometry } = takeGeometry(candidates, geometryCount);
  const entries = atlases.flatMap((atlas) => atlas.sources.map(({ material, cut }) => ({ material, atlas, cut })));
  const inAtlas = new Map(entries.map((entry) => [entry.material, entry]));
  const byAtlas: Divider = {
    keyOf: ({ material }) => inAtlas.get(material)?.atlas ?? material,
    ordinariness: ({ material }) => Number(inAtlas.has(material)),
    explain: (_, [own], [other]) => REASONS.needsTexels(own.material.name, other.material.name),
  };
  const dividers = [...byGeometry, byAtlas];

  // The uses that were not copied are instanced, however few they are.
  const instanceSets = instancesUncopied(candidates.takes, options)
    ? findInstanceSets(groups.flat().filter(isShared), candidates.cells)
    : [];
  const followers = followersOf(instanceSets);

  const withCut = (part: Part): Part => {
    const geometry = inAtlas.get(part.material)!.cut?.geometries.get(part.geometry);
    return geometry ? { ...part, geometry } : part;
  };
  const draws = groups.flatMap((group) => {
    const mostVertices = Math.min(options.maxVertices, refused.has(group) ? MOST_SHORT_INDEXED : Infinity);
    return divide([group], dividers).flatMap((parts): DraftDraw[] => {
      const [{ draw, material }] = parts;
      if (followers.has(draw.node)) return [];
      const atlas = refused.has(draw.primitive) || refused.has(material) ? undefined : inAtlas.get(material)?.atlas;
      const isRewritten = atlas || (needsBatch(candidates, parts) && !refused.has(draw.primitive));
      if (parts.length === 1 && !isRewritten) return [{ parts }];
      return withinLimits(candidates, atlas ? parts.map(withCut) : parts, mostVertices, atlas);
    });
  });
  const batches = draws.flatMap(({ batch }) => batch ?? []);
  const used = unique(batches.flatMap(({ atlas }) => atlas ?? []));
  return { draws, batches, atlases: used, dividers, instanceSets: [...candidates.instanceSets, ...instanceSets] };
}

export function drawCountOf({ pinned, instanceCells }: Candidates, { draws }: Draft): number {
  return pinned.length + sum(draws, ({ parts }) => instanceCells.get(parts[0].draw.node)?.length ?? 1);
}
