import { AtlasDesigner } from '../../atlas/layout/designer';
import { sceneSizeOf } from '../../scene/bounds';
import type { ResolvedMaterial } from '../../scene/materials';
import { constraintDividers, divide, type Divider } from '../constraints/dividers';
import type { Inventory } from '../constraints/inventory';
import { type Parts, placeParts } from '../constraints/parts';
import { askedFormatOf, type CombineOptions } from '../options';
import { type AtlasRanking, rankAtlasMerges } from './atlas-merges';
import { priceMaterials } from './atlas-prices';
import { BY_CELL, Cells } from './cells';
import { type FormatRanking, rankFormatMerges } from './format-merges';
import { type GeometryCandidate, rankGeometryCandidates } from './geometry-merges';
import { instanceRepeats, instancesUncopied } from './instances';
import { findKits } from './kits';
import { planStorage, type StoragePlan } from './storage';
import type { InstanceSet } from './types';

/** Every merge that is faithful, in order of price. Nothing here depends on a budget. */
export interface Candidates extends Inventory {
  readonly options: CombineOptions;
  readonly designer: AtlasDesigner;
  readonly storage: StoragePlan;
  /** Each would be one draw if both budgets were unlimited, but for the limits on vertices and joints. */
  readonly groups: readonly Parts[];
  /** What divides the parts into those groups. */
  readonly dividers: readonly Divider[];
  /** Parts that share a material for its own sake. */
  readonly kits: readonly Parts[];
  /** The materials of those kits that are to have exactly one. */
  readonly uniform: ReadonlySet<ResolvedMaterial>;
  readonly cells: Cells;
  /** For each node whose own GPU instances are split into cells: the instances of each. */
  readonly instanceCells: ReadonlyMap<number, number[][]>;
  readonly instanceSets: readonly InstanceSet[];
  readonly formats: FormatRanking;
  readonly textures: AtlasRanking;
  /** Ranked when first asked for. Most models can afford them all. */
  readonly geometry: () => readonly GeometryCandidate[];
}

export function newDesigner({ survey, takes }: Inventory, options: CombineOptions): AtlasDesigner {
  const sceneSize = options.atlas && survey.model.json.images.length ? sceneSizeOf(survey) : 0;
  const settings = {
    ...options,
    takes,
    sceneSize,
    coreFormatsOnly: options.compression === 'none',
    format: askedFormatOf(options),
    atlasSize: Math.min(options.atlasSize, options.maxTextureSize ?? Infinity),
  };
  return new AtlasDesigner(settings, survey.images.statistics);
}

/** Plans with the same geometry may share a designer, and so its work. */
export function findCandidates(
  inventory: Inventory,
  options: CombineOptions,
  designer = newDesigner(inventory, options),
): Candidates {
  const { survey } = inventory;
  const storage = planStorage(inventory, options);
  const cells = new Cells(inventory, options.merge ? options.cells : '');
  const { parts, instanceSets } = instanceRepeats(placeParts(inventory, options), cells, options);

  const byConstraint = constraintDividers(inventory, options);
  const allowed = divide([parts], byConstraint);

  const formats = rankFormatMerges(survey, allowed);
  const oneFormat = divide(allowed, [formats.divider]);

  const { all: kits, uniform } = findKits(survey.model, parts, options);
  const textures = rankAtlasMerges(priceMaterials(survey, oneFormat, kits, designer, storage), designer);
  const groups = divide(oneFormat, [textures.divider]).flatMap((group) => cells.divide(group));

  let ranked: GeometryCandidate[] | undefined;
  const geometry = (): GeometryCandidate[] =>
    (ranked ??= rankGeometryCandidates(
      survey.model.json,
      groups,
      formats,
      textures,
      instancesUncopied(inventory.takes, options),
    ));
  const dividers = [...byConstraint, formats.divider, textures.divider, BY_CELL];
  return {
    ...inventory,
    options,
    designer,
    storage,
    groups,
    dividers,
    kits,
    uniform: new Set(uniform.flat().map(({ material }) => material)),
    cells,
    instanceCells: cells.divideInstances(),
    instanceSets,
    formats,
    textures,
    geometry,
  };
}
