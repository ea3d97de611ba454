// What other options and budgets would buy.
import { LIMITS } from '../gltf/limits';
import { BUDGET_NAMES } from '../report/reasons';
import { type BudgetName, cellsByDraw, type Curve, type InView, type Offer } from '../report/summary';
import { distinct, range, sortBy, unique } from '../util/collections';
import type { Memory } from '../util/memory';
import { takeInventory } from './constraints/inventory';
import { cutForCells, MANY_TRIANGLES } from './constraints/pieces';
import { flagName } from './options';
import { budgetText, limitsOf, MEMORY_OF } from './plan/budget';
import { type Candidates, findCandidates } from './plan/candidates';
import { inViewOf, mayGainByCells } from './plan/cells';
import { Chooser } from './plan/choose';
import type { Draft } from './plan/draft';
import type { Planning } from './plan/plan';
import { TRIANGLES_PER_DRAW } from './plan/ranking';
import { suggestRequests } from './suggestions';

/** A larger budget is offered up to this many times the present one, unless the very next draw needs more. */
const OFFERED_GROWTH = 2;
/** The most places at which a curve is sampled. */
const CURVE_POINTS = 16;

/** A value may hold a name from the model, which must stay text in a shell. */
function flagsOf([name, value]: [string, string | string[] | true]): string[] {
  const quote = (text: string): string => (/^\w[\w.=-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  return [value].flat().map((item) => `--${flagName(name)}${item === true ? '' : ` ${quote(item)}`}`);
}

function toOffer(title: string, options: Offer['options'], chooser: Chooser, before: Memory): Offer {
  const choice = chooser.choose(limitsOf(before, { ...chooser.candidates.options, ...options }));
  const flags = Object.entries(options).flatMap(flagsOf).join(' ');
  return { options, flags, title, drawsAfter: chooser.drawsOf(choice), after: chooser.memoryOf(choice) };
}

function budgetOffers({ chooser, before, limits }: Planning, budget: BudgetName): Offer[] {
  const memory = MEMORY_OF[budget];
  const choice = chooser.choose(limits);
  const generous = chooser.choose({ ...limits, [memory]: OFFERED_GROWTH * limits[memory] });
  const larger = chooser.drawsOf(generous) < chooser.drawsOf(choice) ? generous : chooser.nextDraw(budget, choice);
  if (!larger) return [];
  const text = budgetText(chooser.budgetFor(budget, larger));
  return [
    toOffer(`Raise the ${BUDGET_NAMES[budget]} to ${text.replace(/\D+/, ' $&')}`, { [budget]: text }, chooser, before),
  ];
}

/** Does again only as much of the planning as the changed options bear on. */
function chooserFor({ source, selection, chooser }: Planning, changes: Offer['options']): Chooser {
  const { candidates } = chooser;
  const options = { ...candidates.options, ...changes };
  if (changes.repeats === 'copy') return chooser;
  const { survey, free, constraints } = candidates;
  const changesMaterials = changes.alpha || changes.dropExtras || changes.secondUv;
  const inventory = changesMaterials
    ? takeInventory(source, options, selection)
    : { ...candidates, free: changes.cells ? cutForCells(survey, free, constraints, options) : free };
  return new Chooser(
    findCandidates(
      inventory,
      options,
      changes.secondUv || inventory.free.length !== candidates.free.length ? undefined : candidates.designer,
    ),
  );
}

/** Cells are offered where they make the view from inside at least this many times cheaper. */
const LEAST_CELL_GAIN = 1.5;

const costOf = ({ draws, triangles }: InView): number => draws + triangles / TRIANGLES_PER_DRAW;

/** Small meshes that are draws of their own are culled already. Where they are most of the cost, cells cannot gain enough. */
function isMostlyApart(candidates: Candidates, draft: Draft): boolean {
  const instanced = new Set(draft.instanceSets.map(({ uses }) => uses[0].draw.node));
  const apart = draft.draws.filter(({ parts }) => {
    const [{ draw }] = parts;
    return parts.length === 1 && draw.corners <= 3 * MANY_TRIANGLES && !draw.instances && !instanced.has(draw.node);
  });
  // Looking takes time too.
  if (apart.length < draft.draws.length / 2) return false;
  const [whole, unchanged] = [draft, { ...draft, draws: apart }].map((own) => costOf(inViewOf(candidates, own)));
  return whole < LEAST_CELL_GAIN * unchanged;
}

function cellOffers(planning: Planning): Offer[] {
  const { chooser, before } = planning;
  if (chooser.candidates.options.cells !== '' || !mayGainByCells(chooser.candidates)) return [];
  if (isMostlyApart(chooser.candidates, chooser.draft(chooser.choose(planning.limits)))) return [];
  const withCells = chooserFor(planning, { cells: 'auto' });
  // Both are seen from the same places.
  const inViewWith = (own: Chooser): InView =>
    inViewOf(
      { ...own.candidates, cells: withCells.candidates.cells },
      own.draft(own.choose(limitsOf(before, own.candidates.options))),
    );
  const inView = { before: inViewWith(chooser), after: inViewWith(withCells) };
  if (costOf(inView.before) < LEAST_CELL_GAIN * costOf(inView.after)) return [];
  const cells = cellsByDraw(
    withCells.candidates.groups.map((parts) => ({ draws: parts.map(({ draw }) => draw.index), cell: parts[0].cell })),
  );
  return [{ ...toOffer('Split into cells', { cells: 'auto' }, withCells, before), inView, cells }];
}

/** The options that would leave fewer draws, the best first. */
export function findOffers(planning: Planning): Offer[] {
  const { plan, chooser, before } = planning;
  const { candidates } = chooser;
  const { options } = candidates;
  if (!options.merge) return [];
  const reasons = [...plan.batches, ...plan.untouched].flatMap(({ reason }) => reason ?? []);
  const codes = new Set(reasons.map(({ code }) => code));
  const drawsNow = chooser.drawsOf(chooser.choose(planning.limits));
  const helps = ({ drawsAfter, after }: Offer): boolean =>
    drawsAfter < drawsNow && after.geometryBytes <= LIMITS.resultBytes;
  const offer = (applies: unknown, title: string, changes: Offer['options']): Offer[] => {
    if (!applies) return [];
    return [toOffer(title, changes, chooserFor(planning, changes), before)].filter(helps);
  };

  const moving = offer(options.moving === 'keep' && codes.has('moving'), 'Fold moving parts', { moving: 'fold' });
  const hasProps = options.attachments === 'keep' && codes.has('attachment');
  const props = offer(hasProps, 'Fold props into the skin', { attachments: 'fold' });
  const both = offer(moving[0] && props[0], 'Fold moving parts and props', { moving: 'fold', attachments: 'fold' });
  const hasRepeats = options.repeats === 'auto' && codes.has('repeated');
  const instances = offer(hasRepeats && candidates.takes.instancing !== 'refused', 'Instance repeated meshes', {
    repeats: 'instance',
  });
  const copies = offer(hasRepeats, 'Copy repeated meshes', { repeats: 'copy' });
  const requests = suggestRequests(planning).flatMap(({ title, changes }) => offer(true, title, changes));
  const budgets = unique(reasons.flatMap(({ budget }) => budget ?? [])).flatMap((budget) =>
    budgetOffers(planning, budget),
  );
  const savings = sortBy(
    [...both, ...moving, ...props, ...instances, ...copies, ...requests, ...budgets.filter(helps)],
    ({ drawsAfter }) => drawsAfter,
  );
  return [...savings, ...cellOffers(planning)];
}

/** The draws that one budget buys as it grows from the source's cost, with the other as it is. */
function traceCurve({ chooser, before, limits }: Planning, budget: BudgetName): Curve {
  const memory = MEMORY_OF[budget];
  const choice = chooser.choose(limits);
  const counts = unique(
    range(CURVE_POINTS + 1).map((step) => Math.round((step * chooser.lengthOf(budget)) / CURVE_POINTS)),
  );
  const costs = [choice[budget], ...counts].map((count) => chooser.budgetFor(budget, { ...choice, [budget]: count }));
  const rising = costs.filter((bytes) => bytes > before[memory]).sort((a, b) => a - b);
  const settings = ['1x', ...distinct(rising, budgetText)];

  const points: Curve['points'] = [];
  for (const setting of settings) {
    const reach = limitsOf(before, { ...chooser.candidates.options, [budget]: setting });
    const draws = chooser.drawsOf(chooser.choose(reach));
    if (draws < (points.at(-1)?.draws ?? Infinity)) points.push({ setting, bytes: reach[memory], draws });
  }
  return { budget, limit: Number.isFinite(limits[memory]) ? limits[memory] : null, points };
}

/** The draws that each budget would buy. */
export function traceCurves(planning: Planning): Curve[] {
  return [traceCurve(planning, 'textureBudget'), traceCurve(planning, 'geometryBudget')];
}
