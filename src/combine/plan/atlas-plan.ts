import type { Reason } from '../../report/summary';
import type { ResolvedMaterial } from '../../scene/materials';
import { MaterialSets } from './atlas-buckets';
import { groupByDemands } from './atlas-compatibility';
import type { Atlas } from '../../atlas/layout/types';
import type { TextureBudget } from './atlas-ledger';
import { Pager } from './atlas-paging';
import { BudgetFitter } from './atlas-spending';
import { NARROW_GUTTER, type TextureUsage } from './atlas-usage';

export interface AtlasPlan {
  atlasOf: Map<ResolvedMaterial, Atlas>;
  /** Why a look is not in one atlas with the rest of its bucket. */
  reasons: Map<ResolvedMaterial, Reason>;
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

function designCandidate(
  wanted: ResolvedMaterial[][],
  usage: TextureUsage,
  textureBudget: TextureBudget,
  widestGutter?: number,
): Candidate {
  usage.widestGutter = widestGutter;
  const materialSets = new MaterialSets(wanted);
  const [pager, fitter] = [new Pager(materialSets, usage), new BudgetFitter(materialSets, usage, textureBudget)];
  const connected = materialSets.connected();
  textureBudget.replace(
    [],
    connected
      .flatMap((materials) => groupByDemands(materials, materialSets, usage))
      .flatMap((materials) => pager.design(materials)),
  );
  return {
    isOverBudget: fitter.isOverBudget(),
    settle() {
      usage.widestGutter = widestGutter;
      fitter.fitBudget();
      const atlases = [...textureBudget.atlases];
      const atlasOf = new Map(atlases.flatMap((atlas) => atlas.materials.map((material) => [material, atlas])));
      return {
        atlasOf,
        reasons: materialSets.reasons,
        fileGrowth: textureBudget.growth.file,
        draws: materialSets.draws(connected.flat(), atlases),
      };
    },
  };
}

/** Decides which looks share an atlas. Each of `wanted` is a set of looks that would then be one draw. */
export function planAtlases(
  wanted: ResolvedMaterial[][],
  usage: TextureUsage,
  openTextureBudget: () => TextureBudget,
): AtlasPlan {
  const design = (widestGutter?: number): Candidate =>
    designCandidate(wanted, usage, openTextureBudget(), widestGutter);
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
