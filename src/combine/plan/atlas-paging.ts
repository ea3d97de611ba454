import { formatBytes, formatCount } from '../../util/format';
import { groupBy, max, sum } from '../../util/collections';
import type { Look } from '../../scene/materials';
import type { Buckets } from './atlas-buckets';
import { groupByUvSets } from './atlas-compatibility';
import { designAtlas } from '../../atlas/layout/design';
import { atlasMemory, fitsOnePage, longestSideOf, texelsOf } from '../../atlas/layout/placement';
import type { Atlas, Layer } from '../../atlas/layout/types';
import { NARROW_GUTTER, type Economy, type TextureUsage } from './atlas-usage';

/** Ways to fit more on a page, the least harmful first. */
const SQUEEZES: Economy[] = [{ tight: true }, { tight: true, widestGutter: NARROW_GUTTER }];
/** A tile that is this little too large may fit once its gutters shrink. */
const GUTTER_SLACK = 64;

/** The highest count up to `limit` that passes a test which small counts pass. */
function most(limit: number, passes: (count: number) => unknown): number {
  let low = 0;
  for (let high = limit; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Divides compatible looks among atlases that each fit a page. */
export class Pager {
  constructor(
    private readonly buckets: Buckets,
    private readonly usage: TextureUsage,
  ) {}

  design(candidates: Look[]): Atlas[] {
    const { buckets, usage } = this;
    const looks = buckets.withoutLoners(candidates);
    if (looks.length < 2) return [];
    const atlas = designAtlas(looks, usage);
    if (!atlas) return groupByUvSets(looks, buckets, usage).flatMap((part) => this.design(part));
    const fitting = fitsOnePage(atlas, usage) ? atlas : this.squeeze(looks);
    if (fitting) return [fitting];
    const parts = this.aroundOversizedLayer(atlas) ?? this.withoutOversizedTiles(atlas);
    return parts ? parts.flatMap((part) => this.design(part)) : this.fewestPages(atlas);
  }

  private fit(looks: Look[], economy: Economy): Atlas | undefined {
    const atlas = designAtlas(looks, this.usage, economy);
    return atlas && fitsOnePage(atlas, this.usage) ? atlas : undefined;
  }

  /** One page after all: with smaller gutters or, where the user allows it, at a lower resolution. */
  private squeeze(looks: Look[]): Atlas | undefined {
    const { padding, shrink } = this.usage.options;
    let found: Atlas | undefined;
    for (const economy of padding === null ? SQUEEZES : []) found ??= this.fit(looks, economy);
    if (found || !shrink) return found;
    // Scales from 1/1024 to 1, in steps of about 1%.
    const scaled = (step: number): Atlas | undefined => this.fit(looks, { scale: 2 ** (step / 64 - 10) });
    return scaled(most(639, scaled));
  }

  private largestTile(layer: Layer, look: Look): [width: number, height: number] {
    const rects = layer.contentOf.get(look)!.source?.regions.rects ?? [];
    return [max(rects, ({ width }) => width), max(rects, ({ height }) => height)];
  }

  private isOversized(layer: Layer, look: Look): boolean {
    return Math.max(...this.largestTile(layer, look)) > longestSideOf(layer, this.usage) + GUTTER_SLACK;
  }

  /** A further layer that no page could hold, such as a tiled occlusion map's, passes through for the looks that share it. */
  private aroundOversizedLayer({ looks, layers }: Atlas): Look[][] | undefined {
    const layer = layers.slice(1).find((candidate) => looks.some((look) => this.isOversized(candidate, look)));
    const [sharing, ...others] = layer
      ? [...groupBy(looks, (look) => layer.contentOf.get(look)).values()].sort((a, b) => b.length - a.length)
      : [];
    if (!others.length) return undefined;
    this.buckets.explain(
      others.flat(),
      'page-size',
      `has another ${layer!.slots[0].name} texture than the rest, whose repeats no page could hold`,
    );
    return [sharing, others.flat()];
  }

  private withoutOversizedTiles(atlas: Atlas): Look[][] | undefined {
    const bytesPerTexel = atlasMemory(atlas) / sum(atlas.layers, ({ width, height }) => width * height);
    const rest = atlas.looks.filter((look) => {
      const layer = atlas.layers.find((candidate) => this.isOversized(candidate, look));
      if (!layer) return true;
      const tile = `${this.largestTile(layer, look).map(formatCount).join(' x ')} texels (${formatBytes(bytesPerTexel * texelsOf(atlas, look))})`;
      this.buckets.explain(
        [look],
        'page-size',
        `would need a tile of ${tile}, more than a page of ${longestSideOf(layer, this.usage)} holds`,
      );
      return false;
    });
    return rest.length < atlas.looks.length ? [rest] : undefined;
  }

  private paginate(whole: Atlas, economy: Economy): Atlas[] {
    const { buckets } = this;
    const texels = new Map(whole.looks.map((look) => [look, texelsOf(whole, look)]));
    // Looks of one bucket stay together; within it, the large ones lead and the small ones fill the gaps.
    let rest = whole.looks.toSorted((a, b) => buckets.of(a)[0] - buckets.of(b)[0] || texels.get(b)! - texels.get(a)!);
    const pages: Atlas[] = [];
    while (rest.length) {
      const ends = (head: number, tail: number): Look[] => [...rest.slice(0, head), ...rest.slice(rest.length - tail)];
      const head = Math.max(
        1,
        most(rest.length, (count) => this.fit(ends(count, 0), economy)),
      );
      const tail = most(rest.length - head, (count) => this.fit(ends(head, count), economy));
      const looks = buckets.withoutLoners(ends(head, tail));
      const page = looks.length > 1 && this.fit(looks, economy);
      if (page) pages.push(page);
      rest = rest.slice(head, rest.length - tail);
    }
    return pages;
  }

  private fewestPages(whole: Atlas): Atlas[] {
    const { buckets, usage } = this;
    const {
      looks,
      layers: [layer],
    } = whole;
    const side = longestSideOf(layer, usage);
    let pages = this.paginate(whole, {});
    // Textures of half a page's side fit once with gutters all round, and four times without.
    for (const economy of usage.options.padding === null ? SQUEEZES : []) {
      const count = pages.length + looks.length - sum(pages, (page) => page.looks.length);
      if (layer.width * layer.height > 0.7 * (count - 1) * side ** 2) break;
      const squeezed = this.paginate(whole, economy);
      if (buckets.draws(looks, squeezed) < buckets.draws(looks, pages)) pages = squeezed;
    }
    const shape = layer.aspect ? ' (a normal map without tangents fixes its shape)' : '';
    buckets.explain(looks, 'page-size', `does not fit on one page of ${side} texels with the others${shape}`);
    return pages;
  }
}
