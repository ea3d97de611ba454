// What names, selections and scenes ask of whole subtrees.
import { descend, sceneRoots } from '../../gltf/hierarchy';
import { type Gltf, hasExtras, labelOf, type Model } from '../../gltf/model';
import { hasNodeHint, mergeableHintOf } from '../../gltf/name-hints';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import type { Scene } from '../../scene/draws';
import type { CombineOptions, Selection } from '../options';
import { findNodes } from '../selectors';
import type { Constraints } from './constraints';

/** A tree that another scene shows too merges only within itself, so that both scenes show the result. */
export function confineSharedTrees(json: Gltf, { joints }: Scene, { frames, solo }: Constraints): void {
  const elsewhere = new Set(json.scenes.flatMap(({ nodes = [] }, index) => (index === (json.scene ?? 0) ? [] : nodes)));
  const reason: Reason = { code: 'other-scene', message: 'Another scene shows it too.' };
  for (const root of sceneRoots(json).filter((node) => elsewhere.has(node))) {
    frames.set(root, reason);
    // A merged skin goes beside its parts, which may be outside the tree.
    if (joints.has(root) || json.nodes[root].skin !== undefined)
      for (const node of descend(json, [root])) solo.set(node, reason);
  }
}

/** The hint under which a node's mesh can merge with others. Godot hands a node's extras and children to its collider. */
function findHint(json: Gltf, index: number): string | undefined {
  const node = json.nodes[index];
  if (node.mesh === undefined || node.skin !== undefined || node.children?.length || hasExtras(node)) return undefined;
  return mergeableHintOf(node.name, json.meshes[node.mesh].name);
}

/** Subtrees that engines read, or that are outside the chosen part, stay exactly as they are. */
export function pinSubtrees(
  { json, members }: Model,
  scene: Scene,
  { only }: CombineOptions,
  selection: Selection,
  { pinned, hints }: Constraints,
): void {
  const chosen = new Set([...(selection.onlyNodes ?? []), ...findNodes(json, only)]);
  const holders = new Set(members);
  const choosesAll = !only.length && !chosen.size;
  const ownReason = (index: number): Reason | undefined => {
    const { name, mesh } = json.nodes[index];
    // The node that holds a file is named after it, and no engine sees it.
    if (holders.has(index)) return undefined;
    if (!hasNodeHint(name) && !hasNodeHint(json.meshes[mesh ?? -1]?.name)) return undefined;
    const hint = findHint(json, index);
    if (hint) hints.set(index, hint);
    return !hint && hasNodeHint(name) ? REASONS.engineName(name!) : undefined;
  };
  for (const node of scene.order) {
    const parent = scene.parents[node];
    const swapped = json.nodes[node].extensions?.MSFT_lod
      ? REASONS.extension('MSFT_lod', 'swaps it by distance')
      : undefined;
    const reason = swapped ?? pinned.get(parent) ?? ownReason(node);
    if (reason) pinned.set(node, reason);
    if (!choosesAll && chosen.has(parent)) chosen.add(node);
  }
  if (choosesAll) return;
  for (const node of scene.order) if (!chosen.has(node)) pinned.set(node, REASONS.notSelected);
}

/** A kept node's mesh stays on it, and a group's parts merge under it. Both still share the atlas. */
export function keepSubtrees(
  { json, members, kept: keptByFiles }: Model,
  scene: Scene,
  options: CombineOptions,
  selection: Selection,
  { solo, frames, pinned }: Constraints,
): void {
  const keptNodes = findNodes(json, options.keep);
  const groupNodes = new Set([...(selection.groupNodes ?? []), ...findNodes(json, options.group)]);
  const kept = new Map<number, Reason>();
  for (const index of scene.order) {
    const node = json.nodes[index];
    const label = (): string => labelOf(node, 'node', index);
    if (groupNodes.has(index)) {
      frames.set(index, REASONS.group(label()));
      // A merged skin goes beside its first part, which would be outside the group.
      if (node.skin !== undefined) solo.set(index, frames.get(index)!);
    }
    const isOwn = keptNodes.has(index) || keptByFiles?.has(node);
    const reason = kept.get(scene.parents[index]) ?? (isOwn ? REASONS.kept(label()) : undefined);
    // A mesh without a material is a trigger or a collider, and gains nothing from one.
    const hasMaterial = json.meshes[node.mesh ?? -1]?.primitives.some(({ material }) => material !== undefined);
    const hinted = pinned.get(index)?.code === 'engine-name' ? pinned.get(index) : undefined;
    // A hint needs only its node and its mesh, so where one material is asked for, it is no obstacle.
    if (hinted && hasMaterial && (reason || members)) {
      pinned.delete(index);
      solo.set(index, hinted);
    }
    if (!reason) continue;
    kept.set(index, reason);
    (hasMaterial ? solo : pinned).set(index, reason);
  }
}

/** Files that share an atlas each merge on their own, under their one root where they have one. */
export function separateMembers({ json, members = [] }: Model, { frames }: Constraints): void {
  for (const member of members) {
    const roots = json.nodes[member].children ?? [];
    for (const node of roots.length === 1 ? [member, ...roots] : [member]) frames.set(node, REASONS.otherFile);
  }
}
