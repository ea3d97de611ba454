// Decides which of a file's nodes are bones that the skeleton already has.
import { NO_NODE } from '../../gltf/hierarchy';
import { IDENTITY, localMatrix, type Matrix, multiply, positionOf } from '../../gltf/matrices';
import { type Gltf, labelOf } from '../../gltf/model';
import { difference, distanceBetween, lengthOf, type Vector } from '../../gltf/vectors';
import type { RigSummary } from '../../report/summary';
import { best, cached, groupBy, groupSome, sum, unique } from '../../util/collections';
import { compareRig } from './compare';
import { findByName, plainName, quoteNodes, type Spelling, spellingsOf, stemOf } from './names';
import { findPlacement } from './placement';
import { changes, type Files, type Rig, RigError } from './rigs';

type Matches = Map<number, number>;

/** Blender gives the vertices that have no weights to a bone of this name, in each file anew. */
const NEUTRAL_BONE = /^neutral_bone([._]\d+)?$/;
/** A bone is in another's place within this share of its length. */
const SAME_PLACE = 0.25;

/** A skin that lists no more joints than this does not show what their names have in common. */
const FEW_JOINTS = 2;

/** The files' skeletons as one, joined file by file. */
export class Skeleton {
  /** For each node that is another file's node under another index: that node. */
  readonly aliases: Matches = new Map();
  /** What became of each file's bones. */
  readonly summaries: RigSummary[] = [];
  private readonly json: Gltf;
  private readonly nodes: number[] = [];
  /** The joints of every file, their matches, and all below them. */
  private readonly bones = new Set<number>();
  /** For each of `nodes`, its rest transform in the world of the first file. */
  private readonly places = new Map<number, Matrix>();
  private readonly humanBones = new Map<string, number>();

  constructor(
    private readonly files: Files,
    private readonly base: Rig,
  ) {
    this.json = files.model.json;
    this.add(base, new Map(), IDENTITY);
  }

  resolve(node: number): number {
    return this.aliases.get(node) ?? node;
  }

  /** Whether a node is a bone, and not one that holds bones. Where no file has a skin, only roots hold. */
  isBone(node: number): boolean {
    const { joints, parents } = this.files;
    return joints.size ? this.bones.has(this.resolve(node)) : parents[node] !== NO_NODE;
  }

  join(rig: Rig): void {
    const byHand = this.matchByHand(rig);
    const matches = new Map([...byHand].filter((pair): pair is [number, number] => pair[1] !== null));
    const open = this.named(rig.nodes).filter((node) => !byHand.has(node));
    const isHumanoid = this.matchHumanBones(rig, matches, open);
    const spellings = this.chooseSpellings(rig, open, matches);
    // Two avatars name their hair and skirt bones alike, however those differ.
    if (!isHumanoid) this.matchNames(open, spellings, matches).forEach((match, node) => matches.set(node, match));
    const placement = this.place(rig, matches);
    this.matchPlaces(rig, open, spellings, matches, placement);
    const anchors = this.checkHierarchy(rig, matches);
    this.matchHolders(rig, matches, anchors);
    this.add(rig, matches, placement);
  }

  private add(rig: Rig, matches: Matches, placement: Matrix): void {
    const { joints, parents, world } = this.files;
    matches.forEach((match, node) => this.aliases.set(node, match));
    for (const node of rig.nodes.filter((own) => !matches.has(own))) {
      this.nodes.push(node);
      this.places.set(node, multiply(placement, world[node]));
    }
    // A skin need not list the bones above its joints.
    const isPosed = (node: number): boolean => parents[node] !== NO_NODE && changes(this.files, node, 'rotation');
    for (const node of rig.nodes) if (joints.has(node) || isPosed(node)) this.bones.add(this.resolve(node));
    for (const node of this.nodes) if (this.bones.has(this.resolve(parents[node]))) this.bones.add(node);
    for (const [name, node] of rig.source.humanBones) cached(this.humanBones, name, () => this.resolve(node));
  }

  private nameOf(node: number): string {
    return labelOf(this.json.nodes[node], 'node', node);
  }

  private named(nodes: number[]): number[] {
    return nodes.filter((node) => this.json.nodes[node].name && !NEUTRAL_BONE.test(this.nameOf(node)));
  }

  private error({ source }: Rig, cause: string): RigError {
    return new RigError(`${source.name}: ${cause}.`, this.summaries);
  }

  /** Null keeps a bone the file's own. */
  private matchByHand(rig: Rig): Map<number, number | null> {
    const find = (among: number[], name: string, where: string): number => {
      const found = findByName(this.json, among, name);
      if (found.length === 1) return found[0];
      const fault = found.length ? `could be any of ${quoteNodes(this.json, found)}` : 'is no bone';
      throw this.error(rig, `"${name}", in its "bones", ${fault} in ${where}`);
    };
    const pairs = Object.entries(rig.source.bones ?? {}).map(([own, theirs]): [number, number | null] => [
      find(rig.nodes, own, 'this file'),
      theirs === null ? null : find(this.nodes, theirs, this.base.source.name),
    ]);
    const [twice] = [...groupSome(pairs, ([, match]) => match ?? undefined)].filter(([, own]) => own.length > 1);
    if (twice) throw this.error(rig, `its "bones" give several bones to "${this.nameOf(twice[0])}"`);
    return new Map(pairs);
  }

  private matchHumanBones({ source }: Rig, matches: Matches, open: number[]): boolean {
    const shared = [...source.humanBones].filter(([name]) => this.humanBones.has(name));
    for (const [name, node] of shared)
      if (open.includes(node) || !this.json.nodes[node].name) matches.set(node, this.humanBones.get(name)!);
    return shared.length > 0;
  }

  /** The matches that leave no doubt: a name, or else a spelling, that one node has on each side. */
  private matchNames(open: number[], spellings: Spelling[], known: Matches): Matches {
    const matches: Matches = new Map();
    const taken = new Set(known.values());
    // Undecorated, "spine.001" may be the other file's "spine", though that has a "spine.001" too.
    const isPlain = spellings.every((spell, side) =>
      [open, this.nodes][side].every((node) => spell(this.nameOf(node)) === plainName(this.nameOf(node))),
    );
    for (const [spellOwn, spellTheirs] of isPlain ? [[String, String], spellings] : [spellings]) {
      const free = this.named(this.nodes).filter((node) => !taken.has(node));
      const theirs = groupBy(free, (node) => spellTheirs(this.nameOf(node)));
      const left = open.filter((node) => !known.has(node) && !matches.has(node));
      for (const [name, own] of groupBy(left, (node) => spellOwn(this.nameOf(node)))) {
        const [match, ...rivals] = theirs.get(name) ?? [];
        if (match === undefined || rivals.length || own.length > 1) continue;
        matches.set(own[0], match);
        taken.add(match);
      }
    }
    return matches;
  }

  /** The ways to read the file's names and the skeleton's under which most bones match, and hang on the same parents. */
  private chooseSpellings(rig: Rig, open: number[], known: Matches): Spelling[] {
    const { joints, parents } = this.files;
    const [own, theirs] = [rig.nodes, this.nodes].map((nodes) => {
      const skinned = nodes.filter((node) => joints.has(node));
      const bones = skinned.length > FEW_JOINTS ? skinned : nodes.filter((node) => parents[node] !== NO_NODE);
      return spellingsOf(this.named(bones).map((node) => this.nameOf(node)));
    });
    const scoreOf = (spellings: Spelling[]): number => {
      const matches = this.matchNames(open, spellings, known);
      return sum(matches, ([node, match]) =>
        !matches.has(parents[node]) ? 1 : this.isAbove(matches.get(parents[node])!, match) ? 2 : -2,
      );
    };
    return best(
      own.flatMap((first) => theirs.map((second) => [first, second])),
      scoreOf,
    );
  }

  private place(rig: Rig, matches: Matches): Matrix {
    const restOf = (node: number): Matrix | undefined =>
      this.isSharedBone(node, matches) ? this.places.get(matches.get(node)!) : undefined;
    return findPlacement(compareRig(this.files, rig, restOf), false);
  }

  /** Settles what names leave in doubt. A bone matches one of a like name that is in its place, on the same parent. */
  private matchPlaces(rig: Rig, open: number[], spellings: Spelling[], matches: Matches, placement: Matrix): void {
    const { parents, world } = this.files;
    const taken = new Set(matches.values());
    const [spellOwn, spellTheirs] = spellings.map((spell) => (node: number) => spell(this.nameOf(node)));
    const byStem = groupBy(this.named(this.nodes), (node) => stemOf(spellTheirs(node)));
    const step = (node: number, placeOf: (own: number) => Matrix): Vector =>
      difference(positionOf(placeOf(node)), parents[node] === NO_NODE ? [0, 0, 0] : positionOf(placeOf(parents[node])));
    const isNear = (a: Vector, b: Vector): boolean => distanceBetween(a, b) <= SAME_PLACE * lengthOf(b);
    const isInPlace = (node: number, other: number): boolean =>
      isNear(
        step(node, (own) => multiply(placement, world[own])),
        step(other, (own) => this.places.get(this.resolve(own)) ?? world[own]),
      ) ||
      // On a limb that is posed otherwise.
      isNear(...([node, other].map((own) => positionOf(localMatrix(this.json.nodes[own]))) as [Vector, Vector]));

    for (const node of open.filter((own) => !matches.has(own))) {
      const parent = matches.get(parents[node]);
      const alike = (byStem.get(stemOf(spellOwn(node))) ?? []).filter((other) => !taken.has(other));
      const siblings = alike.filter((other) =>
        parent === undefined ? !this.hasBoneAbove(node, matches) : this.resolve(parents[other]) === parent,
      );
      const inPlace = siblings.filter((other) => isInPlace(node, other));
      const namesakes = (among: number[]): number[] => among.filter((other) => spellTheirs(other) === spellOwn(node));
      const lists = rig.source.humanBones.size
        ? [namesakes(inPlace)]
        : [namesakes(inPlace), inPlace, namesakes(siblings)];
      const [match] = lists.find(({ length }) => length === 1) ?? [];
      const doubts = lists.find(({ length }) => length > 1);
      if (match !== undefined) taken.add(matches.set(node, match).get(node)!);
      else if (doubts && rig.used.has(node)) {
        this.summarize(rig, matches, [node]);
        const advice = 'Rename it, or name its match in the "bones" of a recipe';
        throw this.error(
          rig,
          `its bone "${this.nameOf(node)}" could be any of ${quoteNodes(this.json, doubts)}. ${advice}`,
        );
      }
    }
  }

  private hasBoneAbove(node: number, matches: Matches): boolean {
    const { parents } = this.files;
    for (let at = parents[node]; at !== NO_NODE; at = parents[at]) if (this.isSharedBone(at, matches)) return true;
    return false;
  }

  /** Two rigs may share no more than the name of the node that holds them. */
  private isSharedBone(node: number, matches: Matches): boolean {
    return matches.has(node) && (this.files.joints.has(node) || this.isBone(matches.get(node)!));
  }

  private isAbove(ancestor: number, node: number): boolean {
    for (let at = node; at !== NO_NODE;) if ((at = this.resolve(this.files.parents[at])) === ancestor) return true;
    return false;
  }

  private summarize(rig: Rig, matches: Matches, unmatched: number[]): void {
    const { joints, parents } = this.files;
    const bones = new Set<number>();
    for (const node of rig.nodes)
      if (joints.has(node) || this.isSharedBone(node, matches) || bones.has(parents[node])) bones.add(node);
    const lost = new Set(unmatched);
    const placed = [...bones].filter((node) => !lost.has(node));
    this.summaries.push({
      file: rig.source.name,
      matched: placed.flatMap((node) =>
        matches.has(node) ? { bone: this.nameOf(node), match: this.nameOf(matches.get(node)!) } : [],
      ),
      grafted: placed.flatMap((node) => (matches.has(node) ? [] : this.nameOf(node))),
      unmatched: [...lost].map((node) => this.nameOf(node)),
    });
  }

  /** Refuses a file whose bones hang otherwise than the skeleton's. Returns the nearest shared bone above each node. */
  private checkHierarchy(rig: Rig, matches: Matches): Map<number, number | undefined> {
    const { parents, joints } = this.files;
    const isShared = (node: number): boolean => this.isSharedBone(node, matches);
    const anchors = new Map<number, number | undefined>();
    for (const node of rig.all) anchors.set(node, isShared(parents[node]) ? parents[node] : anchors.get(parents[node]));
    const anchored = rig.nodes.filter((node) => isShared(node) && anchors.get(node) !== undefined);

    const isAdrift = (node: number): boolean => !matches.has(node) && anchors.get(node) === undefined;
    const followed = this.named(rig.weighted);
    const driven = rig.weighted.length
      ? []
      : rig.nodes.filter((node) => this.files.tracks.has(node) && parents[node] !== NO_NODE);
    const faults: [number[], string][] = [
      [
        [followed, driven].find((nodes) => nodes.length && nodes.every(isAdrift) && this.bones.size) ?? [],
        'would have no place there',
      ],
      [
        anchored.filter((node) => !this.isAbove(matches.get(anchors.get(node)!)!, matches.get(node)!)),
        'would hang on other parents there',
      ],
      [
        unique(anchored.map((node) => parents[node])).filter((node) => !matches.has(node) && joints.has(node)),
        'would stand between bones of that skeleton',
      ],
    ];
    const [bones = [], fault] = faults.find(([nodes]) => nodes.length) ?? [];
    this.summarize(rig, matches, bones);
    if (!fault) return anchors;
    const subject = `Its ${bones.length > 1 ? 'bones' : 'bone'} ${quoteNodes(this.json, bones)}`;
    throw this.error(rig, `it was made for another rig than ${this.base.source.name}. ${subject} ${fault}`);
  }

  /** The nodes that hold the two skeletons are one, whatever they are called. */
  private matchHolders(rig: Rig, matches: Matches, anchors: Map<number, number | undefined>): void {
    const { parents, joints } = this.files;
    const taken = new Set(matches.values());
    const tops = rig.nodes.filter((node) => this.isSharedBone(node, matches) && anchors.get(node) === undefined);
    for (const top of tops) {
      let [own, theirs] = [parents[top], this.resolve(parents[matches.get(top)!])];
      // A root bone that only the skeleton has is not the file's armature.
      while (!joints.has(own) && this.bones.has(theirs) && !this.files.tracks.has(own))
        theirs = this.resolve(parents[theirs]);
      while (rig.nodes.includes(own) && theirs !== NO_NODE && !matches.has(own) && !taken.has(theirs)) {
        matches.set(own, theirs);
        taken.add(theirs);
        [own, theirs] = [parents[own], this.resolve(parents[theirs])];
      }
    }
  }
}
