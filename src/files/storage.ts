import { posix } from 'node:path';
import { messageOf } from '../util/errors';

export interface Entry {
  kind: 'file' | 'folder';
  size: number;
}

/** File access by URL, so that the CLI (the disk) and the extension (`workspace.fs`) share every rule about files. */
export interface Storage {
  /** Undefined where nothing is there. */
  stat(url: URL): Promise<Entry | undefined>;
  read(url: URL): Promise<Uint8Array>;
  /** Links to folders are left out, so that a walk ends. */
  list(url: URL): Promise<{ name: string; kind: Entry['kind'] }[]>;
  /** Creates missing folders. */
  write(url: URL, chunks: Uint8Array[]): Promise<void>;
  /** Replaces what is at `to`. */
  rename(from: URL, to: URL): Promise<void>;
  remove(url: URL): Promise<void>;
  /** Where a file or folder really is, after links. It fails where there is not even a link. */
  resolve(url: URL): Promise<URL>;
}

export function fileName(url: URL): string {
  return decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf('/') + 1));
}

/** Whether a slash-separated path has no root, drive or scheme. On Windows, two slashes at the start name another machine. */
export function isRelative(path: string): boolean {
  return !/^([a-z][a-z\d+.-]*:|\/)/i.test(path);
}

/** The URL at a slash-separated path from the folder that holds `url`. */
export function sibling(url: URL, path: string): URL {
  const result = new URL(path.split('/').map(encodeURIComponent).join('/'), url);
  result.search = url.search;
  return result;
}

export function asFolder(url: URL): URL {
  const folder = new URL(url);
  if (!folder.pathname.endsWith('/')) folder.pathname += '/';
  return folder;
}

/** The slash-separated path to a file from the folder that holds `from`. */
export function relativePath(from: URL, to: URL | string): string {
  const pathOf = (url: URL | string): string => decodeURIComponent(new URL(url).pathname);
  return posix.relative(pathOf(new URL('.', from)), pathOf(to));
}

/** The deepest folder that holds all of these. A URL that ends in a slash holds itself. */
export function commonFolder(urls: URL[]): URL {
  let folder = sibling(urls[0], '.');
  while (folder.pathname !== '/' && !urls.every(({ pathname }) => pathname.startsWith(folder.pathname)))
    folder = sibling(folder, '..');
  return folder;
}

/** A message without the file's name in front. A walk of folders may meet that name many times, and prints the path instead. */
export function causeOf(url: URL, error: unknown): string {
  const [message, prefix] = [messageOf(error), `${fileName(url)}: `];
  return message.startsWith(prefix) ? message.slice(prefix.length) : message;
}
