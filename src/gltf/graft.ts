// Makes one node of two that stand for the same bone.
import { addNode, attachNode, parentsOf } from './hierarchy';
import { type JsonObject, labelOf, mergeData, type Model, type Node } from './model';
import { visitReferences } from './references';

/** Moves a node's mesh or camera to a new child with the given transform. Returns the child, where there is one. */
export function detachContent({ json, removed }: Model, index: number, transform: Node = {}): number | undefined {
  const node = json.nodes[index];
  const { mesh, skin, weights, camera } = node;
  if (mesh === undefined && camera === undefined) return undefined;
  node.mesh = node.skin = node.weights = node.camera = undefined;
  const content = { name: `${labelOf(node, 'node', index)}_part`, mesh, skin, weights, camera, ...transform };
  if (removed?.has(node)) removed.add(content);
  const child = addNode(json, content, index);
  for (const { channels } of json.animations) {
    for (const { target } of channels) if (target.node === index && target.path === 'weights') target.node = child;
  }
  return child;
}

/** Replaces each node by its match, which takes over its children and its data. The node is left blank, for `prune`. */
export function graft(model: Model, matches: ReadonlyMap<number, number>): void {
  const { json } = model;
  const parents = parentsOf(json);
  const stays = (node: number): boolean => !matches.has(node);
  for (const [node, match] of matches) {
    detachContent(model, node);
    const { name, children = [], extras, extensions } = json.nodes[node];
    const data = JSON.parse(JSON.stringify({ extras, extensions })) as JsonObject;
    const fits = mergeData(structuredClone(json.nodes[match]) as JsonObject, data);
    // What the match has no room for goes on a child that sits exactly on it.
    if (fits) mergeData(json.nodes[match] as JsonObject, data);
    else addNode(json, { name: `${name}_part`, ...data }, match);
    for (const child of children.filter(stays)) attachNode(json, child, match);
    json.nodes[node] = {};
    const parent = json.nodes[parents[node]];
    if (parent) parent.children = parent.children?.filter(stays);
    if (parent?.children?.length === 0) delete parent.children;
  }
  for (const scene of json.scenes) scene.nodes = scene.nodes?.filter(stays);
  visitReferences(
    json,
    (node) => matches.get(node),
    ({ target }) => target === 'nodes',
  );
}
