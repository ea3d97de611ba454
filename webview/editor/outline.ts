import type { Inspection, TreeRow } from '../../src/extension/protocol';

export const NO_ROW = -1;

/** The scene tree, indexed. Rows and draws both come in depth-first order, so each subtree is one run of either. */
export class Outline {
  readonly rows: TreeRow[];
  readonly parents: Int32Array;
  /** For each row, the first row after its subtree. */
  readonly ends: Int32Array;
  private readonly firstDraws: Int32Array;
  private readonly rowsByNode = new Map<number, number>();
  private readonly nodesBySelector = new Map<string, number>();

  constructor(tree: TreeRow[], draws: Pick<Inspection['report']['draws'][number], 'node'>[]) {
    this.rows = tree;
    this.parents = new Int32Array(tree.length);
    this.ends = new Int32Array(tree.length).fill(tree.length);
    this.firstDraws = new Int32Array(tree.length + 1).fill(draws.length);
    const path: number[] = [];
    let draw = 0;
    tree.forEach(({ node, depth, selector }, row) => {
      while (path.length > depth) this.ends[path.pop()!] = row;
      this.parents[row] = path.at(-1) ?? NO_ROW;
      path.push(row);
      this.rowsByNode.set(node, row);
      this.nodesBySelector.set(selector, node);
      this.firstDraws[row] = draw;
      while (draws[draw]?.node === node) draw++;
    });
  }

  rowOf(node: number): number {
    return this.rowsByNode.get(node) ?? NO_ROW;
  }

  selectorOf(node: number): string {
    return this.rows[this.rowOf(node)].selector;
  }

  /** Those of the selectors' nodes that the model still has. */
  nodesNamed(selectors: string[]): number[] {
    return selectors.flatMap((selector) => this.nodesBySelector.get(selector) ?? []);
  }

  /** The draw of one of a node's primitives. */
  drawOf(node: number, primitive: number): number | undefined {
    const row = this.rowOf(node);
    return this.firstDraws[row] + primitive < this.firstDraws[row + 1] ? this.firstDraws[row] + primitive : undefined;
  }

  drawCount(row: number): number {
    return this.firstDraws[this.ends[row]] - this.firstDraws[row];
  }

  drawsBelow(nodes: number[]): number[] {
    const rows = nodes.map((node) => this.rowOf(node)).filter((row) => row !== NO_ROW);
    const draws: number[] = [];
    for (const row of rows.sort((a, b) => a - b)) {
      const from = Math.max(this.firstDraws[row], (draws.at(-1) ?? -1) + 1);
      for (let draw = from; draw < this.firstDraws[this.ends[row]]; draw++) draws.push(draw);
    }
    return draws;
  }

  /** The rows to list: with a query, those that match and their ancestors; else those under no collapsed node. */
  visibleRows(query: string, collapsed: ReadonlySet<number>): number[] {
    const { rows, parents, ends } = this;
    const visible: number[] = [];
    if (!query) {
      for (let row = 0; row < rows.length; row = collapsed.has(rows[row].node) ? ends[row] : row + 1) visible.push(row);
      return visible;
    }
    const wanted = new Uint8Array(rows.length);
    for (let row = rows.length - 1; row >= 0; row--) {
      if (!wanted[row] && !matches(rows[row].name, query)) continue;
      visible.push(row);
      if (parents[row] !== NO_ROW) wanted[parents[row]] = 1;
    }
    return visible.reverse();
  }
}

export function matches(text: string, query: string): boolean {
  return text.toLowerCase().includes(query.toLowerCase());
}
