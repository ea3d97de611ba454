import { readFloats } from '../../gltf/accessors';
import { isSameCurve } from '../../gltf/animation';
import type { Animation, Model } from '../../gltf/model';
import { extendClipName } from '../../gltf/name-hints';
import { cached, max } from '../../util/collections';
import type { Source } from './concatenate';

type Sampler = Animation['samplers'][number];

interface Clip {
  animation: Animation;
  sources: Set<Source>;
  tracks: Map<string, { channel: Animation['channels'][number]; sampler: Sampler }>;
}

function tracksOf({ channels, samplers }: Animation): Clip['tracks'] {
  return new Map(
    channels.map((channel) => [
      JSON.stringify([channel.target.node, channel.target.path, channel.target.extensions]),
      { channel, sampler: samplers[channel.sampler] },
    ]),
  );
}

/** Clips of one name and another length are other motions: some exporters give every clip the same name. */
function lengthOf(model: Model, { samplers }: Animation): number {
  return max(samplers, ({ input }) => readFloats(model, input).at(-1) ?? 0);
}

/**
 * Makes one clip of the files' clips of one name, where they move nothing in two ways. On a bone whose rest pose
 * the files disagree on, they may, if the deciding file has that clip too: its track wins. Other clips of one name
 * are told apart by file.
 */
export function mergeClips(model: Model, sources: Source[], deciders: Map<number, Source>): void {
  const clips: Clip[] = [];
  const clipsOf = ({ clips: own }: Source): Animation[] => own.map((index) => model.json.animations[index]);
  const lengths = new Map<Animation, number>();
  const length = (animation: Animation): number => cached(lengths, animation, () => lengthOf(model, animation));
  const isVersionOf = (a: Animation, b: Animation): boolean =>
    a.name === b.name && Math.abs(length(a) - length(b)) < 1e-3;
  for (const source of sources) {
    for (const animation of clipsOf(source)) {
      const tracks = tracksOf(animation);
      const isDecided = (clip: Clip, node: number): boolean =>
        deciders.has(node) &&
        isVersionOf(animation, clip.animation) &&
        clipsOf(deciders.get(node)!).some((own) => isVersionOf(animation, own));
      const agrees = (clip: Clip): boolean =>
        [...tracks].every(
          ([key, { channel, sampler }]) =>
            !clip.tracks.has(key) ||
            isDecided(clip, channel.target.node!) ||
            isSameCurve(model, sampler, clip.tracks.get(key)!.sampler),
        );
      const namesakes = clips.filter((clip) => clip.animation.name === animation.name && !clip.sources.has(source));
      const same = namesakes.find(agrees);
      if (same) {
        same.sources.add(source);
        for (const [key, track] of tracks)
          if (!same.tracks.has(key) || deciders.get(track.channel.target.node!) === source) same.tracks.set(key, track);
      } else clips.push({ animation, sources: new Set([source]), tracks });
    }
  }
  const owners = new Map<string | undefined, Clip>();
  model.json.animations = clips.map((clip) => {
    const {
      animation,
      tracks,
      sources: [source],
    } = clip;
    const isTaken = animation.name && owners.get(animation.name)?.sources.has(source) === false;
    if (!owners.has(animation.name)) owners.set(animation.name, clip);
    return {
      ...animation,
      name: isTaken ? extendClipName(animation.name!, ` (${source.name.replace(/\.\w+$/, '')})`) : animation.name,
      channels: [...tracks.values()].map(({ channel }, sampler) => ({ ...channel, sampler })),
      samplers: [...tracks.values()].map(({ sampler }) => ({ ...sampler })),
    };
  });
}
