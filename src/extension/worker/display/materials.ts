import { decodeImage, encodeImage } from '../../../image/codecs';
import { imageBytes, imageHeader, imagesOfTexture } from '../../../gltf/images';
import { addView, extensionOf, isObject, type Gltf, type Material, type Model } from '../../../gltf/model';

type Pbr = NonNullable<Material['pbrMetallicRoughness']>;

interface SpecularGlossiness {
  diffuseFactor?: Pbr['baseColorFactor'];
  diffuseTexture?: Pbr['baseColorTexture'];
  glossinessFactor?: number;
}

/** An image that no browser can decode: the viewer shows the material without it. */
const UNREADABLE = { bytes: new Uint8Array(4), mimeType: 'image/png' };

/** three.js has no specular-glossiness model; its colour and gloss come close. */
function displayMaterial({ extras, ...material }: Material): Material {
  const gloss = extensionOf<SpecularGlossiness>(material, 'KHR_materials_pbrSpecularGlossiness');
  if (!gloss) return material;
  const { diffuseFactor: baseColorFactor, diffuseTexture: baseColorTexture, glossinessFactor = 1 } = gloss;
  return {
    ...material,
    pbrMetallicRoughness: {
      baseColorFactor,
      baseColorTexture,
      metallicFactor: 0,
      roughnessFactor: 1 - glossinessFactor / 2,
    },
  };
}

/** KTX2 becomes PNG here, since the Basis transcoder cannot run in a page that forbids eval. */
async function browserImage(model: Model, image: number): Promise<{ bytes: Uint8Array; mimeType: string }> {
  const format = imageHeader(model, image)?.format;
  if (!format) return UNREADABLE;
  if (format !== 'ktx2') return { bytes: imageBytes(model, image), mimeType: `image/${format}` };
  const pixels = await decodeImage(model, image).catch(() => undefined);
  return pixels ? { bytes: await encodeImage(pixels, { format: 'png' }, true), mimeType: 'image/png' } : UNREADABLE;
}

/** Gives the display model the source's materials, textures and images, each at its own index. */
export async function copyMaterials(model: Model, display: Model): Promise<void> {
  const { json } = model;
  const sources = json.textures.map((_, index) =>
    imagesOfTexture(json, index).findLast((image) => !model.missingImages.has(image)),
  );
  const images = await Promise.all(json.images.map((_, index) => browserImage(model, index)));
  if (sources.includes(undefined)) images.push(UNREADABLE);
  const lists: Pick<Gltf, 'materials' | 'samplers' | 'textures' | 'images'> = {
    materials: json.materials.map(displayMaterial),
    samplers: json.samplers,
    textures: json.textures.map(({ sampler }, index) => ({ sampler, source: sources[index] ?? json.images.length })),
    images: images.map(({ bytes, mimeType }, index) => {
      const extras = json.images[index]?.extras;
      const atlasTiles =
        isObject(extras) && Array.isArray(extras.atlasTiles) ? extras.atlasTiles.filter(isObject) : undefined;
      // The viewer finds an image's textures by this name.
      return { name: String(index), mimeType, bufferView: addView(display, bytes), extras: { atlasTiles } };
    }),
  };
  Object.assign(display.json, lists);
}
