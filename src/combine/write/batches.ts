import { addNode } from '../../gltf/hierarchy';
import { hasExtras, meshExtras, VARIANTS, type Gltf, type Mesh, type Primitive } from '../../gltf/model';
import { visitReferences } from '../../gltf/references';
import { weightTracksByNode, type Draw } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { cached, groupBy } from '../../util/collections';
import { bakedMatrix } from '../plan/layout';
import { sharingKey } from '../plan/memory';
import type { Batch, BatchDraft, Plan } from '../plan/types';
import { bakeBatch, type BakedBatch } from './bake';
import type { MaterialStore } from './materials';
import { addInstances, hostOf, removeEmptied, SkinStore } from './nodes';
import { positionStep } from './precision';
import type { GeometryStore } from './store';
import { addWeightTracks, removeTracks } from './weights';

export interface Stores {
  geometry: GeometryStore;
  materials: MaterialStore;
}

function buildPrimitive(
  batch: Batch,
  { geometry: store, materials }: Stores,
): Omit<BakedBatch, 'geometry'> & { primitive: Primitive } {
  const material = materials.materialOf(batch);
  const { geometry, dequantize } = bakeBatch(batch);
  const [{ draw, material: resolved }] = batch.parts;
  const primitive = store.add(geometry, {
    topology: draw.topology,
    material,
    keepsOrder: resolved.isSeeThrough,
    positionStep: () => {
      const placed = batch.parts.map((part) => ({
        positions: part.geometry.attributes.POSITION,
        matrix: bakedMatrix(batch, part),
      }));
      // The grid applies to the positions as they are stored.
      return positionStep(placed) / (dequantize?.[0] ?? 1);
    },
  });
  const variants = draw.primitive.extensions?.[VARIANTS];
  if (variants) primitive.extensions = { ...primitive.extensions, [VARIANTS]: structuredClone(variants) };
  return {
    primitive: {
      ...primitive,
      material,
      extras: hasExtras(draw.primitive) && !batch.dropsExtras ? draw.primitive.extras : undefined,
    },
    dequantize,
  };
}

function mergedMesh(json: Gltf, { parts, morphTargets, dropsExtras }: Batch, name: string, primitive: Primitive): Mesh {
  const own = dropsExtras ? undefined : (meshExtras(json.meshes[parts[0].draw.mesh]) as Mesh['extras']);
  const isNamed = morphTargets.some((shape) => shape.name !== undefined);
  return {
    name,
    primitives: [primitive],
    weights: morphTargets.some(({ weight }) => weight) ? morphTargets.map(({ weight }) => weight) : undefined,
    extras: isNamed ? { ...own, targetNames: morphTargets.map((shape, i) => shape.name ?? String(i)) } : own,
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
  const successors = new Map<number, number>();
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
    successors.set(mesh, json.nodes[node].mesh);
  }
  visitReferences(
    json,
    (mesh) => successors.get(mesh),
    ({ target, constraint }) => target === 'meshes' && constraint === 'solo',
  );
  return emptied;
}

/** Carries out the plan's geometry on the model's JSON. Returns the nodes that left the hierarchy. */
export function buildBatches({ model, scene }: Survey, plan: Plan, stores: Stores): Set<number> {
  const { json } = model;
  const skins = new SkinStore(model, scene);
  const weightTracks = weightTracksByNode(scene);
  const replacements = new Map<Draw, Primitive | undefined>(plan.empty.map((draw) => [draw, undefined]));
  const built = new Map<string | BatchDraft, ReturnType<typeof buildPrimitive>>();
  for (const batch of plan.batches) {
    const { primitive, dequantize } = cached(built, sharingKey(batch), () => buildPrimitive(batch, stores));
    batch.parts.forEach(({ draw }, i) => replacements.set(draw, batch.inPlace && i === 0 ? primitive : undefined));
    if (batch.inPlace) continue;
    const { name } = batch;
    const [parent, transform] = hostOf(scene, batch, dequantize);
    const mesh = json.meshes.push(mergedMesh(json, batch, name, primitive)) - 1;
    const node = addNode(json, { name, mesh, skin: batch.skin && skins.add(batch, dequantize), ...transform }, parent);
    addWeightTracks(model, node, batch.morphTargets, weightTracks);
  }
  const emptied = replaceMeshes(json, scene.draws, replacements);
  for (const set of plan.instanceSets) {
    addInstances(model, set);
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
  return removeEmptied(json, scene, plan, emptied);
}
