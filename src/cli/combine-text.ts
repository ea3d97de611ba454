import { relative } from 'node:path';
import type { CombineReport } from '../files/results';
import { describeInView, describeOutcomeOf } from '../report/offers';
import { batchesByReason, type Offer, type PageSummary } from '../report/summary';
import { describeCredit } from '../util/credit';
import { formatBytes, formatCount, plural } from '../util/format';

/** One example for each kind of reason keeps the text short; --json has them all. */
function describeReasons({ batches }: CombineReport): string[] {
  const kinds = [...batchesByReason(batches)].sort((a, b) => b[1].length - a[1].length);
  return kinds.map(
    ([code, [{ name, reason }, ...more]]) =>
      `  apart (${code}): ${name}${more.length ? ` and ${formatCount(more.length)} more` : ''}. ${reason!.message}`,
  );
}

function describePage({ slot, width, height, format, quality }: PageSummary): string {
  return `  atlas page: ${slot}, ${width} x ${height}, ${format}${quality ? ` at quality ${quality}` : ''}`;
}

function describeSaving(offer: Offer, report: CombineReport): string {
  const { options, flags, drawsAfter, after, inView } = offer;
  if (inView) return `  ${flags} would leave ${describeOutcomeOf(offer)}; ${plural(drawsAfter, 'draw call')} in all`;
  const saving = `would save ${formatCount(report.drawsAfter - drawsAfter)} more, leaving ${plural(drawsAfter, 'draw call')}`;
  // Copies obey no budget, so their cost is not in the flag.
  return `  ${flags} ${saving}${options.repeats === 'copy' ? ` and ${formatBytes(after.geometryBytes)} of geometry` : ''}`;
}

export function describeRemarks({ notes, credits, lost }: CombineReport): string[] {
  return [
    ...notes.map((note) => `  note: ${note}`),
    ...credits.map((credit) => `  credit: ${describeCredit(credit)}`),
    ...lost.map((loss) => `  not carried over: ${loss}`),
  ];
}

export function describeResult(name: string, report: CombineReport, isDryRun: boolean): string[] {
  const { drawsBefore, drawsAfter, before, after, pages, offers, written, nothingToGain } = report;
  const memory = (key: 'geometryBytes' | 'textureBytes'): string =>
    `${formatBytes(before[key])} -> ${formatBytes(after[key])}`;
  const added = report.trianglesAfter - report.trianglesBefore;
  const triangles = added > 0 ? `, ${plural(added, 'triangle')} added` : '';
  const figures = [
    `${name}: ${formatCount(drawsBefore)} -> ${plural(drawsAfter, 'draw call')}`,
    `  geometry ${memory('geometryBytes')}, textures ${memory('textureBytes')}${triangles}`,
    ...(report.inView ? [`  in view from inside: ${describeInView(report.inView)}`] : []),
    ...describeReasons(report),
    ...(isDryRun ? pages.map(describePage) : []),
  ];
  return [
    ...(nothingToGain ? [`${name}: nothing to gain. ${nothingToGain}`] : figures),
    ...offers.map((offer) => describeSaving(offer, report)),
    ...describeRemarks(report),
    ...written.map((path) => `  wrote ${relative('.', path).startsWith('..') ? path : relative('.', path)}`),
  ];
}
