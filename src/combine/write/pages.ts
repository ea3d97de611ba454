import { paintPage, reduceRect } from '../../atlas/paint/paint';
import type { ImageFormat } from '../../gltf/image-header';
import { addView, type Model } from '../../gltf/model';
import type { NamedFile } from '../../gltf/write';
import { encodeImage, type Pixels } from '../../image/codecs';
import type { Survey } from '../../scene/survey';
import { groupBy } from '../../util/collections';
import type { PageEntry } from './materials';

export interface EncodedPage extends PageEntry {
  pixels: Pixels;
  format: ImageFormat;
  bytes: Uint8Array;
}

/** A page of mixed JPEG and lossless sources is PNG until the file needs the room. */
function formatAt({ page }: PageEntry, step: number): ImageFormat {
  return page.format === 'jpeg' && page.prefersPng && step < 2 ? 'png' : page.format;
}

/** Encodes a painted page at a step of the encoder; an earlier result stands if it was smaller. */
export async function encodePage(
  entry: PageEntry & Pick<EncodedPage, 'pixels'> & Partial<EncodedPage>,
  step: number,
): Promise<EncodedPage> {
  const format = formatAt(entry, step);
  // KTX2 has only two settings, and is slow.
  if (format === 'ktx2' && step > 1) return entry as EncodedPage;
  const bytes = await encodeImage(entry.pixels, format, entry.page.slots[0].srgb, step);
  return entry.bytes && entry.bytes.length <= bytes.length ? (entry as EncodedPage) : { ...entry, format, bytes };
}

/** Pages are painted one after another, so that each is being encoded while the next is painted. The last is still being encoded on return. */
export async function paintPages(entries: PageEntry[], survey: Survey): Promise<Promise<EncodedPage>[]> {
  const encodings: Promise<EncodedPage>[] = [];
  for (const entry of entries) {
    const encoding = encodePage({ ...entry, pixels: await paintPage(entry.atlas, entry.layer, entry.page, survey) }, 0);
    // The failure is reported by the caller; until then it must not count as unhandled.
    encoding.catch(() => undefined);
    encodings.push(encoding);
  }
  return encodings;
}

/** Tiles are listed for viewers only while the list stays small beside the image. */
const MOST_LISTED_TILES = 1000;

function listTiles({ layer, page }: PageEntry): object[] | undefined {
  const tiles = layer.contents.flatMap(({ places, materials }) =>
    places.map((place) => ({
      ...reduceRect(place, page.reduction),
      source: materials.map(({ name }) => name).join(', '),
    })),
  );
  return tiles.length <= MOST_LISTED_TILES ? tiles : undefined;
}

/** Puts the pages into their images, and returns them as the files NAME.atlas.SLOT[.PAGE].EXT. */
export function attachPages(model: Model, pages: EncodedPage[], fileName: string): NamedFile[] {
  const stem = fileName.replace(/(\.combined)?\.\w+$/i, '');
  return [...groupBy(pages, ({ page }) => page.slots[0].name)].flatMap(([slot, own]) =>
    own.map((entry, i) => {
      const { image, format, bytes } = entry;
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
