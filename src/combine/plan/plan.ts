// The planner, from top to bottom:
//
//   takeInventory    which draws are free to change, and their materials
//   findCandidates   every faithful merge, in two lists by price: one for each budget
//   Chooser          how much of each list the budgets buy
//   makePlan         the batches of that choice, with all that the writer needs
import { LIMITS } from '../../gltf/limits';
import { checkRoomForParts } from '../../gltf/metadata';
import { modelError } from '../../gltf/model';
import { memoryOf, trianglesOf } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { distinct } from '../../util/collections';
import type { Memory } from '../../util/memory';
import { type Inventory, takeInventory } from '../constraints/inventory';
import type { CombineOptions, Selection } from '../options';
import { checkPatterns } from '../patterns';
import { limitsOf } from './budget';
import { type Candidates, findCandidates, newDesigner } from './candidates';
import { inViewOf } from './cells';
import { Chooser } from './choose';
import { batchFinisher } from './finish';
import { trianglesAfter } from './memory';
import { explainDraws } from './reasons';
import { tidyDraft } from './tidy';
import type { Plan } from './types';

export interface Planning {
  readonly source: Survey;
  readonly selection?: Selection;
  readonly plan: Plan;
  readonly before: Memory;
  readonly limits: Memory;
  /** Answers what other budgets would buy. */
  readonly chooser: Chooser;
}

/** Decides everything that Combine will do. It changes nothing. */
export async function planCombine(source: Survey, options: CombineOptions, selection?: Selection): Promise<Planning> {
  checkPatterns(source.model, options, selection);
  if (options.partIds) checkRoomForParts(source.model);
  const before = memoryOf(source.model, source.scene.draws);
  const limits = limitsOf(before, options);
  const inventory = takeInventory(source, options, selection);
  const { length: removed } = inventory.removed;
  if (removed && removed === source.scene.draws.length)
    throw modelError(source.model, 'every mesh is removed, so nothing would be left.');
  const chooser = new Chooser(await findMeasuredCandidates(inventory, options));
  return { source, selection, plan: makePlan(chooser, limits), before, limits, chooser };
}

/** Decoding is slow, so images are measured only where some surface is seen from so far that their colours matter. */
async function findMeasuredCandidates(inventory: Inventory, options: CombineOptions): Promise<Candidates> {
  const designer = newDesigner(inventory, options);
  const find = (): Candidates => findCandidates(inventory, options, designer);
  const candidates = designer.withoutGuessing(find);
  if (candidates) return candidates;
  const materials = distinct(inventory.free, ({ material }) => material).filter(({ isFixed }) => !isFixed);
  await inventory.survey.images.measureMeans(materials.flatMap(({ textures }) => textures.map(({ image }) => image)));
  return find();
}

function makePlan(chooser: Chooser, limits: Memory): Plan {
  const { candidates } = chooser;
  const { survey, options, designer, storage, constraints, pinned, root, empty, removed } = candidates;
  const choice = chooser.choose(limits);
  const { draft, after } = tidyDraft(chooser, choice, limits);
  if (after.geometryBytes > LIMITS.resultBytes) {
    throw modelError(survey.model, 'the result would be too large for a GLB, which holds at most 4 GiB.');
  }

  // The choice's own draft still has every atlas, so it shows what else keeps an idle material apart.
  const reasons = explainDraws(chooser, choice, limits);
  const atlases = new Map(draft.atlases.map((design) => [design, designer.pack(design)]));
  const finish = batchFinisher(candidates, atlases);
  const batches = draft.batches.map((batch) => finish(batch, reasons.get(batch.parts[0].draw)));
  const alone = draft.draws.flatMap(({ batch, parts: [{ draw }] }) =>
    batch ? [] : { draw, reason: reasons.get(draw) },
  );
  return {
    batches,
    untouched: [...pinned, ...alone],
    empty,
    removed,
    instanceSets: draft.instanceSets,
    instanceCells: candidates.instanceCells,
    hasPartIds: options.partIds,
    inView: options.cells === '' ? undefined : inViewOf(candidates, draft),
    atlases: [...atlases.values()],
    storage,
    fixed: constraints.fixed,
    root,
    after,
    trianglesAfter: trianglesAfter(survey.scene, draft) - trianglesOf(removed),
  };
}
