import {
  Disposable,
  EventEmitter,
  FileSystemError,
  FileType,
  type FileChangeEvent,
  type FileSystemProvider,
  type Uri,
} from 'vscode';

/** A virtual workspace of one folder. */
export class MemoryFiles implements FileSystemProvider {
  readonly files = new Map<string, Uint8Array>();
  /** Writes fail once this many have been made. */
  writesLeft = Infinity;
  readonly onDidChangeFile = new EventEmitter<FileChangeEvent[]>().event;

  watch = () => new Disposable(() => {});
  createDirectory() {}
  readDirectory = () => [...this.files.keys()].map((path): [string, FileType] => [path.slice(1), FileType.File]);
  stat = (uri: Uri) => ({
    ctime: 0,
    mtime: 0,
    ...(uri.path === '/'
      ? { type: FileType.Directory, size: 0 }
      : { type: FileType.File, size: this.readFile(uri).length }),
  });
  delete = ({ path }: Uri) => void this.files.delete(path);

  readFile(uri: Uri) {
    if (!this.files.has(uri.path)) throw FileSystemError.FileNotFound(uri);
    return this.files.get(uri.path)!;
  }

  writeFile(uri: Uri, bytes: Uint8Array) {
    if (this.writesLeft-- <= 0) throw FileSystemError.NoPermissions(uri);
    this.files.set(uri.path, bytes);
  }

  rename(from: Uri, to: Uri) {
    this.files.set(to.path, this.readFile(from));
    this.delete(from);
  }
}
