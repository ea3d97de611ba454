// --quantize for clips: repeated keys go, equal curves are stored once, and rotations take 16 bits.
import {
  bytesOf,
  bytesOfFormat,
  describeStream,
  floats,
  type Format,
  newStream,
  type NumberArray,
  readFloats,
  SHORT,
} from '../../gltf/accessors';
import { nodeTracks } from '../../gltf/animation';
import type { Compressor, Filter } from '../../gltf/meshopt';
import { type Accessor, addView, type Animation, type Model } from '../../gltf/model';
import { cached, max, range } from '../../util/collections';
import { units } from '../plan/layout';
import { quantize } from './kernels';

type Sampler = Animation['samplers'][number];

/** A rotation is then within a hundredth of a degree. */
const ROTATION_BITS = 16;
/** A translation or scale is within this share of the largest of its kind in the file. */
const LINEAR_PRECISION = 2 ** -16;

/** The keys that say something: a key between two equal ones does not. The last one sets the clip's length. */
function neededKeys(values: Float32Array, count: number): number[] {
  const size = values.length / count;
  const isSame = (a: number, b: number): boolean =>
    range(size).every((part) => values[a * size + part] === values[b * size + part]);
  return range(count).filter((key) => key === 0 || key === count - 1 || !isSame(key - 1, key) || !isSame(key, key + 1));
}

/** Curves of one kind, in one buffer view. A file may have tens of thousands, and a view costs more than a short one. */
class CurvePool {
  private readonly curves = new Map<string, { index: number; values: number[] }>();

  constructor(
    private readonly model: Model,
    private readonly size: number,
  ) {}

  add(values: number[], properties?: Partial<Accessor>): number {
    return cached(this.curves, values.join(), () => ({
      values,
      index: this.model.json.accessors.push({ ...properties } as Accessor) - 1,
    })).index;
  }

  /** `store` turns all the values into a view, of this format. */
  close(format: Format, store: (values: Float32Array) => number): void {
    const curves = [...this.curves.values()];
    if (!curves.length) return;
    const bufferView = store(Float32Array.from(curves.flatMap(({ values }) => values)));
    let byteOffset = 0;
    for (const { index, values } of curves) {
      const count = values.length / this.size;
      Object.assign(this.model.json.accessors[index], describeStream(newStream(format, 0)), {
        count,
        bufferView,
        byteOffset: byteOffset || undefined,
      });
      byteOffset += count * bytesOfFormat(format);
    }
  }
}

/** Splines, morph weights and the tracks of pointers stay as they are. */
export function quantizeClips(model: Model, compressor: Compressor | undefined): void {
  const pools = {
    times: new CurvePool(model, 1),
    rotation: new CurvePool(model, 4),
    translation: new CurvePool(model, 3),
    scale: new CurvePool(model, 3),
  };
  const paths = new Map<Sampler, string>(nodeTracks(model.json).map(({ sampler, path }) => [sampler, path]));
  for (const [sampler, path] of paths) {
    if (sampler.interpolation === 'CUBICSPLINE' || path === 'weights' || !(path in pools)) continue;
    const [times, values] = [readFloats(model, sampler.input), readFloats(model, sampler.output)];
    const size = path === 'rotation' ? 4 : 3;
    if (!times.length || values.length !== times.length * size || !values.every(Number.isFinite)) continue;
    const keys = neededKeys(values, times.length);
    sampler.input = pools.times.add(
      keys.map((key) => times[key]),
      { min: [times[0]], max: [times.at(-1)!] },
    );
    sampler.output = pools[path as keyof typeof pools].add(
      keys.flatMap((key) => [...values.subarray(key * size, (key + 1) * size)]),
    );
  }

  const addExact = (array: NumberArray, byteStride: number): number => {
    const view = addView(model, bytesOf(array));
    compressor?.compress(model.json.bufferViews[view], bytesOf(array), byteStride, 'ATTRIBUTES');
    return view;
  };
  const rotations = units(SHORT, 4);
  pools.times.close(floats(1), (values) => addExact(values, 4));
  pools.rotation.close(
    rotations,
    (values) =>
      compressor?.addFiltered(values, 8, { name: 'QUATERNION', bits: ROTATION_BITS }).view ??
      addExact(quantize(values, rotations).array, 8),
  );
  for (const pool of [pools.translation, pools.scale]) {
    const filterOf = (values: Float32Array): Filter => {
      const step = LINEAR_PRECISION * max(values, Math.abs) || 1;
      return { name: 'EXPONENTIAL', stepOf: () => step };
    };
    pool.close(
      floats(3),
      (values) => compressor?.addFiltered(values, 12, filterOf(values)).view ?? addExact(values, 12),
    );
  }
}
