import { imagesOfTexture } from '../../../gltf/images';
import { extensionOf, type Gltf, type Material, type Model } from '../../../gltf/model';

type Pbr = NonNullable<Material['pbrMetallicRoughness']>;

interface SpecularGlossiness {
  diffuseFactor?: Pbr['baseColorFactor'];
  diffuseTexture?: Pbr['baseColorTexture'];
  glossinessFactor?: number;
}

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

/** Gives the display model the source's materials and textures, each at its own index. The images travel apart. */
export function copyMaterials(model: Model, display: Model): void {
  const { json, missingImages } = model;
  const sourceOf = (texture: number): number =>
    imagesOfTexture(json, texture).findLast((image) => !missingImages.has(image)) ?? json.images.length;
  const lists: Pick<Gltf, 'materials' | 'samplers' | 'textures'> = {
    materials: json.materials.map(displayMaterial),
    samplers: json.samplers,
    textures: json.textures.map(({ sampler }, index) => ({ sampler, source: sourceOf(index) })),
  };
  Object.assign(display.json, lists);
}
