import type { Model } from '../gltf/model';
import type { Curve, PlanSummary } from '../report/summary';
import { Survey } from '../scene/survey';
import { traceCurve } from './offers';
import type { CombineOptions, Selection } from './options';
import { planCombine } from './plan/plan';
import { summarize } from './summary';

/** What Combine would do with a model, without doing it. */
export async function previewCombine(
  model: Model,
  options: CombineOptions,
  selection?: Selection,
): Promise<PlanSummary> {
  return summarize(await planCombine(await Survey.of(model, options.atlas), options, selection));
}

/** The draws that each budget would buy. */
export async function previewCurves(model: Model, options: CombineOptions, selection?: Selection): Promise<Curve[]> {
  const planning = await planCombine(await Survey.of(model, options.atlas), options, selection);
  return [traceCurve(planning, 'textureBudget'), traceCurve(planning, 'geometryBudget')];
}
