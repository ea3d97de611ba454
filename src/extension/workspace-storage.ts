import { FileSystemError, FileType, type TextDocument, type Uri, workspace } from 'vscode';
import type { Storage } from '../files/storage';
import { backgroundDisk } from './background-disk';
import { uriOf } from './uris';

const { fs } = workspace;

/** Files of a virtual workspace. */
const provided: Storage = {
  async stat(url) {
    try {
      const { type, size } = await fs.stat(uriOf(url));
      return type & FileType.Directory
        ? { kind: 'folder', size: 0 }
        : type & FileType.File
          ? { kind: 'file', size }
          : undefined;
    } catch (error) {
      if (error instanceof FileSystemError && error.code === 'FileNotFound') return undefined;
      throw error;
    }
  },
  read: async (url) => fs.readFile(uriOf(url)),
  list: async (url) =>
    (await fs.readDirectory(uriOf(url))).map(([name, type]) => ({
      name,
      kind: type === FileType.Directory ? 'folder' : 'file',
    })),
  write: async (url, chunks) => fs.writeFile(uriOf(url), chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)),
  rename: async (from, to) => fs.rename(uriOf(from), uriOf(to), { overwrite: true }),
  remove: async (url) => fs.delete(uriOf(url), { useTrash: false }),
  resolve: async (url) => new URL(uriOf(url).toString()),
};

/** `workspace.fs` asks the window before every step, which in a remote one takes far longer than the step. */
const storageOf = ({ protocol }: URL): Storage => (protocol === 'file:' ? backgroundDisk : provided);

/** Files wherever they are, without blocking the extension host. */
export const workspaceStorage: Storage = {
  stat: (url) => storageOf(url).stat(url),
  read: (url) => storageOf(url).read(url),
  list: (url) => storageOf(url).list(url),
  write: (url, chunks) => storageOf(url).write(url, chunks),
  rename: (from, to) => storageOf(to).rename(from, to),
  remove: (url) => storageOf(url).remove(url),
  resolve: (url) => storageOf(url).resolve(url),
};

export const unsavedDocuments = (): TextDocument[] => workspace.textDocuments.filter(({ isDirty }) => isDirty);

export function unsavedDocument(file: Uri): TextDocument | undefined {
  return unsavedDocuments().find(({ uri }) => uri.toString() === file.toString());
}

/** Files as the user sees them, with their unsaved edits. */
export const editedStorage: Storage = {
  ...workspaceStorage,
  async read(url) {
    const unsaved = unsavedDocument(uriOf(url));
    return unsaved ? Buffer.from(unsaved.getText()) : workspaceStorage.read(url);
  },
};

/** Tells a file from another version of it. */
export async function stampOf(href: string): Promise<string> {
  const stat = await fs.stat(uriOf(href)).then(undefined, () => undefined);
  return `${href} ${stat?.ctime} ${stat?.mtime} ${stat?.size}`;
}
