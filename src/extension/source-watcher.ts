import { Disposable, RelativePattern, Uri, workspace } from 'vscode';
import { uriOf } from './uris';

/** Exporters write a file in several steps, and typing comes in bursts. */
const QUIET_MS = 250;

/** Tells when any of a set of files has changed, on disk or in an editor. */
export class SourceWatcher {
  private files = new Set<string>();
  private readonly folders = new Map<string, Disposable>();
  private timer?: NodeJS.Timeout;
  private disposed = false;
  private readonly edits = workspace.onDidChangeTextDocument(
    ({ document, contentChanges }) => contentChanges.length && this.touch(document.uri),
  );

  constructor(private readonly onChange: () => void) {}

  private touch(uri: Uri): void {
    if (!this.files.has(uri.toString())) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.onChange, QUIET_MS);
  }

  /** Folders are watched, not files: names may hold glob characters, and a missing texture may yet appear. */
  watch(hrefs: string[]): void {
    if (this.disposed) return;
    const uris = hrefs.map(uriOf);
    this.files = new Set(uris.map(String));
    for (const folder of uris.map((uri) => Uri.joinPath(uri, '..'))) {
      if (this.folders.has(folder.toString())) continue;
      const watcher = workspace.createFileSystemWatcher(new RelativePattern(folder, '*'));
      for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete])
        event((uri) => this.touch(uri));
      this.folders.set(folder.toString(), watcher);
    }
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
    Disposable.from(this.edits, ...this.folders.values()).dispose();
  }
}
