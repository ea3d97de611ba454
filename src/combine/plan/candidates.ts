import { AtlasDesigner } from '../../atlas/layout/designer';
import { NO_NODE } from '../../gltf/hierarchy';
import { sceneSizeOf } from '../../scene/bounds';
import { groupBy } from '../../util/collections';
import { constraintDividers, divide, type Divider } from '../constraints/dividers';
import type { Inventory } from '../constraints/inventory';
import { isSkinned, isSolo, placeParts, type Parts } from '../constraints/parts';
import type { CombineOptions } from '../options';
import { rankAtlasMerges, type AtlasRanking } from './atlas-merges';
import { priceMaterials } from './atlas-prices';
import { rankFormatMerges, type FormatRanking } from './format-merges';
import { rankGeometryCandidates, type GeometryCandidate } from './geometry-merges';
import { instanceRepeats, instancesUncopied } from './instances';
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
  readonly instanceSets: readonly InstanceSet[];
  readonly formats: FormatRanking;
  readonly textures: AtlasRanking;
  readonly geometry: readonly GeometryCandidate[];
}

/** A character and its props gain from one material though they stay separate draws; so does a model that is not merged. */
function findKits(parts: Parts, { atlas, merge }: CombineOptions): Parts[] {
  if (!atlas) return [];
  if (!merge) return [...groupBy(parts, ({ material }) => material.shading).values()];
  const worn = parts.filter(({ draw, material }) => draw.skeleton !== NO_NODE && !material.isSeeThrough);
  const characters = groupBy(worn, ({ draw, material }) => `${draw.skeleton} ${material.shading}`);
  return [...characters.values()].filter((own) => own.some((part) => isSolo(part) && !isSkinned(part)));
}

function newDesigner({ survey, takes }: Inventory, options: CombineOptions): AtlasDesigner {
  const sceneSize = options.atlas && survey.model.json.images.length ? sceneSizeOf(survey) : 0;
  const settings = { ...options, takes, sceneSize, coreFormatsOnly: options.compression === 'none' };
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
  const { parts, instanceSets } = instanceRepeats(placeParts(inventory, options), options);

  const byConstraint = constraintDividers(inventory, options);
  const allowed = divide([parts], byConstraint);

  const formats = rankFormatMerges(survey, allowed);
  const oneFormat = divide(allowed, [formats.divider]);

  const kits = findKits(parts, options);
  const textures = rankAtlasMerges(priceMaterials(survey, oneFormat, kits, designer, storage), designer);
  const groups = divide(oneFormat, [textures.divider]);

  const geometry = rankGeometryCandidates(
    survey.model.json,
    groups,
    formats,
    textures,
    instancesUncopied(inventory.takes, options),
  );
  const dividers = [...byConstraint, formats.divider, textures.divider];
  return {
    ...inventory,
    options,
    designer,
    storage,
    groups,
    dividers,
    kits,
    instanceSets,
    formats,
    textures,
    geometry,
  };
}
