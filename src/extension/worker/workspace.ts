import { disk } from '../../files/disk';
import type { Workspace } from '../../files/open';
import type { Storage } from '../../files/storage';
import { host } from './host';

/** Every file that the latest workspace was asked for, found or not: a change to any of them may change the model. */
export const sources = new Set<string>();

/** A worker that saves results lives for one command, over which the folders' earlier results are read once. */
const pageUsers: Workspace['pageUsers'] = new Map();

const isLocal = (url: URL): boolean => url.protocol === 'file:';
/** The same file may be written with or without escapes. */
const keyOf = (url: URL | string): string => decodeURIComponent(url.toString());

/** Files as the user sees them: from the disk, from a virtual file system, or with their unsaved edits. */
export async function currentWorkspace(): Promise<Workspace> {
  const surroundings = await host.surroundings();
  const unsaved = new Set(surroundings.unsaved.map(keyOf));
  sources.clear();
  const storage: Storage = {
    ...disk,
    stat(url) {
      sources.add(url.href);
      return isLocal(url) ? disk.stat(url) : host.stat(url.href);
    },
    read: (url) => (isLocal(url) && !unsaved.has(keyOf(url)) ? disk.read(url) : host.read(url.href)),
    list: (url) => (isLocal(url) ? disk.list(url) : host.list(url.href)),
    resolve: async (url) => (isLocal(url) ? disk.resolve(url) : url),
  };
  return { storage, pageUsers, roots: surroundings.roots.map((root) => new URL(root)) };
}
