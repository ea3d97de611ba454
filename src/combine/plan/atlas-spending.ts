import { formatBytes } from '../../util/format';
import { best, cached, groupBy, sum, unique } from '../../util/collections';
import type { ResolvedMaterial, SlotTexture } from '../../scene/materials';
import type { MaterialSets } from './atlas-buckets';
import { designAtlas } from '../../atlas/layout/design';
import { atlasMemory, fitsOnePage, packAtlas, texelsOf } from '../../atlas/layout/placement';
import type { Atlas } from '../../atlas/layout/types';
import type { TextureBudget } from './atlas-ledger';
import { areaOf } from '../../atlas/uv/regions';
import { type TileFit, type TextureUsage } from './atlas-usage';

/** The search among looks that were given up is quadratic, so only the cheapest take part. */
const MOST_REFILLED = 24;

/** Ways to divide an atlas that may make it cheaper: by the slots that looks need, or by leaving costly ones out. */
function divisionsOf(atlas: Atlas): ResolvedMaterial[][][] {
  const { materials, layers } = atlas;
  const by = (keyOf: (material: ResolvedMaterial) => unknown): ResolvedMaterial[][] => [
    ...groupBy(materials, keyOf).values(),
  ];
  const bySlot = layers.flatMap((layer) =>
    layer.slots.flatMap((slot) => {
      const textureOf = (material: ResolvedMaterial): SlotTexture | undefined => material.slots.get(slot)?.texture;
      const isFine = (material: ResolvedMaterial): boolean =>
        !!textureOf(material) && textureOf(material)!.width >= layer.contentOf.get(material)!.source!.grid.width;
      return [
        by((material) => !textureOf(material)),
        by(isFine),
        by((material) => textureOf(material)?.lossless ?? true),
      ];
    }),
  );
  const texels = new Map(materials.map((material) => [material, texelsOf(atlas, material)]));
  const waste = new Map(
    materials.map((material) => [material, texels.get(material)! / sum(material.textures, areaOf)]),
  );
  const largest = materials.toSorted((a, b) => texels.get(b)! - texels.get(a)!);
  const wasteful = materials
    .filter((material) => material.textures.length)
    .sort((a, b) => waste.get(b)! - waste.get(a)!);
  // A large atlas sheds its looks in shares, so that it takes few steps.
  const singles =
    materials.length > 64
      ? []
      : unique([...largest.slice(0, 6), ...wasteful.slice(0, 4)]).map((material) => [material]);
  const evictions = [...singles, ...[4, 16].map((share) => wasteful.slice(0, Math.ceil(materials.length / share)))];
  const all = [
    ...bySlot,
    by((material) => material.alphaMode === 'OPAQUE'),
    ...(singles.length ? [by((material) => material.textures[0]?.image)] : []),
    ...evictions
      .map((evicted) => new Set(evicted))
      .map((evicted) => [materials.filter((material) => !evicted.has(material))]),
    [],
  ];
  const keyOf = (parts: ResolvedMaterial[][]): string =>
    parts
      .map((part) => part.map(({ id }) => id).join())
      .sort()
      .join(' ');
  return [...groupBy(all, keyOf).values()]
    .map(([parts]) => parts)
    .filter((parts) => parts[0]?.length !== materials.length);
}

/** Brings a ledger's atlases within the budgets, giving up the draws that cost most. */
export class BudgetFitter {
  private readonly waste = new Map<Atlas, number>();

  constructor(
    private readonly materialSets: MaterialSets,
    private readonly usage: TextureUsage,
    private readonly textureBudget: TextureBudget,
  ) {}

  isOverBudget(): boolean {
    const { textureBudget } = this;
    // Estimates serve while there is much to give up; the last word is with real sizes.
    if (textureBudget.excess() <= (textureBudget.atlases.size < 8 ? 0.1 * sum(textureBudget.atlases, atlasMemory) : 0))
      this.packAll();
    return textureBudget.excess() > 0 && textureBudget.atlases.size > 0;
  }

  fitBudget(): void {
    const { textureBudget } = this;
    const originals = [...textureBudget.atlases];
    while (this.isOverBudget()) {
      const worst = best(textureBudget.atlases, (atlas) => cached(this.waste, atlas, () => this.costPerDraw(atlas)));
      textureBudget.replace([worst], this.divide(worst));
    }
    const placed = new Set([...textureBudget.atlases].flatMap(({ materials }) => materials));
    for (const atlas of originals.slice(0, MOST_REFILLED))
      this.refill(
        atlas,
        atlas.materials.filter((material) => !placed.has(material)),
      );
  }

  private savedDraws(atlas: Atlas): number {
    return this.materialSets.draws(atlas.materials, []) - this.materialSets.draws(atlas.materials, [atlas]);
  }

  private costPerDraw(atlas: Atlas): number {
    const { textureBudget } = this;
    const relief =
      textureBudget.growth.memory > textureBudget.spare.memory
        ? textureBudget.wasteOf(atlas)
        : textureBudget.excess() - textureBudget.excessIf([atlas], []);
    return relief / this.savedDraws(atlas);
  }

  private packAll(): void {
    for (const atlas of [...this.textureBudget.atlases].filter(({ isPacked }) => !isPacked))
      this.textureBudget.replace([atlas], packAtlas(atlas, this.usage) ? [atlas] : []);
  }

  private divide(atlas: Atlas): Atlas[] {
    const { materialSets, usage, textureBudget } = this;
    const redesign = (parts: ResolvedMaterial[][], tileFit: TileFit): Atlas[] =>
      parts
        .map((part) => materialSets.withoutLoners(part))
        .flatMap((part) => (part.length > 1 && designAtlas(part, usage, tileFit)) || []);
    const divisions = divisionsOf(atlas);
    let moves = divisions.map((parts) => redesign(parts, {}));
    // Of moves that are worth the same the first wins, so full gutters come first.
    if (Object.keys(atlas.tileFit).length) {
      moves = [
        ...moves.filter((move) => move.every((part) => fitsOnePage(part, usage))),
        ...divisions.map((parts) => redesign(parts, atlas.tileFit)),
      ];
    }
    const draws = materialSets.draws(atlas.materials, [atlas]);
    const parts = best(
      moves,
      (move) =>
        (textureBudget.excess() - textureBudget.excessIf([atlas], move)) /
        (materialSets.draws(atlas.materials, move) - draws + 0.1),
    );
    const main = new Set(best(parts, ({ materials }) => materials.length)?.materials);
    const { growth, spare } = textureBudget;
    const cost =
      growth.memory > spare.memory
        ? `${formatBytes(growth.memory)} more texture memory, and the budget allows ${formatBytes(spare.memory)}`
        : `about ${formatBytes(growth.file)} more on disk, and the budget allows ${formatBytes(Math.max(0, spare.file))}`;
    materialSets.explain(
      atlas.materials.filter((material) => !main.has(material)),
      'texture-budget',
      `stays out of the atlas: with it, atlases would cost ${cost}`,
    );
    return parts;
  }

  /** Giving up the costliest looks can overshoot. This spends what is left on an atlas of the cheapest that were given up. */
  private refill(original: Atlas, givenUp: ResolvedMaterial[]): void {
    const { materialSets, usage, textureBudget } = this;
    const price = (material: ResolvedMaterial): number =>
      texelsOf(original, material) / materialSets.of(material).length;
    const left = givenUp.sort((a, b) => price(a) - price(b)).slice(0, MOST_REFILLED);
    const isAffordable = (atlas: Atlas | undefined): boolean =>
      !!atlas &&
      !textureBudget.excessIf([], [atlas]) &&
      packAtlas(atlas, usage) &&
      !textureBudget.excessIf([], [atlas]);
    const grown = left.slice(0, 4).flatMap((first, start) => {
      let found: Atlas | undefined;
      for (const material of left.slice(start + 1)) {
        const materials = [...(found?.materials ?? [first]), material];
        if (materialSets.withoutLoners(materials).length === materials.length)
          found = [designAtlas(materials, usage)].find(isAffordable) ?? found;
      }
      return found ?? [];
    });
    if (grown.length) textureBudget.replace([], [best(grown, (atlas) => this.savedDraws(atlas))]);
  }
}
