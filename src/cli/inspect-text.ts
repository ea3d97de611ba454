import type { Inspection } from '../files/results';
import { TARGETS } from '../report/catalog';
import { describeOutcomeOf } from '../report/offers';
import type { Finding } from '../report/report-types';
import { formatBytes, formatCount, plural } from '../util/format';
import { formatTable } from './table';

const ROWS_SHOWN = 20;

type Row = (string | number)[];

export function findingLines(
  findings: (Pick<Finding, 'severity' | 'message' | 'pointer'> & { rule: string })[],
): string[] {
  return findings.flatMap(({ severity, rule, pointer, message }) => [
    `  ${severity}  ${rule}  ${pointer}`.trimEnd(),
    `    ${message}`,
  ]);
}

function figureRows(inspection: Inspection): Row[] {
  const { draws, batches, afterCombine: after, srpBatches, staticBatchingBytes, skinnedVertices } = inspection;
  const change = (before: string, result: string | undefined): string =>
    result && result !== before ? `${before} -> ${result} after Combine` : before;
  const methods = Object.entries(batches).map(([method, count]) => `${formatCount(count)} ${method}`);
  const rows: [string, string | false][] = [
    ['Draw calls', formatCount(draws)],
    [
      'After Combine',
      after
        ? [formatCount(after.draws), after.nothingToGain].filter(Boolean).join('. ')
        : `unknown. ${inspection.cannotCombine}`,
    ],
    ...(after?.offers ?? []).map((offer): [string, string] => [
      '',
      `${formatCount(offer.drawsAfter)} with ${offer.flags}${offer.inView ? `: ${describeOutcomeOf(offer)}` : ''}`,
    ]),
    ['Batches (estimate)', methods.length > 0 && methods.join(', ')],
    ['Saved by batching (estimate)', formatCount(inspection.savedByBatching)],
    ['SRP batches (estimate)', srpBatches !== undefined && formatCount(srpBatches)],
    ['Material switches (estimate)', formatCount(inspection.materialSwitches)],
    ['Triangles', formatCount(inspection.triangles)],
    ['Vertices', formatCount(inspection.vertices)],
    [
      'Skinning',
      skinnedVertices > 0 && `${plural(skinnedVertices, 'vertex', 'vertices')}, ${plural(inspection.bones, 'bone')}`,
    ],
    ['Geometry memory', change(formatBytes(inspection.geometryBytes), after && formatBytes(after.geometryBytes))],
    ['Static batching adds (estimate)', !!staticBatchingBytes && formatBytes(staticBatchingBytes)],
    ['Texture memory', change(formatBytes(inspection.textureBytes), after && formatBytes(after.textureBytes))],
  ];
  return rows.filter((row): row is [string, string] => row[1] !== false);
}

/** A titled table, cut to its rows with the most vertices unless all are wanted. */
function section<T extends { vertices: number }>(
  title: string,
  header: Row,
  items: T[],
  all: boolean,
  rowOf: (item: T) => Row,
): string[] {
  if (!items.length) return [];
  const shown =
    all || items.length <= ROWS_SHOWN ? items : items.toSorted((a, b) => b.vertices - a.vertices).slice(0, ROWS_SHOWN);
  const cut =
    shown === items ? '' : ` (the ${ROWS_SHOWN} largest of ${formatCount(items.length)}; --all lists every one)`;
  return ['', title + cut, ...formatTable([header, ...shown.map(rowOf)])];
}

/** What `onedraw inspect` prints. */
export function inspectionLines(inspection: Inspection, all: boolean): string[] {
  const { file, target, note, meshes, combinedMeshes, materials, findings, afterCombine } = inspection;
  const meshHeader = ['Name', 'Vertices', 'Triangles', 'Attributes', 'Material', 'Batching'];
  const worthListing = afterCombine?.nothingToGain && meshes.length === 1 ? [] : combinedMeshes;
  return [
    `${file}, for ${TARGETS[target]}`,
    ...formatTable(figureRows(inspection)),
    `  ${note}`,
    ...section(
      'Meshes',
      meshHeader,
      meshes,
      all,
      ({ name, vertices, triangles, attributes, vertexBytes, material, verdict }) => [
        name,
        vertices,
        triangles,
        `${attributes.filter(({ used }) => used).length} of ${attributes.length} used, ${formatBytes(vertexBytes)}`,
        materials[material ?? -1]?.name ?? '(default)',
        verdict.label,
      ],
    ),
    ...section(
      'After Combine',
      ['Name', 'From draws', 'Vertices', 'Why it is apart'],
      worthListing,
      all,
      ({ name, draws, vertices, reason }) => [name, draws, vertices, reason?.message ?? ''],
    ),
    '',
    ...(findings.length ? ['Findings', ...findingLines(findings)] : ['No findings.']),
  ];
}
