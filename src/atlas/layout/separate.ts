// On one layer, a slot that few materials use still needs a page as large as the others. With a UV set of its own,
// its page holds only their tiles.
import { UV_BYTES } from '../../gltf/geometry';
import { SLOTS, type Slot } from '../../gltf/slots';
import { best, groupBy, sortBy, sum } from '../../util/collections';
import type { TileSource } from '../uv/tile-source';
import { isObstacle, type AtlasObstacle } from './obstacles';
import { atlasMemory } from './pages';
import type { LayerDesign } from './types';

type Outcome = LayerDesign | AtlasObstacle;

const memoryOf = (layers: Outcome[]): number =>
  layers.some(isObstacle) ? Infinity : atlasMemory({ layers: layers as LayerDesign[] });

/** A layer for each group of slots, and up to `spareSets` more for the pages that gain most by being apart. */
export function separatePages(
  groups: Slot[][],
  spareSets: number,
  sources: readonly TileSource[],
  layerOf: (slots: Slot[]) => Outcome,
): Outcome[] {
  const layers = new Map(groups.map((slots) => [slots, layerOf(slots)]));
  if (!spareSets || !sources.some(({ material }) => material.textures.length)) return [...layers.values()];

  const setBytes = UV_BYTES * sum(sources, ({ uses }) => sum(uses, ({ count }) => count));
  for (let left = spareSets; left > 0; left--) {
    const splits = [...layers].flatMap(([slots, layer]) => {
      const pages = [...groupBy(slots, ({ page }) => page).values()];
      return (pages.length > 1 ? pages : []).map((own) => {
        const halves = [slots.filter((slot) => !own.includes(slot)), own].map((half) => [half, layerOf(half)] as const);
        const saving = memoryOf([layer]) - memoryOf(halves.map(([, half]) => half)) - setBytes;
        return { slots, halves, saving };
      });
    });
    const split = best(
      splits.filter(({ saving }) => saving > 0),
      ({ saving }) => saving,
    );
    if (!split) break;
    layers.delete(split.slots);
    for (const [slots, layer] of split.halves) layers.set(slots, layer);
  }
  return sortBy(layers, ([[first]]) => SLOTS.indexOf(first)).map(([, layer]) => layer);
}
