import { asFloats, boundsOf, floatStream } from '../../gltf/accessors';
import { packRows } from '../../atlas/layout/pack';
import { max, sum } from '../../util/collections';
import { copyElements } from './kernels';
import type { Piece } from './pieces';

/** Overlap is looked for at this many samples a side. */
const SAMPLES = 256;

function forEachTriangle(
  { geometry: { indices }, firstVertex }: Piece,
  visit: (a: number, b: number, c: number) => boolean | void,
): boolean {
  for (let i = 0; i < indices.length; i += 3)
    if (visit(firstVertex + indices[i], firstVertex + indices[i + 1], firstVertex + indices[i + 2])) return true;
  return false;
}

/** Whether parts of different nodes cover the same spot. Within one node the charts are as their author laid them out. */
function chartsOverlap(pieces: Piece[], uv: Float32Array): boolean {
  const owners = new Int32Array(SAMPLES * SAMPLES).fill(-1);
  return pieces.some((piece) =>
    forEachTriangle(piece, (a, b, c) => {
      const [x, y] = [0, 1].map((axis) => [a, b, c].map((vertex) => uv[2 * vertex + axis] * SAMPLES - 0.5));
      const side = (i: number, j: number, px: number, py: number): number =>
        Math.sign((x[j] - x[i]) * (py - y[i]) - (y[j] - y[i]) * (px - x[i]));
      for (
        let py = Math.max(0, Math.ceil(Math.min(...y))), bottom = Math.min(SAMPLES - 1, Math.max(...y));
        py <= bottom;
        py++
      ) {
        for (
          let px = Math.max(0, Math.ceil(Math.min(...x))), right = Math.min(SAMPLES - 1, Math.max(...x));
          px <= right;
          px++
        ) {
          if (Math.abs(side(0, 1, px, py) + side(1, 2, px, py) + side(2, 0, px, py)) < 3) continue;
          const owner = owners[py * SAMPLES + px];
          if (owner >= 0 && owner !== piece.part.draw.node) return true;
          owners[py * SAMPLES + px] = piece.part.draw.node;
        }
      }
      return false;
    }),
  );
}

function surfaceArea(piece: Piece, p: Float32Array): number {
  let area = 0;
  forEachTriangle(piece, (a, b, c) => {
    const ux = p[3 * b] - p[3 * a],
      uy = p[3 * b + 1] - p[3 * a + 1],
      uz = p[3 * b + 2] - p[3 * a + 2];
    const vx = p[3 * c] - p[3 * a],
      vy = p[3 * c + 1] - p[3 * a + 1],
      vz = p[3 * c + 2] - p[3 * a + 2];
    area += Math.sqrt((uy * vz - uz * vy) ** 2 + (uz * vx - ux * vz) ** 2 + (ux * vy - uy * vx) ** 2) / 2;
  });
  return area;
}

/**
 * Makes a merged lightmap UV set bakeable. Where the parts' charts overlap, each part's chart
 * gets a rectangle of the unit square in proportion to its surface.
 */
export function separateCharts(pieces: Piece[], uv: Float32Array, positions: Float32Array): void {
  if (
    !chartsOverlap(
      pieces.filter(({ geometry }) => geometry.attributes.TEXCOORD_1),
      uv,
    )
  )
    return;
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
