import { fixedIndicesOf, unknownExtensions } from '../../gltf/extensions';
import { descend, sceneRoots } from '../../gltf/hierarchy';
import type { Model } from '../../gltf/model';
import { findUnused, prune } from '../../gltf/prune';
import type { RigSummary } from '../../report/summary';
import { unique } from '../../util/collections';
import { dropRepeatedSprings, listAvatars } from './avatars';
import { mergeClips } from './clips';
import { concatenate, readyToJoin, shareCopies, type Source } from './concatenate';
import type { InputRules, Mount } from './input';
import { joinLicences } from './licence';
import { hangProp } from './props';
import { joinSkeletons } from './skeletons';
import { shareCentre } from './tiles';

export interface Input extends InputRules, Partial<Mount> {
  model: Model;
}

export interface Assembled {
  model: Model;
  rigs: RigSummary[];
}

/** An order that depends on the files alone, so that the result does too. */
function compareParts(a: Input, b: Input): number {
  const keys: ((part: Input) => string | number)[] = [
    ({ bone }) => bone ?? '',
    ({ model }) => model.name,
    ({ model }) => model.fileBytes,
    ({ model }) => JSON.stringify(model.json),
  ];
  const key = keys.find((keyOf) => keyOf(a) !== keyOf(b));
  return key ? (key(a) < key(b) ? -1 : 1) : 0;
}

/** Makes one model of several files: skeletons become one, props hang on their bones, and the rest joins the scene. */
export async function assemble(given: Input[]): Promise<Assembled> {
  const parts = given.toSorted(compareParts);
  const models = parts.map(({ model }) => model);
  await readyToJoin(models);
  shareCentre(parts.flatMap(({ model, bone }) => (bone === undefined ? model : [])));
  const keep = new Set(models.flatMap(({ json }) => [...findUnused(json)]));
  const avatars = listAvatars(given.map(({ model }) => model));
  const terms = avatars.length > 1 ? joinLicences(avatars) : [];
  const { model, sources } = await concatenate(models, avatars[0]);
  const { json } = model;

  const sourceOf = ({ model: own, bones }: Input): Source => Object.assign(sources.get(own)!, { bones });
  const bodies = parts.filter(({ bone }) => bone === undefined).map(sourceOf);
  json.scenes[json.scene ?? 0].nodes = bodies.flatMap(({ roots }) => roots);
  const { aliases, bones, deciders, base, summaries, notes } = joinSkeletons(model, bodies);

  const joints = new Set(json.skins.flatMap((skin) => skin.joints));
  const sockets = descend(json, sceneRoots(json)).filter(
    (node) => json.nodes[node].name && (!joints.size || joints.has(node) || json.nodes[node].mesh === undefined),
  );
  for (const prop of parts)
    if (prop.bone !== undefined) bones.push(hangProp(json, sockets, sourceOf(prop), prop as Mount));
  mergeClips(model, unique([base ?? [], parts.map(sourceOf)].flat()), deciders);
  if (avatars.length > 1) dropRepeatedSprings(json);
  shareCopies(model);

  const boneNodes = new Set(bones.map((bone) => json.nodes[bone]));
  prune(model, { removedNodes: new Set(aliases.keys()), keep, fixed: fixedIndicesOf(unknownExtensions(json)) });
  if (parts.length > 1) model.name = `${parts[0].model.name} and ${parts.length - 1} more`;
  model.bones = json.nodes.flatMap((node, index) => (boneNodes.has(node) ? [index] : []));
  model.notes = [...notes, ...terms];
  return { model, rigs: summaries };
}
