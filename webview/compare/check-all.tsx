import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { formatCount, plural } from '../format';
import { Notice } from '../ui/controls';
import type { ShownModel } from '../viewer/shown-model';
import { formatShare } from './difference';
import type { Reading } from './pair-view';
import { listShots, listUnpaired, type Shot } from './shots';

/** Stands for the share of a picture in which neither model shows, as when a flat one is seen edge-on. */
const NOTHING_SEEN = -1;

interface Progress {
  done: number;
  total: number;
  /** Each subject's worst shot, the worst first. */
  worst: { shot: Shot; share: number }[];
  isRunning: boolean;
}

interface CheckAllProps {
  models: ShownModel[];
  files: string[];
  /** Sets the view to a shot, and measures it. */
  show: (shot: Shot) => Promise<Reading>;
}

/** Goes through every shot, and ends on the worst. */
export function CheckAll({ models, files, show }: CheckAllProps): JSX.Element {
  const [progress, setProgress] = useState<Progress>();
  const runs = useRef(0);
  // Results are of the models that they were measured on.
  useEffect(
    () => () => {
      runs.current++;
      setProgress(undefined);
    },
    [models],
  );

  const check = async (): Promise<void> => {
    const run = ++runs.current;
    const shots = listShots(models);
    const bySubject = new Map<string, Progress['worst'][number]>();
    let worst: Progress['worst'] = [];
    for (const [done, shot] of shots.entries()) {
      setProgress({ done, total: shots.length, worst, isRunning: true });
      const reading = await show(shot);
      if (run !== runs.current) return;
      const share = typeof reading === 'number' ? reading : NOTHING_SEEN;
      if (share > (bySubject.get(shot.subject)?.share ?? -Infinity))
        worst = [...bySubject.set(shot.subject, { shot, share }).values()].sort((a, b) => b.share - a.share);
    }
    await show(worst[0].shot);
    setProgress({ done: shots.length, total: shots.length, worst, isRunning: false });
  };
  const stop = (): void => {
    runs.current++;
    setProgress((last) => last && { ...last, isRunning: false });
  };

  return (
    <section class="check" aria-label="Check all">
      <div class="actions">
        <button type="button" class="button" onClick={progress?.isRunning ? stop : check}>
          {progress?.isRunning ? 'Stop' : 'Check all'}
        </button>
        <span class="muted" role="status">
          {progress ? describe(progress) : 'Every view, clip, blend shape and variant.'}
        </span>
      </div>
      {progress && (
        <div class="results">
          {listUnpaired(models, files).map((sentence) => (
            <Notice kind="warning">{sentence}</Notice>
          ))}
          {progress.worst.map(({ shot, share }) => (
            <button
              type="button"
              class="result"
              key={shot.subject}
              disabled={progress.isRunning}
              onClick={() => show(shot)}
            >
              <span class="link">{shot.subject}</span>{' '}
              <span>{share === NOTHING_SEEN ? 'nothing in view' : formatShare(share)}</span>
            </button>
          ))}
        </div>
      )}
    </section>
  );
}

function describe({ done, total, worst, isRunning }: Progress): string {
  if (done < total)
    return `${isRunning ? 'Checking' : 'Stopped at'} ${formatCount(done)} of ${plural(total, 'picture')}.`;
  return worst[0].share !== NOTHING_SEEN
    ? `At most ${formatShare(worst[0].share)} changed, in ${plural(total, 'picture')}.`
    : 'Neither model shows anything.';
}
