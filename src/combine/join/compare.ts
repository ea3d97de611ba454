// How the rest pose of a file's bones compares with the skeleton's. Only world space can say, since all else may differ.
import { boundsOfPoints, extentOf } from '../../gltf/bounds';
import { IDENTITY, invert, type Matrix, positionOf, transformVector } from '../../gltf/matrices';
import { angleBetween, difference, lengthOf, type Vector } from '../../gltf/vectors';
import { sum } from '../../util/collections';
import { changes, type Files, type Rig } from './rigs';

/** A bone that the file and the skeleton both have. */
export interface SharedBone {
  readonly node: number;
  /** Its transform in its own file's world. */
  readonly own: Matrix;
  /** Its transform in the skeleton's. */
  readonly rest: Matrix;
  /** The nearest shared bone above it. */
  readonly parent?: SharedBone;
  readonly depth: number;
  /** Clips move it from its parent, as they do the hips, so where it rests says nothing of the body. */
  readonly travels: boolean;
}

export interface Comparison {
  readonly bones: SharedBone[];
  /** The bones that are about as far from their parents in both, and so show which way those point. */
  readonly links: SharedBone[];
  /** The skeleton's units in one of the file's. */
  readonly scale: number;
  /** The longest extent of the shared bones and the ground. */
  readonly size: number;
  /** Every link has the same length in both. */
  readonly isSameBody: boolean;
  /** Most bones have quite other lengths. */
  readonly isOtherFigure: boolean;
  /** The angle by which a link may point elsewhere in the same pose. */
  readonly slack: number;
  /** Every link points the same way from its parent's own axes. */
  readonly pointsAlike: boolean;
}

/** Lengths and angles of one body agree this well between exports. */
export const EXACT = 2e-3;
/** The bones of two bodies in one pose point apart by up to 10 degrees. */
const OTHER_BODY_SLACK = Math.PI / 18;
/** Bones whose lengths differ by more than this share are placed differently on purpose, or not placed at all. */
const LIKE_LENGTH = 0.25;
/** Metres in a millimetre, a centimetre, an inch and a foot. */
const UNITS = [0.001, 0.01, 0.0254, 0.3048];
/** A body within this share of another's size, in some unit, is taken to be in that unit. */
const LIKE_SIZE = 0.1;

/** From a bone's parent to the bone, in one of the two worlds. A top bone stands on the origin. */
export function linkOf(bone: SharedBone, world: 'own' | 'rest'): Vector {
  return difference(positionOf(bone[world]), positionOf(bone.parent?.[world] ?? IDENTITY));
}

const stretchOf = (bone: SharedBone): number => lengthOf(linkOf(bone, 'rest')) / lengthOf(linkOf(bone, 'own'));

/** One body at another size is scaled to fit. Another body keeps its size, in whatever unit it comes. */
function findScale(measured: SharedBone[]): number {
  const stretches = measured.map(stretchOf).sort((a, b) => a - b);
  const median = stretches[stretches.length >> 1];
  const isNear = (scale: number, share: number): boolean => Math.abs(median / scale - 1) <= share;
  const agreeing = stretches.filter((stretch) => isNear(stretch, EXACT));
  const isOneBody = agreeing.length > 1 && agreeing.length > stretches.length / 2;
  const unit = [1, ...UNITS, ...UNITS.map((metres) => 1 / metres)].find((scale) =>
    isNear(scale, isOneBody ? EXACT / 10 : LIKE_SIZE),
  );
  return unit ?? (isOneBody ? median : 1);
}

function findShared(files: Files, { all }: Rig, restOf: (node: number) => Matrix | undefined): SharedBone[] {
  const bones: SharedBone[] = [];
  const nearest = new Map<number, SharedBone | undefined>();
  for (const node of all) {
    const [parent, rest] = [nearest.get(files.parents[node]), restOf(node)];
    if (rest) {
      // Below a root bone, even a track that stands still may hold a crouch.
      const isOnRoot = !parent?.parent && !!files.tracks.get(node)?.some(({ path }) => path === 'translation');
      const travels = isOnRoot || changes(files, node, 'translation');
      bones.push({ node, own: files.world[node], rest, parent, depth: (parent?.depth ?? 0) + 1, travels });
    }
    nearest.set(node, rest ? bones.at(-1) : parent);
  }
  return bones;
}

/** `restOf` gives the skeleton's transform for those of the file's nodes that are its bones. */
export function compareRig(files: Files, rig: Rig, restOf: (node: number) => Matrix | undefined): Comparison {
  const bones = findShared(files, rig, restOf);
  const sizeIn = (world: 'own' | 'rest'): number =>
    extentOf(boundsOfPoints([[0, 0, 0], ...bones.map((bone) => positionOf(bone[world]))]));
  const [ownSize, size] = [sizeIn('own'), sizeIn('rest')];
  const long = bones.filter(
    (bone) => lengthOf(linkOf(bone, 'own')) > EXACT * ownSize && lengthOf(linkOf(bone, 'rest')) > EXACT * size,
  );
  const limbs = long.filter(({ parent }) => parent);
  const scale = findScale(limbs.length > 1 ? limbs : long);
  const misfitOf = (bone: SharedBone): number => Math.abs(stretchOf(bone) / scale - 1);
  const links = limbs.filter((bone) => !bone.travels && misfitOf(bone) <= LIKE_LENGTH);
  const isSameBody = links.length > 0 && links.every((bone) => misfitOf(bone) <= EXACT);
  const slack = isSameBody ? EXACT : OTHER_BODY_SLACK;
  const fromAxes = (bone: SharedBone, world: 'own' | 'rest'): Vector =>
    transformVector(invert(bone.parent![world]) ?? IDENTITY, linkOf(bone, world));
  const pointsAlike = links.every((bone) => angleBetween(fromAxes(bone, 'own'), fromAxes(bone, 'rest')) <= slack);
  const isOtherFigure =
    limbs.length > 2 && sum(limbs, (bone) => Number(misfitOf(bone) > LIKE_LENGTH)) > limbs.length / 2;
  return { bones, links, scale, size, isSameBody, isOtherFigure, slack, pointsAlike };
}
