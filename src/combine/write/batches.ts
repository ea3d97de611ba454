import { removeTracks } from '../../gltf/animation';
import { addNode, nodeNamer } from '../../gltf/hierarchy';
import { type Gltf, isAvatar, type Mesh, meshExtras, type Primitive } from '../../gltf/model';
import { type Draw, weightTracksByNode } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { cached, groupBy } from '../../util/collections';
import type { Batch, Plan } from '../plan/types';
import { relinkAvatar } from './avatar';
import { addInstances, splitInstances } from './instances';
import { dropTwins, removeEmptied } from './leftovers';
import { hostOf, SkinStore } from './nodes';
import { buildPrimitives, type Stores, targetNamesOf } from './primitives';
import { addWeightTracks } from './weights';

function mergedMesh(json: Gltf, batch: Batch, name: string, primitive: Primitive): Mesh {
  const { parts, morphTargets, dropsExtras } = batch;
  const own = dropsExtras ? undefined : (meshExtras(json.meshes[parts[0].draw.mesh]) as Mesh['extras']);
  const isNamed = morphTargets.some((shape) => shape.name !== undefined);
  return {
    name,
    primitives: [primitive],
    weights: morphTargets.some(({ weight }) => weight) ? morphTargets.map(({ weight }) => weight) : undefined,
    extras: isNamed ? { ...own, targetNames: targetNamesOf(batch) } : own,
  };
}

/**
 * Gives each node a mesh of what is left on it. `replacements` holds, for each draw that changed, the primitive that
 * stands in its place, or nothing. Nodes that shared a mesh and were changed alike go on sharing one.
 */
function replaceMeshes(json: Gltf, draws: Draw[], replacements: Map<Draw, Primitive | undefined>): Set<number> {
  const emptied = new Set<number>();
  const ids = new Map<Primitive, number>();
  const meshes = new Map<string, number>();
  for (const [node, own] of groupBy(draws, (draw) => draw.node)) {
    if (!own.some((draw) => replacements.has(draw))) continue;
    const primitives = own.flatMap((draw) =>
      replacements.has(draw) ? (replacements.get(draw) ?? []) : draw.primitive,
    );
    if (!primitives.length) {
      emptied.add(node);
      continue;
    }
    const [{ mesh }] = own;
    const key = [mesh, ...primitives.map((primitive) => cached(ids, primitive, () => ids.size))].join();
    // Each mesh gets its own copies, since renumbering edits them in place.
    json.nodes[node].mesh = cached(
      meshes,
      key,
      () => json.meshes.push(structuredClone({ ...json.meshes[mesh], primitives })) - 1,
    );
  }
  return emptied;
}

/** Carries out the plan's geometry on the model's JSON. Returns the nodes that left the hierarchy. */
export async function buildBatches(survey: Survey, plan: Plan, stores: Stores): Promise<Set<number>> {
  const { model, scene } = survey;
  const { json } = model;
  const skins = new SkinStore(model, scene);
  const weightTracks = weightTracksByNode(scene);
  const replacements = new Map<Draw, Primitive | undefined>(
    [...plan.empty, ...plan.removed].map((draw) => [draw, undefined]),
  );
  const built = await buildPrimitives(plan.batches, stores);
  const merged = new Map<Batch, number>();
  for (const batch of plan.batches) {
    const { primitive, dequantize } = built.get(batch)!;
    batch.parts.forEach(({ draw }, i) => replacements.set(draw, batch.inPlace && i === 0 ? primitive : undefined));
    if (batch.inPlace) continue;
    const { name } = batch;
    // Godot would read a hint on the mesh as well as on its node.
    const meshName = batch.parts[0].hint ? name.replace(/-\w+$/, '') : name;
    const [parent, transform] = hostOf(scene, batch, dequantize);
    const mesh = json.meshes.push(mergedMesh(json, batch, meshName, primitive)) - 1;
    const node = addNode(json, { name, mesh, skin: batch.skin && skins.add(batch, dequantize), ...transform }, parent);
    merged.set(batch, node);
    addWeightTracks(model, node, batch.morphTargets, weightTracks);
  }
  const emptied = replaceMeshes(json, scene.draws, replacements);
  for (const [node, cells] of plan.instanceCells) splitInstances(model, node, cells);
  const uniqueName = nodeNamer(json);
  for (const set of plan.instanceSets) {
    addInstances(model, set, stores.features, uniqueName);
    set.uses.forEach(({ draw }) => emptied.add(draw.node));
  }
  for (const index of emptied) {
    const node = json.nodes[index];
    node.mesh = undefined;
    if (node.skin !== undefined || node.weights) node.skin = node.weights = undefined;
  }
  removeTracks(
    json,
    [...weightTracks].flatMap(([node, tracks]) => (emptied.has(node) ? tracks : [])),
  );
  if (isAvatar(json)) relinkAvatar(survey, merged);
  const twins = dropTwins(model, scene, plan);
  return new Set([...twins, ...removeEmptied(model, scene, plan, emptied)]);
}
