import { fail } from '../util/errors';
import { ARRAY_TYPES, INDEX_TYPES, TYPE_SIZES } from './accessors';
import { nodeTracks } from './animation';
import { descend, NO_NODE } from './hierarchy';
import { LIMITS } from './limits';
import { COLLECTIONS, type Gltf, isCount, isObject, type JsonObject, type Node } from './model';
import { listOf, visitReferences } from './references';
import { checkShape } from './shape';
import { attachShaderSettings } from './vrm-materials';

/** Attributes and extensions are looked up by name in plain objects, where such a name would find something else. */
function checkName(name: string, kind: string): void {
  if (name in Object.prototype) fail(`"${name}" is not a valid name for an ${kind}`);
}

function checkVersion(parsed: unknown): asserts parsed is JsonObject {
  if (!isObject(parsed) || !isObject(parsed.asset)) {
    fail(
      isObject(parsed) && isObject(parsed.meshes)
        ? 'it is glTF 1.0, and only glTF 2.0 is supported'
        : 'it is not a glTF file',
    );
  }
  const [version, minVersion] = [parsed.asset.version, parsed.asset.minVersion].map((given) =>
    typeof given === 'string' || typeof given === 'number' ? String(given) : '2.0',
  );
  if (!/^2(\.|$)/.test(version)) fail(`it is glTF ${version}, and only glTF 2.0 is supported`);
  if (Number(minVersion) > 2) fail(`it needs glTF ${minVersion}, and only glTF 2.0 is supported`);
}

function settleCollections(json: JsonObject): void {
  for (const name of COLLECTIONS) {
    const list = (json[name] ??= []) as JsonObject[];
    if (list.length > LIMITS.elements) fail(`it has ${list.length} ${name}, over the limit of ${LIMITS.elements}`);
    for (const item of list) {
      if (item.name !== undefined && typeof item.name !== 'string')
        item.name = item.name === null ? undefined : JSON.stringify(item.name);
    }
  }
}

/** Viewers accept a scene that lists a child: beside its parent it shows once, and without its parent it is a root. */
function settleRoots(json: Gltf, parents: Int32Array, listed: number[]): number[] {
  const nodes = [...new Set(listed)];
  if (nodes.every((node) => parents[node] === NO_NODE)) return nodes;
  const below = new Set<number>();
  for (const node of nodes)
    if (!below.has(node)) for (const child of descend(json, json.nodes[node].children ?? [])) below.add(child);
  const roots = nodes.filter((node) => !below.has(node));
  for (const root of roots.filter((node) => parents[node] !== NO_NODE)) {
    const parent = json.nodes[parents[root]];
    parent.children = parent.children!.length > 1 ? parent.children!.filter((child) => child !== root) : undefined;
    parents[root] = NO_NODE;
  }
  return roots;
}

function checkNodes(json: Gltf): void {
  const parents = new Int32Array(json.nodes.length).fill(NO_NODE);
  const repeaters = new Set<Node>();
  json.nodes.forEach((node, index) => {
    node.children?.forEach((child) => {
      if (parents[child] === index) repeaters.add(node);
      else if (parents[child] !== NO_NODE) fail(`node ${child} has two parents, or is part of a cycle`);
      parents[child] = index;
    });
  });
  for (const node of repeaters) node.children = [...new Set(node.children)];
  const roots = [...parents.keys()].filter((node) => parents[node] === NO_NODE);
  const reached = descend(json, roots);
  if (reached.length < json.nodes.length) {
    const seen = new Set(reached);
    fail(`the node hierarchy has a cycle, at or above node ${json.nodes.findIndex((_, node) => !seen.has(node))}`);
  }
  if (!json.scenes.length && roots.length) {
    const lowerLevels = new Set<number>();
    visitReferences(
      json,
      (node) => void lowerLevels.add(node),
      ({ extension, target }) => extension === 'MSFT_lod' && target === 'nodes',
    );
    json.scenes.push({ nodes: roots.filter((root) => !lowerLevels.has(root)) });
  }
  for (const scene of json.scenes) scene.nodes &&= settleRoots(json, parents, scene.nodes);
}

/** Components that each kind of attribute may have. */
const ATTRIBUTE_SIZES: Record<string, number[]> = {
  POSITION: [3],
  NORMAL: [3],
  TANGENT: [4],
  // Some converters keep the third component that their source format had. Shaders ignore it.
  TEXCOORD: [2, 3],
  COLOR: [3, 4],
  JOINTS: [4],
  WEIGHTS: [4],
};

function checkMeshes({ meshes, accessors }: Gltf): void {
  const sizesByName = new Map<string, number[] | undefined>();
  const checkSet = (
    set: Record<string, number>,
    vertices: number | undefined,
    mesh: number,
    isTarget: boolean,
  ): void => {
    if (!isObject(set)) fail(`mesh ${mesh} has a primitive without attributes`);
    for (const name in set) {
      const { count, type } = accessors[set[name]];
      if (!sizesByName.has(name)) {
        checkName(name, 'attribute');
        sizesByName.set(
          name,
          Object.entries(ATTRIBUTE_SIZES).find(([kind]) => kind === name.replace(/_\d+$/, ''))?.[1],
        );
      }
      const sizes = isTarget && name === 'TANGENT' ? [3] : sizesByName.get(name);
      if (sizes && !sizes.includes(TYPE_SIZES[type])) fail(`mesh ${mesh} has ${name} of the type ${type}`);
      if (vertices !== undefined && count < vertices)
        fail(`mesh ${mesh} has ${vertices} positions but ${count} of ${name}`);
    }
  };
  meshes.forEach((mesh, index) => {
    (mesh.primitives ??= []).forEach(({ attributes, targets, indices, mode = 4 }) => {
      if (!isCount(mode) || mode > 6) fail(`mesh ${index} has the unknown primitive mode ${JSON.stringify(mode)}`);
      const vertices = accessors[attributes?.POSITION]?.count;
      checkSet(attributes, vertices, index, false);
      targets?.forEach((target) => checkSet(target, vertices, index, true));
      if (
        indices !== undefined &&
        (accessors[indices].type !== 'SCALAR' || !INDEX_TYPES.includes(accessors[indices].componentType))
      ) {
        fail(`mesh ${index} has indices that are not unsigned whole numbers`);
      }
    });
  });
}

/** A node whose mesh has no primitives is an empty node. */
function detachEmptyMeshes({ nodes, meshes }: Gltf): void {
  if (meshes.every(({ primitives }) => primitives.length)) return;
  for (const node of nodes) {
    if (meshes[node.mesh ?? -1]?.primitives.length === 0)
      Object.assign(node, { mesh: undefined, skin: undefined, weights: undefined });
  }
}

const TRACK_TYPES = new Map([
  ['translation', 'VEC3'],
  ['rotation', 'VEC4'],
  ['scale', 'VEC3'],
  ['weights', 'SCALAR'],
]);

function checkChannels({ animations }: Gltf): void {
  animations.forEach((animation, index) => {
    animation.samplers ??= [];
    (animation.channels ??= []).forEach(({ sampler, target }) => {
      const { input, output } = (isCount(sampler) && animation.samplers[sampler]) || {};
      if (input === undefined || output === undefined || !target?.path)
        fail(`animation ${index} has a channel without a sampler or target`);
    });
  });
}

function checkMotion(json: Gltf): void {
  const { skins, accessors } = json;
  skins.forEach(({ joints, inverseBindMatrices }, index) => {
    if (!joints?.length) fail(`skin ${index} has no joints`);
    const matrices = accessors[inverseBindMatrices ?? -1];
    if (matrices && (matrices.type !== 'MAT4' || matrices.count < joints.length))
      fail(`skin ${index} has too few inverse bind matrices`);
  });
  for (const { clip, sampler, path } of nodeTracks(json)) {
    const [times, values] = [accessors[sampler.input], accessors[sampler.output]];
    if (times.type !== 'SCALAR' || values.type !== (TRACK_TYPES.get(path) ?? values.type))
      fail(`animation ${clip} has ${path} keys of the wrong type`);
  }
}

function checkIndices(json: Gltf): void {
  visitReferences(json, (index, { owner, path, target }) => {
    const { length } = listOf(json, target);
    if (!isCount(index) || index >= length)
      fail(
        `the index ${JSON.stringify(index)} in ${owner}/${path.join('/')} is out of range: there are ${length} ${target}`,
      );
  });
}

/** Checks all that later code takes on trust about the JSON, so that a bad file fails here, with its cause. */
export function checkJson(parsed: unknown): Gltf {
  checkVersion(parsed);
  const extensions = checkShape(parsed);
  settleCollections(parsed);
  const json = parsed as unknown as Gltf;
  // Exporters forget to declare extensions.
  const used = new Set([...(json.extensionsUsed ?? []), ...(json.extensionsRequired ?? []), ...extensions]);
  used.forEach((name) => checkName(name, 'extension'));
  if (used.size) json.extensionsUsed = [...used];
  if (!json.scenes.length) delete json.scene;
  attachShaderSettings(json);
  checkChannels(json);
  checkIndices(json);
  json.accessors.forEach(({ count, type, componentType }, index) => {
    if (
      !isCount(count) ||
      typeof type !== 'string' ||
      typeof TYPE_SIZES[type] !== 'number' ||
      !isCount(componentType) ||
      !ARRAY_TYPES[componentType]
    ) {
      fail(`accessor ${index} has no valid count or type`);
    }
  });
  checkNodes(json);
  checkMeshes(json);
  detachEmptyMeshes(json);
  checkMotion(json);
  return json;
}
