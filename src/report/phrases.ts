import { formatCount, plural } from '../util/format';

const NAMES_SHOWN = 3;

export function capitalize(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}

/** '"a", "b", "c" and 12 more'. */
export function quoteNames(names: string[]): string {
  const items = names.slice(0, NAMES_SHOWN).map((name) => `"${name}"`);
  if (names.length > NAMES_SHOWN) items.push(`${formatCount(names.length - NAMES_SHOWN)} more`);
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items.join('');
}

export function meshCount(count: number): string {
  return plural(count, 'mesh', 'meshes');
}

export function combineSaving(before: number, after: number): string {
  return `Combine meshes saves ${plural(before - after, 'draw')} here: ${formatCount(before)} become ${formatCount(after)}.`;
}
