// Shrinking a mask averages thin wires with the holes around them, until they fall under the cut-off.
import { best, evenlySpread, range, sortBy, sum } from '../util/collections';
import { areaOf, type Rect, type Size } from '../util/rects';
import type { Pixels } from './codecs';
import { readWindow, type RowReader, type Sampling } from './resample';

/** How often each alpha comes of filtering an RGBA window, at one point between every four texels. */
function countAlphas(readRow: RowReader, { width, height }: Size): Uint32Array {
  const counts = new Uint32Array(256);
  let [above, below] = [new Uint8Array(4 * width), new Uint8Array(4 * width)];
  readRow(0, below);
  for (let y = 1, point = 0; y < height; y++) {
    [above, below] = [below, above];
    readRow(y, below);
    for (let at = 7; at < below.length; at += 4, point++) {
      const across = evenlySpread(point);
      const down = evenlySpread(point, Math.SQRT2);
      const top = above[at - 4] + across * (above[at] - above[at - 4]);
      const bottom = below[at - 4] + across * (below[at] - below[at - 4]);
      counts[Math.round(top + down * (bottom - top))]++;
    }
  }
  return counts;
}

/** As `readWindow`, with alpha scaled so that as much of the window passes the cut-off as did at full size. */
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
  const table = Uint8ClampedArray.from(range(256), (alpha) => (alpha * least) / edge);
  return (y, row) => {
    readRow(y, row);
    for (let at = 3; at < row.length; at += 4) row[at] = table[row[at]];
  };
}
