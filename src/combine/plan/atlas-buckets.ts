import type { Reason } from '../../report/summary';
import { best, cached, unique } from '../../util/collections';
import type { Look } from '../../scene/materials';
import type { Atlas } from '../../atlas/layout/types';

/** Sets of looks that would each be one draw if they shared an atlas; and the reasons where they cannot. */
export class Buckets {
  readonly reasons = new Map<Look, Reason>();
  private readonly byLook = new Map<Look, number[]>();

  constructor(private readonly buckets: Look[][]) {
    buckets.forEach((bucket, index) => bucket.forEach((look) => cached(this.byLook, look, () => []).push(index)));
  }

  of(look: Look): number[] {
    return this.byLook.get(look)!;
  }

  /** Records why looks are apart. The first reason for a look stands. */
  explain(looks: Look[], code: Reason['code'], fault: string): void {
    for (const look of looks)
      if (!this.reasons.has(look)) this.reasons.set(look, { code, message: `The material "${look.name}" ${fault}.` });
  }

  /** Looks that are linked through buckets, directly or not. */
  connected(): Look[][] {
    const groupOf = new Map<Look, Look[]>();
    for (const bucket of this.buckets) {
      const groups = unique(bucket.map((look) => cached(groupOf, look, () => [look])));
      const host = best(groups, ({ length }) => length);
      for (const look of groups.flatMap((group) => (group === host ? [] : group))) {
        host.push(look);
        groupOf.set(look, host);
      }
    }
    return unique(groupOf.values());
  }

  /** A look gains nothing from an atlas in which no other shares a bucket with it. */
  withoutLoners(looks: Look[]): Look[] {
    const counts = new Map<number, number>();
    for (const look of looks) for (const bucket of this.of(look)) counts.set(bucket, (counts.get(bucket) ?? 0) + 1);
    return looks.filter((look) => this.of(look).some((bucket) => counts.get(bucket)! > 1));
  }

  /** The draws that these looks make, given these atlases. */
  draws(looks: Look[], atlases: Atlas[]): number {
    const ownerOf = new Map(atlases.flatMap((atlas) => atlas.looks.map((look) => [look, atlas.looks[0].id])));
    return new Set(looks.flatMap((look) => this.of(look).map((bucket) => `${bucket} ${ownerOf.get(look) ?? look.id}`)))
      .size;
  }
}
