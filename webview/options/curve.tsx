import type { JSX } from 'preact';
import type { Curve } from '../../src/report/summary';
import { formatBytes, formatCount, plural } from '../format';

const SIZE = { width: 300, height: 96 };
/** Room for the dots at the ends of the curve. */
const MARGIN = 8;
/** The last step is drawn this share of the curve's length further, so that it can be seen and clicked. */
const OVERHANG = 0.12;
const TITLES = { textureBudget: 'Texture memory', geometryBudget: 'Geometry memory' };

/** Draws against memory, as steps. Each step is a button that sets the budget to what it takes. */
export function BudgetCurve({ curve, onPick }: { curve: Curve; onPick: (setting: string) => void }): JSX.Element {
  const { budget, limit, points } = curve;
  const [first, last] = [points[0], points.at(-1)!];
  const end = last.bytes + OVERHANG * (last.bytes - first.bytes);
  const x = (bytes: number): number =>
    MARGIN + ((SIZE.width - 2 * MARGIN) * (Math.min(bytes, end) - first.bytes)) / (end - first.bytes);
  const y = (draws: number): number =>
    MARGIN + ((SIZE.height - 2 * MARGIN) * (first.draws - draws)) / (first.draws - last.draws);
  const steps = points.slice(1).map(({ bytes, draws }) => `H${x(bytes)}V${y(draws)}`);
  const current = points.findLast(({ bytes }) => bytes <= (limit ?? Infinity));
  return (
    <figure class="curve" aria-label={`Draws against ${TITLES[budget].toLowerCase()}`}>
      <figcaption>
        {TITLES[budget]} <span class="muted">budget: {limit === null ? 'none' : formatBytes(limit)}</span>
      </figcaption>
      <div class="counts muted">
        <span>{formatCount(first.draws)}</span>
        <span>{formatCount(last.draws)}</span>
      </div>
      <svg viewBox={`0 0 ${SIZE.width} ${SIZE.height}`}>
        <rect class="afforded" x={0} y={0} width={x(limit ?? end)} height={SIZE.height} />
        <path d={`M${x(first.bytes)} ${y(first.draws)}${steps.join('')}H${x(end)}`} />
        {points.map((point, i) => {
          const label = `${plural(point.draws, 'draw')} for ${formatBytes(point.bytes)}`;
          const left = x(point.bytes) - MARGIN / 2;
          return (
            <g
              role="button"
              tabindex={0}
              aria-label={label}
              aria-pressed={point === current}
              onClick={() => onPick(point.setting)}
              onKeyDown={({ key }) => (key === 'Enter' || key === ' ') && onPick(point.setting)}
            >
              <title>{label}</title>
              <rect x={left} y={0} width={x(points[i + 1]?.bytes ?? end) - x(point.bytes)} height={SIZE.height} />
              <circle cx={x(point.bytes)} cy={y(point.draws)} r={3.5} />
            </g>
          );
        })}
      </svg>
      <div class="sizes muted">
        <span>{formatBytes(first.bytes)}</span>
        <span>{formatBytes(last.bytes)}</span>
      </div>
    </figure>
  );
}
