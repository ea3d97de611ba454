import { imageBytes, imageHeader } from '../gltf/images';
import { texturesOf } from '../gltf/materials';
import type { Material, Model } from '../gltf/model';
import { SLOTS } from '../gltf/slots';
import { decodeImage, type Pixels } from '../image/codecs';
import { measureImage, type ImageStatistics } from '../image/statistics';
import { cached, inParallel, unique } from '../util/collections';
import { areaOf } from '../util/rects';
import { sourceImage } from './slot-values';

/** An image of one colour compresses to less than this; larger ones are not worth decoding to find out. */
const SOLID_BYTES_PER_TEXEL = { png: 0.025, jpeg: 0.03, webp: 0.003, avif: 0.003, ktx2: 0 };
/** Headers and profiles. */
const SOLID_OVERHEAD = 4096;
/** Pixels that were decoded to be measured wait for the painter, up to this many bytes in all. */
const MOST_KEPT_BYTES = 2 ** 27;
const THUMBNAIL_WIDTH = 64;
/** Images decoded at once: enough to keep the thread pool busy, few enough to bound memory. */
export const DECODES_AT_ONCE = 8;

/** What is known of a model's images, and their pixels for the painter. */
export class ImageSurvey {
  readonly statistics = new Map<number, ImageStatistics>();
  private readonly pixels = new Map<number, Promise<Pixels>>();
  private keptBytes = 0;

  constructor(private readonly model: Model) {}

  /** Measures the images that may make these materials simpler than they look: one colour, or blended yet opaque. */
  async measureSuspects(materials: Material[], findsSolids: boolean): Promise<void> {
    const { model } = this;
    const suspects = materials.flatMap((material) =>
      texturesOf(material).flatMap(({ path, info }) => {
        const image = sourceImage(model, info);
        const header = image === undefined ? undefined : imageHeader(model, image);
        if (!header) return [];
        const solidBytes = SOLID_OVERHEAD + areaOf(header) * SOLID_BYTES_PER_TEXEL[header.format];
        const maySolid = findsSolids && imageBytes(model, image!).length <= solidBytes;
        const isCoverage = SLOTS.some(({ texture, coverage }) => coverage && texture === path);
        return maySolid || (isCoverage && material.alphaMode === 'BLEND' && header.mayHaveAlpha) ? image! : [];
      }),
    );
    await this.measure(suspects);
  }

  /** Finds at least the means of these images. KTX2 is slow to decode, and a small mip level has the same. */
  async measureMeans(images: number[]): Promise<void> {
    const isKtx2 = (image: number): boolean => imageHeader(this.model, image)!.format === 'ktx2';
    await this.measure(images.filter((image) => !isKtx2(image)));
    for (const image of unique(images).filter((own) => !this.statistics.has(own))) {
      const rough = measureImage(await decodeImage(this.model, image, THUMBNAIL_WIDTH), false);
      this.statistics.set(image, { ...rough, solid: undefined, isOpaque: false });
    }
  }

  private async measure(images: number[]): Promise<void> {
    const unknown = unique(images).filter((image) => !this.statistics.has(image));
    await inParallel(unknown, DECODES_AT_ONCE, async (image) => {
      const pixels = await this.decode(image);
      const statistics = measureImage(pixels, imageHeader(this.model, image)!.lossless);
      this.statistics.set(image, statistics);
      if (statistics.solid || (this.keptBytes += pixels.data.length) > MOST_KEPT_BYTES) this.release(image);
    });
  }

  decode(image: number): Promise<Pixels> {
    return cached(this.pixels, image, () => decodeImage(this.model, image));
  }

  release(image: number): void {
    this.pixels.delete(image);
  }
}
