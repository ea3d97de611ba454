import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { recall, remember } from '../host';
import type { Playback } from '../ui/timeline';
import type { ShownModel } from './shown-model';

export interface Poser {
  /** Each clip's length, by name. */
  clips: Map<string, number>;
  playback: Playback;
  setPlayback: (playback: Playback) => void;
  /** The blend shapes that the user has set. */
  weights: Map<string, number>;
  setWeights: (weights: Map<string, number>) => void;
  shownWeights: Map<string, number>;
}

/** One clock and one set of blend shapes for some models. `models` must keep its identity while they stay the same. */
export function usePose(models: ShownModel[], onPose: () => void): Poser {
  const [chosen, setPlayback] = useState<Playback>(() => ({ clip: recall('clip'), time: 0, playing: false }));
  const [weights, setWeights] = useState(new Map<string, number>());
  const [shownWeights, setShownWeights] = useState(weights);
  const clips = useMemo(() => clipsOf(models), [models]);
  // A re-export may have dropped the clip.
  const playback = clips.has(chosen.clip!) ? chosen : { time: 0, playing: false };
  const { clip, time } = playback;
  useLayoutEffect(() => remember('clip', chosen.clip), [chosen.clip]);
  useLayoutEffect(() => {
    for (const model of models) model.pose({ clip, time, weights });
    setShownWeights(new Map(models.flatMap(({ morphs }) => [...morphs])));
    onPose();
  }, [models, clip, time, weights]);
  return { clips, playback, setPlayback, weights, setWeights, shownWeights };
}

export function clipsOf(models: ShownModel[]): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const { name, duration } of models.flatMap(({ clips }) => clips))
    lengths.set(name, Math.max(duration, lengths.get(name) ?? 0));
  return lengths;
}
