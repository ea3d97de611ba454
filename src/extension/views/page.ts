import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Disposable, window, Uri, type WebviewPanel } from 'vscode';
import { reportingErrors } from '../messages';
import { attributeText } from '../plain-text';
import type { Frame } from '../protocol';

/** Small enough that copying one never holds up the extension host. */
const CHUNK_BYTES = 1 << 20;
const CHUNKS_IN_FLIGHT = 8;

const ASSETS = Uri.joinPath(Uri.file(__dirname), 'webview');

/** One of the webviews, and the conversation with it. */
export class Page<Outgoing, Incoming> {
  private queue: Promise<void> = Promise.resolve();
  private closed = false;

  constructor(
    private readonly panel: WebviewPanel,
    name: 'editor' | 'compare' | 'options',
    subject: string,
    onMessage: (message: Incoming) => unknown,
  ) {
    const { webview } = panel;
    const nonce = randomUUID();
    const asset = (suffix: string): string =>
      attributeText(webview.asWebviewUri(Uri.joinPath(ASSETS, `${name}.${suffix}`)).toString());
    // Decoding is done in the extension's worker, so the page needs no eval and no workers. It can reach only its own blobs.
    const policy = `default-src 'none'; script-src 'nonce-${nonce}' 'wasm-unsafe-eval'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src blob:; connect-src blob:`;
    webview.options = { enableScripts: true, localResourceRoots: [ASSETS] };
    webview.onDidReceiveMessage(reportingErrors(onMessage));
    panel.onDidDispose(() => (this.closed = true));
    webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${asset('css')}">
<script type="module" nonce="${nonce}" src="${asset('js')}"></script>
</head>
<body data-subject="${attributeText(subject)}"></body>
</html>`;
  }

  /** Messages arrive in the order in which they are posted, each with its whole payload. */
  post(message: Outgoing, payload: Uint8Array = new Uint8Array()): Promise<void> {
    const send = async (frame: Frame<Outgoing>): Promise<unknown> =>
      !this.closed && this.panel.webview.postMessage(frame);
    return (this.queue = this.queue.then(async () => {
      const sent: Promise<unknown>[] = [];
      for (let offset = 0; offset < payload.length; offset += CHUNK_BYTES) {
        await Promise.all([sent.at(-CHUNKS_IN_FLIGHT), nextTurn()]);
        // A copy: VS Code sends the whole buffer behind a view.
        sent.push(send({ chunk: payload.slice(offset, offset + CHUNK_BYTES), offset, total: payload.length }));
      }
      await Promise.all([...sent, send({ message })]);
    }));
  }
}

/** Brings a kind of page back after a reload of the window. The page remembers its subject, which is JSON. */
export function restorePages<Subject>(
  view: string,
  show: (panel: WebviewPanel, subject: Subject) => unknown,
): Disposable {
  return window.registerWebviewPanelSerializer(view, {
    async deserializeWebviewPanel(panel, state: { subject?: string } | undefined) {
      if (state?.subject) show(panel, JSON.parse(state.subject));
      else panel.dispose();
    },
  });
}
