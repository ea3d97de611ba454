import { realpath, rename } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { FileSystemError, FileType, type TextDocument, type Uri, workspace } from 'vscode';
import type { Storage } from '../files/storage';
import { uriOf } from './uris';

const { fs } = workspace;

/** Files through `workspace.fs`, which never blocks and serves virtual workspaces too. */
export const workspaceStorage: Storage = {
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
  // VS Code's own deletes the target first.
  rename: async (from, to) =>
    to.protocol === 'file:' ? rename(from, to) : fs.rename(uriOf(from), uriOf(to), { overwrite: true }),
  remove: async (url) => fs.delete(uriOf(url), { useTrash: false }),
  resolve: async (url) =>
    url.protocol === 'file:' ? pathToFileURL(await realpath(url)) : new URL(uriOf(url).toString()),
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
