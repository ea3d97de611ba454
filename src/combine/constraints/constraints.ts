import {
  cannotKeep,
  type ExtensionUse,
  type FixedIndices,
  fixedIndicesOf,
  indicesIn,
  unknownExtensions,
} from '../../gltf/extensions';
import { accessorsOf } from '../../gltf/geometry';
import { imagesOfTexture } from '../../gltf/images';
import { texturesOf } from '../../gltf/materials';
import { findUnmergeableMetadata } from '../../gltf/metadata';
import {
  type Collection,
  COLLECTIONS,
  type Gltf,
  INSTANCING,
  isAvatar,
  type JsonObject,
  type Model,
  type Node,
} from '../../gltf/model';
import { hasMaterialHint, hasNodeHint } from '../../gltf/name-hints';
import { KNOWN_EXTENSIONS, type Visitor, visitReferences, XMP } from '../../gltf/references';
import { MTOON } from '../../gltf/slots';
import { materialValuesOf } from '../../gltf/vrm';
import { shaderSettingsOf } from '../../gltf/vrm-materials';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import { takesOf } from '../../report/targets';
import type { Scene } from '../../scene/draws';
import { cached } from '../../util/collections';
import { nameMatcher } from '../globs';
import type { CombineOptions, Selection } from '../options';
import { confineSharedTrees, keepSubtrees, pinSubtrees, separateMembers } from './subtrees';

/** Everything that limits Combine's freedom, each with the reason that the user will read. */
export interface Constraints {
  /** Nodes whose meshes stay exactly as they are. */
  pinned: Map<number, Reason>;
  /** Nodes whose primitives merge only with each other. */
  solo: Map<number, Reason>;
  /** Nodes that something may move or hide at run time. What is below them merges under them. */
  frames: Map<number, Reason>;
  /** For the nodes whose meshes merge only under Godot's hint in their names: that hint. */
  hints: Map<number, string>;
  /** Materials that stay as they are. Meshes that share one still merge. */
  materials: Map<number, Reason>;
  fixed: FixedIndices;
}

type Guarded = Record<Collection, Map<number, Reason>>;

/** Why the meaning of an unknown extension cannot be assured, where that is so. */
function findThreat({ name, holder, owner }: ExtensionUse, { compression }: CombineOptions): string | undefined {
  if (owner === 'buffers' || owner === 'bufferViews' || /"buffer":\d/.test(JSON.stringify(holder.extensions[name]))) {
    return 'it depends on the layout of the binary data, which Combine rewrites';
  }
  const isRewritten =
    compression !== 'source' && (owner === 'accessors' || (owner === 'meshes' && compression !== 'none'));
  return isRewritten ? `it describes geometry that --compression ${compression} rewrites` : undefined;
}

const CARRIERS: Partial<Record<Collection, string>> = {
  nodes: 'node',
  meshes: 'mesh',
  materials: 'material',
  skins: 'skin',
  textures: 'texture',
  images: 'texture',
};
const MAY_BE_MEANT = ['nodes', 'animations', 'meshes', 'skins', 'materials', 'textures', 'images'] as const;

/** Guards whatever carries an unknown extension, and whatever its data could refer to. */
function guardUnknown(model: Model, uses: ExtensionUse[], options: CombineOptions, guarded: Guarded): void {
  const placed = new Set(uses.map(({ name }) => name));
  const unplaced = model.json.extensionsRequired?.find(
    (name) => !KNOWN_EXTENSIONS.has(name) && !placed.has(name) && !name.startsWith('VRMC_'),
  );
  if (unplaced)
    throw cannotKeep(model, unplaced, 'the file requires it as a whole, so it may change what any data means');
  for (const use of uses) {
    const { name, owner, item } = use;
    const threat = findThreat(use, options);
    if (threat) throw cannotKeep(model, name, threat);
    if (owner !== 'root')
      guarded[owner].set(
        item,
        REASONS.extension(name, `is on its ${CARRIERS[owner] ?? 'data'}, and is not one that Combine knows`),
      );
    const { any, textures } = indicesIn(use);
    const reason = REASONS.extension(name, 'may refer to it, and is not one that Combine knows');
    for (const collection of MAY_BE_MEANT) for (const index of any) cached(guarded[collection], index, () => reason);
    for (const index of textures) cached(guarded.textures, index, () => reason);
  }
}

/** These hide, move or describe a node with all that is below it. */
const SUBTREE_EXTENSIONS = ['KHR_node_visibility', 'VRMC_node_constraint', ...XMP];

function carried({ extensions }: { extensions?: JsonObject }, names: string[]): string | undefined {
  return extensions && names.find((name) => extensions[name]);
}

function keepMaterials(
  json: Gltf,
  guarded: Guarded,
  options: CombineOptions,
  materials: Constraints['materials'],
): void {
  json.images.forEach((image, index) => {
    const metadata = carried(image, XMP);
    if (metadata) guarded.images.set(index, REASONS.extension(metadata, 'describes its texture'));
  });
  const isKept = nameMatcher(options.keepMaterial);
  const readsHints = takesOf(options.target, isAvatar(json)).materialHints;
  const driven = new Set<unknown>(materialValuesOf(json).flatMap(({ materialName }) => materialName ?? []));
  const guardsTextures = guarded.textures.size + guarded.images.size + guarded.samplers.size > 0;
  json.materials.forEach((material, index) => {
    const reasons = [guarded.materials.get(index)];
    for (const { info } of guardsTextures ? texturesOf(material) : []) {
      reasons.push(guarded.textures.get(info.index), guarded.samplers.get(json.textures[info.index].sampler ?? -1));
      reasons.push(...imagesOfTexture(json, info.index).map((image) => guarded.images.get(image)));
    }
    if (isKept(material.name))
      reasons.push({ code: 'kept-material', message: `The material "${material.name}" is kept by name.` });
    if (readsHints && hasMaterialHint(material.name))
      reasons.push({ code: 'engine-name', message: `Godot reads the name of its material, "${material.name}".` });
    if (driven.has(material.name) || driven.has(shaderSettingsOf(material)?.name))
      reasons.push(REASONS.extension('VRM', 'has an expression that changes its material'));
    // Outside an avatar, the target might use what MToon ignores, such as vertex colours.
    const own = carried(material, isAvatar(json) ? ['MSFT_lod'] : ['MSFT_lod', MTOON]);
    if (own) reasons.push(REASONS.extension(own, 'is on its material'));
    const reason = reasons.find(Boolean);
    if (reason) materials.set(index, reason);
  });
}

/** Why a node's mesh must stay as it is, from what the mesh and its parts carry. */
function meshConstraint(json: Gltf, node: Node, guarded: Guarded, keepsHint: boolean): Reason | undefined {
  const mesh = json.meshes[node.mesh!];
  if (!keepsHint && hasNodeHint(mesh.name))
    return { code: 'engine-name', message: `Engines read the name of its mesh, "${mesh.name}".` };
  const own = guarded.meshes.get(node.mesh!) ?? guarded.skins.get(node.skin ?? -1);
  if (own) return own;
  const [extension] = Object.keys(mesh.extensions ?? {});
  if (extension) return REASONS.extension(extension, 'describes this mesh');
  const described = mesh.primitives.map(findUnmergeableMetadata).find(Boolean);
  if (described) return REASONS.extension(described, 'finds its data by a texture or by the order of its vertices');
  const accessors = guarded.accessors.size ? mesh.primitives.flatMap(accessorsOf) : [];
  return accessors.map((accessor) => guarded.accessors.get(accessor)).find(Boolean);
}

export function findConstraints(
  model: Model,
  scene: Scene,
  options: CombineOptions,
  selection: Selection,
): Constraints {
  const { json } = model;
  const guarded = Object.fromEntries(COLLECTIONS.map((name) => [name, new Map()])) as Guarded;
  const unknown = unknownExtensions(json);
  const constraints: Constraints = {
    pinned: new Map(),
    solo: new Map(),
    frames: new Map(),
    hints: new Map(),
    materials: new Map(),
    fixed: fixedIndicesOf(unknown),
  };
  guardUnknown(model, unknown, options, guarded);
  const subtrees = new Map<number, Reason>();
  const constrain: Visitor = (index, { target, constraint, extension }) => {
    const forNodes = { fixed: subtrees, frame: constraints.frames, solo: constraints.solo };
    (target === 'nodes' ? forNodes[constraint!] : guarded[target as Collection])?.set(
      index,
      REASONS.extension(extension!, 'refers to it'),
    );
  };
  visitReferences(json, constrain, ({ constraint }) => constraint !== undefined);
  // Merging morphed meshes would renumber the clip's channels and samplers.
  for (const { clip, node, path } of guarded.animations.size ? scene.tracks : []) {
    if (path === 'weights' && guarded.animations.has(clip)) constraints.solo.set(node, guarded.animations.get(clip)!);
  }
  keepMaterials(json, guarded, options, constraints.materials);
  pinSubtrees(model, scene, options, selection, constraints);
  separateMembers(model, constraints);
  keepSubtrees(model, scene, options, selection, constraints);
  confineSharedTrees(json, scene, constraints);
  for (const index of scene.order) {
    const node = json.nodes[index];
    // A spring or a level of detail takes in everything below the node that it names.
    if (subtrees.has(scene.parents[index])) subtrees.set(index, subtrees.get(scene.parents[index])!);
    const own = subtrees.get(index) ?? guarded.nodes.get(index);
    const control = carried(node, SUBTREE_EXTENSIONS);
    if (own || control) constraints.frames.set(index, own ?? REASONS.extension(control!, 'applies to it'));
    if (node.mesh === undefined) continue;
    const keepsHint =
      constraints.hints.has(index) || ['kept', 'engine-name'].includes(constraints.solo.get(index)?.code ?? '');
    const pin = constraints.pinned.get(index) ?? own ?? meshConstraint(json, node, guarded, keepsHint);
    if (pin) constraints.pinned.set(index, pin);
    // A merged skinned mesh goes beside its first part, which would take it out from under this node.
    if (control && node.skin !== undefined) constraints.solo.set(index, constraints.frames.get(index)!);
    if (node.extensions?.[INSTANCING] && !constraints.solo.has(index))
      constraints.solo.set(index, { code: 'instanced', message: 'It is already instanced on the GPU.' });
  }
  return constraints;
}
