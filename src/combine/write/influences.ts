import {
  asFloats,
  FLOAT,
  newStream,
  packed,
  UNIT_VALUES,
  UNSIGNED_SHORT,
  type NumberArray,
  type Stream,
} from '../../gltf/accessors';
import type { Attributes } from '../../gltf/geometry';
import type { Batch } from '../plan/types';
import { quantize } from './kernels';
import type { Piece } from './pieces';

/** Each vertex's joints and weights in one row, before they are stored in sets of four. */
interface Rows {
  joints: Uint16Array;
  weights: Float32Array;
  width: number;
}

/** Appends one set's weighted joints to each row. A joint that is named twice is named once: the validator refuses that. */
function appendSet(
  { joints, weights, width }: Rows,
  firstVertex: number,
  ids: Stream,
  shares: Stream<Float32Array>,
  map: number[] | undefined,
): void {
  const { array: idArray, stride: idStride } = ids;
  const { array: shareArray, stride: shareStride } = shares;
  let [id, share] = [ids.offset, shares.offset];
  for (
    let row = firstVertex * width, end = row + ids.count * width;
    row < end;
    row += width, id += idStride, share += shareStride
  ) {
    for (let c = 0; c < 4; c++) {
      const weight = shareArray[share + c];
      if (!(weight > 0)) continue;
      const joint = map ? map[idArray[id + c]] : idArray[id + c];
      let at = row;
      while (weights[at] > 0 && joints[at] !== joint) at++;
      joints[at] = joint;
      weights[at] += weight;
    }
    // Viewers give a vertex without weights to its first joint.
    if (weights[row] === 0) joints[row] = map ? (map[idArray[id]] ?? 0) : idArray[id];
  }
}

/** Scales each row's weights to sum to one, as viewers do on loading. With a `unit`, their stored integers sum to exactly that. */
function normalize({ joints, weights, width }: Rows, unit: number): void {
  for (let row = 0; row < weights.length; row += width) {
    let total = 0;
    for (let at = row; at < row + width; at++) total += weights[at];
    if (total === 0) total = weights[row] = 1;
    for (let at = row, before = 0; at < row + width && weights[at] > 0; at++) {
      const share = weights[at] / total;
      weights[at] = unit ? (Math.round((before + share) * unit) - Math.round(before * unit)) / unit : share;
      if (weights[at] === 0) joints[at] = 0;
      before += share;
    }
  }
}

export function bakeInfluences({ layout, skin, vertices }: Batch, pieces: Piece[]): Attributes {
  let sets = 0;
  while (layout.attributes[`JOINTS_${sets}`] && layout.attributes[`WEIGHTS_${sets}`]) sets++;
  if (!sets) return {};
  const width = 4 * sets;
  const rows = { joints: new Uint16Array(vertices * width), weights: new Float32Array(vertices * width), width };
  for (const {
    part,
    geometry: { attributes, count },
    firstVertex,
  } of pieces) {
    const map = skin?.bindings.get(part)!.joints;
    if (typeof map === 'number')
      for (let vertex = firstVertex; vertex < firstVertex + count; vertex++) rows.joints[vertex * width] = map;
    for (
      let set = 0;
      typeof map !== 'number' && set < sets && attributes[`JOINTS_${set}`] && attributes[`WEIGHTS_${set}`];
      set++
    ) {
      appendSet(rows, firstVertex, attributes[`JOINTS_${set}`], asFloats(attributes[`WEIGHTS_${set}`]), map);
    }
  }
  const numbers = Array.from({ length: sets }, (_, set) => set);
  // The coarsest integer format decides; 255 divides 65535, so the others hold its values exactly.
  const units = numbers.flatMap((set) => UNIT_VALUES[layout.attributes[`WEIGHTS_${set}`].componentType] ?? []);
  normalize(rows, units.length && Math.min(...units));
  const column = <T extends NumberArray>(array: T, componentType: number, set: number): T =>
    packed({ array, componentType, normalized: false, size: 4, offset: 4 * set, stride: width, count: vertices });
  return Object.fromEntries(
    numbers.flatMap((set) => {
      const ids = newStream(layout.attributes[`JOINTS_${set}`], vertices);
      ids.array.set(column(rows.joints, UNSIGNED_SHORT, set));
      return [
        [`JOINTS_${set}`, ids],
        [`WEIGHTS_${set}`, quantize(column(rows.weights, FLOAT, set), layout.attributes[`WEIGHTS_${set}`])],
      ];
    }),
  );
}
