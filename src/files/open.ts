import { InputError, messageOf } from '../gltf/errors';
import { LIMITS } from '../gltf/limits';
import type { Model } from '../gltf/model';
import { readModel } from '../gltf/read';
import { asFolder, fileName, isRelative, sibling, type Storage } from './storage';

export interface Workspace {
  storage: Storage;
  /** Folders, besides a model's own, that its buffers may come from. */
  roots: URL[];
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
  const resolved = await Promise.all(folders.map((folder) => storage.resolve(folder)));
  return resolved.some((folder) => href.startsWith(asFolder(folder).href.replace(/\?.*/, '')));
}

/** Reads a model and the files that it refers to. `bytes` stands in for the file itself, as unsaved edits do. */
export async function openModel({ storage, roots }: Workspace, url: URL, bytes?: Uint8Array): Promise<OpenedModel> {
  const sources = [url];
  const model = await readModel(fileName(url), bytes ?? (await readFile(storage, url)), async (uri, kind) => {
    const candidates = candidatePaths(uri).map((path) => sibling(url, path));
    const entries = await Promise.all(candidates.map((candidate) => storage.stat(candidate)));
    const found = candidates[Math.max(0, entries.findIndex(Boolean))];
    sources.push(found);
    // Textures often live in ../textures, and must prove to be images. A buffer could be any file at all.
    if (
      kind === 'buffer' &&
      entries.some(Boolean) &&
      !(await isInside(storage, found, [sibling(url, '.'), ...roots]))
    ) {
      throw new InputError("it lies outside the model's folder and the workspace");
    }
    return readWithinLimit(storage, found);
  });
  return { model, sources };
}
