// The draws that some of the candidates leave.
import type { AtlasDesign } from '../../atlas/layout/types';
import { MOST_SHORT_INDEXED } from '../../gltf/accessors';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import { sum, unique, varies } from '../../util/collections';
import { divide, type Divider } from '../constraints/dividers';
import { isOnOneNode, type Part, type Parts } from '../constraints/parts';
import type { Candidates } from './candidates';
import { takeGeometry } from './geometry-merges';
import { findInstanceSets, followersOf, instancesUncopied } from './instances';
import { additionsOf, cornersOf, layOut, verticesOf } from './layout';
import { mergeMorphTargets } from './morphs';
import { splitByPlace } from './neighbourhoods';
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

function draftBatch({ survey, storage }: Candidates, parts: Parts, atlas?: AtlasDesign, skin?: MergedSkin): BatchDraft {
  const additions = additionsOf(parts);
  // Parts of one tint can keep their own material.
  const addsTints = atlas ? parts.some(({ tint }) => tint) : varies(parts, ({ tint }) => tint?.join());
  const morphTargets = mergeMorphTargets(survey, parts);
  const contents = { parts, atlas, skin, morphTargets, inPlace: isOnOneNode(parts), addsTints, ...additions };
  const vertices = sum(parts, (part) => verticesOf(part, additions));
  const corners = sum(parts, (part) => cornersOf(part, additions));
  return { ...contents, layout: layOut(contents, storage), vertices, corners };
}

/** Splits parts that would pass a limit on vertices or joints. */
function withinLimits(candidates: Candidates, parts: Parts, mostVertices: number, atlas?: AtlasDesign): DraftDraw[] {
  const isByOption = mostVertices === candidates.options.maxVertices;
  const byVertices = isByOption ? REASONS.vertexLimit(mostVertices) : REASONS.needsWideIndices;
  const neighbourhoods = splitByPlace(parts, mostVertices);
  return neighbourhoods.flatMap((near) => {
    const skinned = splitByJoints(candidates.survey, near);
    const splitReason = skinned.length > 1 ? REASONS.jointLimit(MOST_JOINTS) : byVertices;
    return skinned.map(({ parts: own, skin }) => {
      const batch = own.length > 1 || atlas ? draftBatch(candidates, own, atlas, skin) : undefined;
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
    ? findInstanceSets(groups.flat().filter(isShared))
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
      if (parts.length === 1 && !atlas) return [{ parts }];
      return withinLimits(candidates, atlas ? parts.map(withCut) : parts, mostVertices, atlas);
    });
  });
  const batches = draws.flatMap(({ batch }) => batch ?? []);
  const used = unique(batches.flatMap(({ atlas }) => atlas ?? []));
  return { draws, batches, atlases: used, dividers, instanceSets: [...candidates.instanceSets, ...instanceSets] };
}
