// The skeleton of each file, as that file has it.
import { keyValues, nodeTracks, restValue, type Track } from '../../gltf/animation';
import { readGeometry } from '../../gltf/geometry';
import { descend, type Hierarchy, readHierarchy } from '../../gltf/hierarchy';
import type { Matrix } from '../../gltf/matrices';
import type { Model, Node } from '../../gltf/model';
import { jointsOf } from '../../gltf/skins';
import type { RigSummary } from '../../report/summary';
import { jointWeights } from '../../scene/survey';
import { groupBy, unique } from '../../util/collections';
import { InputError } from '../../util/errors';
import type { Source } from './concatenate';
import { spellingsOf } from './names';

/** All the files in one model, each still with its own nodes. */
export interface Files extends Hierarchy {
  readonly model: Model;
  readonly joints: Set<number>;
  /** The joints that some vertex follows. */
  readonly weighted: Set<number>;
  /** The tracks of each node's transform. */
  readonly tracks: Map<number, Track[]>;
}

/** A file that has a skeleton: it has skins, bones that another file skins, or nothing but nodes and clips. */
export interface Rig {
  readonly source: Source;
  /** Each before its children. */
  readonly all: number[];
  /** Those of them that may be bones. */
  readonly nodes: number[];
  /** The joints that its vertices follow. */
  readonly weighted: number[];
  /** The nodes that carry some of what it draws, and all above them. */
  readonly used: Set<number>;
  readonly inverseBinds: Map<number, Matrix>;
}

function weightedJointsOf(model: Model, node: Node): number[] {
  const { mesh, skin } = node;
  if (mesh === undefined || skin === undefined || model.removed?.has(node)) return [];
  const { joints } = model.json.skins[skin];
  return model.json.meshes[mesh].primitives.flatMap((primitive) => {
    if (primitive.attributes.JOINTS_0 === undefined || primitive.attributes.POSITION === undefined) return [];
    const weights = jointWeights(readGeometry(model, primitive, mesh), joints.length);
    return joints.filter((_, place) => weights[place]);
  });
}

export function readFiles(model: Model, sources: Source[]): Files {
  const { json } = model;
  const hierarchy = readHierarchy(
    json,
    sources.flatMap(({ roots }) => roots),
  );
  const transformTracks = nodeTracks(json).filter(({ path }) => path !== 'weights');
  return {
    ...hierarchy,
    model,
    joints: new Set(json.skins.flatMap((skin) => skin.joints)),
    weighted: new Set(hierarchy.order.flatMap((node) => weightedJointsOf(model, json.nodes[node]))),
    tracks: groupBy(transformTracks, ({ node }) => node),
  };
}

/** Whether the nodes hold a bare node and its child that are named like a joint and its child. One name could be chance. */
function repeatsJoints({ model, joints }: Files, candidates: number[]): boolean {
  const { nodes } = model.json;
  const linksOf = (all: number[]): Set<string>[] => {
    const named = new Set(all.filter((node) => nodes[node].name));
    const links = [...named].flatMap((parent) =>
      (nodes[parent].children ?? []).flatMap((child) => (named.has(child) ? [[parent, child]] : [])),
    );
    return spellingsOf([...named].map((node) => nodes[node].name!)).map(
      (spell) => new Set(links.map((link) => JSON.stringify(link.map((node) => spell(nodes[node].name!))))),
    );
  };
  const skinned = linksOf([...joints]);
  const own = linksOf(candidates.filter((node) => nodes[node].mesh === undefined));
  return own.some((links) => [...links].some((link) => skinned.some((theirs) => theirs.has(link))));
}

export function readRig(files: Files, source: Source): Rig | undefined {
  const { model, parents, joints } = files;
  const { json } = model;
  const all = descend(json, source.roots);
  const hasMesh = (node: number): boolean => json.nodes[node].mesh !== undefined;
  const hasJoints = all.some((node) => joints.has(node));
  if (!hasJoints && all.some(hasMesh) && !repeatsJoints(files, all)) return undefined;
  const nodes = all.filter((node) => joints.has(node) || (!hasMesh(node) && json.nodes[node].camera === undefined));
  if (!hasJoints && nodes.length < 2) return undefined;

  const weighted = all.filter((node) => files.weighted.has(node));
  const used = new Set([...weighted, ...all.filter((node) => hasMesh(node) && json.nodes[node].skin === undefined)]);
  for (const node of all.toReversed()) if (used.has(node)) used.add(parents[node]);
  const skins = unique(all.flatMap((node) => json.nodes[node].skin ?? []));
  const binds = skins.flatMap((skin) => jointsOf(model, skin));
  const inverseBinds = new Map(binds.map(({ node, inverseBind }) => [node, inverseBind]));
  return { source, all, nodes, weighted, used, inverseBinds };
}

/** Keys that were sampled from one value agree this well. */
const SAME_VALUE = 1e-3;

function isAtRest(node: Node, path: string, value: number[]): boolean {
  const rest = restValue(node, path);
  const gapAt = (sign: number): number => Math.hypot(...rest.map((part, i) => part - sign * value[i]));
  return Math.min(gapAt(1), gapAt(path === 'rotation' ? -1 : 1)) <= SAME_VALUE * Math.hypot(...rest);
}

/** Whether some clip takes a node's translation, rotation or scale from its rest value. */
export function changes({ model, tracks }: Files, node: number, path: string): boolean {
  const own = tracks.get(node)?.filter((track) => track.path === path) ?? [];
  return own.some((track) => keyValues(model, track).some((value) => !isAtRest(model.json.nodes[node], path, value)));
}

/** Exporters save a file of clips as it stands in a clip's first frame, which is then no rest pose at all. */
export function restsInFirstFrame({ model, tracks }: Files, { nodes, weighted }: Rig): boolean {
  const clips = groupBy(weighted.length ? [] : nodes.flatMap((node) => tracks.get(node) ?? []), ({ clip }) => clip);
  return [...clips.values()].some((own) =>
    own.every((track) => isAtRest(model.json.nodes[track.node], track.path, keyValues(model, track)[0])),
  );
}

/** A file's skeleton does not fit the others'. `rigs` says how far the bones were matched. */
export class RigError extends InputError {
  constructor(
    message: string,
    readonly rigs: RigSummary[],
  ) {
    super(message);
  }
}
