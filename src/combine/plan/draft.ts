// The batches that some of the candidates make.
import type { AtlasDesign } from '../../atlas/layout/types';
import { MOST_SHORT_INDEXED } from '../../gltf/accessors';
import type { Node } from '../../gltf/model';
import type { Reason, ReasonCode } from '../../report/summary';
import { linkedSets, sum, varies } from '../../util/collections';
import { formatCount } from '../../util/format';
import { divide, isOnOneNode, type Divider, type PartSet } from '../constraints/dividers';
import type { Part } from '../constraints/parts';
import type { Candidates } from './candidates';
import { repeatedMeshes, type Subject } from './geometry-merges';
import { findInstanceSets, followersOf } from './instances';
import { layOut } from './layout';
import { mergeMorphTargets } from './morphs';
import { splitByPlace } from './neighbourhoods';
import { MOST_JOINTS, splitByJoints } from './skins';
import type { BatchContents, BatchDraft, InstanceSet, MergedSkin } from './types';

/** One draw of a draft. */
export interface DraftDraw extends PartSet {
  /** Absent where its one part passes through as it is. */
  readonly batch?: BatchDraft;
  /** Set where a limit on vertices or joints split it from others. */
  readonly splitReason?: Reason;
}

export interface Draft {
  readonly draws: readonly DraftDraw[];
  readonly instanceSets: readonly InstanceSet[];
  /** What divides the groups further, for want of the candidates that were not taken. */
  readonly dividers: readonly Divider[];
}

function overBudget(code: ReasonCode, message: string): Reason {
  return { code, message, budget: code === 'texture-budget' ? 'textureBudget' : 'geometryBudget' };
}

function explainFormats(own: Part, other: Part, otherName: string): Reason {
  if (own.geometry.targets.length || other.geometry.targets.length) {
    return overBudget('morph', `To join ${otherName}, every blend shape would be stored for the vertices of both.`);
  }
  return own.material.doubleSided === other.material.doubleSided
    ? overBudget('geometry-budget', `To join ${otherName}, the vertices of both would need one format.`)
    : overBudget('sides', `To join ${otherName}, the double-sided parts would need back faces.`);
}

/** Sets apart each subject that was refused. */
function byRefusal(
  refused: Set<Subject | undefined>,
  subjectOf: (part: Part) => Subject,
  reason: Reason,
  keyOf: Divider['keyOf'] = subjectOf,
): Divider {
  return {
    keyOf: (part) => refused.has(subjectOf(part)) && keyOf(part),
    ordinariness: (part) => Number(!refused.has(subjectOf(part))),
    explain: () => reason,
  };
}

const NEEDS_OWN_VERTICES = overBudget('geometry-budget', 'To merge, it would need a copy of its vertices.');
const NEEDS_OWN_MESH = overBudget('repeated', 'Other nodes use its mesh too, so to merge it would need a copy.');
const NEEDS_UVS = overBudget('geometry-budget', 'To merge, its vertices would need new UVs for an atlas.');
const NEEDS_WIDE_INDICES = overBudget(
  'geometry-budget',
  'Its batch was split by place, since one batch would need 32-bit indices.',
);
const NEEDS_MORE_JOINTS: Reason = {
  code: 'joint-limit',
  message: `Together the parts would need more than ${MOST_JOINTS} joints.`,
};

/** How many times a part's triangles are in its batch, and how many vertices that takes. */
function measurer(
  parts: readonly Part[],
): Pick<BatchContents, 'addsBackFaces' | 'addsNormals'> & Record<'verticesOf' | 'cornersOf', (part: Part) => number> {
  const addsBackFaces = varies(parts, ({ material }) => material.doubleSided);
  const addsNormals = varies(parts, ({ geometry }) => !geometry.attributes.NORMAL);
  const copiesOf = ({ material }: Part): number => (addsBackFaces && material.doubleSided ? 2 : 1);
  const cornersOf = (part: Part): number => copiesOf(part) * part.geometry.indices.length;
  const verticesOf = (part: Part): number =>
    addsNormals && !part.geometry.attributes.NORMAL ? cornersOf(part) : copiesOf(part) * part.geometry.count;
  return { addsBackFaces, addsNormals, verticesOf, cornersOf };
}

function draftBatch(
  { survey, codec, options }: Candidates,
  parts: readonly Part[],
  atlas?: AtlasDesign,
  skin?: MergedSkin,
): BatchDraft {
  const { verticesOf, cornersOf, ...additions } = measurer(parts);
  // Parts of one tint can keep their own material.
  const addsTints = atlas ? parts.some(({ tint }) => tint) : varies(parts, ({ tint }) => tint?.join());
  const morphTargets = mergeMorphTargets(survey.model, parts);
  const contents = { parts, atlas, skin, morphTargets, inPlace: isOnOneNode(parts), addsTints, ...additions };
  const layout = layOut(contents, codec, options.compression === 'none');
  return { ...contents, layout, vertices: sum(parts, verticesOf), corners: sum(parts, cornersOf) };
}

/** Splits parts that would pass a limit on vertices or joints. */
function withinLimits(
  candidates: Candidates,
  parts: readonly Part[],
  atlas: AtlasDesign | undefined,
  allowsWideIndices: boolean,
): DraftDraw[] {
  const { survey, options } = candidates;
  const limit = allowsWideIndices ? options.maxVertices : Math.min(options.maxVertices, MOST_SHORT_INDEXED);
  const tooManyVertices: Reason =
    limit < options.maxVertices
      ? NEEDS_WIDE_INDICES
      : { code: 'vertex-limit', message: `Its batch was split by place, at ${formatCount(limit)} vertices.` };

  const neighbourhoods = splitByPlace(parts, limit, measurer(parts).verticesOf);
  return neighbourhoods.flatMap((near) => {
    const skinned = splitByJoints(survey, near);
    const splitReason =
      skinned.length > 1 ? NEEDS_MORE_JOINTS : neighbourhoods.length > 1 ? tooManyVertices : undefined;
    return skinned.map(({ parts: own, skin }) => {
      const batch = own.length > 1 || atlas ? draftBatch(candidates, own, atlas, skin) : undefined;
      return { parts: own, batch, splitReason };
    });
  });
}

/** The draws that are left with these atlases, and the first so many geometry candidates. */
export function draftPlan(candidates: Candidates, atlases: readonly AtlasDesign[], geometryCount: number): Draft {
  const { survey, options, geometry, formats } = candidates;
  const nodeOf = ({ draw }: Part): Node => survey.model.json.nodes[draw.node];
  const refused = new Set(geometry.slice(geometryCount).map(({ allows }) => allows));
  const formatSetOf = linkedSets(geometry.slice(0, geometryCount).flatMap(({ joins }) => (joins ? [joins] : [])));
  const inAtlas = new Map(
    atlases.flatMap((atlas) => atlas.sources.map((source) => [source.material, { atlas, source }])),
  );

  const byGeometry: Divider[] = [
    byRefusal(
      refused,
      ({ draw }) => draw.primitive,
      NEEDS_OWN_VERTICES,
      (part) => part,
    ),
    byRefusal(refused, nodeOf, NEEDS_OWN_MESH),
    {
      keyOf: (part) => formatSetOf(formats.formatOf.get(part.draw)!),
      explain: (own, other, name) => explainFormats(own.parts[0], other.parts[0], name),
    },
    byRefusal(refused, ({ material }) => material, NEEDS_UVS),
  ];
  const byAtlas: Divider = {
    keyOf: ({ material }) => inAtlas.get(material)?.atlas ?? material,
    ordinariness: ({ material }) => Number(inAtlas.has(material)),
    explain: ({ parts: [own] }, { parts: [other] }) =>
      overBudget(
        'texture-budget',
        `The material "${own.material.name}" is not in one atlas with "${other.material.name}".`,
      ),
  };
  const dividers = [...(refused.size ? byGeometry : []), byAtlas];

  // With --repeats instance, the uses that were not copied are instanced, however few they are.
  const uncopied =
    options.repeats === 'instance' ? candidates.groups.flat().filter((part) => refused.has(nodeOf(part))) : [];
  const instanceSets = findInstanceSets(repeatedMeshes(uncopied));
  const followers = followersOf(instanceSets);

  const withCut = (part: Part): Part => {
    const { cut } = inAtlas.get(part.material)!.source;
    return cut ? { ...part, geometry: cut.geometries.get(part.geometry)! } : part;
  };
  const draws = candidates.groups.flatMap((group) =>
    divide([group], dividers).flatMap((parts) => {
      const [{ draw, material }] = parts;
      if (followers.has(draw.node)) return [];
      const atlas = refused.has(draw.primitive) || refused.has(material) ? undefined : inAtlas.get(material)?.atlas;
      if (parts.length === 1 && !atlas) return [{ parts }];
      return withinLimits(candidates, atlas ? parts.map(withCut) : parts, atlas, !refused.has(group));
    }),
  );
  return { draws, dividers, instanceSets: [...candidates.instanceSets, ...instanceSets] };
}
