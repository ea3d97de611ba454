import { formatCount } from '../util/format';
import { plain } from './terminal';

const WIDEST_CELL = 40;

function cellText(cell: string | number, isLast: boolean): string {
  if (typeof cell === 'number') return formatCount(cell);
  const text = plain(cell);
  return text.length > WIDEST_CELL && !isLast ? `${text.slice(0, WIDEST_CELL - 3)}...` : text;
}

/** Lines with aligned columns. Columns of numbers align to the right; long text is cut, except in the last column. */
export function formatTable(rows: (string | number)[][]): string[] {
  const texts = rows.map((row) => row.map((cell, column) => cellText(cell, column === row.length - 1)));
  const widths: number[] = [];
  for (const row of texts) row.forEach((text, column) => (widths[column] = Math.max(widths[column] ?? 0, text.length)));
  const isNumeric = (column: number): boolean => typeof rows.at(-1)![column] === 'number';
  return texts.map((row) =>
    `  ${row.map((text, column) => (isNumeric(column) ? text.padStart(widths[column]) : text.padEnd(widths[column]))).join('  ')}`.trimEnd(),
  );
}
