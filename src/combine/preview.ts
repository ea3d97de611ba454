import type { Model } from '../gltf/model';
import type { PlanSummary } from '../report/summary';
import { Survey } from '../scene/survey';
import type { CombineOptions, Selection } from './options';
import { planCombine, type Planning } from './plan/plan';
import { summarize } from './summary';

export async function planModel(model: Model, options: CombineOptions, selection?: Selection): Promise<Planning> {
  return planCombine(await Survey.of(model, options.atlas), options, selection);
}

/** What Combine would do with a model, without doing it. */
export async function previewCombine(
  model: Model,
  options: CombineOptions,
  selection?: Selection,
): Promise<PlanSummary> {
  return summarize(await planModel(model, options, selection));
}
