import { checkNoImageMissing } from '../../gltf/check-data';
import { decodeDraco } from '../../gltf/draco';
import { InputError } from '../../gltf/errors';
import { fixedIndicesOf, unknownExtensions } from '../../gltf/extensions';
import { addNode, attachNode, descend, NO_NODE, parentsOf } from '../../gltf/hierarchy';
import type { Gltf, JsonObject, Model } from '../../gltf/model';
import { findUnused, prune } from '../../gltf/prune';
import { visitReferences } from '../../gltf/references';
import { imageIdentity, materialKey } from '../../scene/likeness';
import { cached } from '../../util/collections';
import { NameIndex, quoteNodes, readRigged, Skeleton, type Rigged } from './bones';
import { mergeClips } from './clips';
import { concatenate, mergeData, type Source } from './concatenate';
import { settleRestPose } from './rest-pose';

export interface Input {
  model: Model;
  /** The bone that it hangs on, for a prop. */
  bone?: string;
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

/** Replaces each matched node by its match, which takes over its children and its data. */
function graft(json: Gltf, parents: Int32Array, aliases: Map<number, number>, joints: Set<number>): void {
  const staying = (node: number): boolean => !aliases.has(node);
  for (const [node, target] of aliases) {
    const {
      name,
      children = [],
      matrix,
      translation,
      rotation,
      scale,
      extras,
      extensions,
      ...content
    } = json.nodes[node];
    const data = JSON.parse(JSON.stringify({ extras, extensions })) as JsonObject;
    const fits = mergeData(structuredClone(json.nodes[target]) as JsonObject, data);
    if (fits) mergeData(json.nodes[target] as JsonObject, data);
    // What the match has no room for goes on a child that sits exactly on it.
    if (!fits || Object.keys(content).length)
      addNode(json, { name: `${name}_part`, ...content, ...(fits ? {} : data) }, target);
    for (const child of children.filter(staying)) attachNode(json, child, target);
    json.nodes[node] = {};
    const parent = json.nodes[parents[node]];
    if (parent && staying(parents[node])) parent.children = parent.children?.filter(staying);
    if (parent?.children?.length === 0) delete parent.children;
  }
  visitReferences(
    json,
    (node) => aliases.get(node),
    ({ target }) => target === 'nodes',
  );
  for (const [node, target] of aliases) if (joints.has(node)) joints.add(target);
}

/** A part's own root bone, above the shared skeleton, would leave its skin with two roots. No vertex is weighted to it. */
function rerootSkins(json: Gltf, aliases: Map<number, number>, skinsOfParts: Gltf['skins']): void {
  const targets = new Set(aliases.values());
  const onSkeleton = new Set(targets);
  const parents = parentsOf(json);
  for (const node of descend(
    json,
    [...parents.keys()].filter((root) => parents[root] === NO_NODE),
  ))
    if (onSkeleton.has(parents[node])) onSkeleton.add(node);
  const isOnSkeleton = (joint: number): boolean => onSkeleton.has(joint);
  for (const skin of skinsOfParts) {
    const anchor = skin.joints.find(isOnSkeleton);
    if (anchor === undefined) continue;
    if (skin.skeleton !== undefined && !targets.has(skin.skeleton)) delete skin.skeleton;
    skin.joints = skin.joints.map((joint) =>
      isOnSkeleton(joint) ? joint : addNode(json, { name: `${json.nodes[joint].name ?? 'root'}_part` }, anchor),
    );
  }
}

function findBone(json: Gltf, names: NameIndex, candidates: number[], file: string, bone: string): number {
  const found = names.find(bone);
  if (found.length === 1) return found[0];
  const hint = found.length
    ? `it could be any of ${quoteNodes(json, found)}`
    : `there is no such bone${candidates.length ? `, only ${quoteNodes(json, candidates)}` : ''}`;
  throw new InputError(`${file}: it cannot hang on "${bone}": ${hint}.`);
}

/** Parts bring their own copies of the images and materials that they share. */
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
      (owner === 'meshes' && target === 'materials' && !model.json.extensions?.VRM),
  );
}

/** Makes one model of several files: skeletons join by bone name, props hang on their bones, and the rest joins the scene. */
export async function assemble(given: Input[]): Promise<Model> {
  const parts = given.toSorted(compareParts);
  for (const { model } of parts) {
    checkNoImageMissing(model);
    await decodeDraco(model);
  }
  const { model, sources } = concatenate(parts.map((part) => part.model));
  if (parts.some((part) => part.model.expandView)) await (await import('../../gltf/meshopt')).enableMeshopt(model);
  const { json } = model;
  const keep = findUnused(json);
  const sourceOf = (part: Input): Source => sources.get(part.model)!;
  const [bodies, props] = [
    parts.filter(({ bone }) => bone === undefined).map(sourceOf),
    parts.filter(({ bone }) => bone !== undefined),
  ];
  const parents = parentsOf(json);
  const joints = new Set(json.skins.flatMap((skin) => skin.joints));
  const rigged = bodies.flatMap((source) => readRigged(model, source, joints) ?? []);
  const hasJoints = ({ nodes }: Rigged): boolean => nodes.some((node) => joints.has(node));
  const isRig = (part: Rigged): boolean => hasJoints(part) || part.nodes.length > 1;
  const [base, ...others] = rigged
    .filter(isRig)
    .sort((a, b) => b.nodes.length - a.nodes.length || a.weights.size - b.weights.size);
  const skeleton = base && new Skeleton(json, parents, joints, base);
  const baseNodes = new Set(base?.nodes);
  const partSkins = json.skins.filter((skin) => !baseNodes.has(skin.joints[0]));
  for (const part of others) skeleton.join(part);
  const aliases = skeleton?.aliases ?? new Map<number, number>();
  const deciders = skeleton ? settleRestPose(json, parents, skeleton, [base, ...others]) : new Map<number, Source>();
  const roots = bodies.flatMap((source) => source.roots).filter((root) => !aliases.has(root));
  const bones = [...aliases]
    .filter(([node, target]) => joints.has(node) || joints.has(target) || aliases.has(parents[node]))
    .map(([, target]) => target);
  graft(json, parents, aliases, joints);
  rerootSkins(json, aliases, partSkins);

  const names = new NameIndex(json);
  const candidates = descend(json, roots).filter(
    (node) => json.nodes[node].name && (!joints.size || joints.has(node) || json.nodes[node].mesh === undefined),
  );
  candidates.forEach((node) => names.add(node));
  for (const prop of props) {
    const bone = findBone(json, names, candidates, prop.model.name, prop.bone!);
    for (const root of sourceOf(prop).roots) attachNode(json, root, bone);
    bones.push(bone);
  }
  json.scenes[json.scene ?? 0].nodes = roots;
  mergeClips(model, [...new Set([...(base ? [base.source] : []), ...parts.map(sourceOf)])], deciders);
  shareCopies(model);

  const boneNodes = new Set(bones.map((bone) => json.nodes[bone]));
  const fixed = fixedIndicesOf(unknownExtensions(json));
  prune(model, { removedNodes: new Set(aliases.keys()), keep, fixed });
  if (parts.length > 1) model.name = `${parts[0].model.name} and ${parts.length - 1} more`;
  model.bones = json.nodes.flatMap((node, index) => (boneNodes.has(node) ? [index] : []));
  return model;
}
