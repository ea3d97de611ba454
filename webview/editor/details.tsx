// What the panel says of the selection.
import type { JSX } from 'preact';
import type { Inspection } from '../../src/extension/protocol';
import type { DrawRow, Report } from '../../src/report/report-types';
import { formatBytes, formatCount, plural } from '../format';
import { Facts, optional, type Fact } from '../ui/facts';
import { materialName, vertexBytes } from './mesh-table';
import type { Session } from './session';
import { tipOf } from './tips';

function DrawDetails({ report, row }: { report: Report; row: DrawRow }): JSX.Element {
  const attributes = report.layouts[row.layout].attributes.map(({ name, type, bytes, used }): Fact => [
    used ? name : `${name} (unused)`,
    <>
      <span class="muted">{type} ·</span> {formatBytes(bytes * row.vertices)}
    </>,
  ]);
  return (
    <section aria-label="Selection">
      <h2 class="verbatim">{row.name}</h2>
      <Facts
        facts={[
          ['Material', materialName(row, report)],
          ['Triangles', formatCount(row.triangles)],
          ['Vertices', formatCount(row.vertices)],
          ['Skin', optional(row.skin, (skin) => `#${skin}`)],
          ['Blend shapes', optional(row.morphs || undefined)],
          ['GPU instances', optional(row.instances)],
          ['Vertex data', formatBytes(vertexBytes(row, report))],
          ...attributes,
        ]}
      />
      {tipOf(report, row).lines.map((line) => (
        <p class="muted">{line}</p>
      ))}
    </section>
  );
}

export function SelectionDetails({ session: { report, selection } }: { session: Session }): JSX.Element | null {
  const rows = selection.draws.flatMap((draw) => report.draws[draw] ?? []);
  if (rows.length < 2) return rows.length ? <DrawDetails report={report} row={rows[0]} /> : null;
  const total = (value: (row: DrawRow) => number): string =>
    formatCount(rows.reduce((sum, row) => sum + value(row), 0));
  const distinct = (value: (row: DrawRow) => number | undefined): string => formatCount(new Set(rows.map(value)).size);
  return (
    <section aria-label="Selection">
      <h2>{plural(rows.length, 'draw')} selected</h2>
      <Facts
        facts={[
          ['Triangles', total(({ triangles }) => triangles)],
          ['Vertices', total(({ vertices }) => vertices)],
          ['Materials', distinct(({ material }) => material)],
          ['Batches after Combine', report.batches.length ? distinct(({ batch }) => batch) : undefined],
        ]}
      />
    </section>
  );
}

/** The material that was picked, or that of the one selected draw. */
export function MaterialDetails({
  inspection,
  session,
}: {
  inspection: Inspection;
  session: Session;
}): JSX.Element | null {
  const { report, selection, openTexture } = session;
  const index =
    selection.material ?? (selection.draws.length === 1 ? report.draws[selection.draws[0]].material : undefined);
  if (index === undefined) return null;
  const { facts, slots, extensions } = inspection.materials[index];
  return (
    <section aria-label="Material">
      <h2 class="verbatim">
        <span class="muted">Material</span> {report.materials[index].name}
      </h2>
      <Facts facts={facts} />
      {slots.map(({ slot, image, facts: own }) => (
        <div class="part" role="group" aria-label={`${slot} texture`}>
          <h3>
            {slot}
            {image !== undefined && (
              <button type="button" class="link" onClick={() => openTexture(image)}>
                {report.textures[image].name}
              </button>
            )}
          </h3>
          <Facts facts={own} />
        </div>
      ))}
      {extensions.map(({ name, facts: own }) => (
        <div class="part" role="group" aria-label={name}>
          <h3>{name}</h3>
          <Facts facts={own} />
        </div>
      ))}
    </section>
  );
}
