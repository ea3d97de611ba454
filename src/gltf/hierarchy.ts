import { IDENTITY, localMatrix, type Matrix, multiply } from './matrices';
import type { Gltf, Node } from './model';

export const NO_NODE = -1;

export interface Hierarchy {
  /** The nodes of the scene that is shown, each before its children. */
  order: number[];
  /** By node index; NO_NODE for roots. */
  parents: Int32Array;
  /** Rest-pose transforms, by node index, for the nodes in `order`. */
  world: Matrix[];
}

export function parentsOf(json: Gltf): Int32Array {
  const parents = new Int32Array(json.nodes.length).fill(NO_NODE);
  json.nodes.forEach((node, index) => node.children?.forEach((child) => (parents[child] = index)));
  return parents;
}

/** The roots and all below them, each before its children. A stack, since hierarchies may be very deep. */
export function descend(json: Gltf, roots: readonly number[]): number[] {
  const order: number[] = [];
  const stack = roots.toReversed();
  while (stack.length) {
    const node = stack.pop()!;
    order.push(node);
    const children = json.nodes[node].children;
    if (children) for (let i = children.length - 1; i >= 0; i--) stack.push(children[i]);
  }
  return order;
}

/** The roots of the default scene; viewers show the first where there is no default. */
export function sceneRoots(json: Gltf): number[] {
  return json.scenes[json.scene ?? 0]?.nodes ?? [];
}

export function readHierarchy(json: Gltf, roots = sceneRoots(json)): Hierarchy {
  const parents = parentsOf(json);
  const order = descend(json, roots);
  const world = new Array<Matrix>(json.nodes.length);
  for (const node of order)
    world[node] = multiply(parents[node] === NO_NODE ? IDENTITY : world[parents[node]], localMatrix(json.nodes[node]));
  return { order, parents, world };
}

/** Makes a node the last child of `parent`, or a root of the scene that is shown. */
export function attachNode(json: Gltf, node: number, parent: number): void {
  const siblings =
    parent === NO_NODE ? (json.scenes[json.scene ?? 0].nodes ??= []) : (json.nodes[parent].children ??= []);
  siblings.push(node);
}

export function addNode(json: Gltf, node: Node, parent: number): number {
  const index = json.nodes.push(node) - 1;
  attachNode(json, index, parent);
  return index;
}

/** Returns the function that makes a node name which repeats no other: engines find animated nodes by name. */
export function nodeNamer({ nodes }: Gltf): (stem: string) => string {
  const taken = new Set(nodes.map(({ name }) => name));
  const counts = new Map<string, number>();
  return (stem) => {
    for (let count = (counts.get(stem) ?? 0) + 1; ; count++) {
      const name = count > 1 ? `${stem}_${count}` : stem;
      counts.set(stem, count);
      if (!taken.has(name)) return name;
    }
  };
}

/** A skin's joints need a common root. Where they have none, their roots get one that changes no transform. */
export function uniteRoots(json: Gltf, parents: Int32Array, joints: number[], tops = new Map<number, number>()): void {
  const topOf = (joint: number): number => {
    const path: number[] = [];
    let node = joint;
    while (!tops.has(node) && parents[node] !== NO_NODE) node = parents[path[path.push(node) - 1]];
    const top = tops.get(node) ?? node;
    for (const passed of path) tops.set(passed, top);
    return top;
  };
  const roots = sceneRoots(json);
  const needed = new Set(joints.map(topOf));
  if (needed.size < 2) return;
  const wrapper =
    roots.find((root) => root >= parents.length && json.nodes[root].children) ??
    addNode(json, { name: 'Joints', children: [] }, NO_NODE);
  for (const root of roots) if (needed.has(root)) json.nodes[wrapper].children!.push(root);
  json.scenes[json.scene ?? 0].nodes = roots.filter((root) => !needed.has(root));
}
