// Rules about what the target engine batches by itself.
import { varying, type Analysis } from '../analysis';
import { TWO_SIDED_BLEND } from '../draw-lines';
import { batchKey } from '../estimate';
import { formatBytes, plural } from '../../util/format';
import { distinct, sum } from '../../util/collections';
import { BLENDED, SEVERAL_PASSES, TOO_MANY_ATTRIBUTES, TOO_MANY_VERTICES, type Obstacle } from '../methods';
import { vertexBytes, type InspectedPart } from '../parts';
import { meshCount } from '../phrases';
import { staticCopies } from '../stats';
import { NEAR_MISSES } from '../verdicts';
import { alike, nameParts, observe, type Observation, type Rule } from './rule';

/** Smaller copies are not worth a line in Problems. */
const NOTABLE_COPY_BYTES = 2 ** 20;

/** The draws that an obstacle keeps from others in their set. */
function blockedBy(
  { automatic }: Analysis,
  obstacle: Obstacle,
  setsOf: () => InspectedPart[][],
  subject: Observation['subject'],
): Observation[] {
  if (!automatic?.obstacles.includes(obstacle)) return [];
  const parts = setsOf()
    .flat()
    .filter(({ draw }) => automatic.obstacles[draw.index] === obstacle);
  const { name } = automatic.method;
  const lead = parts.length > 1 ? `${meshCount(parts.length)} miss ${name}, such as ` : '';
  return observe(parts, (first) => ({
    subject,
    problem: `${lead}"${first.name}": ${obstacle.explain(first, name)}`,
    fix: obstacle.fix!,
  }));
}

/** The sets that would share a call if one obstacle were lifted. */
function withoutObstacle({ parts, automatic }: Analysis, obstacle: Obstacle): InspectedPart[][] {
  const { method } = automatic!;
  const isFree = (part: InspectedPart): boolean =>
    method.obstacles.every((other) => other === obstacle || !other.applies(part));
  return alike([parts], (part) => (isFree(part) ? batchKey(method, part) : undefined));
}

const sameMaterial = ({ mergeable }: Analysis): InspectedPart[][] => alike(mergeable, ({ material }) => material);

/** A large mesh cannot be brought under the limit, so it counts only where merging would save its draw. */
export const dynamicVertexLimit: Rule = (analysis) =>
  blockedBy(analysis, TOO_MANY_VERTICES, () => sameMaterial(analysis), 'primitive');

export const dynamicAttributeLimit: Rule = (analysis) => {
  const setsOf = (): InspectedPart[][] => [
    [...new Set([...withoutObstacle(analysis, TOO_MANY_ATTRIBUTES), ...sameMaterial(analysis)].flat())],
  ];
  return blockedBy(analysis, TOO_MANY_ATTRIBUTES, setsOf, 'primitive');
};

export const multiPass: Rule = (analysis) => {
  if (analysis.automatic) return blockedBy(analysis, SEVERAL_PASSES, () => sameMaterial(analysis), 'material');
  const parts =
    analysis.parts.length > 1 ? analysis.parts.filter(({ material }) => material.blended && material.doubleSided) : [];
  return observe(parts, () => ({
    subject: 'material',
    problem: `${nameParts(parts)}: ${TWO_SIDED_BLEND}`,
    fix: 'Set it for flat surfaces, or use the alpha mode MASK.',
    beyondCombine: true,
  }));
};

export const mirroredTransform: Rule = ({ splitBy }) => {
  const parts = splitBy.mirror.flat().filter(({ mirrored }) => mirrored);
  return observe(parts, () => ({
    subject: 'node',
    problem: `${nameParts(parts)}: A mirrored transform cannot share a draw call with unmirrored ones, which costs ${plural(splitBy.mirror.length, 'draw')}.`,
    fix: NEAR_MISSES.mirror.fix,
  }));
};

export const lightmap: Rule = ({ splitBy }) => {
  const parts = splitBy.lightmap.flat().filter(({ format }) => format.lightmapped);
  return observe(parts, () => ({
    subject: 'primitive',
    problem: `${nameParts(parts)}: Lightmapped meshes do not batch with the others of their material, which costs ${plural(splitBy.lightmap.length, 'draw')}.`,
    fix: NEAR_MISSES.lightmap.fix,
  }));
};

export const blendOrder: Rule = (analysis) => {
  const { automatic } = analysis;
  if (!automatic) return [];
  if (automatic.method.obstacles.includes(BLENDED))
    return blockedBy(analysis, BLENDED, () => withoutObstacle(analysis, BLENDED), 'material');
  const blended = analysis.parts.filter(({ material }) => material.blended);
  const materials = distinct(blended, ({ material }) => material).length;
  // With one blended material, no other can come between its meshes.
  const parts = materials > 1 ? blended.filter(({ draw }) => automatic.sizes[draw.index] > 1) : [];
  return observe(parts, () => ({
    subject: 'material',
    problem: `${nameParts(parts)}: Blended meshes are drawn back to front, so their batch breaks wherever another of the ${materials} blended materials comes between.`,
    fix: 'Use the alpha mode MASK, or fewer blended materials.',
  }));
};

export const unbatchedMeshes: Rule = (analysis) => {
  const { automatic, engine } = analysis;
  const hasNoOwnRule = ({ draw }: InspectedPart): boolean =>
    draw.skin === undefined && !automatic?.obstacles[draw.index]?.rule;
  const callOf = ({ draw, geometry }: InspectedPart): number => {
    if (!automatic || automatic.obstacles[draw.index]) return draw.index;
    return automatic.method.needsSameMesh ? geometry : -1;
  };
  const sets = varying(
    sameMaterial(analysis).map((set) => set.filter(hasNoOwnRule)),
    callOf,
  );
  const parts = sets.flat();
  const calls = sum(sets, (set) => distinct(set, callOf).length);
  return observe(parts, (first) => ({
    subject: 'node',
    problem: `${meshCount(parts.length)}, such as "${first.name}", take ${plural(calls, 'draw call')} in ${engine.name}, where their materials need ${sets.length}.`,
    fix: 'Merge the meshes.',
  }));
};

export const staticBatchMemory: Rule = (analysis) => {
  const copies = staticCopies(analysis);
  const bytes = sum(copies, vertexBytes);
  return observe(bytes >= NOTABLE_COPY_BYTES ? copies : [], () => ({
    subject: 'node',
    problem: `${nameParts(copies)}: Static batching would copy repeated meshes, adding ${formatBytes(bytes)} of vertex data.`,
    fix: 'GPU instancing draws them without copies.',
    beyondCombine: true,
  }));
};
