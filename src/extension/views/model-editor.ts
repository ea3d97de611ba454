import {
  commands,
  TabInputText,
  window,
  type CustomDocument,
  type CustomReadonlyEditorProvider,
  type Disposable,
  type Memento,
  type Uri,
  type ViewColumn,
  type WebviewPanel,
} from 'vscode';
import type { OpenModel } from '../open-model';
import { EDITOR_VIEW, type OpenModels, openTabs } from '../open-models';
import { completeStep } from '../walkthrough';
import { EditorView } from './editor-view';

type ModelDocument = CustomDocument & { model: OpenModel };

export async function openInEditor(uri: Uri, viewColumn?: ViewColumn): Promise<void> {
  await commands.executeCommand('vscode.openWith', uri, EDITOR_VIEW, { preview: false, viewColumn });
}

/** A model that was opened before VS Code first knew of the editor shows only a "binary file" notice. */
export async function reopenOnFirstRun(state: Memento): Promise<void> {
  if (state.get('hasRun')) return;
  await state.update('hasRun', true);
  for (const tab of openTabs()) {
    if (!(tab.input instanceof TabInputText) || tab.isDirty || !/\.(glb|vrm)$/i.test(tab.input.uri.path)) continue;
    await window.tabGroups.close(tab);
    await openInEditor(tab.input.uri);
  }
}

export class ModelEditor implements CustomReadonlyEditorProvider<ModelDocument> {
  private readonly views = new Set<EditorView>();

  constructor(private readonly models: OpenModels) {}

  register(): Disposable {
    // A hidden page draws nothing; keeping it spares loading a large model again at every switch of tabs.
    return window.registerCustomEditorProvider(EDITOR_VIEW, this, {
      webviewOptions: { retainContextWhenHidden: true },
    });
  }

  openCustomDocument(uri: Uri): ModelDocument {
    return { uri, ...this.models.hold(uri) };
  }

  resolveCustomEditor({ model }: ModelDocument, panel: WebviewPanel): void {
    const view = new EditorView(model, panel);
    this.views.add(view);
    completeStep('opened');
    panel.onDidDispose(() => {
      this.views.delete(view);
      // The model's text may stay open, and has no way to choose these.
      model.showScene(undefined);
      model.showVariant(undefined);
    });
  }

  private viewOf(uri: Uri): EditorView | undefined {
    return [...this.views].find(({ model }) => model === this.models.find(uri));
  }

  async revealFinding(uri: Uri, finding: number): Promise<void> {
    const open = this.viewOf(uri);
    if (open) open.panel.reveal();
    else await openInEditor(uri);
    await this.viewOf(uri)?.revealFinding(finding);
  }
}
