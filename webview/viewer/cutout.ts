// Whether a masked material is cut away at a point, so that the pointer can pass through a leaf's gaps.
import { Triangle, Vector2, Vector3, Vector4, type Intersection, type MeshStandardMaterial, type Texture } from 'three';
import type { Part } from './parts';

/** Finer holes than this cannot be aimed at. */
const MOST_TEXELS_A_SIDE = 1024;

const copies = new WeakMap<object, ImageData>();

function alphaAt(texture: Texture, uv: Vector2): number {
  const image = texture.image as ImageBitmap;
  if (!copies.has(image)) {
    const [width, height] = [image.width, image.height].map((side) => Math.min(side, MOST_TEXELS_A_SIDE));
    const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!;
    context.drawImage(image, 0, 0, width, height);
    copies.set(image, context.getImageData(0, 0, width, height));
  }
  const { data, width, height } = copies.get(image)!;
  texture.transformUv(uv);
  const [x, y] = [Math.min(width - 1, Math.floor(uv.x * width)), Math.min(height - 1, Math.floor(uv.y * height))];
  return data[4 * (y * width + x) + 3] / 255;
}

export function isCutOut({ object, geometry }: Part, { point, face }: Intersection): boolean {
  const { alphaTest, opacity, map, vertexColors } = object.material as MeshStandardMaterial;
  if (!alphaTest) return false;
  const corners = [face!.a, face!.b, face!.c] as const;
  const shares = new Triangle()
    .setFromAttributeAndIndices(geometry.attributes.position, ...corners)
    .getBarycoord(point, new Vector3())!;
  const { attributes } = object.geometry;
  const uv = map && attributes[`uv${map.channel || ''}`];
  let alpha = opacity;
  if (uv) alpha *= alphaAt(map, Triangle.getInterpolatedAttribute(uv, ...corners, shares, new Vector2()));
  if (vertexColors && attributes.color?.itemSize === 4)
    alpha *= Triangle.getInterpolatedAttribute(attributes.color, ...corners, shares, new Vector4()).w;
  return alpha < alphaTest;
}
