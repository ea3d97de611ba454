// What other options and budgets would buy.
import { LIMITS } from '../gltf/limits';
import type { BudgetName, Curve, Offer } from '../report/summary';
import { range, sortBy, unique } from '../util/collections';
import type { Memory } from '../util/memory';
import { flagName } from './options';
import { BUDGETS, budgetText, limitsOf } from './plan/budget';
import { findCandidates } from './plan/candidates';
import { Chooser } from './plan/choose';
import type { Planning } from './plan/plan';

/** A larger budget is offered up to this many times the present one, unless the very next draw needs more. */
const OFFERED_GROWTH = 2;
/** The most places at which a curve is sampled. */
const CURVE_POINTS = 16;

function toOffer(title: string, options: Offer['options'], chooser: Chooser, before: Memory): Offer {
  const choice = chooser.choose(limitsOf(before, { ...chooser.candidates.options, ...options }));
  const flags = Object.entries(options)
    .map(([name, value]) => `--${flagName(name)} ${value}`)
    .join(' ');
  return { options, flags, title, drawsAfter: chooser.drawsOf(choice), after: chooser.memoryOf(choice) };
}

function budgetOffers({ chooser, before, limits }: Planning, budget: BudgetName): Offer[] {
  const { memory, name } = BUDGETS[budget];
  const choice = chooser.choose(limits);
  const generous = chooser.choose({ ...limits, [memory]: OFFERED_GROWTH * limits[memory] });
  const larger = chooser.drawsOf(generous) < chooser.drawsOf(choice) ? generous : chooser.nextDraw(budget, choice);
  if (!larger) return [];
  const text = budgetText(chooser.budgetFor(budget, larger));
  return [toOffer(`Raise the ${name} to ${text.replace(/\D+/, ' $&')}`, { [budget]: text }, chooser, before)];
}

/** The options that would leave fewer draws, the best first. */
export function findOffers(planning: Planning): Offer[] {
  const { plan, chooser, before } = planning;
  const { candidates } = chooser;
  const { options } = candidates;
  if (!options.merge) return [];
  const reasons = [...plan.batches, ...plan.untouched].flatMap(({ reason }) => reason ?? []);
  const codes = new Set(reasons.map(({ code }) => code));
  const helps = ({ drawsAfter, after }: Offer): boolean =>
    drawsAfter < plan.batches.length + plan.untouched.length && after.geometryBytes <= LIMITS.resultBytes;
  const replanned = (title: string, changes: Offer['options']): Offer[] =>
    [toOffer(title, changes, new Chooser(findCandidates(candidates, { ...options, ...changes })), before)].filter(
      helps,
    );

  const moving =
    options.moving === 'keep' && codes.has('moving') ? replanned('Fold moving parts', { moving: 'fold' }) : [];
  const props =
    options.attachments === 'keep' && codes.has('attachment')
      ? replanned('Fold props into the skin', { attachments: 'fold' })
      : [];
  const both =
    moving.length && props.length
      ? replanned('Fold moving parts and props', { moving: 'fold', attachments: 'fold' })
      : [];
  const repeats =
    options.repeats === 'auto' && codes.has('repeated')
      ? [
          ...replanned('Instance repeated meshes', { repeats: 'instance' }),
          toOffer('Copy repeated meshes', { repeats: 'copy' }, chooser, before),
        ]
      : [];
  const budgets = unique(reasons.flatMap(({ budget }) => budget ?? [])).flatMap((budget) =>
    budgetOffers(planning, budget),
  );
  return sortBy([...both, ...moving, ...props, ...repeats, ...budgets].filter(helps), ({ drawsAfter }) => drawsAfter);
}

/** The draws that one budget buys as it grows from the source's cost, with the other as it is. */
export function traceCurve({ chooser, before, limits }: Planning, budget: BudgetName): Curve {
  const { memory } = BUDGETS[budget];
  const choice = chooser.choose(limits);
  const counts = unique(range(CURVE_POINTS + 1).map((step) => Math.round((step * chooser.all[budget]) / CURVE_POINTS)));
  const costs = [choice[budget], ...counts].map((count) => chooser.budgetFor(budget, { ...choice, [budget]: count }));
  const settings = [
    '1x',
    ...unique(
      sortBy(
        costs.filter((bytes) => bytes > before[memory]),
        (bytes) => bytes,
      ).map(budgetText),
    ),
  ];

  const points: Curve['points'] = [];
  for (const setting of settings) {
    const reach = limitsOf(before, { ...chooser.candidates.options, [budget]: setting });
    const draws = chooser.drawsOf(chooser.choose(reach));
    if (draws < (points.at(-1)?.draws ?? Infinity)) points.push({ setting, bytes: reach[memory], draws });
  }
  return { budget, limit: Number.isFinite(limits[memory]) ? limits[memory] : null, points };
}
