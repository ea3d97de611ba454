import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../format';
import { useRemembered } from '../host';
import { Icon, Tabs } from '../ui/controls';
import type { ShownModel } from '../viewer/shown-model';
import { Materials, Textures } from './galleries';
import { MeshTable } from './mesh-table';
import { matches } from './outline';
import { SceneTree } from './scene-tree';
import type { Session } from './session';

type Tab = 'Meshes' | 'Scene' | 'Materials' | 'Textures' | 'Findings';

function Findings({
  session: { findings: all, selectDraws, frameSelection },
  query,
}: {
  session: Session;
  query: string;
}): JSX.Element {
  const findings = all.filter(({ message, rule }) => matches(`${message} ${rule}`, query));
  return (
    <div class="findings">
      {findings.map(({ severity, message, rule, draws }) => (
        <button
          type="button"
          class={`notice ${severity}`}
          onClick={() => selectDraws(draws)}
          onDblClick={frameSelection}
        >
          <Icon name={severity} />
          <span>
            {message} <span class="muted">{rule}</span>
          </span>
        </button>
      ))}
      {!findings.length && <p class="empty">No findings.</p>}
    </div>
  );
}

interface DockProps {
  session: Session;
  model: ShownModel | undefined;
}

export function Dock({ session, model }: DockProps): JSX.Element {
  const [tab, setTab] = useRemembered<Tab>('tab', 'Meshes');
  const [query, setQuery] = useState('');
  const { report } = session;
  const shared = { session, query };
  const panes: Record<Tab, [count: number | undefined, pane: JSX.Element]> = {
    Meshes: [report.draws.length, <MeshTable {...shared} />],
    Scene: [undefined, <SceneTree {...shared} />],
    Materials: [report.materials.length, <Materials {...shared} model={model} />],
    Textures: [report.textures.length, <Textures {...shared} model={model} />],
    Findings: [session.findings.length, <Findings {...shared} />],
  };
  const choices = Object.entries(panes).map(
    ([name, [count]]) =>
      [
        name as Tab,
        <>
          {name}
          {!!count && <span class="count">{formatCount(count)}</span>}
        </>,
      ] as const,
  );
  const choose = (chosen: Tab): void => {
    setTab(chosen);
    setQuery('');
    session.openTexture(undefined);
  };
  return (
    <section class="dock" aria-label="Contents">
      <div class="toolbar">
        <Tabs label="Contents" value={tab} choices={choices} onChange={choose} />
        <input
          type="search"
          placeholder="Filter"
          aria-label="Filter by name"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </div>
      <div class="pane" role="tabpanel" aria-label={tab}>
        {panes[tab][1]}
      </div>
    </section>
  );
}
