import { setTimeout as delay } from 'node:timers/promises';
import { commands, type WebviewPanel } from 'vscode';
import { faultOf, ignoreCancellation } from '../messages';
import type { Change, OpenModel } from '../open-model';
import type { FromEditor, ToEditor } from '../protocol';
import { Page } from './page';

/** Planning waits for the first picture, but not for long: a hidden page, or one without WebGL, never draws. */
const PICTURE_WAIT_MS = 2000;

/** Keeps one editor's page in step with its model. */
export class EditorView {
  private readonly page: Page<ToEditor, FromEditor>;
  private markReady!: () => void;
  private readonly ready = new Promise<void>((resolve) => (this.markReady = resolve));
  private markInspected!: () => void;
  private readonly inspected = new Promise<void>((resolve) => (this.markInspected = resolve));
  private markDrawn?: () => void;
  private hasStarted = false;
  private updates: Promise<void> = Promise.resolve();

  constructor(
    readonly model: OpenModel,
    readonly panel: WebviewPanel,
  ) {
    this.page = new Page(panel, 'editor', model.uri.toString(), (message) => this.receive(message));
    const listener = model.onDidChange((change) => this.update(change));
    panel.onDidDispose(() => {
      listener.dispose();
      this.markReady();
    });
    if (model.hasBeenRead) this.update('model');
  }

  private async receive(message: FromEditor): Promise<void> {
    const { model } = this;
    switch (message.type) {
      case 'ready':
        // A page starts afresh when its tab moves to another window.
        if (this.hasStarted) this.update('model');
        this.hasStarted = true;
        return this.markReady();
      case 'drawn':
        return this.markDrawn?.();
      case 'removeMark':
        return model.removeMark(message.pattern);
      case 'openRecipe':
        return commands.executeCommand('vscode.open', model.recipe);
      case 'showVariant':
        return model.showVariant(message.variant);
      case 'showScene':
        return model.showScene(message.scene);
      case 'target':
        return model.setTarget(message.target);
      case 'takeOffer':
        return commands.executeCommand('onedraw.takeOffer', model.uri, message.options);
      case 'command':
        return commands.executeCommand(`onedraw.${message.command}`, model.uri);
    }
  }

  private update(change: Change): void {
    this.updates = this.updates.then(() => this.send(change)).catch(ignoreCancellation);
    if (change !== 'model') return;
    const drawn = new Promise<void>((resolve) => (this.markDrawn = resolve));
    this.model.planAfter(Promise.race([drawn, this.updates.then(() => delay(PICTURE_WAIT_MS))]));
  }

  /** The figures go first. The worker prepares the 3D view while the page starts and shows them. */
  private async send(change: Change): Promise<void> {
    const { worker, fault: unreadable } = this.model;
    if (unreadable) return this.ready.then(() => this.page.post({ type: 'unreadable', message: unreadable }));
    const fault = await faultOf(async () => {
      const inspection = await worker.inspection();
      const figuresSent = this.ready
        .then(() => this.page.post({ type: 'inspection' }, inspection))
        .then(this.markInspected);
      const scene = change === 'model' && (await worker.display());
      await figuresSent;
      if (!scene) return;
      const [{ images, bytes }] = await Promise.all([worker.displayImages(), this.page.post({ type: 'scene' }, scene)]);
      await this.page.post({ type: 'images', images }, bytes);
    });
    await this.ready;
    if (fault) await this.page.post({ type: 'failed', message: fault });
  }

  async revealFinding(finding: number): Promise<void> {
    await this.inspected;
    await this.page.post({ type: 'reveal' }, await this.model.worker.drawsOfFinding(finding));
  }
}
