// Joins the files' skeletons: match the bones, fit each file to one rest pose, convert it, and graft it on.
import { boundsOfPoints } from '../../gltf/bounds';
import { graft } from '../../gltf/graft';
import { addNode, descend, NO_NODE, parentsOf, sceneRoots, uniteRoots } from '../../gltf/hierarchy';
import { IDENTITY, nearlyEqual, positionOf } from '../../gltf/matrices';
import { type Gltf, type Model, modelError, type Skin } from '../../gltf/model';
import { difference, distanceBetween, type Vector } from '../../gltf/vectors';
import { quoteNames } from '../../report/phrases';
import type { RigSummary } from '../../report/summary';
import { max, sortBy, sum, unique } from '../../util/collections';
import { EXACT } from './compare';
import type { Source } from './concatenate';
import { convertRig, settleRestPose } from './convert';
import { type Fit, RestPose } from './fit';
import { Skeleton } from './match';
import { plainName, quoteNodes } from './names';
import { changes, type Files, readFiles, readRig, restsInFirstFrame, type Rig, RigError } from './rigs';

export interface JoinedSkeletons {
  /** Each node that is gone, and the bone that stands for it. */
  aliases: Map<number, number>;
  /** The bones that several files had. */
  bones: number[];
  /** For each bone whose rest pose the files disagree on, the one that decided. */
  deciders: Map<number, Source>;
  /** The file whose nodes the skeleton is made of. */
  base?: Source;
  summaries: RigSummary[];
  notes: string[];
}

/** glTF is in metres, so a figure outside these sizes is in another unit. */
const FIGURE_METRES = { least: 0.1, most: 20 };
/** A garment is bound to less than this share of a skeleton, both in number of bones and in their spread. */
const GARMENT_SHARE = 0.5;

function spreadOf({ world }: Files, nodes: number[]): number[] {
  const { min, max } = boundsOfPoints(nodes.map((node) => positionOf(world[node])));
  return difference(max, min);
}

/**
 * The file that gives the result its units, axes and pose comes first. That is the body, which is bound to most bones;
 * or a bare skeleton in its rest pose, where all the others are mere garments. A file in metres goes before either.
 */
function inOrderOfFit(files: Files, skeleton: Skeleton, rigs: Rig[]): Rig[] {
  const [base] = rigs;
  const shared = new Set([...skeleton.aliases].flat());
  const bonesOf = ({ nodes }: Rig): number[] => nodes.filter((node) => skeleton.isBone(node));
  const boundIn = ({ weighted }: Rig): number[] => weighted.filter((joint) => shared.has(joint));
  const reachOf = (nodes: number[]): number => sum(spreadOf(files, nodes), Number);
  const isGarment = (rig: Rig): boolean =>
    boundIn(rig).length < GARMENT_SHARE * bonesOf(base).length &&
    !(reachOf(rig.weighted) > GARMENT_SHARE * reachOf(bonesOf(rig)));
  const isInMetres = (rig: Rig): boolean => {
    const size = max(bonesOf(rig), (node) =>
      distanceBetween(...([node, rig.all[0]].map((own) => positionOf(files.world[own])) as [Vector, Vector])),
    );
    return size >= FIGURE_METRES.least && size <= FIGURE_METRES.most;
  };
  const leads = !base.weighted.length && rigs.every(isGarment) && !restsInFirstFrame(files, base);
  return sortBy(
    rigs,
    ({ source }) => Number(!source.isAvatar),
    (rig) => Number(!isInMetres(rig)),
    (rig) => (leads && rig === base ? -Infinity : -boundIn(rig).length),
  );
}

/** Says which files were resized or turned, since the wrong one may have led. */
function describeFits([{ rig: body }, ...others]: Fit[]): string[] {
  const converted = others.filter(({ placement }) => !nearlyEqual(IDENTITY, placement, EXACT));
  const names = quoteNames(converted.map(({ rig }) => rig.source.name));
  return names ? [`The size, axes and place of ${names} are converted to those of "${body.source.name}".`] : [];
}

/** A node above a file's bones that the skeleton lacks no longer moves them. */
function checkHolders(files: Files, skeleton: Skeleton, { source, nodes }: Rig): void {
  const { model, parents } = files;
  const holders = new Set<number>();
  for (const node of nodes.toReversed())
    if (skeleton.aliases.has(node) || holders.has(node)) holders.add(parents[node]);
  const isAnimated = (node: number): boolean =>
    ['translation', 'rotation', 'scale'].some((path) => changes(files, node, path));
  const lost = [...holders].filter((node) => node !== NO_NODE && !skeleton.aliases.has(node) && isAnimated(node));
  if (!lost.length) return;
  const cause = 'and the skeleton has no such node above its bones, so that motion would be lost';
  throw new RigError(`${source.name}: its clips move ${quoteNodes(model.json, lost)}, ${cause}.`, skeleton.summaries);
}

/** A joint of a part that is not on the skeleton, such as its own root bone, must not leave its skin with two roots. */
function rerootSkins(json: Gltf, files: Files, aliases: Map<number, number>, skins: Skin[]): void {
  const matches = new Set(aliases.values());
  const onSkeleton = new Set(descend(json, sceneRoots(json)).filter((node) => matches.has(node)));
  for (const node of onSkeleton) json.nodes[node].children?.forEach((child) => onSkeleton.add(child));
  for (const skin of skins) {
    const anchor = skin.joints.find((joint) => onSkeleton.has(joint));
    if (anchor === undefined) continue;
    if (!matches.has(skin.skeleton!)) delete skin.skeleton;
    const standIn = (joint: number): number =>
      addNode(json, { name: `${json.nodes[joint].name ?? 'root'}_part` }, anchor);
    skin.joints = skin.joints.map((joint) =>
      onSkeleton.has(joint) || files.weighted.has(joint) ? joint : standIn(joint),
    );
    if (skin.joints.some((joint) => files.weighted.has(joint) && !onSkeleton.has(joint))) {
      delete skin.skeleton;
      uniteRoots(json, parentsOf(json), skin.joints);
    }
  }
}

/** Clips from elsewhere find bones by name, so the body keeps its names; unless a skeleton's own file spells them alike. */
function nameAfter({ nodes }: Gltf, skeleton: Skeleton, body: Rig, base: Rig): void {
  for (const node of body.nodes) {
    const [{ name }, bone] = [nodes[node], nodes[skeleton.resolve(node)]];
    if (name && (base.weighted.length || plainName(name) !== plainName(bone.name ?? ''))) bone.name = name;
  }
}

/** The sources' roots must be in the scene. */
export function joinSkeletons(model: Model, sources: Source[]): JoinedSkeletons {
  const files = readFiles(model, sources);
  const found = sources.flatMap((source) => readRig(files, source) ?? []);
  // The skeleton is made of the file with most bones, and the others are matched to it.
  const rigs = sortBy(
    found,
    ({ source }) => Number(!source.isAvatar),
    ({ source }) => Number(!!source.bones),
    ({ nodes }) => -nodes.length,
    ({ weighted }) => (weighted.length ? -weighted.length : -Infinity),
  );
  const [base, ...others] = rigs;
  if (base?.source.bones)
    throw modelError(base.source, 'the other files are matched to this one, so "bones" belongs on them.');
  if (!others.length)
    return { aliases: new Map(), bones: [], deciders: new Map(), base: base?.source, summaries: [], notes: [] };

  const skeleton = new Skeleton(files, base);
  for (const rig of others) skeleton.join(rig);
  for (const rig of others) checkHolders(files, skeleton, rig);
  const pose = new RestPose(files, skeleton);
  const fits = inOrderOfFit(files, skeleton, rigs).map((rig) => pose.fit(rig));
  for (const fit of fits) convertRig(files, skeleton, pose, fit);
  const deciders = settleRestPose(files, skeleton, pose);

  nameAfter(model.json, skeleton, fits[0].rig, base);

  const { aliases, summaries } = skeleton;
  const baseNodes = new Set(base.nodes);
  const partSkins = model.json.skins.filter(({ joints }) => !baseNodes.has(joints[0]));
  graft(model, aliases);
  rerootSkins(model.json, files, aliases, partSkins);
  const bones = unique(aliases.values()).filter((node) => skeleton.isBone(node));
  return { aliases, bones, deciders, base: base.source, summaries, notes: describeFits(fits) };
}
