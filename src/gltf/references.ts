import { FORMAT_EXTENSIONS } from './images';
import { INSTANCE_FEATURES, MESH_FEATURES, METADATA } from './metadata';
import {
  type Collection,
  COLLECTIONS,
  DRACO,
  type Gltf,
  INSTANCING,
  type JsonObject,
  MESHOPT_EXTENSIONS,
  VARIANTS,
} from './model';
import { TEXTURE_PATHS } from './slots';

/** Lists that extensions keep at the top level, and that other parts of the file index into. */
export const EXTENSION_LISTS = {
  lights: ['KHR_lights_punctual', 'lights'],
  variants: [VARIANTS, 'variants'],
  packets: ['KHR_xmp_json_ld', 'packets'],
  legacyPackets: ['KHR_xmp', 'packets'],
  propertyTables: [METADATA, 'propertyTables'],
  propertyTextures: [METADATA, 'propertyTextures'],
  propertyAttributes: [METADATA, 'propertyAttributes'],
} as const;
export type Target = Collection | keyof typeof EXTENSION_LISTS;

/**
 * What a reference asks of Combine, besides renumbering:
 * - `frame`: the node may be moved or hidden at run time, so nothing is baked across it;
 * - `solo`: the node is addressed as a whole, so its primitives merge only with each other;
 * - `fixed`: the item stays exactly as it is.
 */
export type Constraint = 'frame' | 'solo' | 'fixed';

export interface Row {
  /** The collection whose items hold the reference, or the file's root. */
  owner: Collection | 'root';
  /** `*` is every item or value. */
  path: string[];
  target: Target;
  constraint?: Constraint;
  extension?: string;
}

const row = (owner: Row['owner'], path: string, target: Target, constraint?: Constraint): Row => {
  const steps = path.split('/');
  const at = steps.lastIndexOf('extensions');
  return { owner, path: steps, target, constraint, extension: at < 0 ? undefined : steps[at + 1] };
};

export const XMP = ['KHR_xmp_json_ld', 'KHR_xmp'];
const XMP_OWNERS = ['scenes', 'nodes', 'meshes', 'materials', 'images', 'animations'] as const;

/** Everywhere that glTF and each known extension hold an index. Checks, renumbering and clean-up read only this. */
export const REFERENCES: Row[] = [
  row('root', 'scene', 'scenes'),
  row('scenes', 'nodes/*', 'nodes'),
  row('nodes', 'children/*', 'nodes'),
  row('nodes', 'mesh', 'meshes'),
  row('nodes', 'skin', 'skins'),
  row('nodes', 'camera', 'cameras'),
  row('skins', 'joints/*', 'nodes'),
  row('skins', 'skeleton', 'nodes'),
  row('skins', 'inverseBindMatrices', 'accessors'),
  row('animations', 'channels/*/target/node', 'nodes'),
  row('animations', 'samplers/*/input', 'accessors'),
  row('animations', 'samplers/*/output', 'accessors'),
  row('meshes', 'primitives/*/attributes/*', 'accessors'),
  row('meshes', 'primitives/*/targets/*/*', 'accessors'),
  row('meshes', 'primitives/*/indices', 'accessors'),
  row('meshes', 'primitives/*/material', 'materials'),
  ...TEXTURE_PATHS.map((path) => row('materials', `${path}/index`, 'textures')),
  row('textures', 'source', 'images'),
  row('textures', 'sampler', 'samplers'),
  row('images', 'bufferView', 'bufferViews'),
  row('accessors', 'bufferView', 'bufferViews'),
  row('accessors', 'sparse/indices/bufferView', 'bufferViews'),
  row('accessors', 'sparse/values/bufferView', 'bufferViews'),
  row('bufferViews', 'buffer', 'buffers'),

  ...Object.values(FORMAT_EXTENSIONS).map((name) => row('textures', `extensions/${name}/source`, 'images')),
  ...MESHOPT_EXTENSIONS.map((name) => row('bufferViews', `extensions/${name}/buffer`, 'buffers')),
  row('meshes', `primitives/*/extensions/${DRACO}/bufferView`, 'bufferViews'),
  row('meshes', `primitives/*/extensions/${VARIANTS}/mappings/*/material`, 'materials'),
  row('meshes', `primitives/*/extensions/${VARIANTS}/mappings/*/variants/*`, 'variants'),
  row('nodes', `extensions/${INSTANCING}/attributes/*`, 'accessors'),
  row('nodes', 'extensions/KHR_lights_punctual/light', 'lights'),
  row('nodes', 'extensions/MSFT_lod/ids/*', 'nodes', 'fixed'),
  row('materials', 'extensions/MSFT_lod/ids/*', 'materials', 'fixed'),
  row('root', 'asset/extensions/KHR_xmp_json_ld/packet', 'packets'),
  row('root', 'asset/extensions/KHR_xmp/packet', 'legacyPackets'),
  ...XMP_OWNERS.flatMap((owner) => [
    row(owner, 'extensions/KHR_xmp_json_ld/packet', 'packets'),
    row(owner, 'extensions/KHR_xmp/packet', 'legacyPackets'),
  ]),

  ...['values', 'arrayOffsets', 'stringOffsets'].map((key) =>
    row('root', `extensions/${METADATA}/propertyTables/*/properties/*/${key}`, 'bufferViews'),
  ),
  row('root', `extensions/${METADATA}/propertyTextures/*/properties/*/index`, 'textures'),
  row('meshes', `primitives/*/extensions/${METADATA}/propertyTextures/*`, 'propertyTextures'),
  row('meshes', `primitives/*/extensions/${METADATA}/propertyAttributes/*`, 'propertyAttributes'),
  row('meshes', `primitives/*/extensions/${MESH_FEATURES}/featureIds/*/propertyTable`, 'propertyTables'),
  row('meshes', `primitives/*/extensions/${MESH_FEATURES}/featureIds/*/texture/index`, 'textures'),
  row('nodes', `extensions/${INSTANCE_FEATURES}/featureIds/*/propertyTable`, 'propertyTables'),

  row('root', 'extensions/VRM/meta/texture', 'textures'),
  row('root', 'extensions/VRM/humanoid/humanBones/*/node', 'nodes', 'frame'),
  row('root', 'extensions/VRM/firstPerson/firstPersonBone', 'nodes', 'frame'),
  row('root', 'extensions/VRM/firstPerson/meshAnnotations/*/mesh', 'meshes'),
  row('root', 'extensions/VRM/blendShapeMaster/blendShapeGroups/*/binds/*/mesh', 'meshes'),
  row('root', 'extensions/VRM/secondaryAnimation/boneGroups/*/bones/*', 'nodes', 'fixed'),
  row('root', 'extensions/VRM/secondaryAnimation/boneGroups/*/center', 'nodes', 'frame'),
  row('root', 'extensions/VRM/secondaryAnimation/colliderGroups/*/node', 'nodes', 'frame'),
  row('materials', 'extensions/VRM/textureProperties/*/index', 'textures'),
  row('root', 'extensions/VRMC_vrm/meta/thumbnailImage', 'images'),
  row('root', 'extensions/VRMC_vrm/humanoid/humanBones/*/node', 'nodes', 'frame'),
  row('root', 'extensions/VRMC_vrm/firstPerson/meshAnnotations/*/node', 'nodes'),
  row('root', 'extensions/VRMC_vrm/expressions/*/*/morphTargetBinds/*/node', 'nodes'),
  row('root', 'extensions/VRMC_vrm/expressions/*/*/materialColorBinds/*/material', 'materials', 'fixed'),
  row('root', 'extensions/VRMC_vrm/expressions/*/*/textureTransformBinds/*/material', 'materials', 'fixed'),
  row('root', 'extensions/VRMC_springBone/colliders/*/node', 'nodes', 'frame'),
  row('root', 'extensions/VRMC_springBone/springs/*/joints/*/node', 'nodes', 'frame'),
  row('root', 'extensions/VRMC_springBone/springs/*/center', 'nodes', 'frame'),
  row('nodes', 'extensions/VRMC_node_constraint/constraint/*/source', 'nodes', 'frame'),
];

/** Known extensions that hold no index. */
const WITHOUT_INDICES = [
  'CESIUM_RTC',
  'KHR_materials_dispersion',
  'KHR_materials_emissive_strength',
  'KHR_materials_ior',
  'KHR_materials_unlit',
  'KHR_mesh_quantization',
  'KHR_node_visibility',
  'KHR_texture_transform',
  'VRMC_materials_hdr_emissiveMultiplier',
];

export const KNOWN_EXTENSIONS = new Set([
  ...REFERENCES.flatMap(({ extension }) => extension ?? []),
  ...WITHOUT_INDICES,
  'KHR_animation_pointer',
]);

export function listOf(json: Gltf, target: Target): unknown[] {
  if (!(target in EXTENSION_LISTS)) return json[target as Collection];
  const [extension, key] = EXTENSION_LISTS[target as keyof typeof EXTENSION_LISTS];
  return ((json.extensions?.[extension] as JsonObject | undefined)?.[key] as unknown[] | undefined) ?? [];
}

/** Returns the reference's new value, or nothing to leave it. */
export type Visitor = (index: number, row: Row) => number | void;

function visitKey(holder: JsonObject, key: string | number, row: Row, depth: number, visit: Visitor): void {
  const value = holder[key];
  if (value === undefined) return;
  if (depth < row.path.length) return walk(value, row, depth, visit);
  // VRM 0.x writes -1 for "none".
  if (value === -1 && row.extension === 'VRM') return;
  const replacement = visit(value as number, row);
  if (replacement !== undefined) holder[key] = replacement;
}

function walk(holder: unknown, row: Row, depth: number, visit: Visitor): void {
  if (typeof holder !== 'object' || holder === null) return;
  const step = row.path[depth];
  if (step !== '*') visitKey(holder as JsonObject, step, row, depth + 1, visit);
  else if (Array.isArray(holder))
    for (let i = 0; i < holder.length; i++) visitKey(holder as unknown as JsonObject, i, row, depth + 1, visit);
  else for (const key in holder) visitKey(holder as JsonObject, key, row, depth + 1, visit);
}

const POINTER_PATH = ['channels', '*', 'target', 'extensions', 'KHR_animation_pointer', 'pointer'];
const POINTER = new RegExp(`^(/(${COLLECTIONS.join('|')})/|/extensions/KHR_lights_punctual/lights/)(\\d+)(/.*)$`);

function pointerConstraint(target: Target, property: string): Constraint | undefined {
  if (target !== 'nodes' || property.startsWith('/extras')) return 'fixed';
  // Pointers to the whole of a node's translation, rotation or scale are ordinary tracks.
  if (/^\/(translation|rotation|scale)$/.test(property)) return undefined;
  return property.startsWith('/weights') ? 'solo' : 'frame';
}

/** KHR_animation_pointer keeps its indices inside text. */
function visitPointers(animation: Gltf['animations'][number], visit: Visitor): void {
  for (const { target } of animation.channels) {
    const extension = target.extensions?.KHR_animation_pointer as { pointer: string } | undefined;
    const match = extension && POINTER.exec(extension.pointer);
    if (!match) continue;
    const [, prefix, collection = 'lights', index, property] = match;
    const constraint = pointerConstraint(collection as Target, property);
    const replacement = visit(Number(index), {
      owner: 'animations',
      path: POINTER_PATH,
      target: collection as Target,
      constraint,
      extension: POINTER_PATH[4],
    });
    if (replacement !== undefined) extension.pointer = prefix + replacement + property;
  }
}

export type ReferenceWalker = (owner: Row['owner'], item: unknown, visit: Visitor) => void;

/** Returns a function that visits the references of one item. Only rows that this file can have are walked. */
export function referenceWalker(json: Gltf): ReferenceWalker {
  const used = new Set(json.extensionsUsed);
  const rowsByOwner = new Map<string, Row[]>();
  for (const row of REFERENCES) {
    if (!row.extension || used.has(row.extension))
      rowsByOwner.set(row.owner, [...(rowsByOwner.get(row.owner) ?? []), row]);
  }
  return (owner, item, visit) => {
    for (const row of rowsByOwner.get(owner) ?? []) walk(item, row, 0, visit);
    if (owner === 'animations' && used.has(POINTER_PATH[4])) visitPointers(item as Gltf['animations'][number], visit);
  };
}

/** Visits every reference in the file, or those of the wanted rows. */
export function visitReferences(json: Gltf, visit: Visitor, wanted?: (row: Row) => boolean): void {
  const used = new Set(json.extensionsUsed);
  // Row by row, since most rows name a property that few items have.
  for (const row of REFERENCES) {
    if ((wanted && !wanted(row)) || (row.extension && !used.has(row.extension))) continue;
    const items = (row.owner === 'root' ? [json] : json[row.owner]) as unknown as JsonObject[];
    const [first] = row.path;
    for (let i = 0; i < items.length; i++) if (items[i][first] !== undefined) visitKey(items[i], first, row, 1, visit);
  }
  for (const animation of used.has(POINTER_PATH[4]) ? json.animations : []) {
    visitPointers(animation, (index, row) => (!wanted || wanted(row) ? visit(index, row) : undefined));
  }
}

/** An extension's top-level list, which is added where the file has none. */
export function openList(json: Gltf, target: keyof typeof EXTENSION_LISTS): object[] {
  const [extension, key] = EXTENSION_LISTS[target];
  return ((((json.extensions ??= {})[extension] ??= {}) as JsonObject)[key] ??= []) as object[];
}
