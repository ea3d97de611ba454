// Two ways in which the chosen atlases can take less memory for the same draws.
import { isObstacle } from '../../atlas/layout/obstacles';
import { atlasMemory } from '../../atlas/layout/pages';
import type { AtlasDesign } from '../../atlas/layout/types';
import type { ResolvedMaterial } from '../../scene/materials';
import { distinct, groupBy, groupSome, sum, varies } from '../../util/collections';
import type { Memory } from '../../util/memory';
import { tileSourceOf } from './atlas-prices';
import type { Candidates } from './candidates';
import type { Choice, Chooser } from './choose';
import { draftPlan, type Draft } from './draft';

export interface PricedDraft {
  readonly draft: Draft;
  readonly after: Memory;
}

/** One budget may buy an atlas for materials that the other keeps apart. Those stay out of it. */
function withoutIdleMaterials({ kits, designer }: Candidates, { atlases, batches }: Draft): AtlasDesign[] | undefined {
  const atlasOf = new Map(atlases.flatMap((atlas) => atlas.sources.map(({ material }) => [material, atlas])));
  const inKits = kits.flatMap((kit) => [...groupSome(kit, ({ material }) => atlasOf.get(material)).values()]);
  const together = [...batches.map(({ parts }) => parts), ...inKits];
  const mixed = together.filter((parts) => varies(parts, ({ material }) => material));
  const useful = new Set(mixed.flat().map(({ material }) => material));
  if (useful.size === atlasOf.size) return undefined;

  const kept = atlases.map(({ sources }) => sources.filter(({ material }) => useful.has(material)));
  const designs = kept.flatMap((sources) => (sources.length ? designer.design(sources) : []));
  return designs.some(isObstacle) ? undefined : (designs as AtlasDesign[]);
}

/** Repacking a texture is worth its risk only where it leaves no more than this share. */
const MOST_LEFT = 1 / 2;

/**
 * An image that went into an atlas is still held whole for a material that stays apart, as water does on a level's
 * palette. Where that uses little of it, it gets a small atlas of its own.
 */
function withLeftovers(
  { survey, designer, storage }: Candidates,
  { atlases, draws }: Draft,
): AtlasDesign[] | undefined {
  const imagesIn = ({ textures }: ResolvedMaterial): number[] => distinct(textures, ({ image }) => image);
  const repacked = new Set(atlases.flatMap(({ sources }) => sources.flatMap(({ material }) => imagesIn(material))));
  const outside = draws.flatMap(({ batch, parts }) => (batch?.atlas ? [] : parts));

  const leftovers = [...groupBy(outside, ({ material }) => material)].flatMap(([material, parts]) => {
    if (material.isFixed || !imagesIn(material).some((image) => repacked.has(image))) return [];
    const design = designer.design([tileSourceOf(survey, parts, designer, 0)]);
    const held = sum(imagesIn(material), (image) => storage.freeableBytes[image]);
    return !isObstacle(design) && atlasMemory(design) <= MOST_LEFT * held ? design : [];
  });
  return leftovers.length ? [...atlases, ...leftovers] : undefined;
}

export function tidyDraft(chooser: Chooser, choice: Choice, limits: Memory): PricedDraft {
  const { candidates } = chooser;
  const redraft = (current: PricedDraft, designs: AtlasDesign[] | undefined, textureBytes: number): PricedDraft => {
    if (!designs) return current;
    const draft = draftPlan(candidates, designs, choice.geometryBudget);
    const after = chooser.memoryOfDraft(draft);
    const fits = after.textureBytes <= textureBytes && after.geometryBytes <= limits.geometryBytes;
    return fits && draft.draws.length <= current.draft.draws.length ? { draft, after } : current;
  };

  const chosen = { draft: chooser.draft(choice), after: chooser.memoryOf(choice) };
  const lean = redraft(chosen, withoutIdleMaterials(candidates, chosen.draft), limits.textureBytes);
  return redraft(lean, withLeftovers(candidates, lean.draft), lean.after.textureBytes - 1);
}
