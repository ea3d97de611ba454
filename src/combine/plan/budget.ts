import type { BudgetName } from '../../report/summary';
import type { Memory } from '../../util/memory';
import { type CombineOptions, parseBudget } from '../options';

const MIB = 2 ** 20;

export const MEMORY_OF = { textureBudget: 'textureBytes', geometryBudget: 'geometryBytes' } as const;
/** A multiple counts a smaller source as this large, so that the defaults let any model grow by 4 and by 16 MiB. */
const LEAST_SOURCE = { textureBudget: 8 * MIB, geometryBudget: 16 * MIB };

/**
 * Whoever asks for a page's shape, for copies or for plain data has chosen to pay for that. Doubled sides, or RGBA
 * for KTX2, take four times the memory, so the usual 1.5x becomes 6x.
 */
function settingOf(budget: BudgetName, options: CombineOptions): string {
  const { padding, powerOfTwo, repeats, compression, group, cells } = options;
  if (budget === 'geometryBudget' && repeats === 'copy') return 'none';
  if (options[budget] !== 'auto') return options[budget];
  if (budget === 'geometryBudget') return compression === 'none' ? 'none' : '2x';
  if (powerOfTwo || padding !== null || compression === 'none') return '6x';
  // A material that misses the atlas costs a draw in every group or cell, and not just one.
  return group.length || cells !== '' ? '3x' : '1.5x';
}

/** The most that a result may cost. It may always cost as much as its source. */
export function limitsOf(source: Memory, options: CombineOptions): Memory {
  const limitOf = (budget: BudgetName): number => {
    const own = source[MEMORY_OF[budget]];
    const { times, bytes } = parseBudget(settingOf(budget, options))!;
    return Math.max(own, bytes ?? own + (times! - 1) * Math.max(own, LEAST_SOURCE[budget]));
  };
  return { textureBytes: limitOf('textureBudget'), geometryBytes: limitOf('geometryBudget') };
}

/** A budget of at least so many bytes, as a user would type it. */
export function budgetText(bytes: number): string {
  // From here on, rounding up to whole mebibytes adds at most an eighth.
  return bytes > 8 * MIB ? `${Math.ceil(bytes / MIB)}MiB` : `${Math.ceil(bytes / 1024)}KiB`;
}
