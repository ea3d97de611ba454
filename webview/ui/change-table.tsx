import type { JSX } from 'preact';
import { formatCount } from '../format';

export type ChangeRow = [label: string, before: number, after: number, format: (value: number) => string];

function change(before: number, after: number): string {
  const percent = Math.round((after / before - 1) * 100);
  if (!before || !percent) return '';
  // A count that falls to 1 of 5,000 has not fallen by all of it.
  return percent > 0 ? `+${formatCount(percent)}%` : `−${Math.min(-percent, after ? 99 : 100)}%`;
}

export function ChangeTable({ heads, rows }: { heads: [string, string]; rows: ChangeRow[] }): JSX.Element {
  return (
    <table class="changes">
      <thead>
        <tr>
          <td />
          {[...heads, 'Change'].map((head) => (
            <th scope="col" title={head}>
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([label, before, after, format]) => (
          <tr>
            <th scope="row">{label}</th>
            <td>{format(before)}</td>
            <td>{format(after)}</td>
            <td class={after < before ? 'better' : 'muted'}>{change(before, after)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
