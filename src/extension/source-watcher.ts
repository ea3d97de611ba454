import { type Disposable, RelativePattern, Uri, workspace } from 'vscode';
import { uriOf } from './uris';
import { stampOf } from './workspace-storage';

/** Exporters write a file in several steps, and typing comes in bursts. */
const QUIET_MS = 250;

/** The folders that hold a file, from its own up to its workspace's. Outside a workspace, two of them. */
function foldersAbove(file: Uri): Uri[] {
  const top = workspace.getWorkspaceFolder(file)?.uri ?? Uri.joinPath(file, '../..');
  const folders = [Uri.joinPath(file, '..')];
  while (folders.at(-1)!.path.length > top.path.length) folders.push(Uri.joinPath(folders.at(-1)!, '..'));
  return folders;
}

/** Tells when any of a set of files has changed: on disk, in an editor, or with a folder that holds it. */
export class SourceWatcher {
  private files = new Set<string>();
  private stamps = Promise.resolve('');
  private readonly folders = new Map<string, Disposable>();
  private timer?: NodeJS.Timeout;
  private disposed = false;
  private readonly edits = workspace.onDidChangeTextDocument(
    ({ document, contentChanges }) => contentChanges.length && this.touch(document.uri),
  );

  constructor(private readonly onChange: () => void) {}

  private touch(uri: Uri): void {
    if (this.files.has(uri.toString())) this.changeSoon();
    else if (this.folders.has(uri.toString())) void this.checkFolders();
  }

  private changeSoon(): void {
    clearTimeout(this.timer);
    if (!this.disposed) this.timer = setTimeout(this.onChange, QUIET_MS);
  }

  private async readStamps(): Promise<string> {
    return (await Promise.all([...this.files].map(stampOf))).join();
  }

  /** A folder that is deleted or swapped raises no events for its files, and its watcher follows the old folder. */
  private async checkFolders(): Promise<void> {
    const before = this.stamps;
    this.stopWatching();
    this.watch([...this.files]);
    if ((await before) !== (await this.stamps)) this.changeSoon();
  }

  /** Folders are watched, not files: names may hold glob characters, and a missing texture may yet appear. */
  watch(hrefs: string[]): void {
    if (this.disposed) return;
    const uris = hrefs.map(uriOf);
    this.files = new Set(uris.map(String));
    this.stamps = this.readStamps();
    for (const folder of uris.flatMap(foldersAbove)) {
      if (this.folders.has(folder.toString())) continue;
      const watcher = workspace.createFileSystemWatcher(new RelativePattern(folder, '*'));
      for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete])
        event((uri) => this.touch(uri));
      this.folders.set(folder.toString(), watcher);
    }
  }

  private stopWatching(): void {
    for (const watcher of this.folders.values()) watcher.dispose();
    this.folders.clear();
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
    this.edits.dispose();
    this.stopWatching();
  }
}
