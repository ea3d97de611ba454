import type { JSX } from 'preact';
import type { Offer } from '../../src/report/summary';
import { formatCount, plural } from '../format';

/** The options that would save further draws, each with what it would leave. */
export function Offers({
  offers,
  onTake,
}: {
  offers: Offer[];
  onTake: (options: Offer['options']) => void;
}): JSX.Element {
  return (
    <dl class="offers">
      {offers.map(({ title, options, drawsAfter, inView }) => (
        <div>
          <dt>
            <button type="button" class="link" onClick={() => onTake(options)}>
              {title}
            </button>
          </dt>
          <dd>{plural(drawsAfter, 'draw')}</dd>
          {inView && (
            <dd class="muted in-view">
              In view: {inView.before.draws} → {inView.after.draws} draws, {formatCount(inView.before.triangles)} →{' '}
              {formatCount(inView.after.triangles)} triangles
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
