import type { Report } from '../../src/report/report-types';
import type { MenuContext } from '../../src/extension/protocol';
import type { Outline } from './outline';

/** The last item of each list is the one that the user reached last. */
export interface Selection {
  nodes: number[];
  draws: number[];
}

export const NOTHING: Selection = { nodes: [], draws: [] };

/** What the panes share about the model, and how they change the selection. */
export interface Session {
  report: Report;
  outline: Outline;
  selection: Selection;
  /** The nodes marked "Keep separate". */
  kept: number[];
  selectDraws: (draws: number[], toggle?: boolean) => void;
  selectNodes: (nodes: number[], toggle?: boolean) => void;
  frameSelection: () => void;
}

/** Removes the items if all are there already; else adds them. */
export function toggled(list: number[], items: number[]): number[] {
  const [present, given] = [new Set(list), new Set(items)];
  const others = list.filter((item) => !given.has(item));
  return items.every((item) => present.has(item)) ? others : [...others, ...items];
}

export function endingWith(items: number[], last: number): number[] {
  return [...items.filter((item) => item !== last), last];
}

export function selectionOfDraws(report: Report, draws: number[]): Selection {
  const known = draws.filter((draw) => draw < report.draws.length);
  return { draws: known, nodes: [...new Set(known.map((draw) => report.draws[draw].node))] };
}

export function drawsWhere(report: Report, test: (row: Report['draws'][number]) => boolean): number[] {
  return report.draws.flatMap((row, draw) => (test(row) ? [draw] : []));
}

/** Value of `data-vscode-context` that gives an element the menu of a node. */
export function nodeMenu({ kept }: Session, node: number): string {
  const context: Pick<MenuContext, 'node'> = { node };
  return JSON.stringify({
    ...context,
    webviewSection: 'node',
    onedrawKept: kept.includes(node),
    preventDefaultContextMenuItems: true,
  });
}
