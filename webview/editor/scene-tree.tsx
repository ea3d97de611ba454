import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { TreeRow } from '../../src/extension/protocol';
import { plural } from '../format';
import { useRemembered } from '../host';
import { Icon } from '../ui/controls';
import { VirtualList } from '../ui/virtual-list';
import { KeptMark } from './marks';
import { NO_ROW } from './outline';
import { endingWith, toggled } from './selection';
import { nodeMenu, type Session } from './session';
import { tipOf } from './tips';

const ICONS: Record<TreeRow['kind'], string> = {
  mesh: 'symbol-method',
  bone: 'git-commit',
  camera: 'device-camera-video',
  light: 'lightbulb',
  group: 'symbol-namespace',
};
const INDENT = 12;
const MAX_INDENTS = 40;

export function SceneTree({ session, query }: { session: Session; query: string }): JSX.Element {
  const { outline, report, selection, kept } = session;
  const [collapsedNodes, setCollapsedNodes] = useRemembered<string[]>('folded', []);
  const collapsed = useMemo(
    () => new Set(query ? [] : outline.nodesNamed(collapsedNodes)),
    [outline, query, collapsedNodes],
  );
  const rows = useMemo(() => outline.visibleRows(query, collapsed), [outline, query, collapsed]);
  const selected = useMemo(() => new Set(selection.nodes), [selection]);
  const current = outline.rowOf(selection.nodes.at(-1) ?? -1);
  const hasChildren = (row: number): boolean => outline.ends[row] > row + 1;
  const fold = (node: number): void => setCollapsedNodes(toggled(collapsedNodes, [outline.selectorOf(node)]));

  // A node that is picked elsewhere must not stay hidden under a collapsed one.
  useEffect(() => {
    const hides = (row: number): boolean => row !== NO_ROW && row < current && current < outline.ends[row];
    setCollapsedNodes((names) => names.filter((name) => !hides(outline.rowOf(outline.nodesNamed([name])[0]))));
  }, [current]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (current === NO_ROW || (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight')) return;
    event.preventDefault();
    const { node } = outline.rows[current];
    const inward = event.key === 'ArrowRight';
    const next = inward ? (hasChildren(current) ? current + 1 : NO_ROW) : outline.parents[current];
    if (!query && hasChildren(current) && collapsed.has(node) === inward) fold(node);
    else if (next !== NO_ROW) session.selectNodes([outline.rows[next].node]);
  };
  return (
    <VirtualList
      role="tree"
      label="Scene"
      count={rows.length}
      active={useMemo(() => rows.indexOf(current), [rows, current])}
      onChoose={(chosen, last, toggle) =>
        session.selectNodes(
          endingWith(chosen, last).map((index) => outline.rows[rows[index]].node),
          toggle,
        )
      }
      onOpen={session.frameSelection}
      onKeyDown={onKeyDown}
      row={(index) => {
        const row = rows[index];
        const { node, name, depth, kind } = outline.rows[row];
        const draws = outline.drawCount(row);
        const expanded = hasChildren(row) ? !collapsed.has(node) : undefined;
        const onTwistie = (event: MouseEvent): void => {
          event.stopPropagation();
          fold(node);
        };
        return {
          attributes: {
            role: 'treeitem',
            'aria-label': name,
            'aria-level': depth + 1,
            'aria-expanded': expanded,
            'aria-selected': selected.has(node),
            'data-vscode-context': nodeMenu(session, node),
          },
          tip: () => (draws === 1 ? tipOf(report, report.draws[outline.drawsBelow([node])[0]]) : undefined),
          content: (
            <>
              <span
                class="twistie"
                style={{ marginLeft: `${Math.min(depth, MAX_INDENTS) * INDENT}px` }}
                onClick={expanded === undefined ? undefined : onTwistie}
              >
                {expanded !== undefined && <Icon name={expanded ? 'chevron-down' : 'chevron-right'} />}
              </span>
              <span class={`kind ${kind}`}>
                <Icon name={ICONS[kind]} />
              </span>
              <span class="name">{name}</span>
              {draws > 1 && <span class="muted">{plural(draws, 'draw')}</span>}
              {kept.has(node) && <KeptMark />}
            </>
          ),
        };
      }}
    />
  );
}
