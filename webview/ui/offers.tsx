import type { JSX } from 'preact';
import type { Offer } from '../../src/report/summary';
import { plural } from '../format';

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
      {offers.map(({ title, options, drawsAfter }) => (
        <div>
          <dt>
            <button type="button" class="link" onClick={() => onTake(options)}>
              {title}
            </button>
          </dt>
          <dd>{plural(drawsAfter, 'draw')}</dd>
        </div>
      ))}
    </dl>
  );
}
