import { formatCount } from '../../util/format';
import type { AtlasPlan } from './atlas-plan';
import type { TextureUsage } from './atlas-usage';
import { sum } from '../../util/collections';
import type { Survey } from '../../scene/survey';
import { layOut } from './layout';
import { splitByPlace } from './neighbourhoods';
import { buildRigs, MOST_JOINTS, needsRig } from './skins';
import { mergeShapes } from './morphs';
import { because, isOnOneNode, regroup } from './split';
import type { Batch, Codec, Group, Member, Plan, Rig } from './types';

export interface BatchRequest {
  survey: Survey;
  usage: TextureUsage;
  atlases: AtlasPlan;
  codec: Codec;
  maxVertices: number;
}

const mixesSides = (members: Member[]): boolean =>
  members.some(({ look }) => look.doubleSided !== members[0].look.doubleSided);

/** How many times a member's triangles appear in a batch. */
const copiesOf = ({ look }: Member, addsBackFaces: boolean): number => (addsBackFaces && look.doubleSided ? 2 : 1);

const verticesOf = (member: Member, addsBackFaces: boolean): number =>
  (member.unwelds ? member.geometry.indices.length : member.geometry.count) * copiesOf(member, addsBackFaces);

function splitByJoints(group: Group, survey: Survey): (Group & { rig?: Rig })[] {
  if (isOnOneNode(group.members) || !needsRig(group.members)) return [group];
  const rigs = buildRigs(survey, group.members);
  const explain = because('joint-limit', `Together the parts would need more than ${MOST_JOINTS} joints.`);
  return regroup(
    group,
    rigs.map(({ bindings }) => [...bindings.keys()]),
    explain,
  ).map((part, i) => ({
    ...part,
    rig: !isOnOneNode(part.members) && needsRig(part.members) ? rigs[i] : undefined,
  }));
}

/** Divides groups that are too large, and works out what each batch will hold. */
export function finishBatches(
  groups: Group[],
  { survey, usage, atlases: { atlasOf }, codec, maxVertices }: BatchRequest,
): Pick<Plan, 'batches' | 'untouched'> {
  const tooMany = because('vertex-limit', `The batch was split by place, at ${formatCount(maxVertices)} vertices.`);
  const sized = groups.flatMap((group) => {
    const addsBackFaces = mixesSides(group.members);
    for (const member of group.members) {
      if (atlasOf.get(member.look)?.cut.has(member.look))
        member.geometry = usage.geometry(member.draw, member.look, true);
    }
    return regroup(
      group,
      splitByPlace(survey.model.json, group.members, maxVertices, (member) => verticesOf(member, addsBackFaces)),
      tooMany,
    );
  });
  const plan: Pick<Plan, 'batches' | 'untouched'> = { batches: [], untouched: [] };
  for (const { members, reason, rig } of sized.flatMap((group) => splitByJoints(group, survey))) {
    const atlas = atlasOf.get(members[0].look);
    if (members.length === 1 && !atlas) {
      plan.untouched.push({ draw: members[0].draw, reason });
      continue;
    }
    const addsBackFaces = mixesSides(members);
    // Parts of one tint can keep their own material.
    if (!atlas && members.every(({ tint }) => tint?.join() === members[0].tint?.join()))
      for (const member of members) member.tint = undefined;
    if (members.every(({ unwelds }) => unwelds)) for (const member of members) member.unwelds = false;
    const draft = { members, atlas, rig, inPlace: isOnOneNode(members), shapes: mergeShapes(survey.model, members) };
    const batch: Batch = {
      ...draft,
      reason,
      addsBackFaces,
      layout: layOut(draft, codec, usage.options.compression === 'none'),
      vertices: sum(members, (member) => verticesOf(member, addsBackFaces)),
      corners: sum(members, (member) => member.geometry.indices.length * copiesOf(member, addsBackFaces)),
    };
    plan.batches.push(batch);
  }
  return plan;
}
