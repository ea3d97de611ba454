import { memoryOf, type Draw } from '../../scene/draws';
import type { Reason } from '../../report/summary';
import { NO_NODE } from '../../gltf/hierarchy';
import { LIMITS } from '../../gltf/limits';
import { DRACO, MESHOPT_EXTENSIONS, modelError, type Gltf } from '../../gltf/model';
import { TextureBudget, type Growth } from './atlas-ledger';
import { planAtlases } from './atlas-plan';
import { TextureUsage } from './atlas-usage';
import { budgetFor, GeometryBudget, type Budget } from './budget';
import { groupBy, unique } from '../../util/collections';
import { findConstraints, type Constraints } from '../constraints/constraints';
import { resolveMaterials, type ResolvedMaterial } from '../../scene/materials';
import type { CombineOptions, Selection } from '../options';
import type { Survey } from '../../scene/survey';
import { findTints } from './tints';
import { finishBatches } from './batches';
import { groupParts, splitByAtlas } from './group';
import { MOST_SHORT_INDEXED } from './layout';
import { findHolders, geometryAfter, geometryFileRatio, storedGrowth, textureAfter } from './memory';
import { findOrdered } from '../constraints/order';
import { findRoot, placeParts } from '../constraints/place';
import { settleRepeats } from './repeats';
import { findCostlySharers } from './sharing';
import type { Codec, Group, Part, Plan } from './types';

function codecOf({ extensionsUsed = [], meshes, accessors }: Gltf, { compression }: CombineOptions): Codec {
  if (compression !== 'source') return compression;
  // A source that keeps plain data beside its Draco data does not need the extension, and so neither may the result.
  const needsDraco =
    extensionsUsed.includes(DRACO) &&
    meshes.some(({ primitives }) =>
      primitives.some(
        ({ attributes, extensions }) => extensions?.[DRACO] && accessors[attributes.POSITION]?.bufferView === undefined,
      ),
    );
  return needsDraco ? 'draco' : MESHOPT_EXTENSIONS.some((name) => extensionsUsed.includes(name)) ? 'meshopt' : 'none';
}

/** The sets of looks that are worth one atlas: each group's, each character's with its props, and a whole kit's. */
function atlasMaterialSets(groups: Group[], parts: Part[], options: CombineOptions): ResolvedMaterial[][] {
  if (!options.atlas) return [];
  const together = options.merge
    ? groupBy(
        parts.filter(({ draw, material }) => draw.skeleton !== NO_NODE && !material.isSeeThrough),
        ({ draw, material }) => `${draw.skeleton} ${material.shading}`,
      )
    : groupBy(parts, ({ material }) => material.shading);
  const withProps = [...together.values()].filter(
    (own) => !options.merge || own.some(({ reason }) => reason?.code === 'attachment'),
  );
  const materialSets = [...groups.map((group) => group.parts), ...withProps].filter((own) => own.length > 1);
  return materialSets
    .map((own) => unique(own.map(({ material }) => material)).filter(({ fixed }) => !fixed))
    .filter((materials) => materials.length > 1);
}

/** What every attempt at a plan starts from. */
interface PlanInput {
  survey: Survey;
  options: CombineOptions;
  constraints: Constraints;
  materials: ResolvedMaterial[];
  free: Draw[];
  ordered: Set<Draw>;
  base: Omit<Plan, 'batches' | 'instanceSets' | 'atlases' | 'after'>;
  budget: Budget;
  /** How much geometry memory and the file may grow. */
  room: Growth;
  /** File bytes for each byte of new geometry. */
  fileRatio: number;
}

/** Merged geometry is quantized over a wider range, and so compresses less well than its sources did. */
const RECOMPRESSION_GROWTH = 1.4;

/** What a plan gives up to stay within the budgets. */
interface GeometrySaving {
  /** No vertex grows by the attributes of other parts. */
  sameAttributes?: boolean;
  /** Data that several meshes share is not copied for each, where that costs much. */
  keepsSharing?: boolean;
  shortIndices?: boolean;
}

const GEOMETRY_SAVINGS: GeometrySaving[] = [
  {},
  { keepsSharing: true },
  { keepsSharing: true, sameAttributes: true },
  { keepsSharing: true, sameAttributes: true, shortIndices: true },
];

interface Attempt {
  plan: Plan;
  /** The bytes by which it passes the budgets of geometry memory and file size. */
  excess: Growth;
  canSpendLess: boolean;
}

/** A plan in which `allowance` may go on extra geometry and on atlases. */
function attempt(
  { survey, options, constraints, materials, free, ordered, base, budget, room, fileRatio }: PlanInput,
  allowance: Growth,
  saving: GeometrySaving,
): Attempt {
  const { model } = survey;
  const strict = !!saving.sameAttributes;
  const geometryBudget = new GeometryBudget(allowance.memory, allowance.file, fileRatio);

  const placed = placeParts(
    survey,
    free,
    free.map(({ index }) => materials[index]),
    constraints,
    base.root,
    options,
  );
  const tints = options.atlas
    ? findTints(model, unique(placed.map(({ material }) => material)), materials.length)
    : new Map();
  if (tints.size) for (const part of placed) Object.assign(part, tints.get(part.material));
  const { parts, instanceSets } = options.merge
    ? settleRepeats(placed, options.repeats, geometryBudget)
    : { parts: placed, instanceSets: [] };
  // A first grouping shows which looks are worth an atlas. What it would spend is settled once the atlases are known.
  const trial = geometryBudget.copy();
  const groups = groupParts(parts, { survey, options, geometryBudget: trial, ordered, strict });

  const drawsOf = new Map(
    [...groupBy(placed, ({ material }) => material)].map(([material, own]) => [material, own.map(({ draw }) => draw)]),
  );
  const holders = findHolders(model, drawsOf, survey.scene.draws);
  const usage = new TextureUsage(survey, options, drawsOf, geometryBudget);
  const asksForShape = options.powerOfTwo || options.padding !== null;
  const openTextureBudget = (): TextureBudget =>
    new TextureBudget(model, holders, {
      // Whoever asks for a page's shape, or for plain images, has chosen to pay for it.
      memory:
        asksForShape || options.compression === 'none'
          ? budget.textureBytes * 4
          : budget.textureBytes - base.before.textureBytes,
      file: asksForShape ? Infinity : geometryBudget.file,
    });
  const atlases = planAtlases(atlasMaterialSets(groups, parts, options), usage, openTextureBudget);
  geometryBudget.file -= Math.max(0, atlases.fileGrowth);
  const final = trial.wasAsked
    ? groupParts(parts, { survey, options, geometryBudget, ordered, strict, atlases })
    : splitByAtlas(groups, atlases);
  const maxVertices = saving.shortIndices ? Math.min(options.maxVertices, MOST_SHORT_INDEXED) : options.maxVertices;
  const { batches, untouched } = finishBatches(final, { survey, usage, atlases, codec: base.codec, maxVertices });
  const plan = {
    ...base,
    batches,
    instanceSets,
    untouched: [...base.untouched, ...untouched],
    atlases: unique(atlases.atlasOf.values()),
  };
  const plainOnly = options.compression === 'none';
  const after = {
    geometryBytes: geometryAfter(model.json, plan, plainOnly),
    textureBytes: textureAfter(model, holders, plan, plainOnly),
  };
  const atlasGrowth = asksForShape ? 0 : atlases.fileGrowth;
  const fileGrowth = fileRatio * storedGrowth(model.json, survey.scene.draws, plan) + atlasGrowth;
  const excess = {
    memory: Math.max(0, after.geometryBytes - budget.geometryBytes),
    file: Math.max(0, fileGrowth - Math.max(0, room.file)),
  };
  return {
    plan: { ...plan, after },
    excess,
    canSpendLess: geometryBudget.memory < allowance.memory || (excess.file > 0 && atlasGrowth >= excess.file),
  };
}

function withSharingKept(input: PlanInput): PlanInput {
  const { survey, free, base, room, fileRatio } = input;
  const sharers = findCostlySharers(survey, free, Math.min(room.memory, room.file / fileRatio) / 2);
  const untouched = [...base.untouched, ...[...sharers].map((draw) => ({ draw, reason: SHARES_DATA }))];
  return { ...input, free: free.filter((draw) => !sharers.has(draw)), base: { ...base, untouched } };
}

/** What merging itself costs (wider indices, filled-in attributes) shows only in a finished plan, so a plan that is over tries again with less to spend. */
function planWithinBudgets(whole: PlanInput): Plan {
  const { options, room } = whole;
  const fits = ({ excess }: Attempt): boolean =>
    options.repeats === 'copy' || options.compression === 'none' || (!excess.memory && !excess.file);
  let tried: Attempt | undefined;
  for (const saving of GEOMETRY_SAVINGS) {
    const input = saving.keepsSharing ? withSharingKept(whole) : whole;
    const allowance = { ...room };
    tried = attempt(input, allowance, saving);
    for (const share of [0.9, 0.5, 0]) {
      if (fits(tried) || !tried.canSpendLess) break;
      for (const kind of ['memory', 'file'] as const)
        if (tried.excess[kind]) allowance[kind] = Math.max(0, allowance[kind] - tried.excess[kind]) * share;
      tried = attempt(input, allowance, saving);
    }
    if (fits(tried)) break;
  }
  return tried!.plan;
}

const SHARES_DATA: Reason = {
  code: 'repeated',
  message: 'It shares its data with other meshes, and a copy for each would pass the budget.',
};
const NO_POSITIONS: Reason = { code: 'attributes', message: 'It has no positions.' };

/** Decides everything that Combine will do. It changes nothing and decodes no image. */
export function planCombine(survey: Survey, options: CombineOptions, selection: Selection = {}): Plan {
  const { model, scene } = survey;
  const constraints = findConstraints(model, scene, options, selection);
  const materials = resolveMaterials(model, scene.draws, survey.solids, constraints.materials);
  const untouched: Plan['untouched'] = [];
  const [free, empty]: Draw[][] = [[], []];
  for (const draw of scene.draws) {
    const reason =
      constraints.pinned.get(draw.node) ??
      (draw.primitive.attributes.POSITION === undefined ? NO_POSITIONS : undefined);
    if (reason) untouched.push({ draw, reason });
    else (draw.corners ? free : empty).push(draw);
  }
  const isChosenPart = options.only.length > 0 || !!selection.onlyNodes?.length;
  const root = findRoot(
    scene,
    free.filter(({ skin }) => skin === undefined),
    isChosenPart,
  );
  const base = {
    untouched,
    empty,
    root,
    codec: codecOf(model.json, options),
    fixed: constraints.fixed,
    before: memoryOf(model, scene.draws),
  };
  const budget = budgetFor({ ...base.before, fileBytes: model.fileBytes });
  const sourceRatio =
    codecOf(model.json, { ...options, compression: 'source' }) === 'none' ? 1 : geometryFileRatio(model.json, free);
  const growth = sourceRatio === 1 ? 1 : RECOMPRESSION_GROWTH;
  const room = {
    memory: budget.geometryBytes - base.before.geometryBytes,
    file:
      options.compression === 'source'
        ? budget.fileBytes -
          model.fileBytes -
          Math.min(model.fileBytes, sourceRatio * base.before.geometryBytes) * (growth - 1)
        : Infinity,
  };
  const plan = planWithinBudgets({
    survey,
    options,
    constraints,
    materials,
    free,
    ordered: findOrdered(survey, materials),
    base,
    budget,
    room,
    fileRatio: sourceRatio * growth,
  });
  if (plan.after.geometryBytes > LIMITS.resultBytes)
    throw modelError(model, 'the result would be too large for a GLB, which holds at most 4 GiB.');
  return plan;
}
