// Which of --alpha, --drop-extras and --second-uv are worth trying on a model.
import { sharedBounds } from '../gltf/accessors';
import { hasExtras } from '../gltf/model';
import type { Offer } from '../report/summary';
import { coverageOf } from '../scene/materials';
import type { Survey } from '../scene/survey';
import { distinct, groupBy } from '../util/collections';
import type { FreeDraw } from './constraints/parts';
import { literalPattern } from './globs';
import type { AlphaRule } from './options';
import { materialNames } from './patterns';
import type { Candidates } from './plan/candidates';
import type { Planning } from './plan/plan';

interface Suggestion {
  title: string;
  changes: Offer['options'];
}

/** A cut-out has soft edges, but no more than this share of texels is half clear. */
const MOST_TRANSLUCENCY = 0.25;

/** Whether a blended material would look much the same masked, as foliage and fences do. */
function isCutOut({ images }: Survey, { material, geometry }: FreeDraw): boolean {
  const { texture, value } = coverageOf(material.slots);
  const statistics = texture && images.statistics.get(texture.image);
  const colours = geometry.attributes.COLOR_0;
  const fades = value[3] < 1 || (colours?.size === 4 && sharedBounds(colours).min[3] < 1);
  return material.alphaMode === 'BLEND' && !fades && !!statistics && statistics.translucency < MOST_TRANSLUCENCY;
}

function alphaSuggestions({ survey, free, ordered, options }: Candidates): Suggestion[] {
  const names = materialNames(survey.model.json);
  const rulesFor = (draws: FreeDraw[], mode: AlphaRule['mode']): string[] =>
    distinct(draws, ({ draw }) => `${literalPattern(names[draw.primitive.material!])}=${mode}`);
  const changeable = free.filter(({ material }) => material.isSeeThrough && !material.isFixed);
  const byMaterial = groupBy(changeable, ({ draw }) => draw.primitive.material);
  const masks = rulesFor(
    [...byMaterial.values()].filter((own) => own.every((draw) => isCutOut(survey, draw))).flat(),
    'mask',
  );
  const sorted = changeable.filter(({ draw }) => ordered.has(draw));
  // A later rule wins, so one for all would undo the user's own.
  const merges = options.alpha.length || !sorted.length ? rulesFor(sorted, 'merge') : ['*=merge'];
  const suggest = (title: string, rules: string[]): Suggestion[] =>
    rules.length ? [{ title, changes: { alpha: [...options.alpha, ...rules] } }] : [];
  return [...suggest('Mask cut-outs', masks), ...suggest('Merge see-through parts unsorted', merges)];
}

export function suggestRequests({ plan, chooser: { candidates } }: Planning): Suggestion[] {
  const { survey, free, options } = candidates;
  const codes = new Set([...plan.batches, ...plan.untouched].map(({ reason }) => reason?.code));
  const materials = distinct(free, ({ draw }) => survey.model.json.materials[draw.primitive.material ?? -1]);
  const extrasDivide = codes.has('extras') || (codes.has('shading') && materials.some((own) => own && hasExtras(own)));
  const setsDivide = codes.has('geometry-budget') || codes.has('attributes') || codes.has('repeated');
  const hasSecondSet = setsDivide && free.some(({ geometry }) => geometry.attributes.TEXCOORD_1);
  const suggest = (applies: boolean, title: string, changes: Offer['options']): Suggestion[] =>
    applies ? [{ title, changes }] : [];
  return [
    ...alphaSuggestions(candidates),
    ...suggest(extrasDivide && !options.dropExtras, 'Drop extras', { dropExtras: true }),
    ...suggest(hasSecondSet && options.secondUv !== 'drop', 'Drop the second UV set', { secondUv: 'drop' }),
  ];
}
