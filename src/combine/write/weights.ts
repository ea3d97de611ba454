import { addAccessor, floatStream, readFloats } from '../../gltf/accessors';
import type { Track } from '../../gltf/animation';
import type { Model } from '../../gltf/model';
import { groupBy, unique } from '../../util/collections';
import type { MorphTarget } from '../plan/types';

/** The values of one target of a track, at the given times. Outside its own times a track holds its ends. */
function resample(model: Model, { sampler }: Track, target: number, times: Float32Array): Float32Array {
  const [own, values] = [readFloats(model, sampler.input), readFloats(model, sampler.output)];
  const targets = Math.round(values.length / own.length);
  let key = 0;
  return times.map((time) => {
    while (key + 1 < own.length && own[key + 1] <= time) key++;
    const value = values[key * targets + target];
    if (sampler.interpolation === 'STEP' || key + 1 === own.length || time <= own[key]) return value;
    return value + ((values[(key + 1) * targets + target] - value) * (time - own[key])) / (own[key + 1] - own[key]);
  });
}

/** Gives a merged node, in each clip, one weights track that does what its parts' tracks did. */
export function addWeightTracks(
  model: Model,
  node: number,
  morphTargets: readonly MorphTarget[],
  tracksOf: Map<number, Track[]>,
): void {
  const sources = unique(morphTargets.flatMap((shape) => [...shape.sources.keys()]));
  for (const [clip, tracks] of groupBy(
    sources.flatMap((source) => tracksOf.get(source) ?? []),
    (track) => track.clip,
  )) {
    const { interpolation } = tracks[0].sampler;
    const isCubic = interpolation === 'CUBICSPLINE';
    const times = isCubic
      ? readFloats(model, tracks[0].sampler.input)
      : Float32Array.from(new Set(tracks.flatMap(({ sampler }) => [...readFloats(model, sampler.input)]))).sort();
    // A spline has an in-tangent, a value and an out-tangent for each key.
    const rows = times.length * (isCubic ? 3 : 1);
    const output = new Float32Array(rows * morphTargets.length);
    morphTargets.forEach(({ weight, sources: targetOf }, shape) => {
      const track = tracks.find((candidate) => targetOf.has(candidate.node));
      const target = track ? targetOf.get(track.node)! : 0;
      const curve =
        track && (isCubic ? readFloats(model, track.sampler.output) : resample(model, track, target, times));
      for (let row = 0; row < rows; row++) {
        const protectedItems = isCubic && row % 3 !== 1 ? 0 : weight;
        output[row * morphTargets.length + shape] =
          (curve && (isCubic ? curve[(row * curve.length) / rows + target] : curve[row])) ?? protectedItems;
      }
    });
    const { channels, samplers } = model.json.animations[clip];
    const input = addAccessor(model, floatStream(times, 1), { min: [times[0]], max: [times.at(-1)!] });
    channels.push({
      sampler: samplers.push({ input, interpolation, output: addAccessor(model, floatStream(output, 1)) }) - 1,
      target: { node, path: 'weights' },
    });
  }
}
