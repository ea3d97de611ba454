import type { Analysis } from './analysis';
import type { Estimate } from './estimate';
import { plural } from '../util/format';
import { groupBy } from '../util/collections';
import { ALREADY_INSTANCED } from './methods';
import type { InspectedPart } from './parts';
import { capitalize } from './phrases';
import type { RuleId, Verdict } from './report-types';

export interface Judgement {
  verdict: Verdict;
  explanation: string;
  fix?: string;
}

/** Why a draw that nothing blocks still misses a call that it nearly fits. */
export const NEAR_MISSES = {
  mirror: {
    label: 'Mirrored',
    rule: 'mirrored-transform',
    explanation: 'Its transform is mirrored, so it cannot share a draw call with unmirrored meshes.',
    fix: 'Apply the negative scale to the mesh, or merge the meshes.',
  },
  material: {
    label: 'Cloned material',
    rule: 'duplicate-material',
    explanation: 'Its material is a copy of another, and only meshes with the very same material share a draw call.',
    fix: 'Use one material for all of them.',
  },
  lightmap: {
    label: 'Lightmapped',
    rule: 'lightmap',
    explanation: 'It has lightmap UVs, so it shares a draw call only with meshes in the same lightmap.',
    fix: 'Bake them all into one lightmap, or remove the second UV set.',
  },
} satisfies Record<string, { label: string; rule: RuleId; explanation: string; fix: string }>;

/** What one method does with a draw, as a sentence. */
export function describeOutcome(part: InspectedPart, { method, obstacles, sizes }: Estimate): string {
  const { index } = part.draw;
  const obstacle = obstacles[index];
  if (obstacle) return obstacle.explain(part, method.name);
  if (sizes[index] > 1) return `${capitalize(method.name)}: ${plural(sizes[index], 'draw')} in 1 batch (estimate).`;
  return `${capitalize(method.name)}: no other draw ${method.needsSameMesh ? 'of this mesh' : 'with this material'} can join it.`;
}

/** Returns the function that says what the target does with a draw by itself. */
export function createJudge({ engine, parts, automatic, splitBy }: Analysis): (part: InspectedPart) => Judgement {
  const partsByOriginal = groupBy(parts, ({ material }) => material.original);
  const nearMisses = new Map<InspectedPart, keyof typeof NEAR_MISSES>();
  for (const part of splitBy.lightmap.flat()) if (part.format.lightmapped) nearMisses.set(part, 'lightmap');
  for (const set of splitBy.material)
    for (const part of set) if (part.material !== set[0].material) nearMisses.set(part, 'material');
  for (const part of splitBy.mirror.flat()) if (part.mirrored) nearMisses.set(part, 'mirror');
  return (part) => {
    if (ALREADY_INSTANCED.applies(part)) {
      return {
        verdict: { status: 'batches', label: ALREADY_INSTANCED.label },
        explanation: ALREADY_INSTANCED.explain(part, ''),
      };
    }
    if (!automatic)
      return {
        verdict: { status: 'alone', label: 'Own draw call', rule: 'unbatched-meshes' },
        explanation: engine.note,
      };
    const { method, obstacles, sizes } = automatic;
    const obstacle = obstacles[part.draw.index];
    if (obstacle) {
      // Lifting the obstacle saves nothing where no other draw could join this one.
      const fix = partsByOriginal.get(part.material.original)!.length > 1 ? obstacle.fix : undefined;
      return {
        verdict: { status: 'blocked', label: obstacle.label, rule: obstacle.rule },
        explanation: describeOutcome(part, automatic),
        fix,
      };
    }
    const shares = sizes[part.draw.index] > 1;
    const nearMiss = nearMisses.get(part);
    if (nearMiss && !shares) {
      const { label, rule, explanation, fix } = NEAR_MISSES[nearMiss];
      return { verdict: { status: 'blocked', label, rule }, explanation, fix };
    }
    const label = shares ? (method.needsSameMesh ? 'Instanced' : 'Batches') : 'No match';
    return { verdict: { status: shares ? 'batches' : 'alone', label }, explanation: describeOutcome(part, automatic) };
  };
}
