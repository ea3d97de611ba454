import { addAccessor, floatStream, readFloats } from './accessors';
import { IDENTITY, type Matrix } from './matrices';
import type { Model } from './model';

export interface Joint {
  readonly node: number;
  readonly inverseBind: Matrix;
}

export function jointsOf(model: Model, skin: number): Joint[] {
  const { joints, inverseBindMatrices } = model.json.skins[skin];
  const values = inverseBindMatrices === undefined ? undefined : readFloats(model, inverseBindMatrices);
  return joints.map((node, i) => ({
    node,
    inverseBind: values ? Array.from(values.subarray(16 * i, 16 * i + 16)) : IDENTITY,
  }));
}

/** The last row is written exactly, as the validator requires. */
export function addInverseBinds(model: Model, matrices: Matrix[]): number {
  const values = matrices.flatMap((matrix) => matrix.map((value, at) => (at % 4 === 3 ? IDENTITY[at] : value)));
  return addAccessor(model, floatStream(Float32Array.from(values), 16));
}
