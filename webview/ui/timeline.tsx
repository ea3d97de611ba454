import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { AnimationClip } from 'three';
import { useRemembered } from '../host';
import { IconButton, Select } from './controls';

const REST = -1;

interface TimelineProps {
  clips: AnimationClip[];
  onPose: (clip: AnimationClip | undefined, time: number, playing: boolean) => void;
}

/** The clock: picks, plays and scrubs a clip. */
export function Timeline({ clips, onPose }: TimelineProps): JSX.Element {
  const [chosen, setChosen] = useRemembered('clip', REST);
  const [time, setTime] = useState(0);
  const [playing, setPlaying] = useState(false);
  const clip = clips[chosen] as AnimationClip | undefined;
  const duration = clip?.duration ?? 0;

  useEffect(() => onPose(clip, time, playing), [clips, clip, time, playing]);
  // A layout effect stops the clock at once; a deferred one would let a last tick undo a scrub.
  useLayoutEffect(() => {
    if (!playing || !duration) return;
    const start = performance.now() - time * 1000;
    let request = requestAnimationFrame(function tick(): void {
      setTime(((performance.now() - start) / 1000) % duration);
      request = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(request);
  }, [playing, clip]);

  const choose = (index: number): void => {
    setChosen(index);
    setTime(0);
    setPlaying(index !== REST);
  };
  const scrub = (to: number): void => {
    setPlaying(false);
    setTime(to);
  };
  return (
    <div class="timeline" role="group" aria-label="Animation">
      <IconButton
        icon={playing ? 'debug-pause' : 'play'}
        label={playing ? 'Pause' : 'Play'}
        onClick={() => (clip ? setPlaying(!playing) : choose(0))}
      />
      <Select
        label="Clip"
        value={chosen}
        choices={[[REST, 'Rest pose'], ...clips.map(({ name }, i) => [i, name] as const)]}
        onChange={choose}
      />
      <input
        type="range"
        aria-label="Time"
        min={0}
        max={duration}
        step="any"
        value={time}
        disabled={!clip}
        onInput={(event) => scrub(event.currentTarget.valueAsNumber)}
      />
      <span class="time">
        {time.toFixed(2)} / {duration.toFixed(2)} s
      </span>
    </div>
  );
}
