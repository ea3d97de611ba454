import type { JSX } from 'preact';
import type { Target } from '../../src/report/report-types';
import type { FromEditor, Inspection } from '../../src/extension/protocol';
import { formatBytes, formatCount } from '../format';
import { post } from '../host';
import { DrawsHeadline, IconButton, Notice, Select } from '../ui/controls';
import { Facts, optional } from '../ui/facts';
import { Offers } from '../ui/offers';
import { MaterialDetails, SelectionDetails } from './details';
import { Marks } from './marks';
import type { Session } from './session';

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
        <div class="actions">
          <button type="button" class={after?.nothingToGain ? 'button secondary' : 'button'} onClick={run('combine')}>
            Combine meshes
          </button>
          <IconButton icon="settings" label="Combine meshes with options…" onClick={run('combineWithOptions')} />
          <IconButton icon="diff" label="Compare with another model…" onClick={run('compare')} />
        </div>
        {planFault ? <Notice kind="warning">{status}</Notice> : <p class="muted status">{status}</p>}
        {!!after?.offers.length && (
          <Offers offers={after.offers} onTake={(options) => post<FromEditor>({ type: 'takeOffer', options })} />
        )}
        {warnings.map((warning) => (
          <Notice kind="warning">{warning}</Notice>
        ))}
      </section>
      <Marks inspection={inspection} session={session} />
      {session.selection.material === undefined && <SelectionDetails session={session} />}
      <MaterialDetails inspection={inspection} session={session} />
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
