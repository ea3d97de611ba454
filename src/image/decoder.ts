import { availableParallelism } from 'node:os';
import { imageHeader } from '../gltf/images';
import type { Model } from '../gltf/model';
import { cached, groupBy } from '../util/collections';
import { areaOf } from '../util/rects';
import { decodeImage, type Pixels } from './codecs';

/** Decoded pixels that wait for their use may take this much memory. */
const MOST_WAITING_BYTES = 96 * 2 ** 20;

/** Images are decoded on other threads. One more than the cores keeps those busy while this thread takes a result. */
export const DECODES_AT_ONCE = availableParallelism() + 1;

/** Gives a model's pixels, and holds an image's only between the uses that it has been told of. */
export class ImageDecoder {
  private readonly held = new Map<number, Promise<Pixels>>();
  private usesLeft = new Map<number, number>();

  constructor(private readonly model: Model) {}

  /** Starts on images that pages are likely to need, so that other cores decode while this one plans. */
  readAhead(images: number[]): void {
    let bytes = 0;
    for (const image of images) {
      const header = imageHeader(this.model, image);
      // KTX2 is decoded on this thread.
      if (!header || header.format === 'ktx2') continue;
      bytes += areaOf(header) * (header.mayHaveAlpha ? 4 : 3);
      if (bytes > MOST_WAITING_BYTES) return;
      // A damaged image is reported by whatever uses it.
      cached(this.held, image, () => decodeImage(this.model, image)).catch(() => {});
    }
  }

  /** Announces every use that is still to come, and lets the other images go. */
  expect(uses: number[]): void {
    this.usesLeft = new Map([...groupBy(uses, Number)].map(([image, { length }]) => [image, length]));
    for (const image of this.held.keys()) if (!this.usesLeft.has(image)) this.held.delete(image);
  }

  decode(image: number): Promise<Pixels> {
    const pixels = this.held.get(image) ?? decodeImage(this.model, image);
    if (this.usesLeft.has(image)) this.held.set(image, pixels);
    return pixels;
  }

  /** Ends one use. */
  release(image: number): void {
    const left = this.usesLeft.get(image)! - 1;
    this.usesLeft.set(image, left);
    if (!left) this.held.delete(image);
  }
}
