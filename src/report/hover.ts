import { formatCount, plural } from '../util/format';
import { distinct, groupBy, sum } from '../util/collections';
import { combineSaving } from './phrases';
import type { DrawRow, Hover, HoverSubject, Report } from './report-types';

const VERDICTS_SHOWN = 4;

function rowsOf({ draws }: Report, subject: HoverSubject): DrawRow[] {
  if ('draw' in subject) return draws.slice(subject.draw, subject.draw + 1);
  if ('node' in subject) return draws.filter(({ node }) => node === subject.node);
  if ('material' in subject) return draws.filter(({ material }) => material === subject.material);
  return draws.filter(({ mesh, primitive }) => mesh === subject.mesh && primitive === (subject.primitive ?? primitive));
}

/** For each verdict among several draws: how many have it, and the explanation of the first. */
function summarize({ texts, verdicts }: Report, rows: DrawRow[]): string[] {
  const groups = [...groupBy(rows, ({ verdict }) => verdict).values()].sort((a, b) => b.length - a.length);
  return groups.slice(0, VERDICTS_SHOWN).map(([first, ...others]) => {
    const who = others.length ? `"${first.name}" and ${formatCount(others.length)} more` : `"${first.name}"`;
    return `${verdicts[first.verdict].label}, ${who}: ${texts[first.lines[0]]}`;
  });
}

/** The hover for a draw, node, mesh or material; undefined where the scene draws nothing with a node or mesh. */
export function hoverFor(report: Report, subject: HoverSubject): Hover | undefined {
  const rows = rowsOf(report, subject);
  const material = 'material' in subject ? report.materials[subject.material] : undefined;
  if (!material && !rows.length) return undefined;
  const batches = distinct(rows, ({ batch }) => report.batches[batch ?? -1]).filter(Boolean);
  const before = sum(batches, ({ draws }) => draws);
  const offersCombine = before > batches.length;
  const textsOf = ({ lines }: { lines: number[] }): string[] => lines.map((line) => report.texts[line]);
  const summary = (): string[] => [
    ...summarize(report, rows),
    ...(offersCombine ? [combineSaving(before, batches.length)] : []),
  ];
  if (material) return { title: material.name, lines: [...textsOf(material), ...summary()], offersCombine };
  const [first] = rows;
  if (rows.length === 1) return { title: first.name, lines: textsOf(first), offersCombine };
  const title = `${first.name.replace(/ \[\d+\]$/, '')} (${plural(rows.length, 'draw')})`;
  const allAlike = rows.every(
    ({ lines }) => lines.length === first.lines.length && lines.every((line, i) => line === first.lines[i]),
  );
  return { title, lines: allAlike ? textsOf(first) : summary(), offersCombine };
}
