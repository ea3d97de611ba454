import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { IconButton, Select } from './controls';

export interface Playback {
  /** With none, the rest pose. */
  clip?: string;
  time: number;
  playing: boolean;
}

interface TimelineProps {
  /** Each clip's length, by name. */
  clips: Map<string, number>;
  playback: Playback;
  onChange: (playback: Playback) => void;
}

/** The clock: picks, plays and scrubs a clip. */
export function Timeline({ clips, playback, onChange }: TimelineProps): JSX.Element {
  const { clip, time, playing } = playback;
  const duration = clips.get(clip!) ?? 0;

  // A layout effect stops the clock at once; a deferred one would let a last tick undo a scrub.
  useLayoutEffect(() => {
    if (!playing || !duration) return;
    const start = performance.now() - time * 1000;
    let request = requestAnimationFrame(function tick(): void {
      onChange({ clip, playing, time: ((performance.now() - start) / 1000) % duration });
      request = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(request);
  }, [playing, clip, duration]);

  const choose = (name: string | undefined): void => onChange({ clip: name, time: 0, playing: name !== undefined });
  const names = [...clips.keys()];
  return (
    <div class="timeline" role="group" aria-label="Animation">
      <IconButton
        icon={playing ? 'debug-pause' : 'play'}
        label={playing ? 'Pause' : 'Play'}
        onClick={() => (clip ? onChange({ ...playback, playing: !playing }) : choose(names[0]))}
      />
      <Select
        label="Clip"
        value={clip}
        choices={[[undefined, 'Rest pose'], ...names.map((name) => [name, name] as const)]}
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
        onInput={(event) => onChange({ clip, time: event.currentTarget.valueAsNumber, playing: false })}
      />
      <span class="time">
        {time.toFixed(2)} / {duration.toFixed(2)} s
      </span>
    </div>
  );
}
