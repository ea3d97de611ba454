// Where draws lie in the world, at rest.
import { readFloats, sharedBounds } from '../gltf/accessors';
import { boundsOfPoints, extentOf, transformBounds, type Bounds } from '../gltf/bounds';
import { IDENTITY, multiply, type Matrix } from '../gltf/matrices';
import type { Draw } from './draws';
import type { Survey } from './survey';

/** From a draw's stored positions to the world. A skinned mesh ignores its node, and follows its joints. */
export function restMatrixOf({ model, scene }: Survey, { skin, world }: Draw): Matrix {
  if (skin === undefined) return world;
  const { joints, inverseBindMatrices } = model.json.skins[skin];
  const inverseBind =
    inverseBindMatrices === undefined ? IDENTITY : [...readFloats(model, inverseBindMatrices).subarray(0, 16)];
  return multiply(scene.world[joints[0]] ?? IDENTITY, inverseBind);
}

export function worldBoundsOf(survey: Survey, draw: Draw): Bounds {
  return transformBounds(restMatrixOf(survey, draw), sharedBounds(survey.geometry(draw).attributes.POSITION));
}

/** The longest extent of all that is drawn. */
export function sceneSizeOf(survey: Survey): number {
  const corners = survey.scene.draws.flatMap((draw) =>
    draw.vertices ? Object.values(worldBoundsOf(survey, draw)) : [],
  );
  return extentOf(boundsOfPoints(corners));
}
