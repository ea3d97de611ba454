import { imageBytes, imageHeader, imageMemory, imagesOfTexture } from '../gltf/images';
import { texturesOf } from '../gltf/materials';
import { labelOf, type Model } from '../gltf/model';
import type { Analysis } from './analysis';
import { formatBytes, plural } from '../util/format';
import { distinct, groupSome, sum } from '../util/collections';
import type { MaterialRow, TextureRow } from './report-types';

/** Each material's row, and each image's. `addTexts` stores hover lines and returns their indices. */
export function listInventory(
  analysis: Analysis,
  addTexts: (lines: string[]) => number[],
): { materials: MaterialRow[]; textures: TextureRow[] } {
  const { json } = analysis.model;
  const textures = json.images.map((_, image) => textureRow(analysis.model, image));
  const users = groupSome(analysis.parts, ({ material }) => material.index);
  const materials = json.materials.map((material, index): MaterialRow => {
    const { name, original, doubleSided } = analysis.materials.get(index)!;
    // Of a texture's formats, a viewer takes the newest that it can read.
    const slots = texturesOf(material).flatMap(({ path, info }) =>
      imagesOfTexture(json, info.index)
        .slice(-1)
        .map((texture) => ({ slot: path.replace(/^.*\/|Texture$/g, ''), texture })),
    );
    const images = distinct(slots, ({ texture }) => textures[texture]);
    for (const image of images) image.materials.push(index);
    const draws = users.get(index)?.length ?? 0;
    const lines = [
      draws ? `Used by ${plural(draws, 'draw')}.` : 'No draw of the scene uses it.',
      ...(images.length
        ? [
            `${plural(images.length, 'texture')}, ${formatBytes(sum(images, ({ memoryBytes }) => memoryBytes))} on the GPU.`,
          ]
        : []),
      ...(original === index ? [] : [`Equals "${analysis.materials.get(original)!.name}" in all but name.`]),
    ];
    return {
      name,
      alphaMode: material.alphaMode ?? 'OPAQUE',
      doubleSided,
      baseColor: material.pbrMetallicRoughness?.baseColorFactor ?? [1, 1, 1, 1],
      textures: slots,
      draws,
      sameAs: original === index ? undefined : original,
      lines: addTexts(lines),
    };
  });
  return { materials, textures };
}

function textureRow(model: Model, image: number): TextureRow {
  const header = imageHeader(model, image);
  return {
    name: labelOf(model.json.images[image], 'image', image),
    mimeType: header && `image/${header.format}`,
    width: header?.width ?? 0,
    height: header?.height ?? 0,
    fileBytes: imageBytes(model, image).length,
    memoryBytes: Math.round(imageMemory(model, image)),
    materials: [],
  };
}
