// The planner, from top to bottom:
//
//   takeInventory    which draws are free to change, and their materials
//   findCandidates   every faithful merge, in two lists by price: one for each budget
//   Chooser          how much of each list the budgets buy
//   makePlan         the batches of that choice, with all that the writer needs
import { isObstacle } from '../../atlas/layout/designer';
import { uvRemapsOf } from '../../atlas/layout/remap';
import type { AtlasDesign } from '../../atlas/layout/types';
import { LIMITS } from '../../gltf/limits';
import { modelError, type Gltf } from '../../gltf/model';
import type { BudgetName, Reason } from '../../report/summary';
import { memoryOf, nodeName } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { cached, distinct, groupSome, max, min } from '../../util/collections';
import type { Memory } from '../../util/memory';
import type { CombineOptions, Selection } from '../options';
import { limitsOf } from './budget';
import { findCandidates, takeInventory } from './candidates';
import { Chooser, type Choice } from './choose';
import { draftPlan, type Draft, type DraftDraw } from './draft';
import { atlasesOf, batchesOf, trianglesAfter } from './memory';
import { describeBudget, explainDraws } from './reasons';
import { repacksSecondUv } from './second-uv';
import type { Batch, BatchDraft, Plan } from './types';

/** This far out, 32-bit floats are half a millimetre apart. */
const FAR = 4096;

/** The middle of a rigid batch whose parts all lie far from its frame, as on a map. */
function farOrigin({ skin, inPlace, parts }: BatchDraft): number[] | undefined {
  if (skin || inPlace) return undefined;
  const spans = [12, 13, 14].map((at) => [
    min(parts, ({ matrix }) => matrix[at]),
    max(parts, ({ matrix }) => matrix[at]),
  ]);
  const middle = spans.map(([low, high]) => (low + high) / 2);
  return max(middle, Math.abs) >
    Math.max(
      FAR,
      max(spans, ([low, high]) => high - low),
    )
    ? middle
    : undefined;
}

/** New names repeat no other: engines find animated nodes by name. */
function batchNamer(json: Gltf): (batch: BatchDraft) => string {
  const taken = new Set(json.nodes.map(({ name }) => name));
  const counts = new Map<string, number>();
  return ({ parts: [{ draw, frame }], inPlace, skin }) => {
    if (inPlace) return nodeName(json, draw);
    const owner = json.nodes[skin ? draw.skeleton : frame]?.name;
    const stem = owner ? `${owner}_combined` : 'Combined';
    for (let count = (counts.get(stem) ?? 0) + 1; ; count++) {
      const name = count > 1 ? `${stem}_${count}` : stem;
      counts.set(stem, count);
      if (!taken.has(name)) return name;
    }
  };
}

/** One budget may buy an atlas for materials that the other keeps apart. Those stay out of it, if that fits as well. */
function withoutIdleMaterials(chooser: Chooser, choice: Choice, limits: Memory): Draft {
  const { candidates } = chooser;
  const draft = chooser.draft(choice);
  const atlases = atlasesOf(draft);
  const atlasOf = new Map(atlases.flatMap((atlas) => atlas.sources.map(({ material }) => [material, atlas])));
  const together = [
    ...batchesOf(draft).map(({ parts }) => parts),
    ...candidates.kits.flatMap((kit) => [...groupSome(kit, ({ material }) => atlasOf.get(material)).values()]),
  ];
  const useful = new Set(
    together
      .map((parts) => distinct(parts, ({ material }) => material))
      .filter(({ length }) => length > 1)
      .flat(),
  );
  if ([...atlasOf.keys()].every((material) => useful.has(material))) return draft;

  const kept = atlases.map(({ sources }) => sources.filter(({ material }) => useful.has(material)));
  const designs = kept.filter(({ length }) => length).map((sources) => candidates.designer.design(sources));
  if (designs.some(isObstacle)) return draft;
  const trimmed = draftPlan(candidates, designs as AtlasDesign[], choice.geometryBudget);
  const { textureBytes, geometryBytes } = chooser.draftMemory(trimmed);
  return textureBytes <= limits.textureBytes && geometryBytes <= limits.geometryBytes ? trimmed : draft;
}

export function makePlan(chooser: Chooser, limits: Memory): Plan {
  const { candidates } = chooser;
  const { survey, designer, options, codec, recoding, root, empty } = candidates;
  const { json } = survey.model;
  const choice = chooser.choose(limits);
  const chosen = chooser.draft(choice);
  const draft = withoutIdleMaterials(chooser, choice, limits);
  const after = draft === chosen ? chooser.memoryOf(choice) : chooser.draftMemory(draft);
  if (after.geometryBytes > LIMITS.resultBytes) {
    throw modelError(survey.model, 'the result would be too large for a GLB, which holds at most 4 GiB.');
  }

  const reasons = explainDraws(json, chosen.draws, [...candidates.dividers, ...chosen.dividers]);
  const costs = new Map<BudgetName, string>();
  const reasonOf = ({ parts }: DraftDraw): Reason | undefined => {
    const reason = reasons.get(parts[0].draw);
    if (!reason?.budget) return reason;
    const cost = cached(costs, reason.budget, () => describeBudget(chooser, choice, reason.budget!, limits));
    return { ...reason, message: `${reason.message} ${cost}` };
  };

  const atlases = new Map(atlasesOf(draft).map((design) => [design, designer.pack(design)]));
  const remaps = new Map([...atlases].map(([design, atlas]) => [design, atlas.layers.map(uvRemapsOf)]));
  const nameOf = batchNamer(json);
  const finish = (batch: BatchDraft, reason: Reason | undefined): Batch => ({
    ...batch,
    name: nameOf(batch),
    reason,
    atlas: batch.atlas && atlases.get(batch.atlas),
    uvRemaps: (batch.atlas ? remaps.get(batch.atlas)! : []).map(
      (layer) => new Map(batch.parts.map((part) => [part, layer.get(part.material)!(part.geometry)])),
    ),
    origin: farOrigin(batch),
    repacksSecondUv: repacksSecondUv(json, batch),
  });

  const alone = draft.draws.filter(({ batch }) => !batch);
  return {
    batches: draft.draws.flatMap((draw) => (draw.batch ? finish(draw.batch, reasonOf(draw)) : [])),
    untouched: [...candidates.pinned, ...alone.map((draw) => ({ draw: draw.parts[0].draw, reason: reasonOf(draw) }))],
    empty,
    instanceSets: draft.instanceSets,
    atlases: [...atlases.values()],
    codec,
    recoding,
    convertsImages: options.compression === 'none',
    fixed: candidates.constraints.fixed,
    root,
    after,
    trianglesAfter: trianglesAfter(candidates, draft),
  };
}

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
  const chooser = new Chooser(findCandidates(takeInventory(survey, options, selection), options));
  return { plan: makePlan(chooser, limits), before, limits, chooser };
}
