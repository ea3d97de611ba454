import { paintPage, type ImageSource } from '../../atlas/paint/paint';
import { addView, type Model } from '../../gltf/model';
import type { NamedFile } from '../../gltf/write';
import { encodeImage } from '../../image/codecs';
import { groupBy } from '../../util/collections';
import { scaleRect } from '../../util/rects';
import type { PageEntry } from './materials';

export interface EncodedPage extends PageEntry {
  bytes: Uint8Array;
}

/** Pages are painted one after another, so that each is being encoded while the next is painted. The last is still being encoded on return. */
export async function paintPages(entries: PageEntry[], images: ImageSource): Promise<Promise<EncodedPage>[]> {
  const encodings: Promise<EncodedPage>[] = [];
  for (const entry of entries) {
    const { layer, page } = entry;
    const encoding = encodeImage(await paintPage(layer, page, images), page, page.slots[0].srgb).then((bytes) => ({
      ...entry,
      bytes,
    }));
    // The failure is reported by the caller; until then it must not count as unhandled.
    encoding.catch(() => undefined);
    encodings.push(encoding);
  }
  return encodings;
}

/** Tiles are listed for viewers only while the list stays small beside the image. */
const MOST_LISTED_TILES = 1000;

function listTiles({ layer, page }: PageEntry): object[] | undefined {
  const tiles = [...layer.tiles].flatMap(([{ sources }, own]) => {
    const source = sources.map(({ material }) => material.name).join(', ');
    return own.map(({ place }) => ({ ...scaleRect(place, 1 / page.reduction), source }));
  });
  return tiles.length <= MOST_LISTED_TILES ? tiles : undefined;
}

/** Puts the pages into their images, and returns them as the files NAME.atlas.SLOT[.PAGE].EXT. */
export function attachPages(model: Model, pages: EncodedPage[], fileName: string): NamedFile[] {
  const stem = fileName.replace(/(\.combined)?\.\w+$/i, '');
  return [...groupBy(pages, ({ page }) => page.slots[0].name)].flatMap(([slot, own]) =>
    own.map((entry, i) => {
      const { image, bytes } = entry;
      const { format } = entry.page;
      const label = `atlas.${slot}${own.length > 1 ? `.${i + 1}` : ''}`;
      const name = `${stem}.${label}.${format === 'jpeg' ? 'jpg' : format}`;
      const tiles = listTiles(entry);
      const data = /\.gltf$/i.test(fileName)
        ? { uri: encodeURIComponent(name) }
        : { bufferView: addView(model, bytes) };
      Object.assign(image, {
        name: label,
        mimeType: `image/${format}`,
        ...data,
        extras: tiles && { atlasTiles: tiles },
      });
      return { name, chunks: [bytes] };
    }),
  );
}
