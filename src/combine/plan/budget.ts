import type { BudgetName } from '../../report/summary';
import type { Memory } from '../../util/memory';
import { parseBudget, type CombineOptions } from '../options';

const MIB = 2 ** 20;

export const BUDGETS = {
  textureBudget: {
    memory: 'textureBytes',
    name: 'texture budget',
    /** A multiple counts a smaller source as this large, so that the default lets any model grow by 4 MiB. */
    leastSource: 8 * MIB,
  },
  geometryBudget: {
    memory: 'geometryBytes',
    name: 'geometry budget',
    /** Likewise, by 16 MiB. */
    leastSource: 16 * MIB,
  },
} as const satisfies Record<BudgetName, object>;

/** Whoever asks for a page's shape, for copies or for plain data has chosen to pay for that. */
function settingOf(budget: BudgetName, options: CombineOptions): string {
  const { padding, powerOfTwo, repeats, compression } = options;
  if (budget === 'geometryBudget' && repeats === 'copy') return 'none';
  if (options[budget] !== 'auto') return options[budget];
  if (budget === 'geometryBudget') return compression === 'none' ? 'none' : '2x';
  return powerOfTwo || padding !== null || compression === 'none' ? '6x' : '1.5x';
}

/** The most that a result may cost. It may always cost as much as its source. */
export function limitsOf(source: Memory, options: CombineOptions): Memory {
  const limitOf = (budget: BudgetName): number => {
    const { memory, leastSource } = BUDGETS[budget];
    const { times, bytes } = parseBudget(settingOf(budget, options))!;
    return Math.max(source[memory], bytes ?? source[memory] + (times! - 1) * Math.max(source[memory], leastSource));
  };
  return { textureBytes: limitOf('textureBudget'), geometryBytes: limitOf('geometryBudget') };
}

/** A budget of at least so many bytes, as a user would type it. */
export function budgetText(bytes: number): string {
  // From here on, rounding up to whole mebibytes adds at most an eighth.
  return bytes > 8 * MIB ? `${Math.ceil(bytes / MIB)}MiB` : `${Math.ceil(bytes / 1024)}KiB`;
}
