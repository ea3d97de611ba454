import { availableParallelism } from 'node:os';
import type { Page } from '../../atlas/layout/types';
import { encodePage } from '../../atlas/paint/encode';
import { paintPage, sourcesOf } from '../../atlas/paint/paint';
import { pageFileName } from '../../gltf/images';
import { addView, type Gltf, type Model } from '../../gltf/model';
import type { NamedFile } from '../../gltf/write';
import type { ImageDecoder } from '../../image/decoder';
import { groupBy } from '../../util/collections';
import { digestOf } from '../../util/digest';
import type { Plan } from '../plan/types';
import type { PageEntry } from './materials';
import { listTiles } from './tile-lists';

export type Encodings = Map<Page, Promise<Uint8Array>>;

export interface EncodedPage extends PageEntry {
  bytes: Uint8Array;
}

/**
 * Paints the pages one after another, and encodes each on another thread meanwhile. Painting waits for a free core, so
 * that few raw pages exist at once. The last are still being encoded on return.
 */
export async function paintPages({ atlases }: Plan, decoder: ImageDecoder): Promise<Encodings> {
  const pages = atlases.flatMap(({ layers }) =>
    layers.flatMap((layer) => layer.pages.map((page) => ({ layer, page }))),
  );
  decoder.expect(pages.flatMap(({ layer, page }) => sourcesOf(layer, page).flatMap(({ images }) => images)));
  const encodings: Encodings = new Map();
  for (const [index, { layer, page }] of pages.entries()) {
    await encodings.get(pages[index - availableParallelism() - 1]?.page);
    const encoding = encodePage(await paintPage(layer, page, decoder), layer, page);
    // The failure is reported by the caller; until then it must not count as unhandled.
    encoding.catch(() => undefined);
    encodings.set(page, encoding);
  }
  return encodings;
}

/** Makes an image refer to a file. The digest later tells whether the file has been repainted. */
export function referToFile(
  image: Gltf['images'][number],
  { name, chunks }: NamedFile,
  atlasDigest = digestOf(chunks),
): void {
  const extras = { ...image.extras, atlasDigest };
  Object.assign(image, { bufferView: undefined, uri: encodeURIComponent(name), extras });
}

/** Puts the pages into their images, and returns them as files. A .gltf refers to those. */
export function attachPages(model: Model, pages: EncodedPage[], stem: string, asFiles = false): NamedFile[] {
  return [...groupBy(pages, ({ page }) => page.slots[0].name)].flatMap(([slot, own]) =>
    own.map((entry, i) => {
      const { image, bytes, page } = entry;
      const label = `atlas.${slot}${own.length > 1 ? `.${i + 1}` : ''}`;
      Object.assign(image, { name: label, mimeType: `image/${page.format}` });
      listTiles(entry);
      const file = { name: pageFileName(stem, label, image), chunks: [bytes] };
      if (asFiles) referToFile(image, file);
      else image.bufferView = addView(model, bytes);
      return file;
    }),
  );
}
