import type { Inspection, Listed, MenuContext } from '../../src/extension/protocol';
import type { Report } from '../../src/report/report-types';
import { NO_ROW, Outline } from './outline';
import {
  drawsWhere,
  findSelection,
  nameSelection,
  selectionOfDraws,
  toggled,
  type NamedSelection,
  type Selection,
} from './selection';

/** What the panes share about the model, and how they change the selection. */
export interface Session {
  report: Report;
  outline: Outline;
  selection: Selection;
  /** The nodes marked "Keep separate". */
  kept: Set<number>;
  findings: Listed[];
  selectMaterial: (material: number) => void;
  openTexture: (image: number | undefined) => void;
  selectDraws: (draws: number[], toggle?: boolean) => void;
  selectNodes: (nodes: number[], toggle?: boolean) => void;
  frameSelection: () => void;
}

type Actions = Pick<Session, 'openTexture' | 'frameSelection'> & { select: (selection: NamedSelection) => void };

const outlines = new WeakMap<Inspection, Outline>();

export function openSession(inspection: Inspection, named: NamedSelection, actions: Actions): Session {
  const { report, tree, findings, marks } = inspection;
  if (!outlines.has(inspection)) outlines.set(inspection, new Outline(tree, report.draws));
  const outline = outlines.get(inspection)!;
  const selection = findSelection(named, report, outline);
  const select = (next: Selection): void => actions.select(nameSelection(next, report, outline));
  return {
    ...actions,
    report,
    outline,
    selection,
    findings,
    kept: new Set(marks.flatMap(({ nodes }) => nodes)),
    selectDraws: (draws, toggle) => select(selectionOfDraws(report, toggle ? toggled(selection.draws, draws) : draws)),
    selectNodes(chosen, toggle) {
      const nodes = toggle ? toggled(selection.nodes, chosen) : chosen;
      select({ nodes, draws: outline.drawsBelow(nodes) });
    },
    selectMaterial(material) {
      const users = drawsWhere(report, (row) => row.material === material);
      select({ ...selectionOfDraws(report, users), material });
    },
  };
}

/** Value of `data-vscode-context` that gives an element the menu of a node. */
export function nodeMenu({ kept, outline }: Session, node: number): string {
  let isKept = false;
  for (let row = outline.rowOf(node); row !== NO_ROW; row = outline.parents[row])
    isKept ||= kept.has(outline.rows[row].node);
  const context: Pick<MenuContext, 'node'> = { node };
  return JSON.stringify({
    ...context,
    webviewSection: 'node',
    onedrawKept: isKept,
    preventDefaultContextMenuItems: true,
  });
}
