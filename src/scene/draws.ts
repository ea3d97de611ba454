import { accessorBytes, UNIT_VALUES } from '../gltf/accessors';
import { movingNodes, nodeTracks, type Track } from '../gltf/animation';
import { type Bounds, transformBounds } from '../gltf/bounds';
import { accessorsOf } from '../gltf/geometry';
import { type Hierarchy, NO_NODE, readHierarchy } from '../gltf/hierarchy';
import { imageMemory } from '../gltf/images';
import { LIMITS } from '../gltf/limits';
import { determinant, type Matrix, multiply, scaling } from '../gltf/matrices';
import { extensionOf, type Gltf, INSTANCING, labelOf, type Model, modelError, type Primitive } from '../gltf/model';
import { distinct, groupBy, sum } from '../util/collections';
import type { Memory } from '../util/memory';
import { findTwins } from './twins';

export type Topology = 'points' | 'lines' | 'triangles';

/** One primitive of one node: what an engine that batches nothing issues as one draw call. */
export interface Draw {
  index: number;
  node: number;
  mesh: number;
  /** The primitive's place in its mesh. */
  slot: number;
  primitive: Primitive;
  topology: Topology;
  vertices: number;
  /** The length of its index list once strips, fans and loops are written out. */
  corners: number;
  world: Matrix;
  mirrored: boolean;
  /** The nearest node, itself included, that a clip moves or that is a joint; NO_NODE where it stands still. */
  mover: number;
  skin: number | undefined;
  /** The topmost bone of the skeleton that skins it or that it hangs on; NO_NODE where there is none. */
  skeleton: number;
  /** The number of GPU instances, where the node has EXT_mesh_gpu_instancing. */
  instances: number | undefined;
}

export interface Scene extends Hierarchy {
  draws: Draw[];
  tracks: Track[];
  /** Nodes whose own transform a clip changes. */
  moving: Set<number>;
  joints: Set<number>;
  /** For each bone of a rig that is a copy of another: that rig's bone. */
  twins: Map<number, number>;
}

export function topologyOf(mode: number): Topology {
  return mode >= 4 ? 'triangles' : mode === 0 ? 'points' : 'lines';
}

export function weightTracksByNode({ tracks }: Scene): Map<number, Track[]> {
  return groupBy(
    tracks.filter(({ path }) => path === 'weights'),
    ({ node }) => node,
  );
}

function cornersOf(mode: number, count: number): number {
  if (mode === 0) return count;
  if (mode === 1) return count - (count % 2);
  if (mode <= 3) return count < 2 ? 0 : 2 * (mode === 2 ? count : count - 1);
  return mode === 4 ? count - (count % 3) : 3 * Math.max(0, count - 2);
}

/** For each node, the skeleton that it is part of or hangs from. A skin that spans several trees makes them one. */
function findSkeletons(json: Gltf, { order, parents }: Hierarchy, joints: Set<number>): (node: number) => number {
  const tops = new Int32Array(json.nodes.length).fill(NO_NODE);
  for (const node of order) {
    const above = parents[node] === NO_NODE ? NO_NODE : tops[parents[node]];
    tops[node] = above === NO_NODE && joints.has(node) ? node : above;
  }
  const skeletonOf = (node: number): number => {
    let top = tops[node];
    while (top !== NO_NODE && tops[top] !== top) top = tops[top] = tops[tops[top]];
    return top;
  };
  for (const skin of json.skins) {
    for (const joint of skin.joints) {
      const [first, other] = [skeletonOf(skin.joints[0]), skeletonOf(joint)];
      if (first !== NO_NODE && other !== NO_NODE) tops[other] = first;
    }
  }
  return skeletonOf;
}

export function instanceAttributes(json: Gltf, node: number): number[] {
  return Object.values(
    extensionOf<{ attributes?: Record<string, number> }>(json.nodes[node], INSTANCING)?.attributes ?? {},
  );
}

/** Lists the draws of the scene that is shown. It decodes no geometry and no image. */
export function readScene(model: Model): Scene {
  const { json } = model;
  const hierarchy = readHierarchy(json);
  const tracks = nodeTracks(json);
  const moving = movingNodes(model, tracks);
  const joints = new Set([...json.skins.flatMap((skin) => skin.joints), ...(model.bones ?? [])]);
  const rigOf = findSkeletons(json, hierarchy, joints);
  const twins = findTwins(model, hierarchy, tracks, rigOf);
  const skeletonOf = (node: number): number => twins.get(rigOf(node)) ?? rigOf(node);
  const total = hierarchy.order.reduce(
    (sum, node) => sum + (json.meshes[json.nodes[node].mesh ?? -1]?.primitives.length ?? 0),
    0,
  );
  if (total > LIMITS.draws) throw modelError(model, `it has ${total} draws, over the limit of ${LIMITS.draws}.`);
  const movers = new Int32Array(json.nodes.length);
  const draws: Draw[] = [];
  for (const node of hierarchy.order) {
    const parent = hierarchy.parents[node];
    const mover = (movers[node] =
      moving.has(node) || joints.has(node) ? node : parent === NO_NODE ? NO_NODE : movers[parent]);
    const { mesh, skin: nodeSkin, extensions } = json.nodes[node];
    if (mesh === undefined) continue;
    const world = hierarchy.world[node];
    const mirrored = determinant(world) < 0;
    const instances = extensions && json.accessors[instanceAttributes(json, node)[0]]?.count;
    json.meshes[mesh].primitives.forEach((primitive, slot) => {
      const { attributes, indices, mode = 4 } = primitive;
      const vertices = attributes.POSITION === undefined ? 0 : json.accessors[attributes.POSITION].count;
      const corners = vertices && cornersOf(mode, indices === undefined ? vertices : json.accessors[indices].count);
      const topology = topologyOf(mode);
      const skin = attributes.JOINTS_0 === undefined || attributes.WEIGHTS_0 === undefined ? undefined : nodeSkin;
      const skeleton = skeletonOf(skin === undefined ? node : json.skins[skin].joints[0]);
      draws.push({
        index: draws.length,
        node,
        mesh,
        slot,
        primitive,
        topology,
        vertices,
        corners,
        world,
        mirrored,
        mover,
        skin,
        skeleton,
        instances,
      });
    });
  }
  return { ...hierarchy, draws, tracks, moving, joints, twins };
}

export function nodeName({ nodes, meshes }: Gltf, { node, mesh }: Draw): string {
  return nodes[node].name || labelOf(meshes[mesh], 'node', node);
}

/** The primitives of meshes that a node outside the scene uses, or that no node does. */
export function offstagePrimitives({ nodes, meshes }: Gltf, { draws, world }: Scene): Primitive[] {
  const onlyShown = new Set(draws.map(({ mesh }) => mesh));
  nodes.forEach(({ mesh }, node) => world[node] || onlyShown.delete(mesh!));
  return meshes.flatMap(({ primitives }, mesh) => (onlyShown.has(mesh) ? [] : primitives));
}

export function trianglesOf(draws: readonly Draw[]): number {
  return sum(draws, ({ topology, corners, instances = 1 }) =>
    topology === 'triangles' ? (corners / 3) * instances : 0,
  );
}

/** The memory of the draws' indices, vertices, morph targets and instances. Shared accessors count once. */
function geometryMemory(json: Gltf, draws: Draw[]): number {
  const accessors = new Set<number>();
  for (const primitive of distinct(draws, (draw) => draw.primitive))
    for (const index of accessorsOf(primitive)) accessors.add(index);
  for (const { node, instances } of draws)
    if (instances !== undefined) for (const index of instanceAttributes(json, node)) accessors.add(index);
  return sum(accessors, (index) => accessorBytes(json.accessors[index]));
}

export function memoryOf(model: Model, draws: Draw[]): Memory {
  const textureBytes = model.json.images.reduce((sum, _, image) => sum + imageMemory(model, image), 0);
  return { geometryBytes: geometryMemory(model.json, draws), textureBytes: Math.round(textureBytes) };
}

/** Whether nothing moves or skins a part's draw. */
export const isStill = ({ draw }: { draw: Draw }): boolean => draw.mover === NO_NODE && draw.skin === undefined;

/** From the JSON alone: an accessor of positions states its bounds. */
export function statedBounds(
  { accessors }: Gltf,
  { primitive, world }: Pick<Draw, 'primitive' | 'world'>,
): Bounds | undefined {
  const { min, max, normalized, componentType } = accessors[primitive.attributes.POSITION] ?? {};
  if (min?.length !== 3 || max?.length !== 3) return undefined;
  const toMetres = scaling(normalized ? 1 / UNIT_VALUES[componentType] : 1);
  return transformBounds(multiply(world, toMetres), { min, max });
}
