import { InputError, messageOf } from '../gltf/errors';
import { fileName, sibling, type Storage } from './storage';

export interface OutputFile {
  /** A URL's text, so that the record can cross threads. */
  url: string;
  chunks: Uint8Array[];
}

/** The outputs that would replace a file. Throws where one would replace an input or a folder. */
export async function findReplaced(storage: Storage, outputs: string[], inputs: string[]): Promise<URL[]> {
  const replaced: URL[] = [];
  for (const url of outputs.map((href) => new URL(href))) {
    const entry = await storage.stat(url);
    if (entry?.kind === 'folder') throw new InputError(`${fileName(url)}: a folder has that name.`);
    if (entry) replaced.push(url);
  }
  if (!replaced.length) return replaced;
  // An input that is missing has no real place, and stands for itself.
  const protectedFiles = new Set(
    await Promise.all(
      inputs.map((href) =>
        storage.resolve(new URL(href)).then(
          (url) => url.href,
          () => href,
        ),
      ),
    ),
  );
  for (const url of replaced) {
    if (protectedFiles.has((await storage.resolve(url)).href)) {
      throw new InputError(`${fileName(url)}: it is an input, and inputs are never written over.`);
    }
  }
  return replaced;
}

const WRITE_FAULTS: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  ENOTDIR: 'a part of its path is a file, not a folder',
  EEXIST: 'a part of its path is a file, not a folder',
  EPERM: 'the file is in use or read-only',
  EACCES: 'the folder is read-only',
  EROFS: 'the folder is read-only',
  NoPermissions: 'the folder is read-only',
};

/** Writes every file under a temporary name before any takes its place, so a failure leaves earlier outputs whole. */
export async function saveFiles(storage: Storage, files: OutputFile[], signal?: AbortSignal): Promise<void> {
  const tag = Math.random().toString(36).slice(2);
  const moves = files.map(({ url, chunks }, i) => ({
    chunks,
    to: new URL(url),
    from: sibling(new URL(url), `.onedraw-${tag}-${i}.tmp`),
  }));
  let current = moves[0];
  try {
    for (current of moves) {
      await storage.write(current.from, current.chunks);
      signal?.throwIfAborted();
    }
    // The model comes first in the list and moves last, once the files that it refers to are there.
    for (current of moves.toReversed()) await storage.rename(current.from, current.to);
  } catch (error) {
    await Promise.allSettled(moves.map(({ from }) => storage.remove(from)));
    if (signal?.aborted) throw error;
    const cause = WRITE_FAULTS[(error as { code?: string }).code ?? ''] ?? messageOf(error);
    throw new InputError(`${fileName(current.to)} could not be written: ${cause}.`);
  }
}
