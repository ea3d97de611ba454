import type { Reason } from '../../report/summary';
import { best, cached, unique } from '../../util/collections';
import type { ResolvedMaterial } from '../../scene/materials';
import type { Atlas } from '../../atlas/layout/types';

/** Sets of looks that would each be one draw if they shared an atlas; and the reasons where they cannot. */
export class MaterialSets {
  readonly reasons = new Map<ResolvedMaterial, Reason>();
  private readonly byMaterial = new Map<ResolvedMaterial, number[]>();

  constructor(private readonly materialSets: ResolvedMaterial[][]) {
    materialSets.forEach((materialSet, index) =>
      materialSet.forEach((material) => cached(this.byMaterial, material, () => []).push(index)),
    );
  }

  of(material: ResolvedMaterial): number[] {
    return this.byMaterial.get(material)!;
  }

  /** Records why looks are apart. The first reason for a look stands. */
  explain(materials: ResolvedMaterial[], code: Reason['code'], fault: string): void {
    for (const material of materials)
      if (!this.reasons.has(material))
        this.reasons.set(material, { code, message: `The material "${material.name}" ${fault}.` });
  }

  /** Looks that are linked through buckets, directly or not. */
  connected(): ResolvedMaterial[][] {
    const groupOf = new Map<ResolvedMaterial, ResolvedMaterial[]>();
    for (const materialSet of this.materialSets) {
      const groups = unique(materialSet.map((material) => cached(groupOf, material, () => [material])));
      const host = best(groups, ({ length }) => length);
      for (const material of groups.flatMap((group) => (group === host ? [] : group))) {
        host.push(material);
        groupOf.set(material, host);
      }
    }
    return unique(groupOf.values());
  }

  /** A look gains nothing from an atlas in which no other shares a bucket with it. */
  withoutLoners(materials: ResolvedMaterial[]): ResolvedMaterial[] {
    const counts = new Map<number, number>();
    for (const material of materials)
      for (const materialSet of this.of(material)) counts.set(materialSet, (counts.get(materialSet) ?? 0) + 1);
    return materials.filter((material) => this.of(material).some((materialSet) => counts.get(materialSet)! > 1));
  }

  /** The draws that these looks make, given these atlases. */
  draws(materials: ResolvedMaterial[], atlases: Atlas[]): number {
    const ownerOf = new Map(
      atlases.flatMap((atlas) => atlas.materials.map((material) => [material, atlas.materials[0].id])),
    );
    return new Set(
      materials.flatMap((material) =>
        this.of(material).map((materialSet) => `${materialSet} ${ownerOf.get(material) ?? material.id}`),
      ),
    ).size;
  }
}
