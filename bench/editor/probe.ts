// A second extension in the same host. It shows `.plain` files with plain-page.ts, times the host's event loop,
// and notes when a worker ends.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Uri, window, type ExtensionContext } from 'vscode';

const TICK_MS = 5;
const WORTH_NOTING_MS = 10;

export function activate({ extensionUri }: ExtensionContext): void {
  process.on('worker', (worker) =>
    worker.on('exit', () => writeFileSync(join(extensionUri.fsPath, 'worker-ended'), String(Date.now()))),
  );
  let last = performance.now();
  setInterval(() => {
    const lag = performance.now() - last - TICK_MS;
    if (lag > WORTH_NOTING_MS) appendFileSync(join(extensionUri.fsPath, 'lags'), `${Date.now()} ${lag}\n`);
    last = performance.now();
  }, TICK_MS);
  window.registerCustomEditorProvider('probe.plain', {
    openCustomDocument: (uri) => ({ uri, dispose() {} }),
    resolveCustomEditor({ uri }, { webview }) {
      const [, width, height] = /(\d+)x(\d+)/.exec(uri.path.split('/').at(-1)!)!;
      webview.options = { enableScripts: true };
      webview.html = `<body data-subject="${uri}" data-model="${webview.asWebviewUri(uri)}">
        <div class="viewport"><canvas width="${width}" height="${height}"></canvas></div>
        <script type="module" src="${webview.asWebviewUri(Uri.joinPath(extensionUri, 'page.js'))}"></script>`;
    },
  });
}
