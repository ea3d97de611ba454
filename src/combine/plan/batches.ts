import { formatCount } from '../../util/format';
import type { AtlasPlan } from './atlas-plan';
import type { TextureUsage } from './atlas-usage';
import { sum } from '../../util/collections';
import type { Survey } from '../../scene/survey';
import { layOut } from './layout';
import { splitByPlace } from './neighbourhoods';
import { buildRigs, MOST_JOINTS, needsRig } from './skins';
import { mergeMorphTargets } from './morphs';
import { because, isOnOneNode, regroup } from './split';
import type { Batch, Codec, Group, Part, Plan, Rig } from './types';

export interface BatchRequest {
  survey: Survey;
  usage: TextureUsage;
  atlases: AtlasPlan;
  codec: Codec;
  maxVertices: number;
}

const mixesSides = (parts: Part[]): boolean =>
  parts.some(({ material }) => material.doubleSided !== parts[0].material.doubleSided);

/** How many times a member's triangles appear in a batch. */
const copiesOf = ({ material }: Part, addsBackFaces: boolean): number =>
  addsBackFaces && material.doubleSided ? 2 : 1;

const verticesOf = (part: Part, addsBackFaces: boolean): number =>
  (part.unwelds ? part.geometry.indices.length : part.geometry.count) * copiesOf(part, addsBackFaces);

function splitByJoints(group: Group, survey: Survey): (Group & { rig?: Rig })[] {
  if (isOnOneNode(group.parts) || !needsRig(group.parts)) return [group];
  const rigs = buildRigs(survey, group.parts);
  const explain = because('joint-limit', `Together the parts would need more than ${MOST_JOINTS} joints.`);
  return regroup(
    group,
    rigs.map(({ bindings }) => [...bindings.keys()]),
    explain,
  ).map((subset, i) => ({
    ...subset,
    rig: !isOnOneNode(subset.parts) && needsRig(subset.parts) ? rigs[i] : undefined,
  }));
}

/** Divides groups that are too large, and works out what each batch will hold. */
export function finishBatches(
  groups: Group[],
  { survey, usage, atlases: { atlasOf }, codec, maxVertices }: BatchRequest,
): Pick<Plan, 'batches' | 'untouched'> {
  const tooMany = because('vertex-limit', `The batch was split by place, at ${formatCount(maxVertices)} vertices.`);
  const sized = groups.flatMap((group) => {
    const addsBackFaces = mixesSides(group.parts);
    for (const part of group.parts) {
      if (atlasOf.get(part.material)?.cut.has(part.material))
        part.geometry = usage.geometry(part.draw, part.material, true);
    }
    return regroup(
      group,
      splitByPlace(survey.model.json, group.parts, maxVertices, (part) => verticesOf(part, addsBackFaces)),
      tooMany,
    );
  });
  const plan: Pick<Plan, 'batches' | 'untouched'> = { batches: [], untouched: [] };
  for (const { parts, reason, rig } of sized.flatMap((group) => splitByJoints(group, survey))) {
    const atlas = atlasOf.get(parts[0].material);
    if (parts.length === 1 && !atlas) {
      plan.untouched.push({ draw: parts[0].draw, reason });
      continue;
    }
    const addsBackFaces = mixesSides(parts);
    // Parts of one tint can keep their own material.
    if (!atlas && parts.every(({ tint }) => tint?.join() === parts[0].tint?.join()))
      for (const part of parts) part.tint = undefined;
    if (parts.every(({ unwelds }) => unwelds)) for (const part of parts) part.unwelds = false;
    const draft = {
      parts,
      atlas,
      rig,
      inPlace: isOnOneNode(parts),
      morphTargets: mergeMorphTargets(survey.model, parts),
    };
    const batch: Batch = {
      ...draft,
      reason,
      addsBackFaces,
      layout: layOut(draft, codec, usage.options.compression === 'none'),
      vertices: sum(parts, (part) => verticesOf(part, addsBackFaces)),
      corners: sum(parts, (part) => part.geometry.indices.length * copiesOf(part, addsBackFaces)),
    };
    plan.batches.push(batch);
  }
  return plan;
}
