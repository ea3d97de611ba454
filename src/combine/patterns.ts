// Patterns that match nothing, and what was likely meant.
import { type Gltf, labelOf, type Model } from '../gltf/model';
import { quoteNames } from '../report/phrases';
import { range, sortBy, sum, unique } from '../util/collections';
import { OptionError } from '../util/errors';
import { nameMatcher } from './globs';
import { type CombineOptions, flagName, parseAlphaRule, type Selection, withoutException } from './options';
import { isPlaced, NodeSelectors } from './selectors';

const NEAREST_SHOWN = 3;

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
  option: keyof CombineOptions;
  pattern: string;
  sentence: string;
}

export function findUnmatched(json: Gltf, options: CombineOptions): UnmatchedPattern[] {
  const namesIn = (items: { name?: string }[]): string[] => items.flatMap(({ name }) => name || []);
  const describe = (option: keyof CombineOptions, kind: string, pattern: string, names: string[]): UnmatchedPattern => {
    const nearest = isPlaced(pattern) ? undefined : nearestNames(pattern, names);
    const byName = nearest?.length ? `The nearest: ${quoteNames(nearest)}.` : `No ${kind} has a name.`;
    const hint = nearest ? byName : 'It has moved, or is gone.';
    return { option, pattern, sentence: `--${flagName(option)} "${pattern}" matches no ${kind}. ${hint}` };
  };
  let selectors: NodeSelectors | undefined;
  const ofNodes = (option: keyof CombineOptions, patterns: string[]): UnmatchedPattern[] =>
    patterns
      .filter((pattern) => !(selectors ??= new NodeSelectors(json)).find(pattern).length)
      .map((pattern) => describe(option, 'node', pattern, namesIn(json.nodes)));
  const ofMaterials = (option: keyof CombineOptions, patterns: string[], names: string[]): UnmatchedPattern[] =>
    patterns
      .filter((pattern) => !names.some(nameMatcher([pattern])))
      .map((pattern) => describe(option, 'material', pattern, names));
  const alphaPatterns = options.alpha.map((rule) => parseAlphaRule(rule)!.pattern);
  return [
    ...ofNodes('keep', options.keep),
    ...ofNodes('only', options.only),
    ...ofNodes('group', options.group),
    ...ofNodes('remove', options.remove.map(withoutException)),
    ...ofMaterials('keepMaterial', options.keepMaterial, namesIn(json.materials)),
    ...ofMaterials('alpha', alphaPatterns, materialNames(json)),
  ];
}

/** Refuses a pattern that matches nothing and was meant for this model: it is likely a slip. */
export function checkPatterns(model: Model, options: CombineOptions, { sharedPatterns = [] }: Selection = {}): void {
  const slip = findUnmatched(model.json, options).find(({ pattern }) => !sharedPatterns.includes(pattern));
  if (slip) throw new OptionError(`${model.name}: ${slip.sentence}`, slip.option);
}
