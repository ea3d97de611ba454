import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Storage } from './storage';

function writeChunks(url: URL, chunks: Uint8Array[]): void {
  fs.mkdirSync(new URL('.', url), { recursive: true });
  const file = fs.openSync(url, 'w');
  try {
    for (const chunk of chunks) fs.writeFileSync(file, chunk);
  } finally {
    fs.closeSync(file);
  }
}

/** Undefined also where the path runs through a file, loops, or is no path at all. */
function statOf(url: URL): fs.Stats | undefined {
  try {
    return fs.statSync(url, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as { code?: string }).code === 'EACCES') throw error;
    return undefined;
  }
}

/** A link may name a file that is yet to be written. */
function realPathOf(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  return resolve(fs.realpathSync.native(dirname(path)), fs.readlinkSync(path));
}

/** The local disk. It blocks its thread, which is fastest; the extension host's own thread must not use it. */
export const disk: Storage = {
  async stat(url) {
    const stats = statOf(url);
    // Devices and pipes count as missing: reading one may never end.
    if (stats?.isFile()) return { kind: 'file', size: stats.size };
    return stats?.isDirectory() ? { kind: 'folder', size: 0 } : undefined;
  },
  read: async (url) => fs.readFileSync(url),
  list: async (url) =>
    fs
      .readdirSync(url, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, kind: entry.isDirectory() ? 'folder' : 'file' })),
  write: async (url, chunks) => writeChunks(url, chunks),
  rename: async (from, to) => fs.renameSync(from, to),
  remove: async (url) => fs.rmSync(url, { force: true }),
  resolve: async (url) => pathToFileURL(realPathOf(fileURLToPath(url))),
};
