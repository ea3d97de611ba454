import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LIMITS } from '../gltf/limits';
import type { Model } from '../gltf/model';
import { readModel } from '../gltf/read';
import { digestOf } from '../util/digest';
import { InputError, messageOf } from '../util/errors';
import type { PageUsers } from './pages';
import { asFolder, fileName, isRelative, sibling, type Storage } from './storage';

export interface Workspace {
  storage: Storage;
  /** Folders, besides a model's own, that its files may come from. The first is where relative ones start. */
  roots: URL[];
  /** Set by a run over many models: what it has learnt of each folder's results. */
  pageUsers?: Map<string, Promise<PageUsers>>;
}

export interface OpenedModel {
  model: Model;
  /** The model's file, then each file that it refers to, missing ones too. */
  sources: URL[];
}

async function readWithinLimit(storage: Storage, url: URL): Promise<Uint8Array> {
  const entry = await storage.stat(url);
  if (!entry) throw new InputError('there is no such file');
  if (entry.kind === 'folder') throw new InputError('it is a folder, not a file');
  if (entry.size > LIMITS.fileBytes) throw new InputError('it is larger than the limit of 2 GiB');
  return storage.read(url);
}

export async function readFile(storage: Storage, url: URL): Promise<Uint8Array> {
  return readWithinLimit(storage, url).catch((error: unknown) => {
    throw new InputError(`${fileName(url)}: ${messageOf(error)}.`);
  });
}

/** Exporters write both escaped and bare paths, so "100%.png" and "a%20b.png" must each be found. */
function candidatePaths(uri: string): string[] {
  const path = uri.replaceAll('\\', '/');
  const unescaped = path
    .replace(/(%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString())
    .replaceAll('\\', '/');
  if (!isRelative(path) || unescaped.startsWith('/')) throw new InputError('only paths relative to the model are read');
  return [...new Set([unescaped, path])];
}

async function isInside(storage: Storage, url: URL, folders: URL[]): Promise<boolean> {
  const { href } = await storage.resolve(url);
  const resolved = await Promise.all(folders.map((folder) => storage.resolve(folder).catch(() => folder)));
  return resolved.some((folder) => href.startsWith(asFolder(folder).href.replace(/\?.*/, '')));
}

/** Reads a file that a model refers to. `onFound` is told where it is, or would be. */
export async function readReferred(
  { storage, roots }: Workspace,
  model: URL,
  uri: string,
  kind: 'image' | 'buffer',
  onFound?: (url: URL) => void,
): Promise<Uint8Array> {
  const candidates = candidatePaths(uri).map((path) => sibling(model, path));
  const entries = await Promise.all(candidates.map((candidate) => storage.stat(candidate)));
  const found = candidates[Math.max(0, entries.findIndex(Boolean))];
  onFound?.(found);
  // Textures often live in ../textures, and must prove to be images. A buffer could be any file at all.
  const [own, where] = kind === 'image' ? ['..', "the folder above the model's"] : ['.', "the model's folder"];
  if (entries.some(Boolean) && !(await isInside(storage, found, [sibling(model, own), ...roots])))
    throw new InputError(`it lies outside ${where} and the workspace. Allow its folder with --root`);
  return readWithinLimit(storage, found);
}

/** Reads a model and the files that it refers to. `bytes` stands in for the file itself, as unsaved edits do. */
export async function openModel(workspace: Workspace, url: URL, bytes?: Uint8Array): Promise<OpenedModel> {
  const sources = [url];
  const model = await readModel(fileName(url), bytes ?? (await readFile(workspace.storage, url)), (uri, kind) =>
    readReferred(workspace, url, uri, kind, (found) => sources.push(found)),
  );
  return { model, sources };
}

/** The workspace with further roots, each a URL or a path from its first. */
export function withRoots(workspace: Workspace, folders: string[] = []): Workspace {
  const start = asFolder(workspace.roots[0] ?? new URL('file:///'));
  const locate = (folder: string): URL => {
    if (/^[a-z][a-z\d+.-]+:\//i.test(folder)) return new URL(folder);
    return isAbsolute(folder) ? pathToFileURL(folder) : sibling(start, folder.replaceAll('\\', '/'));
  };
  return { ...workspace, roots: [...workspace.roots, ...folders.map(locate)] };
}

/** The workspace with some files that are only in memory, by URL. */
export function withFiles(workspace: Workspace, files: ReadonlyMap<string, Uint8Array>): Workspace {
  const { storage } = workspace;
  const overlaid: Storage = {
    ...storage,
    stat: async (url) =>
      files.has(url.href) ? { kind: 'file', size: files.get(url.href)!.length } : storage.stat(url),
    read: async (url) => files.get(url.href) ?? storage.read(url),
    // It is where it would be on the disk, whose folders may be links.
    resolve: async (url) =>
      files.has(url.href)
        ? sibling(await storage.resolve(sibling(url, '.')).then(asFolder, () => url), fileName(url))
        : storage.resolve(url),
  };
  return { ...workspace, storage: overlaid };
}

/** Empty for a file that cannot be read. */
export async function digestOfFile(storage: Storage, url: URL): Promise<string> {
  return readFile(storage, url).then(
    (bytes) => digestOf([bytes]),
    () => '',
  );
}
