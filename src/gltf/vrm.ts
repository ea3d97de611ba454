// An avatar's own data, read alike from VRM 0.x (the extension VRM) and 1.0 (VRMC_vrm).
import { groupBy } from '../util/collections';
import { valueAt } from './materials';
import { type Gltf, isAvatar, isCount, type JsonObject, objectsAt } from './model';

export const isLegacyAvatar = ({ extensions }: Gltf): boolean => !!extensions?.VRM;

/** The node of each humanoid bone. */
export function humanBonesOf({ extensions }: Gltf): Map<string, number> {
  const legacy = objectsAt(extensions, 'VRM/humanoid/humanBones/*').map((item) => [item.bone, item] as const);
  const current = objectsAt(extensions, 'VRMC_vrm/humanoid/humanBones').flatMap((bones) => Object.entries(bones));
  const nodes = [...legacy, ...current].map(([name, item]) => [String(name), valueAt(item, 'node')] as const);
  return new Map(nodes.filter((pair): pair is [string, number] => isCount(pair[1])));
}

/** Where each version keeps its links to meshes. 0.x names a mesh, and 1.0 the node that shows it. */
export function dialectOf(json: Gltf): typeof LEGACY {
  return isLegacyAvatar(json) ? LEGACY : CURRENT;
}

const LEGACY = {
  expressions: 'VRM/blendShapeMaster/blendShapeGroups/*',
  binds: 'binds',
  firstPerson: 'VRM/firstPerson',
  flag: 'firstPersonFlag',
  address: 'mesh',
};
const CURRENT = {
  expressions: 'VRMC_vrm/expressions/*/*',
  binds: 'morphTargetBinds',
  firstPerson: 'VRMC_vrm/firstPerson',
  flag: 'type',
  address: 'node',
};

/** What an avatar says of one mesh: that an expression drives one of its morph targets, or who sees it. */
export interface MeshLink {
  /** The list that it is in, and that list's place among its kind. */
  readonly list: JsonObject[];
  readonly listIndex: number;
  readonly data: JsonObject;
  readonly node: number;
}

export interface MeshLinks {
  /** By node. */
  readonly binds: Map<number, MeshLink[]>;
  readonly annotations: Map<number, MeshLink[]>;
}

export function readMeshLinks(json: Gltf): MeshLinks {
  const { expressions, binds, firstPerson, address } = dialectOf(json);
  const shown = isAvatar(json) ? [...json.nodes.keys()].filter((node) => json.nodes[node].mesh !== undefined) : [];
  const nodesAt = groupBy(shown, (node): unknown => (address === 'mesh' ? json.nodes[node].mesh : node));
  const linksIn = (owners: string, key: string): Map<number, MeshLink[]> => {
    const links = objectsAt(json.extensions, owners).flatMap((owner, listIndex) =>
      objectsAt(Array.isArray(owner[key]) && owner[key], '*').flatMap((data) =>
        (nodesAt.get(data[address]) ?? []).map((node) => ({ list: owner[key] as JsonObject[], listIndex, data, node })),
      ),
    );
    return groupBy(links, ({ node }) => node);
  };
  return { binds: linksIn(expressions, binds), annotations: linksIn(firstPerson, 'meshAnnotations') };
}

/** Whether the wearer sees a node's mesh, others do, or both. */
export function firstPersonFlagOf(json: Gltf, { annotations }: MeshLinks, node: number): string {
  return String(annotations.get(node)?.[0].data[dialectOf(json).flag] ?? 'auto').toLowerCase();
}

/** Equal for morph targets that every expression drives alike. */
export function expressionKey({ binds }: MeshLinks, node: number, target: number): string {
  const own = binds.get(node)?.filter(({ data }) => data.index === target) ?? [];
  return own.map(({ listIndex, data }) => ` ${listIndex}: ${data.weight}`).join('');
}

/** 0.x expressions name the materials that they change. */
export function materialValuesOf({ extensions }: Pick<Gltf, 'extensions'>): JsonObject[] {
  return objectsAt(extensions, `${LEGACY.expressions}/materialValues/*`);
}
