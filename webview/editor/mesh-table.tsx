import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { DrawRow, Report } from '../../src/report/report-types';
import { formatBytes, formatCount } from '../format';
import { useRemembered } from '../host';
import { Icon } from '../ui/controls';
import { VirtualList } from '../ui/virtual-list';
import { STATUS_LOOKS } from './colouring';
import { KeptMark } from './marks';
import { matches } from './outline';
import { drawsWhere, endingWith } from './selection';
import { nodeMenu, type Session } from './session';
import { tipOf } from './tips';

interface Column {
  title: string;
  numeric?: boolean;
  /** Its track in the grid. */
  width: string;
  /** It gives way in a narrow table. The selection's details have the same. */
  minor?: boolean;
  /** It is left out where no row has this. */
  isUsedBy?: (row: DrawRow) => boolean;
  value: (row: DrawRow, report: Report) => number | string;
  show?: (row: DrawRow, report: Report) => ComponentChildren;
}

export function vertexBytes({ vertices, layout }: DrawRow, { layouts }: Report): number {
  return vertices * layouts[layout].bytesPerVertex;
}

export function materialName({ material }: DrawRow, { materials }: Report): string {
  return material === undefined ? 'Default' : materials[material].name;
}

const COLUMNS: Column[] = [
  { title: 'Mesh', width: 'minmax(110px, 3fr)', value: ({ name }) => name },
  { title: 'Vertices', width: '68px', numeric: true, value: ({ vertices }) => vertices },
  { title: 'Triangles', width: '72px', numeric: true, value: ({ triangles }) => triangles },
  {
    title: 'Attributes',
    width: '100px',
    minor: true,
    numeric: true,
    value: vertexBytes,
    show: (row, report) => (
      <>
        {report.layouts[row.layout].attributes.length}{' '}
        <span class="muted">· {formatBytes(vertexBytes(row, report))}</span>
      </>
    ),
  },
  { title: 'Material', width: 'minmax(72px, 2fr)', value: materialName },
  {
    title: 'Skin',
    width: '44px',
    minor: true,
    isUsedBy: ({ skin }) => skin !== undefined,
    numeric: true,
    value: ({ skin }) => skin ?? -1,
    show: ({ skin }) => (skin === undefined ? '' : `#${skin}`),
  },
  {
    title: 'Morphs',
    width: '60px',
    minor: true,
    isUsedBy: ({ morphs }) => morphs > 0,
    numeric: true,
    value: ({ morphs }) => morphs,
    show: ({ morphs }) => morphs || '',
  },
  {
    title: 'Batching',
    width: '160px',
    value: ({ verdict }, { verdicts }) => verdicts[verdict].label,
    show: ({ verdict }, { verdicts }) => {
      const { status, label } = verdicts[verdict];
      return (
        <>
          <span style={{ color: STATUS_LOOKS[status].colour }}>
            <Icon name={STATUS_LOOKS[status].icon} />
          </span>{' '}
          {label}
        </>
      );
    },
  },
];

const classOf = ({ numeric, minor }: Column): string => `${numeric ? 'number' : 'text'}${minor ? ' minor' : ''}`;

function contentOf({ numeric, value, show }: Column, row: DrawRow, report: Report): ComponentChildren {
  return show?.(row, report) ?? (numeric ? formatCount(value(row, report) as number) : value(row, report));
}

const collator = new Intl.Collator(undefined, { numeric: true });

function listDraws(report: Report, query: string, column: Column | undefined, direction: number): number[] {
  const draws = drawsWhere(
    report,
    (row) => !query || matches(row.name, query) || matches(materialName(row, report), query),
  );
  if (!column) return draws;
  const keys = report.draws.map((row) => column.value(row, report));
  return draws.sort(
    (a, b) =>
      direction *
      (column.numeric
        ? (keys[a] as number) - (keys[b] as number)
        : collator.compare(keys[a] as string, keys[b] as string)),
  );
}

export function MeshTable({ session, query }: { session: Session; query: string }): JSX.Element {
  const { report, selection, kept } = session;
  const [sort, setSort] = useRemembered('sort', { column: -1, direction: 1 });
  const draws = useMemo(() => listDraws(report, query, COLUMNS[sort.column], sort.direction), [report, query, sort]);
  const selected = useMemo(() => new Set(selection.draws), [selection]);
  const keptDraws = useMemo(() => new Set(session.outline.drawsBelow([...kept])), [session.outline, kept]);
  const columns = useMemo(() => COLUMNS.filter(({ isUsedBy }) => !isUsedBy || report.draws.some(isUsedBy)), [report]);
  const tracks = (listed: Column[]): string => listed.map(({ width }) => width).join(' ');
  const header = (
    <div class="row head" role="row" aria-rowindex={1}>
      {columns.map((own) => {
        const { title, numeric } = own;
        const column = COLUMNS.indexOf(own);
        const sorted = column === sort.column;
        const direction = sorted ? -sort.direction : numeric ? -1 : 1;
        return (
          <div
            role="columnheader"
            class={classOf(own)}
            aria-sort={sorted ? (sort.direction > 0 ? 'ascending' : 'descending') : 'none'}
          >
            <button type="button" onClick={() => setSort({ column, direction })}>
              {title}
              {sorted && <Icon name={sort.direction > 0 ? 'chevron-up' : 'chevron-down'} />}
            </button>
          </div>
        );
      })}
    </div>
  );
  return (
    <VirtualList
      role="grid"
      label="Meshes"
      header={header}
      style={{ '--columns': tracks(columns), '--major-columns': tracks(columns.filter(({ minor }) => !minor)) }}
      count={draws.length}
      active={useMemo(() => draws.indexOf(selection.draws.at(-1)!), [draws, selection])}
      onChoose={(rows, last, toggle) =>
        session.selectDraws(
          endingWith(rows, last).map((row) => draws[row]),
          toggle,
        )
      }
      onOpen={session.frameSelection}
      row={(index) => {
        const draw = draws[index];
        const row = report.draws[draw];
        return {
          attributes: {
            role: 'row',
            'aria-rowindex': index + 2,
            'aria-selected': selected.has(draw),
            'data-vscode-context': nodeMenu(session, row.node),
          },
          tip: () => tipOf(report, row),
          content: columns.map((column, place) => (
            <div role="gridcell" class={classOf(column)}>
              {place === 0 && keptDraws.has(draw) && <KeptMark />}
              {contentOf(column, row, report)}
            </div>
          )),
        };
      }}
    />
  );
}
