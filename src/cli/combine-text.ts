import { relative } from 'node:path';
import { formatBytes, formatCount, plural } from '../util/format';
import { batchesByReason } from '../report/summary';
import type { CombineReport } from '../files/results';

/** One example for each kind of reason keeps the text short; --json has them all. */
function describeReasons({ batches }: CombineReport): string[] {
  const kinds = [...batchesByReason(batches)].sort((a, b) => b[1].length - a[1].length);
  return kinds.map(
    ([code, [{ name, reason }, ...more]]) =>
      `  apart (${code}): ${name}${more.length ? ` and ${formatCount(more.length)} more` : ''}. ${reason!.message}`,
  );
}

export function describeResult(name: string, report: CombineReport, isDryRun: boolean): string[] {
  const { drawsBefore, drawsAfter, before, after, pages, offers, lost, written, nothingToGain } = report;
  const memory = (key: 'geometryBytes' | 'textureBytes'): string =>
    `${formatBytes(before[key])} -> ${formatBytes(after[key])}`;
  const figures = [
    `${name}: ${formatCount(drawsBefore)} -> ${plural(drawsAfter, 'draw call')}`,
    `  geometry ${memory('geometryBytes')}, textures ${memory('textureBytes')}`,
    ...describeReasons(report),
    ...(isDryRun ? pages.map(({ slot, width, height }) => `  atlas page: ${slot}, ${width} x ${height}`) : []),
  ];
  return [
    ...(nothingToGain ? [`${name}: nothing to gain. ${nothingToGain}`] : figures),
    ...offers.map(
      ({ flags, drawsAfter: left }) =>
        `  ${flags} would save ${formatCount(drawsAfter - left)} more, leaving ${plural(left, 'draw call')}`,
    ),
    ...lost.map((loss) => `  not carried over: ${loss}`),
    ...written.map((path) => `  wrote ${relative('.', path).startsWith('..') ? path : relative('.', path)}`),
  ];
}
