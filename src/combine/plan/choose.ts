import { atlasMemory } from '../../atlas/layout/pages';
import type { AtlasDesign } from '../../atlas/layout/types';
import type { BudgetName } from '../../report/summary';
import { cached, lastPassing, lastPassingFromOne, sum } from '../../util/collections';
import type { Memory } from '../../util/memory';
import type { Candidates } from './candidates';
import { type Draft, draftPlan, drawCountOf } from './draft';
import { geometryAfter, imagesAfter } from './memory';

/** How many candidates are taken from the head of each list. */
export type Choice = Record<BudgetName, number>;

/**
 * Freeing an image makes the cost of atlases fall as well as rise, so their list is probed in this many places: enough to
 * try every head for a dozen materials, where one image matters most.
 */
const TEXTURE_PROBES = 12;

interface Figures {
  readonly draws: number;
  readonly geometryBytes: number;
  readonly imageBytes: number;
  readonly atlases: readonly AtlasDesign[];
}

/**
 * Takes the cheapest candidates while the budgets last.
 *
 * A choice is a head of each list, and a longer head only merges more. So a larger budget never leaves more draws, as
 * long as it never shortens the other head. To that end geometry is paid for as if every atlas were taken.
 */
export class Chooser {
  /** Its geometry is Infinity, which needs no ranking. */
  readonly all: Choice;
  private readonly figures = new Map<string, Figures>();
  private latest?: { key: string; draft: Draft };

  constructor(readonly candidates: Candidates) {
    this.all = { textureBudget: candidates.textures.length, geometryBudget: Infinity };
  }

  lengthOf(budget: BudgetName): number {
    return (budget === 'textureBudget' ? this.candidates.textures : this.candidates.geometry()).length;
  }

  choose(given: Memory): Choice {
    const { all } = this;
    // Another codec may by itself cost more than a budget. Merges that add nothing to that are still taken.
    const least = this.candidates.storage.recodes ? this.memoryOf({ textureBudget: 0, geometryBudget: 0 }) : given;
    const limits = {
      textureBytes: Math.max(given.textureBytes, least.textureBytes),
      geometryBytes: Math.max(given.geometryBytes, least.geometryBytes),
    };
    const fitsGeometry = (choice: Choice): boolean => this.figuresOf(choice).geometryBytes <= limits.geometryBytes;
    const fits = (choice: Choice): boolean => fitsGeometry(choice) && this.fitsTextures(this.figuresOf(choice), limits);
    const geometryAt = (textureBudget: number): number => {
      const fitsWith = (count: number): boolean => fitsGeometry({ textureBudget, geometryBudget: count });
      if (fitsWith(all.geometryBudget)) return all.geometryBudget;
      const length = this.lengthOf('geometryBudget');
      return lastPassing(length, (count) => count < length && fitsWith(count));
    };

    const geometryBudget = geometryAt(all.textureBudget);
    const fitsAt = (textureBudget: number): boolean => fits({ textureBudget, geometryBudget });
    const textureBudget = lastPassing(all.textureBudget, fitsAt, TEXTURE_PROBES);
    // Merging less can cost more, where it leaves part of a shared buffer in use.
    const paid = { textureBudget, geometryBudget };
    const choice = fitsGeometry(paid) ? paid : { textureBudget, geometryBudget: geometryAt(textureBudget) };
    if (geometryBudget === all.geometryBudget || !all.textureBudget) return choice;
    // The atlases may have used up geometry that would buy as many draws by itself.
    return this.better(choice, { textureBudget: 0, geometryBudget: geometryAt(0) });
  }

  private better(withAtlases: Choice, without: Choice): Choice {
    const saved = this.drawsOf(without) - this.drawsOf(withAtlases);
    const costsMore = this.memoryOf(withAtlases).textureBytes > this.memoryOf(without).textureBytes;
    return saved < 0 || (saved === 0 && costsMore && !this.candidates.kits.length) ? without : withAtlases;
  }

  draft({ textureBudget, geometryBudget }: Choice): Draft {
    const key = `${textureBudget} ${geometryBudget}`;
    if (this.latest?.key === key) return this.latest.draft;
    const atlases = this.candidates.textures.atlasesAfter(textureBudget);
    this.latest = { key, draft: draftPlan(this.candidates, atlases, geometryBudget) };
    return this.latest.draft;
  }

  drawsOf(choice: Choice): number {
    return this.figuresOf(choice).draws;
  }

  memoryOf(choice: Choice): Memory {
    return this.packedMemory(this.figuresOf(choice));
  }

  memoryOfDraft(draft: Draft): Memory {
    return this.packedMemory(this.measure(draft));
  }

  /** The budget that it takes to reach a choice. */
  budgetFor(budget: BudgetName, choice: Choice): number {
    if (budget === 'textureBudget') return this.memoryOf(choice).textureBytes;
    return this.figuresOf({ ...choice, textureBudget: this.all.textureBudget }).geometryBytes;
  }

  /** The least choice that takes more of one list and leaves fewer draws. */
  nextDraw(budget: BudgetName, choice: Choice): Choice | undefined {
    const further = (count: number): Choice => ({ ...choice, [budget]: choice[budget] + count });
    const left = Math.max(0, this.lengthOf(budget) - choice[budget]);
    const idle = lastPassingFromOne(left, (count) => this.drawsOf(further(count)) >= this.drawsOf(choice));
    return idle < left ? further(idle + 1) : undefined;
  }

  private figuresOf(choice: Choice): Figures {
    return cached(this.figures, `${choice.textureBudget} ${choice.geometryBudget}`, () =>
      this.measure(this.draft(choice)),
    );
  }

  private measure(draft: Draft): Figures {
    const { candidates } = this;
    return {
      draws: drawCountOf(candidates, draft),
      geometryBytes: geometryAfter(candidates, draft),
      imageBytes: imagesAfter(candidates, draft),
      atlases: draft.atlases,
    };
  }

  private packedMemory({ geometryBytes, imageBytes, atlases }: Figures): Memory {
    const pages = sum(atlases, (design) => atlasMemory(this.candidates.designer.pack(design)));
    return { geometryBytes, textureBytes: Math.round(imageBytes + pages) };
  }

  /** Packing is slow, and only adds to the tiles' own area. */
  private fitsTextures(figures: Figures, { textureBytes }: Memory): boolean {
    const pages = sum(figures.atlases, (design) => this.candidates.designer.leastMemoryOf(design));
    return (
      Math.floor(figures.imageBytes + pages) <= textureBytes && this.packedMemory(figures).textureBytes <= textureBytes
    );
  }
}
