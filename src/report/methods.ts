import { NO_NODE } from '../gltf/hierarchy';
import { formatCount, plural } from '../util/format';
import type { InspectedPart } from './parts';
import type { RuleId } from './report-types';

export const DYNAMIC_VERTICES = 300;
export const DYNAMIC_ATTRIBUTES = 900;
export const DYNAMIC_INDICES = 32_000;
export const STATIC_VERTICES = 64_000;

/** Something that keeps a draw out of a method. */
export interface Obstacle {
  label: string;
  rule?: RuleId;
  applies(part: InspectedPart): boolean;
  /** A sentence with the measured value beside the limit. */
  explain(part: InspectedPart, method: string): string;
  fix?: string;
}

/** One way in which an engine draws several meshes with one call. */
export interface Method {
  /** As it reads within a sentence. */
  name: string;
  /** The first that applies is the one reported. */
  obstacles: Obstacle[];
  /** Whether draws must share their mesh as well as their material. */
  needsSameMesh: boolean;
  /** Whether mirrored draws are kept from unmirrored ones. */
  splitsMirrored: boolean;
  /** What one batch may hold. */
  capacity?: { limit: number; amountOf(part: InspectedPart): number };
}

export const ALREADY_INSTANCED: Obstacle = {
  label: 'GPU instances',
  applies: ({ draw }) => draw.instances !== undefined,
  explain: ({ draw }) => `Draws ${plural(draw.instances!, 'GPU instance')} in one call.`,
};

const SKINNED: Obstacle = {
  label: 'Skinned',
  rule: 'split-character',
  applies: ({ draw }) => draw.skin !== undefined,
  explain: (_, method) => `Skinned meshes never take part in ${method}.`,
};

const MORPHED: Obstacle = {
  label: 'Morph targets',
  applies: ({ morphs }) => morphs > 0,
  explain: ({ morphs }, method) =>
    `A mesh with ${plural(morphs, 'morph target')} deforms on its own, and takes no part in ${method}.`,
};

const MOVING: Obstacle = {
  label: 'Moves',
  applies: ({ draw }) => draw.mover !== NO_NODE,
  explain: (_, method) => `It moves, which rules out ${method}.`,
};

export const SEVERAL_PASSES: Obstacle = {
  label: 'Several passes',
  rule: 'multi-pass',
  applies: ({ material }) => material.outlined || material.transmissive,
  explain: ({ material }, method) =>
    `The material "${material.name}" needs a further pass for its ${material.outlined ? 'outline' : 'transmission'}; ${method} allows 1.`,
  fix: 'Use a single-pass material, or merge the meshes.',
};

export const TOO_MANY_VERTICES: Obstacle = {
  label: `Over ${DYNAMIC_VERTICES} vertices`,
  rule: 'dynamic-vertex-limit',
  applies: ({ draw }) => draw.vertices > DYNAMIC_VERTICES,
  explain: ({ draw }, method) =>
    `${formatCount(draw.vertices)} vertices, over Unity's ${DYNAMIC_VERTICES} for ${method}.`,
  fix: 'Merge the meshes, or mark them static if they never move.',
};

export const TOO_MANY_ATTRIBUTES: Obstacle = {
  label: `Over ${DYNAMIC_ATTRIBUTES} attributes`,
  rule: 'dynamic-attribute-limit',
  applies: ({ draw, format }) => draw.vertices * format.used.length > DYNAMIC_ATTRIBUTES,
  explain: ({ draw: { vertices }, format: { used } }, method) =>
    `${vertices} vertices x ${used.length} attributes = ${formatCount(vertices * used.length)}, ` +
    `over Unity's ${DYNAMIC_ATTRIBUTES} for ${method} (${Math.floor(DYNAMIC_ATTRIBUTES / used.length)} vertices at most).`,
  fix: 'Merge the meshes, or use fewer vertices or a material that reads fewer attributes.',
};

export const BLENDED: Obstacle = {
  label: 'Blended',
  rule: 'blend-order',
  applies: ({ material }) => material.blended,
  explain: ({ material }, method) =>
    `The material "${material.name}" is alpha-blended, and ${method} takes only opaque and alpha-tested ones.`,
  fix: 'Use the alpha mode MASK, or a MultiMesh.',
};

const NOT_RIGID = [ALREADY_INSTANCED, SKINNED, MORPHED];

export const DYNAMIC_BATCHING: Method = {
  name: 'dynamic batching',
  obstacles: [...NOT_RIGID, SEVERAL_PASSES, TOO_MANY_VERTICES, TOO_MANY_ATTRIBUTES],
  needsSameMesh: false,
  splitsMirrored: true,
  capacity: { limit: DYNAMIC_INDICES, amountOf: ({ draw }) => draw.corners },
};

export const STATIC_BATCHING: Method = {
  name: 'static batching',
  obstacles: [...NOT_RIGID, MOVING],
  needsSameMesh: false,
  splitsMirrored: false,
  capacity: { limit: STATIC_VERTICES, amountOf: ({ draw }) => draw.vertices },
};

export const GPU_INSTANCING: Method = {
  name: 'GPU instancing',
  obstacles: NOT_RIGID,
  needsSameMesh: true,
  splitsMirrored: true,
};

export const RESIDENT_DRAWER: Method = { ...GPU_INSTANCING, name: 'GPU Resident Drawer instancing' };

export const AUTOMATIC_INSTANCING: Method = {
  ...GPU_INSTANCING,
  name: 'automatic instancing',
  obstacles: [...NOT_RIGID, BLENDED],
};
