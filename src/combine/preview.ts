import type { PlanSummary } from '../report/summary';
import type { Model } from '../gltf/model';
import type { CombineOptions, Selection } from './options';
import { planCombine } from './plan/plan';
import { summarize } from './summary';
import { Survey } from '../scene/survey';

/** What Combine would do with a model, without doing it. */
export async function previewCombine(
  model: Model,
  options: CombineOptions,
  selection?: Selection,
): Promise<PlanSummary> {
  const survey = await Survey.of(model, options.atlas);
  return summarize(survey, options, selection, planCombine(survey, options, selection));
}
