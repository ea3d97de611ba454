import { checkNoImageMissing } from '../../gltf/check-data';
import { decodeDraco } from '../../gltf/draco';
import { fixedIndicesOf, unknownExtensions } from '../../gltf/extensions';
import { descend, sceneRoots } from '../../gltf/hierarchy';
import { isAvatar, type Model } from '../../gltf/model';
import { findUnused, prune } from '../../gltf/prune';
import { visitReferences } from '../../gltf/references';
import type { RigSummary } from '../../report/summary';
import { imageIdentity, materialKey } from '../../scene/likeness';
import { cached, unique } from '../../util/collections';
import { dropRepeatedSprings, listAvatars } from './avatars';
import { mergeClips } from './clips';
import { concatenate, type Source } from './concatenate';
import type { InputRules, Mount } from './input';
import { joinLicences } from './licence';
import { hangProp } from './props';
import { joinSkeletons } from './skeletons';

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

/** Parts bring their own copies of the images and materials that they share. An avatar's expressions tell its materials apart. */
function shareCopies(model: Model): void {
  const images = imageIdentity(model);
  const firsts = new Map<string, number>();
  const materials = model.json.materials.map(({ name }, index) =>
    cached(firsts, `${name} ${materialKey(model, index)}`, () => index),
  );
  visitReferences(
    model.json,
    (index, { target }) => (target === 'images' ? images : materials)[index],
    ({ owner, target }) =>
      (owner === 'textures' && target === 'images') ||
      (owner === 'meshes' && target === 'materials' && !isAvatar(model.json)),
  );
}

/** Makes one model of several files: skeletons become one, props hang on their bones, and the rest joins the scene. */
export async function assemble(given: Input[]): Promise<Assembled> {
  const parts = given.toSorted(compareParts);
  for (const { model } of parts) {
    checkNoImageMissing(model);
    await decodeDraco(model);
  }
  const keep = new Set(parts.flatMap(({ model }) => [...findUnused(model.json)]));
  const avatars = listAvatars(given.map(({ model }) => model));
  const notes = avatars.length > 1 ? joinLicences(avatars) : [];
  const { model, sources } = concatenate(
    parts.map((part) => part.model),
    avatars[0],
  );
  if (parts.some((part) => part.model.expandView)) await (await import('../../gltf/meshopt')).enableMeshopt(model);
  const { json } = model;

  const sourceOf = ({ model: own, bones }: Input): Source => Object.assign(sources.get(own)!, { bones });
  const bodies = parts.filter(({ bone }) => bone === undefined).map(sourceOf);
  json.scenes[json.scene ?? 0].nodes = bodies.flatMap(({ roots }) => roots);
  const { aliases, bones, deciders, base, summaries } = joinSkeletons(model, bodies);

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
  model.notes = notes;
  return { model, rigs: summaries };
}
