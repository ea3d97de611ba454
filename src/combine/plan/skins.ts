import { readFloats } from '../../gltf/accessors';
import { determinant, IDENTITY, invert, keepsAngles, multiply, nearlyEqual, type Matrix } from '../../gltf/matrices';
import type { Model } from '../../gltf/model';
import type { Survey } from '../../scene/survey';
import { cached, sortBy, varies } from '../../util/collections';
import { isOnOneNode, isSkinned, type Part, type Parts } from '../constraints/parts';
import type { Binding, Joint, MergedSkin } from './types';

/** Byte-sized joint indices, and what the most limited engines allow. */
export const MOST_JOINTS = 256;
/** Inverse bind matrices that went through 32-bit products agree about this well. */
const SAME_BIND = 2e-5;
/** Scale this even turns normals by far less than a degree. */
const EVEN_SCALE = 1e-3;

export function jointsOf(model: Model, skin: number): Joint[] {
  const { joints, inverseBindMatrices } = model.json.skins[skin];
  const values = inverseBindMatrices === undefined ? undefined : readFloats(model, inverseBindMatrices);
  return joints.map((node, i) => ({
    node,
    inverseBind: values ? Array.from(values.subarray(16 * i, 16 * i + 16)) : IDENTITY,
  }));
}

/** Only these may be baked into skinned vertices: a shader turns normals with the plain matrix. */
const isUpright = (matrix: Matrix | undefined): matrix is Matrix =>
  !!matrix && determinant(matrix) > 0 && keepsAngles(matrix, EVEN_SCALE);

/**
 * Gathers parts into one skin. Skins often differ by one transform of the whole mesh, which is baked into its
 * vertices. Where a joint still needs a second inverse bind matrix, it is listed twice.
 */
class SkinBuilder implements MergedSkin {
  readonly joints: Joint[] = [];
  readonly bindings = new Map<Part, Binding>();
  private readonly places = new Map<number, number[]>();
  /** An inverse bind matrix for each joint seen, used or not, in the merged mesh's space. */
  private readonly known = new Map<number, Matrix>();
  private readonly skins = new Map<number, { matrix: Matrix; joints: Joint[] }>();
  /** From the merged mesh's space to the world, at rest. */
  private bindShape = IDENTITY;
  private limit = MOST_JOINTS;

  constructor(private readonly survey: Survey) {}

  private restMatrix({ node, inverseBind }: Joint): Matrix {
    return multiply(this.survey.scene.world[node] ?? IDENTITY, inverseBind);
  }

  private enterSkin(skin: number): { matrix: Matrix; joints: Joint[] } {
    const own = jointsOf(this.survey.model, skin);
    if (!this.known.size && isUpright(this.restMatrix(own[0]))) this.bindShape = this.restMatrix(own[0]);
    const shared = own.find(({ node }) => this.known.has(node));
    const [theirs, ours] = shared
      ? [shared.inverseBind, this.known.get(shared.node)!]
      : [this.restMatrix(own[0]), this.bindShape];
    const inverse = invert(ours);
    const change = inverse && multiply(inverse, theirs);
    const matrix = isUpright(change) && !nearlyEqual(IDENTITY, change) ? change : IDENTITY;
    const undo = matrix === IDENTITY ? IDENTITY : invert(matrix)!;
    const joints = own.map(({ node, inverseBind }) => ({ node, inverseBind: multiply(inverseBind, undo) }));
    for (const { node, inverseBind } of joints) if (!this.known.has(node)) this.known.set(node, inverseBind);
    return { matrix, joints };
  }

  private carrier(node: number): Joint {
    const known = this.known.get(node);
    if (known && isUpright(this.restMatrix({ node, inverseBind: known }))) return { node, inverseBind: known };
    return { node, inverseBind: multiply(invert(this.survey.scene.world[node])!, this.bindShape) };
  }

  private placeOf({ node, inverseBind }: Joint): number | undefined {
    return this.places.get(node)?.find((place) => nearlyEqual(this.joints[place].inverseBind, inverseBind, SAME_BIND));
  }

  private enter(joint: Joint): number {
    const place = this.placeOf(joint);
    if (place !== undefined) return place;
    cached(this.places, joint.node, () => []).push(this.joints.length);
    return this.joints.push(joint) - 1;
  }

  /** Adds a part, unless its joints would take the skin past its limit. */
  tryAdd(part: Part): boolean {
    const { draw, frame, matrix } = part;
    const skin = draw.skin === undefined ? undefined : cached(this.skins, draw.skin, () => this.enterSkin(draw.skin!));
    const used = skin ? this.survey.weightedJoints(draw) : [];
    const needed = skin ? used.map((joint) => skin.joints[joint]) : [this.carrier(frame)];
    const limit = Math.max(this.limit, skin?.joints.length ?? 0);
    if (this.joints.length + needed.filter((joint) => this.placeOf(joint) === undefined).length > limit) return false;
    this.limit = limit;
    const places = needed.map((joint) => this.enter(joint));
    if (skin) {
      const joints = new Array<number>(skin.joints.length).fill(0);
      used.forEach((joint, i) => (joints[joint] = places[i]));
      if (!this.joints.length) this.enter(skin.joints[0]);
      this.bindings.set(part, { matrix: skin.matrix, joints });
    } else {
      this.bindings.set(part, { matrix: multiply(invert(needed[0].inverseBind)!, matrix), joints: places[0] });
    }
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
  // Skinned parts set the bind pose, and rigid ones follow it.
  for (const part of sortBy(parts, (candidate) => Number(!isSkinned(candidate)))) {
    if (skins.slice(-OPEN_SKINS).some((skin) => skin.tryAdd(part))) continue;
    skins.push(new SkinBuilder(survey));
    skins.at(-1)!.tryAdd(part);
  }
  return skins.map(({ joints, bindings }) => {
    const own = [...bindings.keys()];
    return { parts: own, skin: needsSkin(own) ? { joints, bindings } : undefined };
  });
}
