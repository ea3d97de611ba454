// The `keep` patterns that "Keep separate" and "Allow merging" leave.
import { NodeSelectors } from '../../combine/selectors';
import { NO_NODE, parentsOf } from '../../gltf/hierarchy';
import type { Gltf } from '../../gltf/model';
import { unique } from '../../util/collections';

export function withMarks(json: Gltf, patterns: string[], nodes: number[]): string[] {
  const selectors = new NodeSelectors(json);
  return unique([...patterns, ...nodes.map((node) => selectors.selectorOf(node))]);
}

/** A pattern that keeps other nodes too, beside these or under one parent with them, gives way to one for each of those. */
export function withoutMarks(json: Gltf, patterns: string[], nodes: number[]): string[] {
  const selectors = new NodeSelectors(json);
  const parents = parentsOf(json);
  const freed = new Set(nodes);
  // A Set's loop also meets what is added during it.
  const touched = new Set(nodes);
  for (const node of touched) if (parents[node] !== NO_NODE) touched.add(parents[node]);
  return patterns.flatMap((pattern) => {
    const named = new Set(selectors.find(pattern));
    if (![...named].some((node) => touched.has(node))) return pattern;
    for (const node of named)
      if (touched.has(node) && !freed.has(node)) json.nodes[node].children!.forEach((child) => named.add(child));
    return [...named].flatMap((node) => (touched.has(node) ? [] : selectors.selectorOf(node)));
  });
}
