import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Entry, Storage } from './storage';

function writeChunks(url: URL, chunks: Uint8Array[]): void {
  fs.mkdirSync(new URL('.', url), { recursive: true });
  const file = fs.openSync(url, 'w');
  try {
    for (const chunk of chunks) fs.writeFileSync(file, chunk);
  } finally {
    fs.closeSync(file);
  }
}

/** A path is missing also where it runs through a file, loops, or is no path at all. */
export function asMissing(error: unknown): undefined {
  if ((error as { code?: string }).code === 'EACCES') throw error;
}

/** Devices and pipes count as missing: reading one may never end. */
export function entryOf(stats: fs.Stats | undefined): Entry | undefined {
  if (stats?.isFile()) return { kind: 'file', size: stats.size };
  return stats?.isDirectory() ? { kind: 'folder', size: 0 } : undefined;
}

export const listingOf = (entries: fs.Dirent[]): Awaited<ReturnType<Storage['list']>> =>
  entries.map((entry) => ({ name: entry.name, kind: entry.isDirectory() ? 'folder' : 'file' }));

/** A link may name a file that is yet to be written. */
function realPathOf(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  return resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path));
}

/** The local disk. It blocks its thread, which is fastest; the extension host's own thread must not use it. */
export const disk: Storage = {
  async stat(url) {
    try {
      return entryOf(fs.statSync(url, { throwIfNoEntry: false }));
    } catch (error) {
      return asMissing(error);
    }
  },
  read: async (url) => fs.readFileSync(url),
  list: async (url) => listingOf(fs.readdirSync(url, { withFileTypes: true })),
  write: async (url, chunks) => writeChunks(url, chunks),
  rename: async (from, to) => fs.renameSync(from, to),
  remove: async (url) => fs.rmSync(url, { force: true }),
  resolve: async (url) => pathToFileURL(realPathOf(fileURLToPath(url))),
};
