// Shrinking a mask averages thin wires with the holes around them, until they fall under the cut-off.
import { best, range, sortBy, sum } from '../util/collections';
import { areaOf, type Rect, type Size } from '../util/rects';
import type { Pixels } from './codecs';
import { readWindow, type RowReader, type Sampling } from './resample';

/** How many texels of an RGBA window have each alpha. */
function countAlphas(readRow: RowReader, { width, height }: Size): Uint32Array {
  const counts = new Uint32Array(256);
  const row = new Uint8Array(4 * width);
  for (let y = 0; y < height; y++) {
    readRow(y, row);
    for (let at = 3; at < row.length; at += 4) counts[row[at]]++;
  }
  return counts;
}

/** As `readWindow`, with alpha remapped so that as much of the window passes the cut-off as did at full size. */
export function readMaskWindow(
  source: Pixels,
  window: Rect,
  size: Size,
  sampling: Sampling,
  cutoff: number,
): RowReader {
  const readRow = readWindow(source, window, size, sampling);
  if (source.channels < 4 || areaOf(size) >= areaOf(source)) return readRow;

  const ratio = Math.sqrt(areaOf(source) / areaOf(size));
  const full = {
    x: Math.round(window.x * ratio),
    y: Math.round(window.y * ratio),
    width: Math.round(window.width * ratio),
    height: Math.round(window.height * ratio),
  };
  const passing = (counts: Uint32Array, least: number): number =>
    sum(counts.subarray(least), Number) / sum(counts, Number);
  const least = Math.ceil(255 * cutoff);
  const wanted = passing(countAlphas(readWindow(source, full, source, sampling), full), least);

  const counts = countAlphas(readRow, window);
  const nearestFirst = sortBy(range(255), (below) => Math.abs(below + 1 - least));
  const edge = 1 + best(nearestFirst, (below) => -Math.abs(passing(counts, below + 1) - wanted));
  const table = Uint8Array.from(range(256), (alpha) =>
    alpha < edge ? (alpha * least) / edge : 255 - ((255 - alpha) * (255 - least)) / (255 - edge || 1),
  );
  return (y, row) => {
    readRow(y, row);
    for (let at = 3; at < row.length; at += 4) row[at] = table[row[at]];
  };
}
