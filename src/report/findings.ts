import { distinct, sum } from '../util/collections';
import type { Analysis } from './analysis';
import { RULES, SEVERITIES } from './catalog';
import { NO_MATERIAL } from './material-traits';
import { combineSaving } from './phrases';
import type { Finding, ReportSettings, RuleId } from './report-types';
import { defeatsCulling } from './rules/culling';
import { leftApart } from './rules/plan';
import type { Observation, Rule } from './rules/rule';
import * as engine from './rules/engine';
import * as materials from './rules/materials';
import * as skins from './rules/skins';

const CHECKS: Record<RuleId, Rule> = {
  'dynamic-vertex-limit': engine.dynamicVertexLimit,
  'dynamic-attribute-limit': engine.dynamicAttributeLimit,
  'unbatched-meshes': engine.unbatchedMeshes,
  'mirrored-transform': engine.mirroredTransform,
  'multi-pass': engine.multiPass,
  lightmap: engine.lightmap,
  'blend-order': engine.blendOrder,
  'static-batch-memory': engine.staticBatchMemory,
  'duplicate-material': materials.duplicateMaterial,
  'atlas-candidate': materials.atlasCandidate,
  'unused-attribute': materials.unusedAttribute,
  'split-character': skins.splitCharacter,
  'bone-influences': skins.boneInfluences,
  'skinning-cost': skins.skinningCost,
  'defeats-culling': defeatsCulling,
  'left-apart': leftApart,
};

function pointerOf({ subject, parts: [{ draw, material }] }: Observation): string {
  if (subject === 'node') return `/nodes/${draw.node}`;
  if (subject === 'material' && material.index !== NO_MATERIAL) return `/materials/${material.index}`;
  return `/meshes/${draw.mesh}/primitives/${draw.slot}`;
}

/** What the plan does with the batches that these draws join, where it merges anything. */
function savingOf({ plan, batchOf }: Analysis, { parts, beyondCombine }: Observation): string | undefined {
  if (!plan || beyondCombine) return undefined;
  const batches = distinct(parts, ({ draw }) => batchOf[draw.index]).filter((batch) => batch !== undefined);
  const before = sum(batches, (batch) => plan.batches[batch].draws.length);
  return before > batches.length ? combineSaving(before, batches.length) : undefined;
}

/** Runs each rule that is on. The gravest findings come first. */
export function listFindings(analysis: Analysis, severities: ReportSettings['severities']): Finding[] {
  const findings = (Object.keys(RULES) as RuleId[]).flatMap((rule) => {
    const severity = severities[rule] ?? RULES[rule].severity;
    if (severity === 'off') return [];
    return CHECKS[rule](analysis).map((observation): Finding => {
      const saving = savingOf(analysis, observation);
      return {
        rule,
        severity,
        message: `${observation.problem} ${saving ?? observation.fix}`,
        pointer: pointerOf(observation),
        draws: observation.parts.map(({ draw }) => draw.index),
        fixedByCombine: saving !== undefined,
      };
    });
  });
  return findings.sort((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity));
}
