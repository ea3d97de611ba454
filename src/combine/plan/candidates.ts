import { AtlasDesigner } from '../../atlas/layout/designer';
import { NO_NODE } from '../../gltf/hierarchy';
import type { Reason } from '../../report/summary';
import type { Draw } from '../../scene/draws';
import { resolveMaterials } from '../../scene/materials';
import type { Survey } from '../../scene/survey';
import { groupBy, unique } from '../../util/collections';
import { findConstraints, type Constraints } from '../constraints/constraints';
import { constraintDividers, divide, isSkinned, type Divider } from '../constraints/dividers';
import { findOrdered } from '../constraints/order';
import { findRoot, isSolo, placeParts, type Part, type TintedMaterial } from '../constraints/parts';
import type { CombineOptions, Selection } from '../options';
import { rankAtlasMerges, type AtlasRanking } from './atlas-merges';
import { rankFormatMerges, type FormatRanking } from './format-merges';
import { rankGeometryCandidates, repeatedMeshes, type GeometryCandidate } from './geometry-merges';
import { FEWEST_INSTANCES, findInstanceSets, withInstances } from './instances';
import { findStayingImages } from './memory';
import { codecOf, planRecoding } from './recoding';
import { findTints } from './tints';
import type { Codec, InstanceSet, Recoding, UntouchedDraw } from './types';

/** A character and its props, or a kit, gain a little from one material even where they stay separate draws. */
const WORTH_OF_A_SHARED_MATERIAL = 0.01;

/** What plans with other options for folding and repeats have in common. */
export interface Inventory {
  readonly survey: Survey;
  readonly constraints: Constraints;
  /** The draws that Combine may change, and the material and tint of each. */
  readonly free: readonly Draw[];
  readonly materials: readonly TintedMaterial[];
  readonly pinned: readonly UntouchedDraw[];
  readonly empty: readonly Draw[];
  readonly ordered: Set<Draw>;
  readonly root: number;
  readonly designer: AtlasDesigner;
  readonly codec: Codec;
  readonly recoding?: Recoding;
  /** Images that stay, whatever the plan does. */
  readonly stayingImages: ReadonlySet<number>;
}

/** Every merge that is faithful, in order of price. Nothing here depends on a budget. */
export interface Candidates extends Inventory {
  readonly options: CombineOptions;
  /** Each would be one draw if both budgets were unlimited, but for the limits on vertices and joints. */
  readonly groups: readonly (readonly Part[])[];
  /** What divides the parts into those groups. */
  readonly dividers: readonly Divider[];
  /** Parts that share a material for its own sake. */
  readonly kits: readonly (readonly Part[])[];
  readonly instanceSets: readonly InstanceSet[];
  readonly formats: FormatRanking;
  readonly textures: AtlasRanking;
  readonly geometry: readonly GeometryCandidate[];
}

const NO_POSITIONS: Reason = { code: 'attributes', message: 'It has no positions.' };

export function takeInventory(survey: Survey, options: CombineOptions, selection: Selection = {}): Inventory {
  const { model, scene } = survey;
  const constraints = findConstraints(model, scene, options, selection);
  const materials = resolveMaterials(model, scene.draws, survey.solids, new Set(constraints.materials.keys()));

  const pinned: UntouchedDraw[] = [];
  const [free, empty]: Draw[][] = [[], []];
  for (const draw of scene.draws) {
    const reason =
      constraints.pinned.get(draw.node) ??
      (draw.primitive.attributes.POSITION === undefined ? NO_POSITIONS : undefined);
    if (reason) pinned.push({ draw, reason });
    else (draw.corners ? free : empty).push(draw);
  }

  const freeMaterials = free.map(({ index }) => materials[index]);
  const tints = options.atlas ? findTints(model, unique(freeMaterials)) : undefined;
  const isChosenPart = options.only.length > 0 || !!selection.onlyNodes?.length;
  const codec = codecOf(model.json, options);
  return {
    survey,
    constraints,
    free,
    materials: freeMaterials.map((material) => tints?.get(material) ?? { material }),
    pinned,
    empty,
    ordered: findOrdered(survey, materials),
    root: findRoot(
      scene,
      free.filter(({ skin }) => skin === undefined),
      isChosenPart,
    ),
    designer: new AtlasDesigner({ ...options, coreFormatsOnly: options.compression === 'none' }),
    codec,
    recoding: options.compression === 'source' ? undefined : planRecoding(survey, codec),
    stayingImages: findStayingImages(model, scene, pinned),
  };
}

function findKits(parts: readonly Part[], { merge }: CombineOptions): Part[][] {
  if (!merge) return [...groupBy(parts, ({ material }) => material.shading).values()];
  const worn = parts.filter(({ draw, material }) => draw.skeleton !== NO_NODE && !material.isSeeThrough);
  const characters = groupBy(worn, ({ draw, material }) => `${draw.skeleton} ${material.shading}`);
  return [...characters.values()].filter((own) => own.some((part) => isSolo(part) && !isSkinned(part)));
}

export function findCandidates(inventory: Inventory, options: CombineOptions): Candidates {
  const { survey, constraints, free, materials, root, ordered, designer, stayingImages } = inventory;
  const { model } = survey;

  const placed = placeParts(survey, free, materials, constraints, root, options);
  const wantsInstances = options.merge && options.repeats === 'instance';
  const instanceSets = wantsInstances
    ? findInstanceSets(repeatedMeshes(placed).filter(({ length }) => length >= FEWEST_INSTANCES))
    : [];
  const parts = withInstances(placed, instanceSets);

  const byConstraint = constraintDividers(model.json, constraints, ordered, options);
  const allowed = divide(parts.length ? [parts] : [], byConstraint);

  const formats = rankFormatMerges(survey, allowed);
  const oneFormat = divide(allowed, [formats.divider]);

  const kits = options.atlas ? findKits(parts, options) : [];
  const materialGroups = [
    ...oneFormat.filter(({ length }) => length > 1).map((own) => ({ parts: own, worth: 1 })),
    ...kits.map((own) => ({ parts: own, worth: WORTH_OF_A_SHARED_MATERIAL })),
  ];
  const textures = rankAtlasMerges(model, parts, materialGroups, designer, stayingImages);
  const groups = divide(oneFormat, [textures.divider]);

  const geometry = rankGeometryCandidates(model.json, groups, formats, textures.atlasesAfter(textures.merges.length));
  const dividers = [...byConstraint, formats.divider, textures.divider];
  return { ...inventory, options, groups, dividers, kits, instanceSets, formats, textures, geometry };
}
