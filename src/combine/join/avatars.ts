// Garments that come as VRM files join an avatar, and bring their springs, first-person flags and expression binds.
import { removeExtension } from '../../gltf/extensions';
import { setValueAt } from '../../gltf/materials';
import { type Matrix, transformPoint, transformVector } from '../../gltf/matrices';
import { type Gltf, isAvatar, isObject, type JsonObject, type Model, modelError, objectsAt } from '../../gltf/model';
import { dialectOf, isLegacyAvatar, materialValuesOf, readMeshLinks } from '../../gltf/vrm';
import { shaderSettingsOf } from '../../gltf/vrm-materials';
import { sortBy, sum, unique } from '../../util/collections';

/** The one whose humanoid, licence and expressions lead comes first: it drives most blend shapes, or was given first. */
export function listAvatars(models: Model[]): Model[] {
  const bindCount = ({ json }: Model): number => sum(readMeshLinks(json).binds.values(), ({ length }) => length);
  const avatars = sortBy(
    models.filter(({ json }) => isAvatar(json)),
    (model) => -bindCount(model),
  );
  const other = avatars.find(({ json }) => isLegacyAvatar(json) !== isLegacyAvatar(avatars[0].json));
  if (!other) return avatars;
  const [own, theirs] = isLegacyAvatar(other.json) ? ['0.x', '1.0'] : ['1.0', '0.x'];
  const cause = 'whose materials, springs and terms mean other things. Export both in one version';
  throw modelError(other, `it is VRM ${own}, and ${avatars[0].name} is VRM ${theirs}, ${cause}.`);
}

/** A 0.x expression would change every material of a name, so a file's own get another where the avatar has it too. */
export function keepMaterialsApart(whole: Gltf, { json, name: file }: Model): void {
  const values = materialValuesOf(json);
  const driven = new Set([...values, ...materialValuesOf(whole)].map(({ materialName }) => materialName));
  const taken = new Set(whole.materials.map(({ name }) => name));
  const isDisputed = (name: unknown): boolean => driven.has(name) && taken.has(name as string);
  const renamed = (name: unknown): string => `${name} (${file})`;
  for (const material of json.materials.filter(({ name }) => isDisputed(name))) {
    material.name = renamed(material.name);
    delete shaderSettingsOf(material)?.name;
  }
  for (const value of values) if (isDisputed(value.materialName)) value.materialName = renamed(value.materialName);
}

/** Returns how long the list was. */
function appendAt(holder: JsonObject, path: string, items: JsonObject[]): number {
  const own = objectsAt(holder, `${path}/*`);
  if (items.length) setValueAt(holder, path, [...own, ...items]);
  return own.length;
}

/** Lists that index into the one before them, and the property that does. */
const SPRING_LISTS = [
  [['VRM/secondaryAnimation/colliderGroups'], ['VRM/secondaryAnimation/boneGroups', 'colliderGroups']],
  [
    ['VRMC_springBone/colliders'],
    ['VRMC_springBone/colliderGroups', 'colliders'],
    ['VRMC_springBone/springs', 'colliderGroups'],
  ],
];

function appendSprings(whole: JsonObject, part: JsonObject): void {
  if (part.VRMC_springBone) whole.VRMC_springBone ??= { specVersion: '1.0' };
  for (const lists of SPRING_LISTS) {
    let offset = 0;
    for (const [path, key] of lists) {
      const items = objectsAt(part, `${path}/*`);
      for (const item of items) if (Array.isArray(item[key])) item[key] = item[key].map((index) => index + offset);
      offset = appendAt(whole, path, items);
    }
  }
}

const BIND_LISTS = ['binds', 'materialValues', 'morphTargetBinds', 'materialColorBinds', 'textureTransformBinds'];

/** A garment's part in an expression joins the avatar's expression of that name. */
function appendExpressions(whole: JsonObject, part: JsonObject): void {
  const join = (expression: JsonObject, own: JsonObject | undefined, add: () => void): void => {
    if (own) for (const list of BIND_LISTS) appendAt(own, list, objectsAt(expression, `${list}/*`));
    else if (BIND_LISTS.some((list) => objectsAt(expression, `${list}/*`).length)) add();
  };
  const groups = 'VRM/blendShapeMaster/blendShapeGroups';
  const nameOf = ({ presetName = 'unknown', name }: JsonObject): unknown =>
    presetName === 'unknown' ? name : presetName;
  for (const group of objectsAt(part, `${groups}/*`)) {
    const own = objectsAt(whole, `${groups}/*`).find((other) => nameOf(other) === nameOf(group));
    join(group, own, () => appendAt(whole, groups, [group]));
  }
  for (const path of ['VRMC_vrm/expressions/preset', 'VRMC_vrm/expressions/custom']) {
    for (const [name, expression] of objectsAt(part, path).flatMap((named) => Object.entries(named))) {
      const named = new Map(Object.entries(objectsAt(whole, path)[0] ?? {}));
      const add = (): void => setValueAt(whole, path, Object.fromEntries(named.set(name, expression)));
      join(expression as JsonObject, named.get(name) as JsonObject | undefined, add);
    }
  }
}

/** The shapes of a file's spring colliders, each with the node that it is on. */
export function collidersOf({ extensions }: Gltf): Collider[] {
  const within = (path: string, shapes: string[]): Collider[] =>
    objectsAt(extensions, path).flatMap((holder) =>
      shapes.flatMap((own) => objectsAt(holder, own)).map((shape) => ({ node: holder.node as number, shape })),
    );
  return [
    ...within('VRM/secondaryAnimation/colliderGroups/*', ['colliders/*']),
    ...within('VRMC_springBone/colliders/*', ['shape/*', 'extensions/*/shape/*']),
  ];
}

export interface Collider {
  node: number;
  shape: JsonObject;
}

/** Keeps a collider in its place on a bone whose axes change. */
export function moveCollider({ shape }: Collider, change: Matrix): void {
  for (const [key, value] of Object.entries(shape)) {
    if (Array.isArray(value)) shape[key] = (key === 'normal' ? transformVector : transformPoint)(change, value);
    else if (key === 'offset' && isObject(value)) {
      // 0.x has Unity's Z axis here.
      const [x, y, z] = transformPoint(change, [value.x, value.y, -value.z!] as number[]);
      shape.offset = { x, y, z: -z };
    }
  }
}

/** Moves a garment's avatar data, already renumbered, to the avatar. The rest of it is dropped. */
export function appendAvatar(whole: Gltf, part: Gltf): void {
  const [own, theirs] = [whole.extensions!, part.extensions!];
  const annotations = `${dialectOf(whole).firstPerson}/meshAnnotations`;
  appendAt(own, annotations, objectsAt(theirs, `${annotations}/*`));
  appendSprings(own, theirs);
  appendExpressions(own, theirs);
  for (const name of ['VRM', 'VRMC_vrm', 'VRMC_springBone']) removeExtension(part, name);
}

/** Drops the items of a list that the next list does not index. */
function dropUnused(extensions: JsonObject, path: string, [userPath, key]: string[]): void {
  const users = objectsAt(extensions, `${userPath}/*`).filter((user) => Array.isArray(user[key]));
  const items = objectsAt(extensions, `${path}/*`);
  const used = unique(users.flatMap((user) => user[key] as number[]))
    .filter((index) => items[index])
    .sort((a, b) => a - b);
  if (!used.length) return;
  for (const user of users)
    user[key] = (user[key] as number[]).flatMap((index) => (items[index] ? used.indexOf(index) : []));
  setValueAt(
    extensions,
    path,
    used.map((index) => items[index]),
  );
}

/** A garment may repeat the avatar's own springs, and a bone can be in only one. Their colliders go with them. */
export function dropRepeatedSprings({ extensions = {} }: Gltf): void {
  const taken = new Set<unknown>();
  const take = (node: unknown): boolean => taken.size < taken.add(node).size;
  for (const holder of objectsAt(extensions, 'VRM/secondaryAnimation')) {
    const groups = objectsAt(holder, 'boneGroups/*').map((group) => ({
      ...group,
      bones: [group.bones ?? []].flat().filter(take),
    }));
    holder.boneGroups = groups.filter(({ bones }) => bones.length);
  }
  for (const holder of objectsAt(extensions, 'VRMC_springBone').filter(({ springs }) => springs)) {
    const isNew = (spring: JsonObject): boolean => objectsAt(spring, 'joints/*').every(({ node }) => take(node));
    holder.springs = objectsAt(holder, 'springs/*').filter(isNew);
  }
  for (const lists of SPRING_LISTS)
    for (let user = lists.length - 1; user > 0; user--) dropUnused(extensions, lists[user - 1][0], lists[user]);
}
