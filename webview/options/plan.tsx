import type { JSX } from 'preact';
import type { Curve, Offer } from '../../src/report/summary';
import type { PlanOutline } from '../../src/extension/protocol';
import { formatBytes, formatCount } from '../format';
import { ChangeTable } from '../ui/change-table';
import { Notice } from '../ui/controls';
import { Offers } from '../ui/offers';
import { BudgetCurve } from './curve';

export function Plan({
  outline,
  curves,
  onOffer,
}: {
  outline: PlanOutline;
  curves: Curve[];
  onOffer: (options: Offer['options']) => void;
}): JSX.Element {
  const { drawsBefore, drawsAfter, before, after, pages, offers, notes, apart, nothingToGain } = outline;
  const sloping = curves.filter(({ points }) => points.length > 1);
  return (
    <>
      {nothingToGain && <Notice kind="info">{nothingToGain}</Notice>}
      {notes.map((note) => (
        <Notice kind="info">{note}</Notice>
      ))}
      <ChangeTable
        heads={['Now', 'After']}
        rows={[
          ['Draw calls', drawsBefore, drawsAfter, formatCount],
          ['Triangles', outline.trianglesBefore, outline.trianglesAfter, formatCount],
          ['Geometry memory', before.geometryBytes, after.geometryBytes, formatBytes],
          ['Texture memory', before.textureBytes, after.textureBytes, formatBytes],
        ]}
      />
      {sloping.length > 0 && <h2>Draws against memory</h2>}
      {sloping.map((curve) => (
        <BudgetCurve curve={curve} onPick={(setting) => onOffer({ [curve.budget]: setting })} />
      ))}
      {offers.length > 0 && <h2>Fewer still</h2>}
      <Offers offers={offers} onTake={onOffer} />
      {pages.length > 0 && <h2>Atlas pages</h2>}
      <dl>
        {pages.map(({ slot, width, height }) => (
          <div>
            <dt>{slot}</dt>
            <dd>
              {width} × {height}
            </dd>
          </div>
        ))}
      </dl>
      {apart.length > 0 && <h2>What stays apart, and why</h2>}
      <ul class="apart" aria-label="What stays apart">
        {apart.map(({ names, draws, message }) => (
          <li>
            <strong>
              {names.join(', ')}
              {draws > names.length && ` and ${formatCount(draws - names.length)} more`}
            </strong>
            <span class="muted">{message}</span>
          </li>
        ))}
      </ul>
    </>
  );
}
