// The options page's one job: it is opened once, for its bones, its plan and its curves.
import { RigError } from '../../combine/join/rigs';
import { traceCurves } from '../../combine/offers';
import { resolveOptions } from '../../combine/options';
import type { Planning } from '../../combine/plan/plan';
import { planModel } from '../../combine/preview';
import { summarize } from '../../combine/summary';
import { type Job, openJob } from '../../files/job';
import type { Curve, RigSummary } from '../../report/summary';
import type { PlanOutline } from '../protocol';
import { outlinePlan } from './plan-outline';
import { currentWorkspace } from './workspace';

let planning: Planning;

export const preview = {
  /** Where the files cannot be joined, `rigs` still says what became of each one's bones. */
  async outline(job: Job): Promise<{ rigs: RigSummary[]; outline?: PlanOutline; fault?: string }> {
    try {
      const { model, rigs, selection } = await openJob(await currentWorkspace(), job);
      planning = await planModel(model, resolveOptions(job.options), selection);
      return { rigs, outline: outlinePlan(summarize(planning)) };
    } catch (error) {
      if (error instanceof RigError) return { rigs: error.rigs, fault: error.message };
      throw error;
    }
  },

  curves: (): Curve[] => traceCurves(planning),
};
