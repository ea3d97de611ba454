// Every reason that the planner gives, in words. `other` is the name of the draw that one is apart from.
import { formatBytes, formatCount } from '../util/format';
import type { BudgetName, Reason, ReasonCode } from './summary';

const reason = (code: ReasonCode, message: string): Reason => ({ code, message });
const overGeometry = (code: ReasonCode, message: string): Reason => ({ code, message, budget: 'geometryBudget' });
const notInOneAtlas = (own: string, other: string): string =>
  `The material "${own}" is not in one atlas with "${other}"`;

export const REASONS = {
  // What the user or an engine asks for.
  notSelected: reason('not-selected', 'It is outside the part that was chosen.'),
  otherFile: reason('group', 'It is in another file.'),
  cell: reason('cell', 'It is in another cell, so that it can be culled.'),
  kept: (node: string) => reason('kept', `"${node}" is kept separate.`),
  group: (node: string) => reason('group', `It is in the group "${node}", which merges on its own.`),
  engineName: (name: string) => reason('engine-name', `Engines read the name "${name}".`),
  hint: (hint: string) =>
    reason('engine-name', `Godot reads "-${hint}" in its name, so it merges only under that hint.`),
  extension: (name: string, verb: string) => reason('extension', `The extension ${name} ${verb}.`),

  // Where it is, and what it moves with.
  noPositions: reason('attributes', 'It has no positions.'),
  noJoints: reason('character', 'Its joints are not in the scene.'),
  zeroScale: reason('zero-scale', 'Its scale is zero, so it is hidden until something scales it up.'),
  thick: reason('volume', 'Its material has a thickness, which scales with its node and so cannot be baked.'),
  morphsOddly: reason('morph', 'Its blend shapes change more than positions, normals and tangents.'),
  unfoldable: reason('fold-look', 'It moves with uneven or mirroring scale, which would shade differently in a skin.'),
  instanced: reason('instanced', 'Its uses are drawn as GPU instances.'),
  movesWith: (node: string) => reason('moving', `It moves with "${node}".`),
  movesApart: (other: string) => reason('moving', `It does not move with "${other}".`),
  folded: (other: string) =>
    reason('moving', `Its moving parts are folded into a skin, which "${other}" cannot be part of.`),
  farApart: (other: string) =>
    reason('distance', `It is so far from "${other}" that one mesh could not hold both to a millimetre.`),
  onBone: (bone: string) => reason('attachment', `It hangs on the bone "${bone}".`),
  swappable: (bone: string) => reason('attachment', `It hangs on the bone "${bone}", and stays swappable.`),
  skinnedTo: (skeleton: string) => reason('character', `It is skinned to the skeleton "${skeleton}".`),
  sameSkeleton: (other: string, isMirrored: boolean) =>
    reason(
      'character',
      `It has the skeleton of "${other}", but one of the two ${isMirrored ? 'is mirrored' : 'can be addressed or hidden on its own'}.`,
    ),

  // What it is.
  noMerge: reason('option', 'Merging is turned off.'),
  noAtlas: reason('option', 'It has a material of its own, and the atlas is turned off.'),
  variants: reason('variants', 'Material variants swap its material.'),
  notASurface: reason('primitive-mode', 'Points and lines merge only with those of the same material.'),
  ordered: reason('order', 'It is see-through, and merging would change the order in which such surfaces are drawn.'),
  topology: (topology: string, other: string) =>
    reason('primitive-mode', `It is made of ${topology}, and "${other}" is not.`),
  materialFault: (name: string, fault: string) => reason('texture', `The material "${name}" ${fault}.`),
  shading: (own: string, other: string, differences: string[]) =>
    reason(
      differences.join() === 'extras' ? 'extras' : 'shading',
      `The materials "${own}" and "${other}" differ in what no texel can vary: ${differences.join(', ')}.`,
    ),
  extras: (other: string) =>
    reason('extras', `Its mesh or skin has other extras than "${other}", and a merged one can keep only one set.`),
  customAttributes: (other: string, names: string[]) =>
    reason(
      'attributes',
      `It differs from "${other}" in the attribute ${names.join(' and ')}, for which no value is neutral.`,
    ),
  colliderSides: (other: string) =>
    reason('sides', `It cannot join "${other}": back faces for the double-sided parts would change the collider.`),
  metadata: (other: string) =>
    reason('attributes', `Its feature IDs or metadata mean other things than those of "${other}".`),
  firstPerson: (other: string) => reason('first-person', `It has another first-person flag than "${other}".`),

  // Its vertex format.
  otherCurves: (other: string) =>
    reason('morph', `Its blend shapes are driven differently from those of the same name in "${other}".`),
  otherInterpolation: (other: string) =>
    reason('morph', `One clip interpolates its blend shapes differently from those of "${other}".`),
  otherClips: (other: string) =>
    reason('morph', `Its blend shapes are driven by other clips than those of "${other}".`),
  longTracks: (other: string) =>
    reason('morph', `Its blend shapes would need far longer tracks in one mesh with those of "${other}".`),
  wouldDeform: (other: string) =>
    reason('morph', `Of it and "${other}" only one has blend shapes, and merging would make a static mesh deform.`),
  noNormals: (other: string) =>
    reason('attributes', `Of it and "${other}" only one has normals, and the other's cannot be worked out in advance.`),
  backFacesDiffer: (other: string) =>
    reason('sides', `It cannot join "${other}": back faces for the double-sided parts would not look the same.`),
  manyBackFaces: (added: number, allowed: number) => (other: string) =>
    reason(
      'sides',
      `It cannot join "${other}": back faces for the double-sided parts would add ${formatCount(added)} triangles to save a draw, where ${formatCount(allowed)} are allowed.`,
    ),
  manyFormats: (other: string) =>
    reason('attributes', `It has another vertex format than "${other}", among too many formats to try every pair.`),

  // Its atlas.
  noSharedAtlas: (own: string, other: string, code: ReasonCode, cause: string) =>
    reason(code, `${notInOneAtlas(own, other)}: ${cause}.`),
  otherAtlas: (own: string, other: string, code: ReasonCode, cause: string) =>
    reason(code, `${notInOneAtlas(own, other)}. With the other materials that each can join, ${cause}.`),
  manyMaterials: (own: string, other: string) =>
    reason('texture', `${notInOneAtlas(own, other)}, among too many materials to try every pair.`),

  // Limits.
  vertexLimit: (limit: number) =>
    reason('vertex-limit', `Its batch was split by place, at ${formatCount(limit)} vertices.`),
  jointLimit: (limit: number) => reason('joint-limit', `Together the parts would need more than ${limit} joints.`),

  // Budgets. `withBudget` completes these.
  needsOwnVertices: overGeometry('geometry-budget', 'To merge, it would need a copy of its vertices.'),
  needsOwnMesh: overGeometry('repeated', 'Other nodes use its mesh too, so to merge it would need a copy.'),
  needsUvs: overGeometry('geometry-budget', 'To merge, its vertices would need new UVs for an atlas.'),
  needsWideIndices: overGeometry(
    'geometry-budget',
    'Its batch was split by place, since one batch would need 32-bit indices.',
  ),
  needsPadding: (other: string) =>
    overGeometry('morph', `To join "${other}", every blend shape would be stored for the vertices of both.`),
  needsBackFaces: (other: string) =>
    overGeometry('sides', `To join "${other}", the double-sided parts would need back faces.`),
  needsOneFormat: (other: string) =>
    overGeometry('geometry-budget', `To join "${other}", the vertices of both would need one format.`),
  needsTexels: (own: string, other: string): Reason => ({
    ...reason('texture-budget', `${notInOneAtlas(own, other)}.`),
    budget: 'textureBudget',
  }),
};

export const BUDGET_NAMES: Record<BudgetName, string> = {
  textureBudget: 'texture budget',
  geometryBudget: 'geometry budget',
};

const BUDGET_CODES = { textureBudget: 'texture-budget', geometryBudget: 'geometry-budget' } as const;

/** A budget that ran out, in bytes. */
export interface SpentBudget {
  budget: BudgetName;
  limit: number;
  spent: number;
  /** The budget that would buy the next draw. */
  next: number | undefined;
  /** That draw needs more of the other budget too. */
  needsBoth: boolean;
}

export const otherBudget = (budget: BudgetName): BudgetName =>
  budget === 'textureBudget' ? 'geometryBudget' : 'textureBudget';

export function withBudget(cause: Reason, { budget, limit, spent, next, needsBoth }: SpentBudget): Reason {
  const other = needsBoth ? `, and a larger ${BUDGET_NAMES[otherBudget(budget)]} too` : '';
  const cost = next
    ? `: the next draw would cost ${formatBytes(next - spent)} more, ${formatBytes(next)} in all${other}`
    : '';
  return {
    code: budget === cause.budget ? cause.code : BUDGET_CODES[budget],
    message: `${cause.message} That would pass the ${BUDGET_NAMES[budget]} of ${formatBytes(limit)}${cost}.`,
    budget,
  };
}
