import { Box2, ClampToEdgeWrapping, MirroredRepeatWrapping, Vector2, type Texture } from 'three';
import { texturesOf, type ShownModel } from './shown-model';

/** More edges than this fill the picture and say nothing. */
const MAX_TRIANGLES = 200_000;
/** A triangle is drawn in at most this many repeats along each axis. */
const MAX_REPEATS = 8;
/** A UV that is this near to a border is on it. */
const SLACK = 1e-3;

export const UV_COLOURS = { inside: '#35e0ff', outside: '#ff5ad1' };

/** For each repeat of a texture that a span reaches, the way from a coordinate to its place on the image. */
function foldsOf(low: number, high: number, wrap: Texture['wrapS']): ((value: number) => number)[] {
  if (wrap === ClampToEdgeWrapping) return [(value) => Math.min(1, Math.max(0, value))];
  const first = Math.floor(low + SLACK);
  const count = Math.min(MAX_REPEATS, Math.max(1, Math.ceil(high - SLACK) - first));
  return Array.from({ length: count }, (_, step) => {
    const repeat = first + step;
    return wrap === MirroredRepeatWrapping && repeat % 2 ? (value) => repeat + 1 - value : (value) => value - repeat;
  });
}

export const leavesSquare = ({ min, max }: Box2): boolean =>
  Math.min(min.x, min.y) < -SLACK || Math.max(max.x, max.y) > 1 + SLACK;

/**
 * Strokes the triangles that sample an image, in a canvas that stands for its 0 to 1 square. Those outside the
 * square are drawn where the sampler takes them. Returns the bounds of all.
 */
export function strokeUvs(context: CanvasRenderingContext2D, model: ShownModel, image: number): Box2 {
  const { width, height } = context.canvas;
  const points = [new Vector2(), new Vector2(), new Vector2()];
  const [whole, own] = [new Box2(), new Box2()];
  const done = new Set<unknown>();
  let budget = MAX_TRIANGLES;
  for (const [{ geometry, isMesh }, material] of model.materials) {
    // The display GLB names each image by its index.
    const texture = texturesOf(material).find(({ name }) => name === String(image));
    const uv = texture && geometry.attributes[`uv${texture.channel || ''}`];
    if (!isMesh || !uv || done.has(geometry)) continue;
    done.add(geometry);
    texture.updateMatrix();
    const corners = geometry.index?.count ?? uv.count;
    for (let first = 0; first + 2 < corners && budget > 0; first += 3) {
      points.forEach((point, corner) => {
        const vertex = geometry.index?.getX(first + corner) ?? first + corner;
        point.set(uv.getX(vertex), uv.getY(vertex)).applyMatrix3(texture.matrix);
      });
      whole.union(own.setFromPoints(points));
      context.strokeStyle = leavesSquare(own) ? UV_COLOURS.outside : UV_COLOURS.inside;
      context.beginPath();
      for (const foldU of foldsOf(own.min.x, own.max.x, texture.wrapS)) {
        for (const foldV of foldsOf(own.min.y, own.max.y, texture.wrapT)) {
          points.forEach(({ x, y }, corner) =>
            context[corner ? 'lineTo' : 'moveTo'](foldU(x) * width, foldV(y) * height),
          );
          context.closePath();
          budget--;
        }
      }
      context.stroke();
    }
  }
  return whole;
}
