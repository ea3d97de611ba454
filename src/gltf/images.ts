import { type ImageFormat, type ImageHeader, readImageHeader } from './image-header';
import { extensionOf, type Gltf, type Model, viewBytes } from './model';

/** The extension through which a texture refers to an image of each format outside core glTF. */
export const FORMAT_EXTENSIONS: Partial<Record<ImageFormat, string>> = {
  ktx2: 'KHR_texture_basisu',
  webp: 'EXT_texture_webp',
  avif: 'EXT_texture_avif',
};

export function imageBytes(model: Model, image: number): Uint8Array {
  const view = model.json.images[image].bufferView;
  return view === undefined ? new Uint8Array() : viewBytes(model, view);
}

export function imageHeader(model: Model, image: number): ImageHeader | undefined {
  return readImageHeader(imageBytes(model, image));
}

/** What an engine uploads, with mipmaps: four bytes a texel, or about one for KTX2. */
export function textureMemory({ format, width, height }: Pick<ImageHeader, 'format' | 'width' | 'height'>): number {
  return (width * height * (format === 'ktx2' ? 1 : 4) * 4) / 3;
}

export function imageMemory(model: Model, image: number): number {
  const header = imageHeader(model, image);
  return header ? textureMemory(header) : 0;
}

/** A texture's images: the core one first, where it has one, then those in other formats. */
export function imagesOfTexture(json: Gltf, index: number): number[] {
  const texture = json.textures[index];
  const alternatives = Object.values(FORMAT_EXTENSIONS).map(
    (name) => extensionOf<{ source?: number }>(texture, name)?.source,
  );
  return [texture.source, ...alternatives].filter((image) => image !== undefined);
}

/** NAME.atlas.SLOT[.PAGE].EXT */
export function pageFileName(stem: string, label: string, { mimeType = 'image/png' }: Gltf['images'][number]): string {
  return `${stem}.${label}.${mimeType.replace('image/', '').replace('jpeg', 'jpg')}`;
}
