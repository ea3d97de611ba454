import { formatBytes } from '../../util/format';
import { best, cached, groupBy, sum, unique } from '../../util/collections';
import type { Look, Sampled } from '../../scene/materials';
import type { Buckets } from './atlas-buckets';
import { designAtlas } from '../../atlas/layout/design';
import { atlasMemory, fitsOnePage, packAtlas, texelsOf } from '../../atlas/layout/placement';
import type { Atlas } from '../../atlas/layout/types';
import type { Ledger } from './atlas-ledger';
import { areaOf } from '../../atlas/uv/regions';
import { type Economy, type TextureUsage } from './atlas-usage';

/** The search among looks that were given up is quadratic, so only the cheapest take part. */
const MOST_REFILLED = 24;

/** Ways to divide an atlas that may make it cheaper: by the slots that looks need, or by leaving costly ones out. */
function divisionsOf(atlas: Atlas): Look[][][] {
  const { looks, layers } = atlas;
  const by = (keyOf: (look: Look) => unknown): Look[][] => [...groupBy(looks, keyOf).values()];
  const bySlot = layers.flatMap((layer) =>
    layer.slots.flatMap((slot) => {
      const textureOf = (look: Look): Sampled | undefined => look.slots.get(slot)?.texture;
      const isFine = (look: Look): boolean =>
        !!textureOf(look) && textureOf(look)!.width >= layer.contentOf.get(look)!.source!.grid.width;
      return [by((look) => !textureOf(look)), by(isFine), by((look) => textureOf(look)?.lossless ?? true)];
    }),
  );
  const texels = new Map(looks.map((look) => [look, texelsOf(atlas, look)]));
  const waste = new Map(looks.map((look) => [look, texels.get(look)! / sum(look.textures, areaOf)]));
  const largest = looks.toSorted((a, b) => texels.get(b)! - texels.get(a)!);
  const wasteful = looks.filter((look) => look.textures.length).sort((a, b) => waste.get(b)! - waste.get(a)!);
  // A large atlas sheds its looks in shares, so that it takes few steps.
  const singles =
    looks.length > 64 ? [] : unique([...largest.slice(0, 6), ...wasteful.slice(0, 4)]).map((look) => [look]);
  const evictions = [...singles, ...[4, 16].map((share) => wasteful.slice(0, Math.ceil(looks.length / share)))];
  const all = [
    ...bySlot,
    by((look) => look.alphaMode === 'OPAQUE'),
    ...(singles.length ? [by((look) => look.textures[0]?.image)] : []),
    ...evictions.map((evicted) => new Set(evicted)).map((evicted) => [looks.filter((look) => !evicted.has(look))]),
    [],
  ];
  const keyOf = (parts: Look[][]): string =>
    parts
      .map((part) => part.map(({ id }) => id).join())
      .sort()
      .join(' ');
  return [...groupBy(all, keyOf).values()].map(([parts]) => parts).filter((parts) => parts[0]?.length !== looks.length);
}

/** Brings a ledger's atlases within the budgets, giving up the draws that cost most. */
export class Spender {
  private readonly waste = new Map<Atlas, number>();

  constructor(
    private readonly buckets: Buckets,
    private readonly usage: TextureUsage,
    private readonly ledger: Ledger,
  ) {}

  isOverBudget(): boolean {
    const { ledger } = this;
    // Estimates serve while there is much to give up; the last word is with real sizes.
    if (ledger.excess() <= (ledger.atlases.size < 8 ? 0.1 * sum(ledger.atlases, atlasMemory) : 0)) this.packAll();
    return ledger.excess() > 0 && ledger.atlases.size > 0;
  }

  fitBudget(): void {
    const { ledger } = this;
    const originals = [...ledger.atlases];
    while (this.isOverBudget()) {
      const worst = best(ledger.atlases, (atlas) => cached(this.waste, atlas, () => this.costPerDraw(atlas)));
      ledger.replace([worst], this.divide(worst));
    }
    const placed = new Set([...ledger.atlases].flatMap(({ looks }) => looks));
    for (const atlas of originals.slice(0, MOST_REFILLED))
      this.refill(
        atlas,
        atlas.looks.filter((look) => !placed.has(look)),
      );
  }

  private savedDraws(atlas: Atlas): number {
    return this.buckets.draws(atlas.looks, []) - this.buckets.draws(atlas.looks, [atlas]);
  }

  private costPerDraw(atlas: Atlas): number {
    const { ledger } = this;
    const relief =
      ledger.growth.memory > ledger.spare.memory
        ? ledger.wasteOf(atlas)
        : ledger.excess() - ledger.excessIf([atlas], []);
    return relief / this.savedDraws(atlas);
  }

  private packAll(): void {
    for (const atlas of [...this.ledger.atlases].filter(({ isPacked }) => !isPacked))
      this.ledger.replace([atlas], packAtlas(atlas, this.usage) ? [atlas] : []);
  }

  private divide(atlas: Atlas): Atlas[] {
    const { buckets, usage, ledger } = this;
    const redesign = (parts: Look[][], economy: Economy): Atlas[] =>
      parts
        .map((part) => buckets.withoutLoners(part))
        .flatMap((part) => (part.length > 1 && designAtlas(part, usage, economy)) || []);
    const divisions = divisionsOf(atlas);
    let moves = divisions.map((parts) => redesign(parts, {}));
    // Of moves that are worth the same the first wins, so full gutters come first.
    if (Object.keys(atlas.economy).length) {
      moves = [
        ...moves.filter((move) => move.every((part) => fitsOnePage(part, usage))),
        ...divisions.map((parts) => redesign(parts, atlas.economy)),
      ];
    }
    const draws = buckets.draws(atlas.looks, [atlas]);
    const parts = best(
      moves,
      (move) => (ledger.excess() - ledger.excessIf([atlas], move)) / (buckets.draws(atlas.looks, move) - draws + 0.1),
    );
    const main = new Set(best(parts, ({ looks }) => looks.length)?.looks);
    const { growth, spare } = ledger;
    const cost =
      growth.memory > spare.memory
        ? `${formatBytes(growth.memory)} more texture memory, and the budget allows ${formatBytes(spare.memory)}`
        : `about ${formatBytes(growth.file)} more on disk, and the budget allows ${formatBytes(Math.max(0, spare.file))}`;
    buckets.explain(
      atlas.looks.filter((look) => !main.has(look)),
      'texture-budget',
      `stays out of the atlas: with it, atlases would cost ${cost}`,
    );
    return parts;
  }

  /** Giving up the costliest looks can overshoot. This spends what is left on an atlas of the cheapest that were given up. */
  private refill(original: Atlas, givenUp: Look[]): void {
    const { buckets, usage, ledger } = this;
    const price = (look: Look): number => texelsOf(original, look) / buckets.of(look).length;
    const left = givenUp.sort((a, b) => price(a) - price(b)).slice(0, MOST_REFILLED);
    const isAffordable = (atlas: Atlas | undefined): boolean =>
      !!atlas && !ledger.excessIf([], [atlas]) && packAtlas(atlas, usage) && !ledger.excessIf([], [atlas]);
    const grown = left.slice(0, 4).flatMap((first, start) => {
      let found: Atlas | undefined;
      for (const look of left.slice(start + 1)) {
        const looks = [...(found?.looks ?? [first]), look];
        if (buckets.withoutLoners(looks).length === looks.length)
          found = [designAtlas(looks, usage)].find(isAffordable) ?? found;
      }
      return found ?? [];
    });
    if (grown.length) ledger.replace([], [best(grown, (atlas) => this.savedDraws(atlas))]);
  }
}
