import { imageBytes, imageMemory, imagesOfTexture } from '../../gltf/images';
import type { Model } from '../../gltf/model';
import { cached, sum } from '../../util/collections';
import type { ResolvedMaterial } from '../../scene/materials';
import { atlasFileBytes, atlasMemory } from '../../atlas/layout/placement';
import type { Atlas } from '../../atlas/layout/types';

export interface Growth {
  memory: number;
  file: number;
}

/** The account of what atlases add to a model, less the images that they make unneeded. */
export class TextureBudget {
  readonly atlases = new Set<Atlas>();
  readonly growth: Growth = { memory: 0, file: 0 };
  private readonly costs = new Map<Atlas | number, Growth>();
  private readonly imagesOf = new Map<ResolvedMaterial, number[]>();
  /** For each image that could go: how many looks and atlases still need it. */
  private readonly needs = new Map<number, number>();

  /** `holders` has the looks whose materials hold each image that nothing else needs. `spare` is how much the model may grow. */
  constructor(
    private readonly model: Model,
    holders: Map<number, ResolvedMaterial[]>,
    readonly spare: Growth,
  ) {
    for (const [image, materials] of holders) {
      this.needs.set(image, materials.length);
      this.costs.set(image, { memory: imageMemory(model, image), file: imageBytes(model, image).length });
      for (const material of materials) cached(this.imagesOf, material, () => []).push(image);
    }
  }

  private book({ memory, file }: Growth, sign: number): void {
    this.growth.memory += sign * Math.round(memory);
    this.growth.file += sign * Math.round(file);
  }

  private changeNeed(image: number, by: number): void {
    const before = this.needs.get(image);
    if (before === undefined) return;
    this.needs.set(image, before + by);
    if (before === 0 || before + by === 0) this.book(this.costs.get(image)!, by);
  }

  private enter(atlas: Atlas, sign: 1 | -1): void {
    if (sign > 0) this.costs.set(atlas, { memory: atlasMemory(atlas), file: atlasFileBytes(atlas) });
    this.book(this.costs.get(atlas)!, sign);
    for (const material of atlas.materials)
      for (const image of this.imagesOf.get(material) ?? []) this.changeNeed(image, -sign);
    for (const { texture } of atlas.shared.values())
      for (const image of texture ? imagesOfTexture(this.model.json, texture.info.index) : [])
        this.changeNeed(image, sign);
  }

  /** An atlas is booked at the size that it has now: book it again once it is packed. */
  replace(old: Atlas[], next: Atlas[]): void {
    for (const atlas of old) if (this.atlases.delete(atlas)) this.enter(atlas, -1);
    for (const atlas of next) {
      this.atlases.add(atlas);
      this.enter(atlas, 1);
    }
  }

  /** Bytes over the budgets. A byte of file is about four times as scarce as a byte of memory. */
  excess(): number {
    return (
      Math.max(0, this.growth.memory - this.spare.memory) +
      4 * Math.max(0, this.growth.file - Math.max(0, this.spare.file))
    );
  }

  /** The excess that there would be after a replacement. */
  excessIf(old: Atlas[], next: Atlas[]): number {
    for (const atlas of old) this.enter(atlas, -1);
    for (const atlas of next) this.enter(atlas, 1);
    const excess = this.excess();
    for (const atlas of next) this.enter(atlas, -1);
    for (const atlas of old) this.enter(atlas, 1);
    return excess;
  }

  /** The share of an atlas's memory that its own looks' images do not make up for. */
  wasteOf(atlas: Atlas): number {
    return (
      atlasMemory(atlas) -
      sum(
        new Set(atlas.materials.flatMap((material) => this.imagesOf.get(material) ?? [])),
        (image) => this.costs.get(image)!.memory,
      )
    );
  }
}
