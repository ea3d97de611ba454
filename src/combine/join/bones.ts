import { InputError } from '../../gltf/errors';
import { readGeometry } from '../../gltf/geometry';
import { descend, NO_NODE } from '../../gltf/hierarchy';
import { labelOf, type Gltf, type Model } from '../../gltf/model';
import { jointWeights } from '../../scene/survey';
import { cached } from '../../util/collections';
import type { Source } from './concatenate';

/** "mixamorig:Hips", "mixamorig1_Hips", "Armature|Hips" and "hips" are one bone. */
function bareName(name: string): string {
  return name
    .replace(/^.*[:|]/, '')
    .replace(/^mixamorig\d*_?/i, '')
    .toLowerCase();
}

export function quoteNodes({ nodes }: Gltf, indices: number[]): string {
  const names = indices.slice(0, 8).map((node) => `"${labelOf(nodes[node], 'node', node)}"`);
  return names.join(', ') + (indices.length > names.length ? ` and ${indices.length - names.length} more` : '');
}

/** Finds nodes by name: those of exactly that name or, failing any, those of the same bare name. */
export class NameIndex {
  private readonly exact = new Map<string, number[]>();
  private readonly bare = new Map<string, number[]>();

  constructor(private readonly json: Gltf) {}

  add(node: number): void {
    const name = this.json.nodes[node].name;
    if (!name) return;
    cached(this.exact, name, () => []).push(node);
    cached(this.bare, bareName(name), () => []).push(node);
  }

  find(name: string | undefined): number[] {
    return name ? (this.exact.get(name) ?? this.bare.get(bareName(name)) ?? []) : [];
  }
}

/** A file that has a skeleton: it has skins, bones that another file skins, or nothing but nodes and clips. */
export interface Rigged {
  source: Source;
  /** The nodes that may be bones, each before its children. */
  nodes: number[];
  /** The total vertex weight on each joint. */
  weights: Map<number, number>;
}

/** Whether the nodes hold a bare node and its child that are named like a joint and its child. One name could be chance. */
function repeatsJoints({ nodes }: Gltf, candidates: number[], joints: Set<number>): boolean {
  const linksOf = (parents: number[], isBone: (node: number) => boolean): string[] => {
    const isNamedBone = (node: number): boolean => isBone(node) && !!nodes[node].name;
    return parents
      .filter(isNamedBone)
      .flatMap((parent) =>
        (nodes[parent].children ?? [])
          .filter(isNamedBone)
          .map((child) => JSON.stringify([parent, child].map((node) => bareName(nodes[node].name!)))),
      );
  };
  const skinned = new Set(linksOf([...joints], (node) => joints.has(node)));
  return linksOf(candidates, (node) => nodes[node].mesh === undefined).some((link) => skinned.has(link));
}

export function readRigged(model: Model, source: Source, joints: Set<number>): Rigged | undefined {
  const { json } = model;
  const all = descend(json, source.roots);
  if (
    !all.some((node) => joints.has(node)) &&
    all.some((node) => json.nodes[node].mesh !== undefined) &&
    !repeatsJoints(json, all, joints)
  )
    return undefined;
  const weights = new Map<number, number>();
  for (const { mesh, skin } of all.map((node) => json.nodes[node])) {
    if (mesh === undefined || skin === undefined) continue;
    for (const primitive of json.meshes[mesh].primitives) {
      if (primitive.attributes.JOINTS_0 === undefined || primitive.attributes.POSITION === undefined) continue;
      jointWeights(readGeometry(model, primitive, mesh), 0).forEach((weight, place) => {
        const joint = json.skins[skin].joints[place];
        if (weight && joint !== undefined) weights.set(joint, (weights.get(joint) ?? 0) + weight);
      });
    }
  }
  return {
    source,
    weights,
    nodes: all.filter(
      (node) => joints.has(node) || (json.nodes[node].mesh === undefined && json.nodes[node].camera === undefined),
    ),
  };
}

/** Joins the files' skeletons into one, file by file. */
export class Skeleton {
  /** For each node that is another file's node under another index: that node. */
  readonly aliases = new Map<number, number>();
  readonly names: NameIndex;

  constructor(
    private readonly json: Gltf,
    private readonly parents: Int32Array,
    private readonly joints: Set<number>,
    private readonly base: Rigged,
  ) {
    this.names = new NameIndex(json);
    base.nodes.forEach((node) => this.names.add(node));
  }

  resolve(node: number): number {
    return this.aliases.get(node) ?? node;
  }

  private isAbove(ancestor: number, node: number): boolean {
    for (let at = node; at !== NO_NODE;) if ((at = this.resolve(this.parents[at])) === ancestor) return true;
    return false;
  }

  private refuse({ source }: Rigged, bones: number[], fault: string): InputError {
    return new InputError(
      `${source.name}: it was made for another rig than ${this.base.source.name}. Its ${bones.length > 1 ? 'bones' : 'bone'} ${quoteNodes(this.json, bones)} ${fault}.`,
    );
  }

  private matchNames(part: Rigged): Map<number, number> {
    const matches = new Map<number, number>();
    const taken = new Set<number>();
    const isExact = (node: number): boolean =>
      this.json.nodes[this.names.find(this.json.nodes[node].name)[0]]?.name === this.json.nodes[node].name;
    for (const node of [...part.nodes.filter(isExact), ...part.nodes.filter((other) => !isExact(other))]) {
      const named = this.names.find(this.json.nodes[node].name).filter((candidate) => !taken.has(candidate));
      const candidates =
        named.length > 1
          ? named.filter((candidate) => this.resolve(this.parents[candidate]) === matches.get(this.parents[node]))
          : named;
      if (candidates.length === 1) taken.add(matches.set(node, candidates[0]).get(node)!);
      else if (named.length && part.weights.has(node)) {
        throw new InputError(
          `${part.source.name}: its bone ${quoteNodes(this.json, [node])} could be any of ${quoteNodes(this.json, named)}. Rename it to one of them.`,
        );
      }
    }
    return matches;
  }

  /** Matches a part's bones by name, and checks that the two hierarchies agree. */
  join(part: Rigged): void {
    const { parents, joints } = this;
    const matches = this.matchNames(part);
    // Two rigs may share no more than the name of the node that holds them.
    const isBone = (node: number): boolean =>
      matches.has(node) && (joints.has(node) || joints.has(matches.get(node)!) || matches.has(parents[node]));
    const anchors = new Map<number, number | undefined>();
    for (const node of descend(this.json, part.source.roots))
      anchors.set(node, isBone(parents[node]) ? parents[node] : anchors.get(parents[node]));
    const bones = part.nodes.filter(isBone);
    const strays = [...part.weights.keys()].filter((joint) => !isBone(joint) && anchors.get(joint) === undefined);
    if (strays.length) throw this.refuse(part, strays, `${strays.length > 1 ? 'are' : 'is'} not in that skeleton`);
    const anchored = bones.filter((bone) => anchors.get(bone) !== undefined);
    const misplaced = anchored.filter((bone) => !this.isAbove(matches.get(anchors.get(bone)!)!, matches.get(bone)!));
    const inserted = anchored
      .map((bone) => parents[bone])
      .filter((parent) => !matches.has(parent) && joints.has(parent));
    if (misplaced.length) throw this.refuse(part, misplaced, 'would hang on other parents there');
    if (inserted.length) throw this.refuse(part, [...new Set(inserted)], 'would stand between bones of that skeleton');
    // The nodes that hold the two skeletons are one, whatever they are called.
    for (const top of bones.filter((bone) => anchors.get(bone) === undefined)) {
      const taken = new Set(matches.values());
      for (
        let [own, theirs] = [parents[top], parents[matches.get(top)!]];
        own !== NO_NODE && theirs !== NO_NODE;
        [own, theirs] = [parents[own], parents[theirs]]
      ) {
        if (matches.has(own) || taken.has(this.resolve(theirs)) || !part.nodes.includes(own)) break;
        matches.set(own, this.resolve(theirs));
      }
    }
    matches.forEach((target, node) => this.aliases.set(node, target));
    for (const node of part.nodes) if (!matches.has(node)) this.names.add(node);
  }
}
