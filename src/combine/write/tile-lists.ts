// A page's image says what lies where on it, in `extras.atlasTiles`, for viewers.
import type { Layer, TileSet } from '../../atlas/layout/types';
import type { ResolvedMaterial } from '../../scene/materials';
import { cached, groupSome, unique } from '../../util/collections';
import { scaleRect } from '../../util/rects';
import type { PageEntry } from './materials';

/** Tiles are listed only while the list stays small beside the image. */
const MOST_LISTED_TILES = 1000;

const knownTileSets = new WeakMap<Layer, Map<ResolvedMaterial, TileSet>>();

function tileSetsOf(layer: Layer): Map<ResolvedMaterial, TileSet> {
  const entriesOf = (tileSet: TileSet): [ResolvedMaterial, TileSet][] =>
    tileSet.sources.map(({ material }) => [material, tileSet]);
  return cached(knownTileSets, layer, () => new Map([...layer.tiles.keys()].flatMap(entriesOf)));
}

/** Lists the tiles of some materials, by default of all. */
export function listTiles({ layer, page, image }: PageEntry, materials?: ResolvedMaterial[]): void {
  const tileSetOf = tileSetsOf(layer);
  const users = groupSome(materials ?? tileSetOf.keys(), (material) => tileSetOf.get(material));
  const atlasTiles = [...users].flatMap(([tileSet, own]) => {
    const source = own.map(({ name }) => name).join(', ');
    const images = unique(page.slots.flatMap((slot) => tileSet.values.get(slot)?.texture?.imageName ?? []));
    const names = { source, image: images.join(', ') || undefined };
    return layer.tiles.get(tileSet)!.map(({ place }) => ({ ...scaleRect(place, 1 / page.reduction), ...names }));
  });
  image.extras = atlasTiles.length <= MOST_LISTED_TILES ? { atlasTiles } : undefined;
}
