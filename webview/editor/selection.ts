import type { Report } from '../../src/report/report-types';
import type { Outline } from './outline';

/** The last item of each list is the one that the user reached last. */
export interface Selection {
  nodes: number[];
  draws: number[];
  /** Where a material was picked. */
  material?: number;
}

/** A selection as it outlives a re-export: by the nodes' selectors, and each draw's place in its mesh. */
export interface NamedSelection {
  nodes: string[];
  draws: [node: string, primitive: number][];
  material?: [index: number, name: string];
}

export const NOTHING: NamedSelection = { nodes: [], draws: [] };

export function nameSelection({ nodes, draws, material }: Selection, report: Report, outline: Outline): NamedSelection {
  return {
    nodes: nodes.map((node) => outline.selectorOf(node)),
    draws: draws.map((draw) => [outline.selectorOf(report.draws[draw].node), report.draws[draw].primitive]),
    material: material === undefined ? undefined : [material, report.materials[material].name],
  };
}

export function findSelection({ nodes, draws, material }: NamedSelection, report: Report, outline: Outline): Selection {
  return {
    nodes: outline.nodesNamed(nodes),
    draws: draws.flatMap(([name, primitive]) =>
      outline.nodesNamed([name]).flatMap((node) => outline.drawOf(node, primitive) ?? []),
    ),
    material: material && report.materials[material[0]]?.name === material[1] ? material[0] : undefined,
  };
}

/** Removes the items if all are there already; else adds them. */
export function toggled<T>(list: T[], items: T[]): T[] {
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
