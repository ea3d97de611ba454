import { digestOf } from '../util/digest';
import { InputError, messageOf } from '../util/errors';
import type { JobResult } from './job';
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

/**
 * On a disk the name is fixed, so that a run after a killed one takes up what that left. In a virtual workspace it is
 * not: once a provider has thrown at a write, VS Code never finishes another write to that name.
 */
function temporaryFor(url: URL): URL {
  const seed = url.protocol === 'file:' ? fileName(url) : crypto.randomUUID();
  return sibling(url, `.onedraw-${digestOf([seed]).slice(0, 12)}.tmp`);
}

/** Writes every file under a temporary name before any takes its place, so a failure leaves earlier outputs whole. */
export async function saveFiles(storage: Storage, files: OutputFile[], signal?: AbortSignal): Promise<void> {
  const moves = await Promise.all(
    files.map(async ({ url, chunks }) => {
      const to = await storage.resolve(new URL(url)).catch(() => new URL(url));
      return {
        chunks,
        to,
        from: temporaryFor(to),
        isMoving: false,
      };
    }),
  );
  let current = moves[0];
  try {
    for (current of moves) {
      await storage.write(current.from, current.chunks);
      signal?.throwIfAborted();
    }
    // The model comes first in the list and moves last, once the files that it refers to are there.
    for (current of moves.toReversed()) {
      current.isMoving = true;
      await storage.rename(current.from, current.to);
    }
  } catch (error) {
    // Some file systems delete the old file before they move the new one, which may then be the only one left.
    const isOnlyCopy = current.isMoving && !(await storage.stat(current.to).catch(() => undefined));
    await Promise.allSettled(
      moves.map((move) => (isOnlyCopy && move === current ? undefined : storage.remove(move.from))),
    );
    if (signal?.aborted) throw error;
    const cause = WRITE_FAULTS[(error as { code?: string }).code ?? ''] ?? messageOf(error);
    const rescue = isOnlyCopy ? ` The new version is beside it, as ${fileName(current.from)}.` : '';
    throw new InputError(`${fileName(current.to)} could not be written: ${cause}.${rescue}`);
  }
}

/** Saves a job's files, and then removes the pages that only its earlier result needed. */
export async function saveResult(
  storage: Storage,
  { files, stale }: Pick<JobResult, 'files' | 'stale'>,
  signal?: AbortSignal,
): Promise<void> {
  await saveFiles(storage, files, signal);
  await Promise.allSettled(stale.map((href) => storage.remove(new URL(href))));
}
