import { determinant, IDENTITY, invert, keepsAngles, type Matrix, multiply, nearlyEqual } from '../../gltf/matrices';
import { type Joint, jointsOf } from '../../gltf/skins';
import type { Survey } from '../../scene/survey';
import { cached, sortBy, varies } from '../../util/collections';
import { isOnOneNode, isSkinned, type Part, type Parts } from '../constraints/parts';
import type { Binding, MergedSkin } from './types';

/** Byte-sized joint indices, and what the most limited engines allow. */
export const MOST_JOINTS = 256;
/** A source skin that has more already needs an engine that takes 16-bit indices. */
const MOST_SHORT_JOINTS = 2 ** 16;
/** Inverse bind matrices that went through 32-bit products agree about this well. */
const SAME_BIND = 2e-5;
/** Scale this even turns normals by far less than a degree. */
const EVEN_SCALE = 1e-3;

/** Only these may be baked into skinned vertices: a shader turns normals with the plain matrix. */
const isUpright = (matrix: Matrix | undefined): matrix is Matrix =>
  !!matrix && determinant(matrix) > 0 && keepsAngles(matrix, EVEN_SCALE);

/**
 * Gathers parts into one skin. Every joint of their skins is in it, since an unweighted one is still a socket and a
 * name in clips. Skins often differ by one transform of the whole mesh, which is baked into its vertices. Only where
 * two parts still follow one joint under different inverse bind matrices is it listed twice.
 */
class SkinBuilder implements MergedSkin {
  readonly joints: Joint[] = [];
  readonly bindings = new Map<Part, Binding>();
  /** For each node, its places in `joints`. */
  private readonly places = new Map<number, number[]>();
  /** The places that some vertex follows. The inverse bind matrix of any other may still change. */
  private readonly followed = new Set<number>();
  private readonly skins = new Map<number, { matrix: Matrix; joints: Joint[] }>();
  private readonly entered = new Set<Joint[]>();
  /** From the merged mesh's space to the world, at rest. */
  private bindShape = IDENTITY;
  private limit = MOST_JOINTS;

  constructor(private readonly survey: Survey) {}

  private boneOf(node: number): number {
    return this.survey.scene.twins.get(node) ?? node;
  }

  private restMatrix({ node, inverseBind }: Joint): Matrix {
    return multiply(this.survey.scene.world[node] ?? IDENTITY, inverseBind);
  }

  private jointAt(node: number): Joint | undefined {
    return this.joints[this.places.get(node)?.[0] ?? -1];
  }

  /** A skin's joints in the merged mesh's space, and the transform that takes its vertices there. */
  private reconcile(skin: number, used: number[]): { matrix: Matrix; joints: Joint[] } {
    const own = jointsOf(this.survey.model, skin).map((joint) => ({ ...joint, node: this.boneOf(joint.node) }));
    // Exporters leave any matrix on a joint that no vertex follows.
    const followed = used.length ? used.map((joint) => own[joint]) : own;
    if (!this.joints.length && isUpright(this.restMatrix(followed[0]))) this.bindShape = this.restMatrix(followed[0]);
    const isFollowed = ({ node }: Joint): boolean => this.followed.has(this.places.get(node)?.[0] ?? -1);
    const shared = followed.find(isFollowed) ?? followed.find(({ node }) => this.places.has(node));
    const inverse = invert(shared ? this.jointAt(shared.node)!.inverseBind : this.bindShape);
    const change = inverse && multiply(inverse, shared?.inverseBind ?? this.restMatrix(followed[0]));
    const matrix = isUpright(change) && !nearlyEqual(IDENTITY, change) ? change : IDENTITY;
    const undo = matrix === IDENTITY ? IDENTITY : invert(matrix)!;
    return { matrix, joints: own.map(({ node, inverseBind }) => ({ node, inverseBind: multiply(inverseBind, undo) })) };
  }

  /** The joint that carries a rigid part. */
  private carrier(node: number): Joint {
    const known = this.jointAt(node);
    if (known && isUpright(this.restMatrix(known))) return known;
    return { node, inverseBind: multiply(invert(this.survey.scene.world[node])!, this.bindShape) };
  }

  /** A place that serves a joint as it is, or can be made to. */
  private placeOf({ node, inverseBind }: Joint): number | undefined {
    const serves = (place: number): boolean =>
      !this.followed.has(place) || nearlyEqual(this.joints[place].inverseBind, inverseBind, SAME_BIND);
    return this.places.get(node)?.find(serves);
  }

  private append(joint: Joint): number {
    cached(this.places, joint.node, () => []).push(this.joints.length);
    return this.joints.push(joint) - 1;
  }

  private follow(joint: Joint): number {
    const place = this.placeOf(joint) ?? this.append(joint);
    if (!this.followed.has(place)) this.joints[place] = joint;
    this.followed.add(place);
    return place;
  }

  /** Adds a part, unless its joints would take the skin past its limit. */
  tryAdd(part: Part): boolean {
    const { draw, frame, matrix } = part;
    const used = isSkinned(part) ? this.survey.weightedJoints(draw) : [];
    const skin = isSkinned(part) ? cached(this.skins, draw.skin!, () => this.reconcile(draw.skin!, used)) : undefined;
    const needed = skin ? used.map((joint) => skin.joints[joint]) : [this.carrier(this.boneOf(frame))];
    const listed = skin && this.entered.has(skin.joints) ? [] : (skin?.joints ?? needed);
    const unlisted = listed.filter(({ node }) => !this.places.has(node));
    const twice = needed.filter((joint) => this.places.has(joint.node) && this.placeOf(joint) === undefined);
    const limit = skin && skin.joints.length > MOST_JOINTS ? MOST_SHORT_JOINTS : this.limit;
    const added = unlisted.length + twice.length;
    const isOutOfReach = needed.some((joint) => this.placeOf(joint)! >= MOST_SHORT_JOINTS);
    if (this.joints.length && (isOutOfReach || (added && this.joints.length + added > limit))) return false;

    this.limit = limit;
    this.entered.add(skin?.joints ?? needed);
    for (const joint of unlisted) this.append(joint);
    const places = needed.map((joint) => this.follow(joint));
    const joints = new Array<number>(skin?.joints.length ?? 0).fill(0);
    used.forEach((joint, i) => (joints[joint] = places[i]));
    const rigid = (): Binding => ({ matrix: multiply(invert(needed[0].inverseBind)!, matrix), joints: places[0] });
    this.bindings.set(part, skin ? { matrix: skin.matrix, joints } : rigid());
    return true;
  }
}

function needsSkin(parts: Parts): boolean {
  return !isOnOneNode(parts) && (parts.some(isSkinned) || varies(parts, ({ frame }) => frame));
}

/** A part is offered to this many of the latest skins, which keeps the work linear. */
const OPEN_SKINS = 4;

/** Gives parts that can be one draw only as a skinned mesh their skin, and starts another at the joint limit. */
export function splitByJoints(survey: Survey, parts: Parts): { parts: Parts; skin?: MergedSkin }[] {
  if (!needsSkin(parts)) return [{ parts }];
  const skins: SkinBuilder[] = [];
  // The longest skin sets the order of the joints and the bind pose. Rigid parts follow those.
  const lengthOf = ({ draw }: Part): number => survey.model.json.skins[draw.skin ?? -1]?.joints.length ?? 0;
  for (const part of sortBy(parts, (candidate) => -lengthOf(candidate))) {
    if (skins.slice(-OPEN_SKINS).some((skin) => skin.tryAdd(part))) continue;
    skins.push(new SkinBuilder(survey));
    skins.at(-1)!.tryAdd(part);
  }
  return skins.map(({ joints, bindings }) => {
    const own = [...bindings.keys()];
    return { parts: own, skin: needsSkin(own) ? { joints, bindings } : undefined };
  });
}
