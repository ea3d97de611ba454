import { Disposable, EventEmitter, TabInputCustom, TabInputText, window, workspace, type Tab, type Uri } from 'vscode';
import { OPTIONS } from '../combine/options';
import { OpenModel } from './open-model';
import { SECTION } from './settings';
import { modelOfText } from './text/json-uri';

export const EDITOR_VIEW = 'onedraw.model';

/** The model that a tab shows, in 3D or as text. */
export function modelOfTab(tab: Tab | undefined): Uri | undefined {
  const input = tab?.input;
  if (input instanceof TabInputCustom && input.viewType === EDITOR_VIEW) return input.uri;
  return input instanceof TabInputText ? modelOfText(input.uri) : undefined;
}

export function openTabs(): Tab[] {
  return window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

/** The open models. Each is read when it is first shown, and let go with its last tab. */
export class OpenModels {
  private readonly models = new Map<string, { model: OpenModel; holds: number }>();
  private readonly openings = new EventEmitter<OpenModel>();
  private readonly closings = new EventEmitter<OpenModel>();
  readonly onDidOpen = this.openings.event;
  readonly onDidClose = this.closings.event;
  private readonly listeners = Disposable.from(
    window.tabGroups.onDidChangeTabs(() => this.followTabs()),
    workspace.onDidChangeConfiguration((change) => {
      for (const { model } of this.models.values()) {
        if (!change.affectsConfiguration(SECTION, model.uri)) continue;
        const affectsPlan = Object.keys(OPTIONS).some((key) =>
          change.affectsConfiguration(`${SECTION}.${key}`, model.uri),
        );
        model.reconfigure(affectsPlan);
      }
    }),
  );

  find(uri: Uri | undefined): OpenModel | undefined {
    return uri && this.models.get(uri.toString())?.model;
  }

  private open(uri: Uri): { model: OpenModel; holds: number } {
    let entry = this.models.get(uri.toString());
    if (!entry) {
      this.models.set(uri.toString(), (entry = { model: new OpenModel(uri), holds: 0 }));
      this.openings.fire(entry.model);
    }
    return entry;
  }

  /** Keeps a model open whether or not a tab shows it yet. */
  hold(uri: Uri): { model: OpenModel; dispose: () => void } {
    const entry = this.open(uri);
    entry.holds++;
    const dispose = (): void => {
      entry.holds--;
      this.followTabs();
    };
    return { model: entry.model, dispose };
  }

  /** Tabs decide, not documents: VS Code keeps a document open long after its tab has closed. */
  followTabs(): void {
    for (const { activeTab } of window.tabGroups.all) {
      const uri = activeTab?.input instanceof TabInputText && modelOfTab(activeTab);
      if (uri) this.open(uri);
    }
    const shown = new Set(openTabs().map((tab) => modelOfTab(tab)?.toString()));
    for (const [key, { model, holds }] of this.models) {
      if (holds || shown.has(key)) continue;
      this.models.delete(key);
      this.closings.fire(model);
      model.dispose();
    }
  }

  dispose(): void {
    this.listeners.dispose();
    for (const { model } of this.models.values()) model.dispose();
  }
}
