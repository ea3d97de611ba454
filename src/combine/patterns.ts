// The patterns by which options name nodes and materials.
import picomatch from 'picomatch/posix';
import { type Gltf, labelOf, type Model, modelError } from '../gltf/model';
import { quoteNames } from '../report/phrases';
import { range, sortBy, sum, unique } from '../util/collections';
import { type CombineOptions, flagName, parseAlphaRule, type Selection, withoutException } from './options';

const NEAREST_SHOWN = 3;

export function nameMatcher(globs: string[]): (name: string | undefined) => boolean {
  if (!globs.length) return () => false;
  // A name is not a path: `*` must cross slashes, and a name that is full of brackets still matches itself.
  const flatten = (text: string): string => text.replaceAll('/', '\u2215');
  const matches = picomatch(globs.map(flatten), { dot: true });
  return (name) => !!name && (globs.includes(name) || matches(flatten(name)));
}

/** The pattern that matches this name and no other. */
export function literalPattern(name: string): string {
  return name.replace(/[\\*?[\]{}()!+@|^$"]/g, '\\$&');
}

/** The names that share most pairs of letters with a pattern, whatever their case. */
function nearestNames(pattern: string, names: string[]): string[] {
  const pairsOf = (text: string): Set<string> =>
    new Set(range(text.length + 1).map((at) => ` ${text.toLowerCase()} `.slice(at, at + 2)));
  const wanted = pairsOf(pattern.replace(/[*?]/g, ''));
  const likenessOf = (name: string): number => {
    const own = pairsOf(name);
    return sum(own, (pair) => Number(wanted.has(pair))) / (own.size + wanted.size);
  };
  return sortBy(unique(names), (name) => -likenessOf(name)).slice(0, NEAREST_SHOWN);
}

export const materialNames = ({ materials }: Gltf): string[] =>
  materials.map((material, index) => labelOf(material, 'material', index));

export interface UnmatchedPattern {
  pattern: string;
  sentence: string;
}

export function findUnmatched(json: Gltf, options: CombineOptions): UnmatchedPattern[] {
  const namesIn = (items: { name?: string }[]): string[] => items.flatMap(({ name }) => name || []);
  const unmatched = (
    option: 'keep' | 'only' | 'group' | 'remove' | 'keepMaterial' | 'alpha',
    kind: string,
    listNames: () => string[],
  ): UnmatchedPattern[] =>
    options[option].flatMap((item) => {
      const pattern =
        option === 'alpha' ? parseAlphaRule(item)!.pattern : option === 'remove' ? withoutException(item) : item;
      const names = listNames();
      if (names.some(nameMatcher([pattern]))) return [];
      const nearest = nearestNames(pattern, names);
      const hint = nearest.length ? `The nearest: ${quoteNames(nearest)}.` : `No ${kind} has a name.`;
      return { pattern, sentence: `--${flagName(option)} "${pattern}" matches no ${kind}. ${hint}` };
    });
  return [
    ...unmatched('keep', 'node', () => namesIn(json.nodes)),
    ...unmatched('only', 'node', () => namesIn(json.nodes)),
    ...unmatched('group', 'node', () => namesIn(json.nodes)),
    ...unmatched('remove', 'node', () => namesIn(json.nodes)),
    ...unmatched('keepMaterial', 'material', () => namesIn(json.materials)),
    ...unmatched('alpha', 'material', () => materialNames(json)),
  ];
}

/** Refuses a pattern that matches nothing and was meant for this model: it is likely a slip. */
export function checkPatterns(model: Model, options: CombineOptions, { sharedPatterns = [] }: Selection = {}): void {
  const slip = findUnmatched(model.json, options).find(({ pattern }) => !sharedPatterns.includes(pattern));
  if (slip) throw modelError(model, slip.sentence);
}
