// Where draws lie in the world, at rest.
import { asFloats, elementAt, readAccessor, readFloats, sharedBounds } from '../gltf/accessors';
import { type Bounds, extentOf, transformBounds, unionOf } from '../gltf/bounds';
import { compose, IDENTITY, type Matrix, multiply } from '../gltf/matrices';
import { extensionOf, INSTANCING, type Model } from '../gltf/model';
import { cached, range } from '../util/collections';
import type { Draw, Scene } from './draws';
import type { Survey } from './survey';

/** From a draw's stored positions to the world. A skinned mesh ignores its node, and follows its joints. */
export function restMatrixOf({ model, scene }: Survey, { skin, world }: Draw): Matrix {
  if (skin === undefined) return world;
  const { joints, inverseBindMatrices } = model.json.skins[skin];
  const inverseBind =
    inverseBindMatrices === undefined ? IDENTITY : [...readFloats(model, inverseBindMatrices).subarray(0, 16)];
  return multiply(scene.world[joints[0]] ?? IDENTITY, inverseBind);
}

const knownBounds = new WeakMap<Scene, Bounds[]>();

/** Of a draw, or of some other form of its geometry, such as a piece. */
export function worldBoundsOf(survey: Survey, draw: Draw, { attributes } = survey.geometry(draw)): Bounds {
  const measure = (): Bounds => transformBounds(restMatrixOf(survey, draw), sharedBounds(attributes.POSITION));
  if (attributes.POSITION !== survey.geometry(draw).attributes.POSITION) return measure();
  return (cached(knownBounds, survey.scene, () => [])[draw.index] ??= measure());
}

/** The longest extent of all that is drawn. */
export function sceneSizeOf(survey: Survey): number {
  const drawn = survey.scene.draws.filter(({ vertices }) => vertices);
  return extentOf(unionOf(drawn, (draw) => worldBoundsOf(survey, draw)));
}

/** The world transform of each GPU instance of a draw. */
export function instanceMatricesOf(model: Model, { node, world, instances = 0 }: Draw): Matrix[] {
  const attributes =
    extensionOf<{ attributes?: Record<string, number> }>(model.json.nodes[node], INSTANCING)?.attributes ?? {};
  const streams = ['TRANSLATION', 'ROTATION', 'SCALE'].map((name) =>
    name in attributes ? asFloats(readAccessor(model, attributes[name])) : undefined,
  );
  return range(instances).map((instance) => {
    const [translation, rotation, scale] = streams.map((stream) => stream && [...elementAt(stream, instance)]);
    return multiply(world, compose(translation, rotation, scale));
  });
}
