// Gives the joined skeleton its rest pose, and finds for each file's bones the frames in which they are its bones.
//
// For a node with the world transform W in its file, the skeleton's has   placement * W * frame   in the same pose.
import { descend, NO_NODE } from '../../gltf/hierarchy';
import {
  IDENTITY,
  invert,
  localMatrix,
  type Matrix,
  meanScaleOf,
  multiply,
  nearlyEqual,
  positionOf,
  relativeTo,
  scaling,
  transformVector,
  withoutPosition,
  withPosition,
} from '../../gltf/matrices';
import { labelOf } from '../../gltf/model';
import { angleBetween, distanceBetween, rotationOnto, turnBetween, type Vector } from '../../gltf/vectors';
import { groupBy, sortBy, unique } from '../../util/collections';
import { compareRig, type Comparison, EXACT, linkOf, type SharedBone } from './compare';
import type { Skeleton } from './match';
import { listSome } from './names';
import { findPlacement, SAME_FIGURE } from './placement';
import { type Files, restsInFirstFrame, type Rig, RigError } from './rigs';

/** A bone of the joined skeleton. */
export interface Rest {
  world: Matrix;
  /** The file that decided it, and that file's node. */
  rig: Rig;
  node: number;
  /** Exporters leave a bone anywhere in a file that does not use it, so the first file that does may still move it. */
  isSettled: boolean;
  inverseBind?: Matrix;
}

export interface Fit {
  readonly rig: Rig;
  readonly placement: Matrix;
  /** For each of its nodes, the skeleton's node as seen from that node. */
  readonly frames: Map<number, Matrix>;
}

/** Where a pose turns a bone by less than this besides aiming it, the turn is part of the pose, and not another roll. */
const MOST_TWIST = Math.PI / 4;

/** Puts a bone in the skeleton's pose. `carried` is where its parent's pose has taken it. */
type Poser = (node: number, carried: Matrix, rest: Matrix) => Matrix;

const withAxesOf = (rest: Matrix, own: Matrix): Matrix =>
  withPosition(multiply(rest, scaling(meanScaleOf(own) / meanScaleOf(rest) || 1)), positionOf(own));

/** Whether the two differ in pose alone, as in A against T: each bone then has the same axes in both. */
function differsInPoseAlone({ links, slack, pointsAlike }: Comparison, placement: Matrix): boolean {
  const isAimedElsewhere = (bone: SharedBone): boolean =>
    angleBetween(transformVector(placement, linkOf(bone, 'own')), linkOf(bone, 'rest')) > slack;
  const posed = new Set(links.filter(isAimedElsewhere).map(({ parent }) => parent));
  const isPosed = (bone?: SharedBone): boolean => !!bone && (posed.has(bone) || isPosed(bone.parent));
  const isRolled = ({ own, rest }: SharedBone): boolean => turnBetween(multiply(placement, own), rest) > 2 * slack;
  return pointsAlike && posed.size > 0 && !links.some(({ parent }) => !isPosed(parent) && isRolled(parent!));
}

function poserOf(comparison: Comparison, placement: Matrix, isInFirstFrame: boolean): Poser {
  const linksOf = groupBy(comparison.links, ({ parent }) => parent!.node);
  const hasSameAxes = differsInPoseAlone(comparison, placement);
  return (node, carried, rest) => {
    if (hasSameAxes && isInFirstFrame) return withAxesOf(rest, carried);
    const links = linksOf.get(node) ?? [];
    const fromOwn = (link: SharedBone): Vector =>
      transformVector(multiply(carried, invert(link.parent!.own) ?? IDENTITY), linkOf(link, 'own'));
    const [aims, wanted] = [links.map(fromOwn), links.map((link) => linkOf(link, 'rest'))];
    const isAimed = aims.every((aim, i) => angleBetween(aim, wanted[i]) <= comparison.slack);
    const aimed = isAimed ? carried : withPosition(multiply(rotationOnto(aims, wanted), carried), positionOf(carried));
    return hasSameAxes && turnBetween(aimed, rest) < MOST_TWIST ? withAxesOf(rest, carried) : aimed;
  };
}

/** Takes in the files one by one. The first gives the skeleton its units, its axes and its pose. */
export class RestPose {
  readonly rests = new Map<number, Rest>();
  private first?: Rig;

  constructor(
    private readonly files: Files,
    private readonly skeleton: Skeleton,
  ) {}

  restOf(node: number): Rest | undefined {
    return this.rests.get(this.skeleton.resolve(node));
  }

  fit(rig: Rig): Fit {
    const { files, skeleton } = this;
    this.first ??= rig;
    const comparison = compareRig(files, rig, (node) => (skeleton.isBone(node) ? this.restOf(node)?.world : undefined));
    const isInFirstFrame = comparison.pointsAlike && restsInFirstFrame(files, rig);
    const placement = findPlacement(comparison, isInFirstFrame, this.holdersOf(comparison));
    const shared = new Map(comparison.bones.map((bone) => [bone.node, bone]));
    const isBoundAlike = this.isBoundAlike(rig, comparison);
    // A file of clips may have no rest pose at all.
    const hasNoPose =
      !rig.weighted.length && comparison.bones.every(({ parent, own }) => !parent || nearlyEqual(parent.own, own));
    const pose: Poser = hasNoPose
      ? (_, own, rest) => withAxesOf(rest, own)
      : poserOf(comparison, placement, isInFirstFrame);

    const frames = new Map<number, Matrix>();
    const placed = new Map<number, Matrix>();
    const gaps = new Map<number, number>();
    for (const node of rig.all) {
      const parent = files.parents[node];
      const carried = multiply(placed.get(parent) ?? placement, localMatrix(files.model.json.nodes[node]));
      const rest = this.restOf(node) ?? this.addRest(rig, node, carried, frames.get(parent) ?? invert(placement)!);
      const bone = shared.get(node);
      let posed = !bone ? carried : isBoundAlike ? rest.world : pose(node, carried, rest.world);
      if (bone && !rig.used.has(node) && (bone.travels || !bone.parent))
        posed = withPosition(posed, positionOf(rest.world));
      let frame = relativeTo(posed, rest.world);
      const gap = distanceBetween(positionOf(carried), positionOf(rest.world));
      if (bone && rig.used.has(node) && !rest.isSettled) {
        // A skeleton's own file keeps its pose, wherever that fits.
        if (rest.rig.weighted.length || rest.rig !== this.first || gap > SAME_FIGURE * comparison.size) {
          [posed, frame] = [carried, withoutPosition(frame)];
          this.moveRest(rest, { world: multiply(carried, frame), rig, node });
        }
        rest.isSettled = true;
      } else if (bone && !isBoundAlike && this.showsGap(rig, bone, comparison)) gaps.set(node, gap);
      placed.set(node, posed);
      frames.set(node, frame);
      if (rig.inverseBinds.has(node)) rest.inverseBind ??= relativeTo(frame, rig.inverseBinds.get(node)!);
    }
    this.checkGaps(rig, gaps, comparison.size);
    return { rig, placement, frames };
  }

  /** A bone that only this file has takes the skeleton's unit. Any other node stays as it is, for what is on it. */
  private addRest(rig: Rig, node: number, carried: Matrix, parentFrame: Matrix): Rest {
    const unit = this.skeleton.isBone(node) && rig.nodes.includes(node) ? meanScaleOf(parentFrame) : 1;
    const world = Math.abs(unit - 1) > EXACT ? multiply(carried, scaling(unit)) : carried;
    const rest = { world, rig, node, isSettled: rig.used.has(node) || !!rig.source.isAvatar };
    this.rests.set(this.skeleton.resolve(node), rest);
    return rest;
  }

  /** The bones below it are not settled either, and go along. */
  private moveRest(rest: Rest, to: Pick<Rest, 'world' | 'rig' | 'node'>): void {
    if (nearlyEqual(rest.world, to.world)) return;
    const shift = multiply(to.world, invert(rest.world) ?? IDENTITY);
    const { json } = this.files.model;
    const below = descend(json, [rest.node, this.skeleton.resolve(rest.node)]).map((node) => this.restOf(node));
    for (const moved of unique(below)) if (moved) moved.world = multiply(shift, moved.world);
    Object.assign(rest, to);
  }

  private holdersOf({ bones: [top] }: Comparison): Matrix[] | undefined {
    const holder = top ? this.files.parents[top.node] : NO_NODE;
    const rest = this.restOf(holder);
    return rest && [this.files.world[holder], rest.world];
  }

  /** Files with the same inverse bind matrices have the same bones, however each was posed when it was saved. */
  private isBoundAlike({ used, inverseBinds }: Rig, { bones }: Comparison): boolean {
    const pairs = bones.map(({ node }) => [used.has(node) && inverseBinds.get(node), this.restOf(node)!.inverseBind]);
    const bound = pairs.filter((pair): pair is Matrix[] => pair.every(Boolean));
    return bound.length > 0 && bound.every(([own, theirs]) => nearlyEqual(own, theirs, EXACT / 10));
  }

  /** Vertices would turn about another point, or a track would stretch the body to the file's proportions. */
  private showsGap(rig: Rig, { node, parent, travels }: SharedBone, { isOtherFigure }: Comparison): boolean {
    const { weighted, tracks } = this.files;
    if (weighted.has(node) || (isOtherFigure && rig.weighted.length)) return true;
    const isHeld = !!parent && !travels && !!tracks.get(node)?.some(({ path }) => path === 'translation');
    const rest = this.restOf(node)!;
    return isHeld && !rig.weighted.length && rest.rig.used.has(rest.node);
  }

  private checkGaps(rig: Rig, gaps: Map<number, number>, size: number): void {
    const far = sortBy(gaps, ([, gap]) => -gap).filter(([, gap]) => gap > SAME_FIGURE * size);
    if (!far.length) return;
    const { nodes } = this.files.model.json;
    const list = listSome(
      far.map(([node, gap]) => `"${labelOf(nodes[node], 'node', node)}" ${Number(gap.toPrecision(2))} m`),
    );
    const other = this.restOf(far[0][0])!.rig.source.name;
    const message = `${rig.source.name}: it was made for another body than ${other}. In one pose and unit, their bones are this far apart: ${list}.`;
    throw new RigError(message, this.skeleton.summaries);
  }
}
