import { formatBytes, formatCount } from '../../util/format';
import { groupBy, max, sum } from '../../util/collections';
import type { ResolvedMaterial } from '../../scene/materials';
import type { MaterialSets } from './atlas-buckets';
import { groupByUvSets } from './atlas-compatibility';
import { designAtlas } from '../../atlas/layout/design';
import { atlasMemory, fitsOnePage, longestSideOf, texelsOf } from '../../atlas/layout/placement';
import type { Atlas, Layer } from '../../atlas/layout/types';
import { NARROW_GUTTER, type TileFit, type TextureUsage } from './atlas-usage';

/** Ways to fit more on a page, the least harmful first. */
const SQUEEZES: TileFit[] = [{ tight: true }, { tight: true, widestGutter: NARROW_GUTTER }];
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
    private readonly materialSets: MaterialSets,
    private readonly usage: TextureUsage,
  ) {}

  design(candidates: ResolvedMaterial[]): Atlas[] {
    const { materialSets, usage } = this;
    const materials = materialSets.withoutLoners(candidates);
    if (materials.length < 2) return [];
    const atlas = designAtlas(materials, usage);
    if (!atlas) return groupByUvSets(materials, materialSets, usage).flatMap((part) => this.design(part));
    const fitting = fitsOnePage(atlas, usage) ? atlas : this.squeeze(materials);
    if (fitting) return [fitting];
    const parts = this.aroundOversizedLayer(atlas) ?? this.withoutOversizedTiles(atlas);
    return parts ? parts.flatMap((part) => this.design(part)) : this.fewestPages(atlas);
  }

  private fit(materials: ResolvedMaterial[], tileFit: TileFit): Atlas | undefined {
    const atlas = designAtlas(materials, this.usage, tileFit);
    return atlas && fitsOnePage(atlas, this.usage) ? atlas : undefined;
  }

  /** One page after all: with smaller gutters or, where the user allows it, at a lower resolution. */
  private squeeze(materials: ResolvedMaterial[]): Atlas | undefined {
    const { padding, shrink } = this.usage.options;
    let found: Atlas | undefined;
    for (const tileFit of padding === null ? SQUEEZES : []) found ??= this.fit(materials, tileFit);
    if (found || !shrink) return found;
    // Scales from 1/1024 to 1, in steps of about 1%.
    const scaled = (step: number): Atlas | undefined => this.fit(materials, { scale: 2 ** (step / 64 - 10) });
    return scaled(most(639, scaled));
  }

  private largestTile(layer: Layer, material: ResolvedMaterial): [width: number, height: number] {
    const rects = layer.contentOf.get(material)!.source?.regions.rects ?? [];
    return [max(rects, ({ width }) => width), max(rects, ({ height }) => height)];
  }

  private isOversized(layer: Layer, material: ResolvedMaterial): boolean {
    return Math.max(...this.largestTile(layer, material)) > longestSideOf(layer, this.usage) + GUTTER_SLACK;
  }

  /** A further layer that no page could hold, such as a tiled occlusion map's, passes through for the looks that share it. */
  private aroundOversizedLayer({ materials, layers }: Atlas): ResolvedMaterial[][] | undefined {
    const layer = layers
      .slice(1)
      .find((candidate) => materials.some((material) => this.isOversized(candidate, material)));
    const [sharing, ...others] = layer
      ? [...groupBy(materials, (material) => layer.contentOf.get(material)).values()].sort(
          (a, b) => b.length - a.length,
        )
      : [];
    if (!others.length) return undefined;
    this.materialSets.explain(
      others.flat(),
      'page-size',
      `has another ${layer!.slots[0].name} texture than the rest, whose repeats no page could hold`,
    );
    return [sharing, others.flat()];
  }

  private withoutOversizedTiles(atlas: Atlas): ResolvedMaterial[][] | undefined {
    const bytesPerTexel = atlasMemory(atlas) / sum(atlas.layers, ({ width, height }) => width * height);
    const rest = atlas.materials.filter((material) => {
      const layer = atlas.layers.find((candidate) => this.isOversized(candidate, material));
      if (!layer) return true;
      const tile = `${this.largestTile(layer, material).map(formatCount).join(' x ')} texels (${formatBytes(bytesPerTexel * texelsOf(atlas, material))})`;
      this.materialSets.explain(
        [material],
        'page-size',
        `would need a tile of ${tile}, more than a page of ${longestSideOf(layer, this.usage)} holds`,
      );
      return false;
    });
    return rest.length < atlas.materials.length ? [rest] : undefined;
  }

  private paginate(whole: Atlas, tileFit: TileFit): Atlas[] {
    const { materialSets } = this;
    const texels = new Map(whole.materials.map((material) => [material, texelsOf(whole, material)]));
    // Looks of one bucket stay together; within it, the large ones lead and the small ones fill the gaps.
    let rest = whole.materials.toSorted(
      (a, b) => materialSets.of(a)[0] - materialSets.of(b)[0] || texels.get(b)! - texels.get(a)!,
    );
    const pages: Atlas[] = [];
    while (rest.length) {
      const ends = (head: number, tail: number): ResolvedMaterial[] => [
        ...rest.slice(0, head),
        ...rest.slice(rest.length - tail),
      ];
      const head = Math.max(
        1,
        most(rest.length, (count) => this.fit(ends(count, 0), tileFit)),
      );
      const tail = most(rest.length - head, (count) => this.fit(ends(head, count), tileFit));
      const materials = materialSets.withoutLoners(ends(head, tail));
      const page = materials.length > 1 && this.fit(materials, tileFit);
      if (page) pages.push(page);
      rest = rest.slice(head, rest.length - tail);
    }
    return pages;
  }

  private fewestPages(whole: Atlas): Atlas[] {
    const { materialSets, usage } = this;
    const {
      materials,
      layers: [layer],
    } = whole;
    const side = longestSideOf(layer, usage);
    let pages = this.paginate(whole, {});
    // Textures of half a page's side fit once with gutters all round, and four times without.
    for (const tileFit of usage.options.padding === null ? SQUEEZES : []) {
      const count = pages.length + materials.length - sum(pages, (page) => page.materials.length);
      if (layer.width * layer.height > 0.7 * (count - 1) * side ** 2) break;
      const squeezed = this.paginate(whole, tileFit);
      if (materialSets.draws(materials, squeezed) < materialSets.draws(materials, pages)) pages = squeezed;
    }
    const shape = layer.aspect ? ' (a normal map without tangents fixes its shape)' : '';
    materialSets.explain(materials, 'page-size', `does not fit on one page of ${side} texels with the others${shape}`);
    return pages;
  }
}
