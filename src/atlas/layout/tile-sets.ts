import type { Slot } from '../../gltf/slots';
import { texturesIn, type Mapping, type SlotValues } from '../../scene/slot-values';
import { cached, groupBy } from '../../util/collections';
import { findRegions, type Grid } from '../uv/regions';
import type { TileSource } from '../uv/tile-source';
import { gridOf } from './gutter';
import type { AtlasSettings, TileSet, UsedTexels } from './types';

export function mappingIn({ material }: TileSource, slots: Slot[]): Mapping | undefined {
  return texturesIn(material.slots, slots)[0]?.mapping;
}

/** Equal for the sources that would put the same texels on a layer. */
function tileSetKey(source: TileSource, values: SlotValues, slots: Slot[]): string {
  const { alphaMode, textures } = source.material;
  let key = '';
  for (const slot of slots) key += `${values.get(slot)?.key} `;
  if (!textures.length) return key;
  const readsAlpha =
    alphaMode !== 'OPAQUE' && slots.some((slot) => slot.coverage && values.get(slot)?.texture?.mayHaveAlpha);
  return `${key} ${readsAlpha} ${mappingIn(source, slots)?.wrap}`;
}

/** Finds the texels that sources use. Many designs share a source, so each answer is kept. */
export class TileSetFinder {
  private readonly found = new Map<string, UsedTexels>();

  constructor(private readonly settings: AtlasSettings) {}

  usedTexels(sources: TileSource[], slots: Slot[], scale = 1): UsedTexels {
    return this.onGrid(sources, slots, gridOf(texturesIn(sources[0].material.slots, slots), this.settings, scale));
  }

  regrid(tileSet: TileSet, slots: Slot[], changes: Partial<Grid>): TileSet {
    return { ...tileSet, used: this.onGrid(tileSet.sources, slots, { ...tileSet.used!.grid, ...changes }) };
  }

  private onGrid(sources: TileSource[], slots: Slot[], grid: Grid): UsedTexels {
    const mappings = sources.map((source) => mappingIn(source, slots)!);
    const key = [Object.values(grid), sources.map(({ id }) => id), mappings.map((mapping) => mapping.key)].join();
    return cached(this.found, key, () => {
      const surfaces = sources.flatMap((source, i) => [...source.surfacesOf(mappings[i]).values()]);
      return { grid, surfaces, regions: findRegions(surfaces, grid) };
    });
  }

  /** `values` has the slots of each source, as they go into the texels. */
  tileSets(sources: readonly TileSource[], values: SlotValues[], slots: Slot[], scale: number): TileSet[] {
    const alike = groupBy(sources.keys(), (i) => tileSetKey(sources[i], values[i], slots));
    return [...alike.values()].map((indices) => {
      const own = indices.map((i) => sources[i]);
      const used = mappingIn(own[0], slots) && this.usedTexels(own, slots, scale);
      return { sources: own, values: values[indices[0]], used };
    });
  }
}
