import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { showTipAt, tipHandlers, type Tip } from './tooltip';

const ROW_HEIGHT = 22;
const SPARE_ROWS = 8;

export interface Modifiers {
  toggle: boolean;
  extend: boolean;
}

export function modifiersOf({ ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): Modifiers {
  return { toggle: ctrlKey || metaKey, extend: shiftKey };
}

export type RowAttributes = Record<string, string | number | boolean | undefined>;

interface VirtualListProps {
  role: 'grid' | 'tree';
  label: string;
  count: number;
  /** The row that has the keyboard; it is kept in view. -1 for none. */
  active: number;
  /** Stays at the top while the rows scroll. */
  header?: ComponentChildren;
  style?: Record<string, string>;
  row: (index: number) => { attributes: RowAttributes; content: ComponentChildren; tip: () => Tip | undefined };
  /** `rows` is one row, or the run that Shift spans; `last` is the one that the user reached. */
  onChoose: (rows: number[], last: number, toggle: boolean) => void;
  onOpen: () => void;
  onKeyDown?: (event: KeyboardEvent) => void;
}

/** A list that puts only the rows in view into the page. */
export function VirtualList({
  role,
  label,
  count,
  active,
  header,
  style,
  row,
  onChoose,
  onOpen,
  onKeyDown,
}: VirtualListProps): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  const anchor = useRef(0);
  const [top, setTop] = useState(0);
  const [height, setHeight] = useState(0);
  const pageRows = Math.max(1, Math.floor(height / ROW_HEIGHT) - (header ? 1 : 0));

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ target }]) => setHeight(target.clientHeight));
    observer.observe(list.current!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (active < 0 || !height) return;
    const element = list.current!;
    element.scrollTop = Math.min(
      active * ROW_HEIGHT,
      Math.max(element.scrollTop, (active + 1 - pageRows) * ROW_HEIGHT),
    );
  }, [active, height > 0]);

  const choose = (index: number, { toggle, extend }: Modifiers): void => {
    if (!extend || anchor.current >= count) anchor.current = index;
    const first = Math.min(anchor.current, index);
    onChoose(
      Array.from({ length: Math.abs(anchor.current - index) + 1 }, (_, i) => first + i),
      index,
      toggle,
    );
  };
  const navigate = (event: KeyboardEvent): void => {
    if (event.target !== list.current || !count) return;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: pageRows, PageUp: -pageRows, Home: -Infinity, End: Infinity }[
      event.key
    ];
    if (event.key === 'Enter') return onOpen();
    if (step === undefined) return onKeyDown?.(event);
    const next = Math.max(0, Math.min(count - 1, active + step));
    choose(next, { toggle: false, extend: event.shiftKey });
    showTipAt(() => document.getElementById(`${role}-${next}`) ?? list.current, row(next).tip());
    event.preventDefault();
  };

  const first = Math.max(0, Math.min(count, Math.floor(top / ROW_HEIGHT)) - SPARE_ROWS);
  const shown = Array.from({ length: Math.min(count - first, pageRows + 2 * SPARE_ROWS) }, (_, i) => first + i);
  const aria: RowAttributes = {
    role,
    'aria-label': label,
    'aria-multiselectable': true,
    'aria-rowcount': role === 'grid' ? count + 1 : undefined,
    'aria-activedescendant': shown.includes(active) ? `${role}-${active}` : undefined,
    // The menu key opens the menu of the row that has the keyboard.
    'data-vscode-context': active < 0 ? undefined : row(active).attributes['data-vscode-context'],
  };
  return (
    <div
      ref={list}
      class={`list ${role}`}
      style={style}
      tabIndex={0}
      {...aria}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      onKeyDown={navigate}
    >
      {header}
      <div class="rows" role="presentation" style={{ height: `${count * ROW_HEIGHT}px` }}>
        {shown.map((index) => {
          const { attributes, content, tip } = row(index);
          return (
            <div
              key={index}
              id={`${role}-${index}`}
              class={index === active ? 'row active' : 'row'}
              style={{ top: `${index * ROW_HEIGHT}px` }}
              {...attributes}
              {...tipHandlers(tip)}
              onClick={(event) => choose(index, modifiersOf(event))}
              onDblClick={onOpen}
              onContextMenu={() => attributes['aria-selected'] || choose(index, { toggle: false, extend: false })}
            >
              {content}
            </div>
          );
        })}
      </div>
      {!count && <p class="empty">Nothing to list.</p>}
    </div>
  );
}
