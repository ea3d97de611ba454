import {
  BufferAttribute,
  Color,
  DoubleSide,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type BufferGeometry,
  type InterleavedBufferAttribute,
  type Material,
} from 'three';
import type { Drawable, Part } from './parts';
import type { ShownModel } from './shown-model';

/** Gives each draw a CSS colour. */
export type Palette = (draw: number) => string;

const tints = new Map<string, Material>();
const colourings = new WeakMap<
  BufferGeometry,
  { own?: BufferAttribute | InterleavedBufferAttribute; painted: BufferAttribute }
>();

/** With no colour, the material reads the vertices' colours. */
function tint({ isMesh, geometry }: Drawable, colour?: string): Material {
  const flatShading = !geometry.attributes.normal;
  const key = `${isMesh} ${flatShading} ${colour}`;
  if (!tints.has(key)) {
    const settings = { color: colour ?? 'white', vertexColors: !colour, side: DoubleSide };
    tints.set(key, isMesh ? new MeshLambertMaterial({ ...settings, flatShading }) : new MeshBasicMaterial(settings));
  }
  return tints.get(key)!;
}

/** Colours each part's vertices, in an attribute that stands in for the geometry's own. */
function colourVertices(geometry: BufferGeometry, parts: Part[], palette: Palette): void {
  if (!colourings.has(geometry)) {
    colourings.set(geometry, {
      own: geometry.attributes.color,
      painted: new BufferAttribute(new Uint8Array(4 * geometry.attributes.position.count), 4, true),
    });
  }
  const { painted } = colourings.get(geometry)!;
  const vertices = new Uint32Array(painted.array.buffer);
  const colour = new Color();
  for (const { range } of parts) {
    const [r, g, b] = colour
      .set(palette(range.draw))
      .toArray()
      .map((channel) => Math.round(channel * 255));
    vertices.fill(r | (g << 8) | (b << 16) | (255 << 24), range.firstVertex, range.firstVertex + range.vertices);
  }
  painted.needsUpdate = true;
  geometry.setAttribute('color', painted);
}

export function partsByObject(parts: Iterable<Part>): Map<Drawable, Part[]> {
  const groups = new Map<Drawable, Part[]>();
  for (const part of parts) (groups.get(part.object) ?? groups.set(part.object, []).get(part.object)!).push(part);
  return groups;
}

/** Shows the model in its own materials, or with each draw in the palette's colour. */
export function paint(model: ShownModel, palette: Palette | undefined, wireframe: boolean): void {
  for (const outline of model.outlines) outline.visible = !palette && !wireframe;
  for (const [object, parts] of partsByObject(model.parts.values())) {
    if (!palette) {
      object.material = model.materials.get(object)!;
      const own = colourings.get(object.geometry)?.own;
      if (own) object.geometry.setAttribute('color', own);
    } else if (parts.length === 1) {
      object.material = tint(object, palette(parts[0].range.draw));
    } else {
      object.material = tint(object);
      colourVertices(object.geometry, parts, palette);
    }
    if ('wireframe' in object.material) object.material.wireframe = wireframe;
  }
}
