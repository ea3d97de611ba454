import { imageBytes, imageHeader } from '../gltf/images';
import { texturesOf } from '../gltf/materials';
import type { Material, Model } from '../gltf/model';
import { SLOTS } from '../gltf/slots';
import { decodeImage } from '../image/codecs';
import { DECODES_AT_ONCE, ImageDecoder } from '../image/decoder';
import { type ImageStatistics, measureImage } from '../image/statistics';
import { groupBy, inParallel, unique, varies } from '../util/collections';
import { areaOf } from '../util/rects';
import { materialKey, shadingKey } from './likeness';
import { sourceImage } from './slot-values';

/** An image of one colour compresses to less than this; larger ones are not worth decoding to find out. */
const SOLID_BYTES_PER_TEXEL = { png: 0.025, jpeg: 0.03, webp: 0.003, avif: 0.003, ktx2: 0 };
/** Headers and profiles. */
const SOLID_OVERHEAD = 4096;
const THUMBNAIL_WIDTH = 64;
/** What is known of a model's images. It keeps no pixels. */
export class ImageSurvey {
  readonly statistics = new Map<number, ImageStatistics>();
  readonly decoder: ImageDecoder;

  constructor(private readonly model: Model) {
    this.decoder = new ImageDecoder(model);
  }

  /** Starts decoding the images of the materials that shade like some other, and so may share an atlas with it. */
  readAhead(materials: number[]): void {
    const { model } = this;
    const alike = groupBy(materials, (index) => shadingKey(model.json.materials[index] ?? {}));
    const mergeable = [...alike.values()].filter((own) => varies(own, (index) => materialKey(model, index)));
    const textures = mergeable.flat().flatMap((index) => texturesOf(model.json.materials[index]));
    this.decoder.readAhead(unique(textures.flatMap(({ info }) => sourceImage(model, info) ?? [])));
  }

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
      const pixels = await this.decoder.decode(image);
      this.statistics.set(image, measureImage(pixels, imageHeader(this.model, image)!.lossless));
    });
  }
}
