import type { Reason } from '../../report/summary';
import type { Look } from '../../scene/materials';
import { Buckets } from './atlas-buckets';
import { groupByDemands } from './atlas-compatibility';
import type { Atlas } from '../../atlas/layout/types';
import type { Ledger } from './atlas-ledger';
import { Pager } from './atlas-paging';
import { Spender } from './atlas-spending';
import { NARROW_GUTTER, type TextureUsage } from './atlas-usage';

export interface AtlasPlan {
  atlasOf: Map<Look, Atlas>;
  /** Why a look is not in one atlas with the rest of its bucket. */
  reasons: Map<Look, Reason>;
  /** About how much larger the atlases make the file. */
  fileGrowth: number;
}

/** Gutters narrow to the least that filtering needs only to save this many draws: they bleed soonest in the distance. */
const SLIM_GUTTER = { width: 4, draws: 32 };

/** A plan at one width of gutter. Fitting it to the budget is the costly part, and is done only when its result is asked for. */
interface Candidate {
  isOverBudget: boolean;
  settle: () => AtlasPlan & { draws: number };
}

function designCandidate(wanted: Look[][], usage: TextureUsage, ledger: Ledger, widestGutter?: number): Candidate {
  usage.widestGutter = widestGutter;
  const buckets = new Buckets(wanted);
  const [pager, spender] = [new Pager(buckets, usage), new Spender(buckets, usage, ledger)];
  const connected = buckets.connected();
  ledger.replace(
    [],
    connected.flatMap((looks) => groupByDemands(looks, buckets, usage)).flatMap((looks) => pager.design(looks)),
  );
  return {
    isOverBudget: spender.isOverBudget(),
    settle() {
      usage.widestGutter = widestGutter;
      spender.fitBudget();
      const atlases = [...ledger.atlases];
      const atlasOf = new Map(atlases.flatMap((atlas) => atlas.looks.map((look) => [look, atlas])));
      return {
        atlasOf,
        reasons: buckets.reasons,
        fileGrowth: ledger.growth.file,
        draws: buckets.draws(connected.flat(), atlases),
      };
    },
  };
}

/** Decides which looks share an atlas. Each of `wanted` is a set of looks that would then be one draw. */
export function planAtlases(wanted: Look[][], usage: TextureUsage, openLedger: () => Ledger): AtlasPlan {
  const design = (widestGutter?: number): Candidate => designCandidate(wanted, usage, openLedger(), widestGutter);
  const wide = design();
  if (!wide.isOverBudget || usage.options.padding !== null) return wide.settle();
  const narrow = design(NARROW_GUTTER);
  const narrowPlan = narrow.settle();
  const slimPlan =
    narrow.isOverBudget && narrowPlan.draws - SLIM_GUTTER.draws >= wanted.length && design(SLIM_GUTTER.width).settle();
  if (slimPlan && slimPlan.draws <= narrowPlan.draws - SLIM_GUTTER.draws) return slimPlan;
  const widePlan = wide.settle();
  return narrowPlan.draws < widePlan.draws ? narrowPlan : widePlan;
}
