// Puts models side by side in one, so that one plan gives them one atlas. Each is taken out again afterwards.
import { formatOf, isCoreFormat } from '../../gltf/accessors';
import { findExtensions, removeExtension } from '../../gltf/extensions';
import { extractor, type Share } from '../../gltf/extract';
import { parentsOf, sceneRoots, uniteRoots } from '../../gltf/hierarchy';
import { METADATA } from '../../gltf/metadata';
import { type Gltf, isAvatar, type Model, modelError, type Node, QUANTIZATION } from '../../gltf/model';
import { hasMaterialHint } from '../../gltf/name-hints';
import { findUnused, prune } from '../../gltf/prune';
import { EXTENSION_LISTS, XMP } from '../../gltf/references';
import { ExtensionError } from '../../util/errors';
import { nameMatcher } from '../globs';
import { type CombineOptions, patternsOf } from '../options';
import { concatenate, extensionWithIndices, readyToJoin, shareCopies } from './concatenate';

export interface Member {
  /** The node that holds its default scene. */
  readonly holder: Node;
  readonly share: Share;
}

export interface Pooled {
  readonly model: Model;
  readonly members: Member[];
}

/** These index into their own file from its top level, which a copy of part of the whole could not restore. */
function checkPoolable(model: Model): void {
  const { json } = model;
  const advice = 'so it cannot share an atlas with files that stay separate';
  if (isAvatar(json)) throw modelError(model, `it is a VRM avatar, ${advice}.`);
  const listed = [METADATA, ...XMP].find((name) => json.extensions?.[name]);
  const extension = listed ?? extensionWithIndices(model);
  if (!extension) return;
  throw new ExtensionError(
    `${model.name}: it has the extension ${extension}, ${advice}. Use --drop-extension ${extension} to go on without it.`,
    extension,
  );
}

/** Gives a model a node above its roots, and notes what is its own. */
function enter(model: Model): Member {
  const { json, name } = model;
  if (!json.scenes.length) json.scenes.push({ nodes: [] });
  const shown = json.scenes[json.scene ?? 0];
  const root = structuredClone({
    asset: json.asset,
    extras: json.extras,
    extensions: json.extensions,
    scene: json.scene,
  });
  for (const [extension] of Object.values(EXTENSION_LISTS)) removeExtension(root, extension);
  const scenes = json.scenes.map((scene) => (scene === shown ? { ...scene } : scene));
  const share = { name, root, scenes, animations: [...json.animations], unused: [...findUnused(json)] };

  const holder = { name: name.replace(/\.\w+$/, ''), children: shown.nodes };
  json.scenes[json.scene ?? 0] = { nodes: [json.nodes.push(holder) - 1] };
  return { holder, share };
}

export async function pool(models: Model[], { keepMaterial, alpha }: CombineOptions): Promise<Pooled> {
  models.forEach(checkPoolable);
  await readyToJoin(models);
  const members = models.map(enter);
  const { model, sources } = await concatenate(models);
  const { json } = model;
  json.scenes[json.scene ?? 0].nodes = models.flatMap((own) => sources.get(own)!.roots);

  // Equal materials become one, unless something tells them apart by name.
  const isNamed = nameMatcher(patternsOf({ keepMaterial, alpha }));
  shareCopies(model, (name) => isNamed(name) || hasMaterialHint(name));
  const keep = new Set(members.flatMap(({ share }) => share.unused));
  prune(model, { removedNodes: new Set(), keep, fixed: { any: [], textures: [] } });
  Object.assign(model, { members: sceneRoots(json).slice(), lost: [], notes: [], credits: [] });
  return { model, members };
}

/** Returns the function that takes a member's result out of the whole's. */
export function unpooler(whole: Model): (member: Member) => Model {
  const extract = extractor(whole);
  return ({ holder, share }) => {
    const scenes = share.scenes.with(share.root.scene ?? 0, {
      ...share.scenes[share.root.scene ?? 0],
      nodes: holder.children!,
    });
    const model = extract({ ...share, scenes, animations: share.animations.filter(({ channels }) => channels.length) });
    const { json } = model;
    // A skin's joints may have had no common root but the holder.
    for (const { joints } of json.skins) uniteRoots(json, parentsOf(json), joints);
    forgetUnusedExtensions(json);
    return model;
  };
}

/** Writing drops the known extensions that are gone. These it could not judge. */
function forgetUnusedExtensions(json: Gltf): void {
  const present = new Set(findExtensions(json).map(({ name }) => name));
  const primitives = json.meshes.flatMap((mesh) => mesh.primitives);
  const isPlain = (set: Record<string, number>, isTarget: boolean): boolean =>
    Object.entries(set).every(([name, accessor]) => isCoreFormat(name, formatOf(json.accessors[accessor]), isTarget));
  if (
    !primitives.every(
      ({ attributes, targets = [] }) => isPlain(attributes, false) && targets.every((set) => isPlain(set, true)),
    )
  )
    present.add(QUANTIZATION);
  json.extensionsUsed = json.extensionsUsed?.filter((name) => present.has(name));
}
