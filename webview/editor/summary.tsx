import type { ComponentChildren, JSX } from 'preact';
import type { DrawRow, Report, Target } from '../../src/report/report-types';
import type { FromEditor, Inspection } from '../../src/extension/protocol';
import { formatBytes, formatCount, plural } from '../format';
import { post } from '../host';
import { DrawsHeadline, IconButton, Notice, Select } from '../ui/controls';
import { Offers } from '../ui/offers';
import { materialName, vertexBytes } from './mesh-table';
import type { Session } from './selection';
import { tipOf } from './tips';

type Fact = [label: string, value: ComponentChildren];

function Facts({ facts }: { facts: Fact[] }): JSX.Element {
  return (
    <dl>
      {facts.map(
        ([label, value]) =>
          value !== undefined && (
            <div>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

const optional = (value: number | undefined, format = formatCount): string | undefined =>
  value === undefined ? undefined : format(value);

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

function SelectionDetails({ session: { report, selection } }: { session: Session }): JSX.Element | null {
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

interface SummaryProps {
  inspection: Inspection;
  session: Session;
  /** The images that the 3D view had to do without. */
  undecodable: number[];
}

export function Summary({ inspection, session, undecodable }: SummaryProps): JSX.Element {
  const { report, fileBytes, targets, planFault } = inspection;
  const damaged = undecodable.flatMap((image) => report.textures[image] ?? []).filter(({ mimeType }) => mimeType);
  const warnings = [
    ...inspection.warnings,
    ...damaged.map(({ name }) => `The image "${name}" is damaged, and is not shown.`),
  ];
  const { stats } = report;
  const after = stats.afterCombine;
  const gains = after && !after.nothingToGain;
  const planned = after ? (after.nothingToGain ?? 'Now, and after Combine.') : 'Working out what Combine would leave…';
  // A missing image stops the plan too, and needs saying only once.
  const status = planFault && inspection.warnings.length ? 'It cannot be combined as it is.' : (planFault ?? planned);
  const run = (command: Extract<FromEditor, { type: 'command' }>['command']) => (): void =>
    post<FromEditor>({ type: 'command', command });
  const memory = (kind: 'geometryBytes' | 'textureBytes'): JSX.Element => {
    const [now, then] = [formatBytes(stats[kind]), formatBytes(after?.[kind] ?? stats[kind])];
    return (
      <>
        {now}
        {gains && then !== now && (
          <span class="muted" title="After Combine">
            {' '}
            → {then}
          </span>
        )}
      </>
    );
  };
  return (
    <aside class="summary" aria-label="Figures">
      <section aria-label="Combine">
        <DrawsHeadline before={formatCount(stats.draws)} after={gains ? formatCount(after.draws) : undefined} />
        <p class="muted">{status}</p>
        <div class="actions">
          <button type="button" class={after?.nothingToGain ? 'button secondary' : 'button'} onClick={run('combine')}>
            Combine meshes
          </button>
          <IconButton icon="settings" label="Combine meshes with options…" onClick={run('combineWithOptions')} />
          <IconButton icon="diff" label="Compare with another model…" onClick={run('compare')} />
        </div>
        {!!after?.offers.length && (
          <Offers offers={after.offers} onTake={(options) => post<FromEditor>({ type: 'takeOffer', options })} />
        )}
        {warnings.map((warning) => (
          <Notice kind="warning">{warning}</Notice>
        ))}
      </section>
      <SelectionDetails session={session} />
      <section aria-label="Model">
        <h2>Model</h2>
        <Facts
          facts={[
            ['Triangles', formatCount(stats.triangles)],
            ['Vertices', formatCount(stats.vertices)],
            ['Skinned vertices', optional(stats.skinnedVertices || undefined)],
            ['Bones', optional(stats.bones || undefined)],
            ['Geometry', memory('geometryBytes')],
            ['Textures', memory('textureBytes')],
            ['File size', formatBytes(fileBytes)],
          ]}
        />
      </section>
      <section aria-label="Estimates">
        <h2>Estimated batching</h2>
        <Select
          label="Target"
          value={report.target}
          choices={Object.entries(targets) as [Target, string][]}
          onChange={(target) => post<FromEditor>({ type: 'target', target })}
        />
        <Facts
          facts={[
            ['Dynamic batches', optional(stats.batches.dynamic)],
            ['Static batches', optional(stats.batches.static)],
            ['Instanced batches', optional(stats.batches.instanced)],
            ['Saved by batching', formatCount(stats.savedByBatching)],
            ['Material switches', formatCount(stats.materialSwitches)],
            ['Static batching adds', optional(stats.staticBatchingBytes || undefined, formatBytes)],
          ]}
        />
        {report.note && <p class="muted">{report.note}</p>}
      </section>
    </aside>
  );
}
