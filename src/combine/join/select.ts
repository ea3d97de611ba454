// --scene and --remove: which of a file's nodes the result has.
import { nodeTracks, removeTracks } from '../../gltf/animation';
import { fixedIndicesOf, unknownExtensions } from '../../gltf/extensions';
import { descend, NO_NODE, parentsOf, readHierarchy } from '../../gltf/hierarchy';
import type { Model } from '../../gltf/model';
import { findUnused, prune } from '../../gltf/prune';
import { referenceWalker, type Visitor } from '../../gltf/references';
import { unique } from '../../util/collections';
import { type InputError, OptionError } from '../../util/errors';
import { withoutException } from '../options';
import { findNodes } from '../selectors';
import { listSome } from './names';

/** Drops the other scenes, and the nodes and tracks that only they had. Returns whether the file has that scene. */
export function keepScene(model: Model, wanted: string | number): boolean {
  const { json } = model;
  const byName = json.scenes.find(({ name }) => name === wanted);
  const scene = byName ?? (/^\d+$/.test(String(wanted)) ? json.scenes[Number(wanted)] : undefined);
  if (!scene) return false;
  const keep = findUnused(json);
  const others = new Set(descend(json, unique(json.scenes.flatMap(({ nodes = [] }) => nodes))));
  Object.assign(json, { scenes: [scene], scene: 0 });

  // What the scene or an extension refers to stays, with all of its tree: a skin's joints, say.
  const parents = parentsOf(json);
  const walk = referenceWalker(json);
  const needed = new Set(scene.nodes);
  const need: Visitor = (index, { target }) => {
    if (target === 'nodes') needed.add(index);
    if (target === 'skins') walk('skins', json.skins[index], need);
  };
  const fixed = fixedIndicesOf(unknownExtensions(json));
  walk('root', json, need);
  for (const node of fixed.any) if (node < json.nodes.length) needed.add(node);
  for (const node of json.nodes.keys()) if (!others.has(node)) needed.add(node);
  for (const node of needed) {
    others.delete(node);
    walk('nodes', json.nodes[node], need);
    if (parents[node] !== NO_NODE) needed.add(parents[node]);
  }
  removeTracks(
    json,
    nodeTracks(json).filter(({ node }) => others.has(node)),
  );
  json.animations = json.animations.filter(({ channels }) => channels.length);
  prune(model, { removedNodes: others, keep, fixed });
  return true;
}

export function noSuchScene(model: Model, wanted: string | number): InputError {
  const names = model.json.scenes.map(({ name }, index) => (name ? `"${name}" (${index})` : String(index)));
  const others = names.length ? `, only ${listSome(names)}` : '';
  return new OptionError(`${model.name}: it has no scene "${wanted}"${others}.`, 'scene');
}

/** Marks the nodes that the patterns name, with all below them. A pattern that starts with "!" names what stays. */
export function markRemoved(model: Model, patterns: string[]): void {
  if (!patterns.length) return;
  const { json } = model;
  const [goes, stays] = [false, true].map((isException) =>
    patterns.filter((pattern) => pattern.startsWith('!') === isException).map(withoutException),
  );
  const [named, excepted] = [goes, stays].map((own) => findNodes(json, own));
  const { order, parents } = readHierarchy(json);
  const [removed, kept] = [new Set(goes.length ? [] : [NO_NODE]), new Set<number>()];
  for (const node of order) {
    if (kept.has(parents[node]) || excepted.has(node)) kept.add(node);
    else if (removed.has(parents[node]) || named.has(node)) removed.add(node);
  }
  for (const node of order) if (removed.has(node)) (model.removed ??= new Set()).add(json.nodes[node]);
}
