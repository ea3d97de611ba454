import { ANIMATION_POINTER } from '../../gltf/animation';
import { ENCODINGS, findExtensions, namedFiles, removeExtension, unknownExtensions } from '../../gltf/extensions';
import { forgetPropertyTables, METADATA } from '../../gltf/metadata';
import { type Animation, extensionOf, type Model } from '../../gltf/model';
import { InputError } from '../../util/errors';
import { type CombineOptions, resolveOptions } from '../options';
import { checkPatterns, findUnmatched } from '../patterns';
import { findNodes } from '../selectors';
import type { Assembled, Input } from './assemble';
import { creditOf } from './licence';
import { keepScene, markRemoved, noSuchScene } from './select';

function dropExtensions({ json }: Model, names: string[]): string[] {
  const present = names.filter((name) => json.extensionsUsed?.includes(name));
  if (!present.length) return present;
  for (const { name, holder } of findExtensions(json)) if (present.includes(name)) removeExtension(holder, name);
  for (const name of present) removeExtension(json, name);
  if (present.includes(METADATA)) forgetPropertyTables(json);
  json.extensionsUsed = json.extensionsUsed!.filter((name) => !present.includes(name));
  json.extensionsRequired = json.extensionsRequired?.filter((name) => !present.includes(name));
  // A channel whose pointer is gone, or points into what is gone, has no target.
  const hasTarget = ({ target }: Animation['channels'][number]): boolean => {
    const pointer = extensionOf<{ pointer?: string }>(target, ANIMATION_POINTER)?.pointer;
    return pointer
      ? !present.some((name) => pointer.includes(`/extensions/${name}/`))
      : (target.path as string) !== 'pointer' || !!target.extensions;
  };
  for (const clip of json.animations) clip.channels = clip.channels.filter(hasTarget);
  json.animations = json.animations.filter(({ channels }) => channels.length);
  return present;
}

/** Combine cannot know how an unknown extension reads a file, so it cannot bring that file along. */
function filesLeftBehind({ json }: Model): string[] {
  const sentences = unknownExtensions(json).flatMap(({ name, holder }) =>
    namedFiles(holder.extensions[name]).map(
      (uri) => `The file "${uri}", which the extension ${name} names. Keep it beside the result.`,
    ),
  );
  return [...new Set(sentences)];
}

/** A scene that is asked of all inputs is taken from those that have it. */
function selectScenes(parts: Input[], forAll: string): void {
  for (const { model, scene } of parts)
    if (scene !== undefined && !keepScene(model, scene)) throw noSuchScene(model, scene);
  const others = forAll === '' ? [] : parts.filter(({ scene }) => scene === undefined);
  const found = others.filter(({ model }) => keepScene(model, forAll));
  if (others.length && !found.length) throw noSuchScene(others[0].model, forAll);
}

/** Returns a note for each of the file's own kept nodes that it no longer has. */
function selectNodes({ model, remove = [], keep = [] }: Input, options: CombineOptions): string[] {
  checkPatterns(model, { ...resolveOptions(), remove });
  markRemoved(model, remove);
  markRemoved(model, options.remove);
  for (const node of findNodes(model.json, keep)) (model.kept ??= new Set()).add(model.json.nodes[node]);
  return findUnmatched(model.json, { ...resolveOptions(), keep }).map(({ sentence }) => `${model.name}: ${sentence}`);
}

/** Makes one model of a job's files, without the scenes and extensions that the user asked to drop. */
export async function prepareModel(parts: Input[], options: CombineOptions): Promise<Assembled> {
  const { dropExtension } = options;
  const encoding = dropExtension.find((name) => ENCODINGS.includes(name));
  if (encoding)
    throw new InputError(
      `${encoding} cannot be dropped, since it holds the model's data. Use --compression none to decode it.`,
    );
  const credits = parts.flatMap(({ model }) => creditOf(model));
  const dropped = [...new Set(parts.flatMap(({ model }) => dropExtensions(model, dropExtension)))];
  const unread = parts.flatMap(({ model }) => model.lost?.splice(0) ?? []);
  selectScenes(parts, String(options.scene));
  const unmatched = parts.flatMap((part) => selectNodes(part, options));
  const isSingle = parts.length === 1 && parts[0].bone === undefined;
  const { model, rigs } = isSingle
    ? { model: parts[0].model, rigs: [] }
    : await (await import('./assemble')).assemble(parts);
  if (options.maxTextureSize) await (await import('./downscale')).downscaleTextures(model, options);
  const absent = dropExtension.filter((name) => !dropped.includes(name));
  Object.assign(model, {
    credits,
    notes: [
      ...unmatched,
      ...absent.map((name) => `--drop-extension ${name} names no extension of this model.`),
      ...(model.notes ?? []),
    ],
    lost: [
      ...dropped.map((name) => `The extension ${name}, as asked.`),
      ...unread,
      ...filesLeftBehind(model),
      ...(model.lost ?? []),
    ],
  });
  return { model, rigs };
}
