// The planner, from top to bottom:
//
//   takeInventory    which draws are free to change, and their materials
//   findCandidates   every faithful merge, in two lists by price: one for each budget
//   Chooser          how much of each list the budgets buy
//   makePlan         the batches of that choice, with all that the writer needs
import { AtlasDesigner } from '../../atlas/layout/designer';
import { isObstacle } from '../../atlas/layout/obstacles';
import type { AtlasDesign } from '../../atlas/layout/types';
import { LIMITS } from '../../gltf/limits';
import { modelError } from '../../gltf/model';
import { memoryOf } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { groupSome, varies } from '../../util/collections';
import type { Memory } from '../../util/memory';
import { takeInventory } from '../constraints/inventory';
import type { CombineOptions, Selection } from '../options';
import { limitsOf } from './budget';
import { findCandidates } from './candidates';
import { Chooser, type Choice } from './choose';
import { draftPlan, type Draft } from './draft';
import { batchFinisher } from './finish';
import { trianglesAfter } from './memory';
import { explainDraws } from './reasons';
import type { Plan } from './types';

export interface Planning {
  readonly plan: Plan;
  readonly before: Memory;
  readonly limits: Memory;
  /** Answers what other budgets would buy. */
  readonly chooser: Chooser;
}

/** Decides everything that Combine will do. It changes nothing and decodes no image. */
export function planCombine(survey: Survey, options: CombineOptions, selection?: Selection): Planning {
  const before = memoryOf(survey.model, survey.scene.draws);
  const limits = limitsOf(before, options);
  const designer = new AtlasDesigner({ ...options, coreFormatsOnly: options.compression === 'none' });
  const chooser = new Chooser(findCandidates(takeInventory(survey, options, selection), options, designer));
  return { plan: makePlan(chooser, limits), before, limits, chooser };
}

function makePlan(chooser: Chooser, limits: Memory): Plan {
  const { candidates } = chooser;
  const { survey, designer, storage, constraints, pinned, root, empty } = candidates;
  const choice = chooser.choose(limits);
  const { draft, after } = withoutIdleMaterials(chooser, choice, limits);
  if (after.geometryBytes > LIMITS.resultBytes) {
    throw modelError(survey.model, 'the result would be too large for a GLB, which holds at most 4 GiB.');
  }

  const reasons = explainDraws(chooser, choice, limits);
  const atlases = new Map(draft.atlases.map((design) => [design, designer.pack(design)]));
  const finish = batchFinisher(survey.model.json, atlases);
  const batches = draft.batches.map((batch) => finish(batch, reasons.get(batch.parts[0].draw)));
  const alone = draft.draws.flatMap(({ batch, parts: [{ draw }] }) =>
    batch ? [] : { draw, reason: reasons.get(draw) },
  );
  return {
    batches,
    untouched: [...pinned, ...alone],
    empty,
    instanceSets: draft.instanceSets,
    atlases: [...atlases.values()],
    storage,
    fixed: constraints.fixed,
    root,
    after,
    trianglesAfter: trianglesAfter(survey.scene, draft),
  };
}

/** One budget may buy an atlas for materials that the other keeps apart. Those stay out of it, if that fits as well. */
function withoutIdleMaterials(chooser: Chooser, choice: Choice, limits: Memory): { draft: Draft; after: Memory } {
  const { candidates } = chooser;
  const chosen = { draft: chooser.draft(choice), after: chooser.memoryOf(choice) };
  const { atlases, batches } = chosen.draft;
  const atlasOf = new Map(atlases.flatMap((atlas) => atlas.sources.map(({ material }) => [material, atlas])));
  const inKits = candidates.kits.flatMap((kit) => [
    ...groupSome(kit, ({ material }) => atlasOf.get(material)).values(),
  ]);
  const together = [...batches.map(({ parts }) => parts), ...inKits];
  const mixed = together.filter((parts) => varies(parts, ({ material }) => material));
  const useful = new Set(mixed.flat().map(({ material }) => material));
  if (useful.size === atlasOf.size) return chosen;

  const kept = atlases.map(({ sources }) => sources.filter(({ material }) => useful.has(material)));
  const designs = kept.flatMap((sources) => (sources.length ? candidates.designer.design(sources) : []));
  if (designs.some(isObstacle)) return chosen;
  const draft = draftPlan(candidates, designs as AtlasDesign[], choice.geometryBudget);
  const after = chooser.memoryOfDraft(draft);
  return after.textureBytes <= limits.textureBytes && after.geometryBytes <= limits.geometryBytes
    ? { draft, after }
    : chosen;
}
