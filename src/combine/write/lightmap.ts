import { packRows } from '../../atlas/layout/rectangles';
import { asFloats, boundsOf, floatStream } from '../../gltf/accessors';
import { runningAreas } from '../../gltf/geometry';
import { max, sum } from '../../util/collections';
import { copyElements } from './kernels';
import type { Piece } from './pieces';

function surfaceArea({ geometry: { indices }, firstVertex }: Piece, positions: Float32Array): number {
  return runningAreas(floatStream(positions.subarray(3 * firstVertex), 3), indices).at(-1) ?? 0;
}

/**
 * Makes a merged lightmap UV set bakeable. Each part's chart
 * gets a rectangle of the unit square in proportion to its surface.
 */
export function separateCharts(pieces: Piece[], uv: Float32Array, positions: Float32Array): void {
  // An engine would bake a part that has no lightmap set with its first one.
  for (const {
    geometry: { attributes },
    firstVertex,
  } of pieces) {
    if (!attributes.TEXCOORD_1 && attributes.TEXCOORD_0)
      copyElements(asFloats(attributes.TEXCOORD_0), uv, 2 * firstVertex, 2);
  }
  const charts = pieces.map((piece) => {
    const own = uv.subarray(2 * piece.firstVertex, 2 * (piece.firstVertex + piece.geometry.count));
    const { min: low, max: high } = boundsOf(floatStream(own, 2));
    const [width, height] = [0, 1].map((axis) => high[axis] - low[axis]);
    const scale = width * height > 0 ? Math.sqrt(surfaceArea(piece, positions) / (width * height)) : 0;
    return { own, low, scale, width: width * scale, height: height * scale, x: 0, y: 0 };
  });
  const area = sum(charts, ({ width, height }) => width * height);
  // Two texels of a 1024 lightmap, or less where there are so many charts that gaps would crowd them out.
  const gap = Math.sqrt(area) * Math.min(1 / 400, 0.2 / Math.sqrt(charts.length));
  for (const chart of charts) [chart.width, chart.height] = [chart.width + gap, chart.height + gap];
  const used = packRows(
    charts,
    Math.max(
      Math.sqrt(area) * 1.15,
      max(charts, ({ width }) => width),
    ),
  );
  const side = Math.max(used.width, used.height) + gap || 1;
  for (const chart of charts) {
    const { own, low, scale } = chart;
    for (let at = 0; at < own.length; at += 2) {
      own[at] = (gap + chart.x + (own[at] - low[0]) * scale) / side;
      own[at + 1] = (gap + chart.y + (own[at + 1] - low[1]) * scale) / side;
    }
  }
}
