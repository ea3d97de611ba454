// Drives a real code-server, with the packaged .vsix installed, through a browser.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, FrameLocator, Locator, Page } from 'playwright-core';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { startCodeServer, workbenchUrl } from '../../scripts/lib/code-server.mjs';
import { eventually, PATIENCE_MS } from './eventually';

const QUIET_SETTINGS = {
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.reduceMotion': 'on',
  'workbench.editor.enablePreview': false,
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
};

export interface WorkbenchOptions {
  /** Fills the workspace before it opens. */
  prepare?: (folder: string) => unknown;
  settings?: object;
  /** False where the extension is to be loaded from a folder, through `payload`. */
  install?: boolean;
  payload?: Record<string, string>;
  /** Runs on the page before the workbench loads. */
  onPage?: (page: Page) => unknown;
  scale?: number;
}

export class Workbench {
  private constructor(
    readonly folder: string,
    readonly page: Page,
    readonly browser: Browser,
    readonly stop: () => Promise<void>,
  ) {}

  static async start({
    prepare,
    settings,
    install = true,
    payload,
    onPage,
    scale = 1,
  }: WorkbenchOptions): Promise<Workbench> {
    const home = realpathSync(mkdtempSync(join(tmpdir(), 'onedraw-')));
    const folder = join(home, 'models');
    mkdirSync(folder);
    await prepare?.(folder);
    // No password: the server listens on this machine alone, and only while a test runs.
    const args = ['--auth', 'none', '--disable-workspace-trust'];
    const server = await startCodeServer(home, { install, args, settings: { ...QUIET_SETTINGS, ...settings } });
    const browser = await launchChromium();
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: scale });
    page.setDefaultTimeout(PATIENCE_MS);
    await onPage?.(page);
    await page.goto(workbenchUrl(server.url, folder, payload));
    const workbench = new Workbench(folder, page, browser, async () => {
      await browser.close();
      await server.stop();
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    });
    if (install) await workbench.ready();
    return workbench;
  }

  /** The explorer appears before extensions register, and an early click would open a model as a binary file. */
  async ready(): Promise<void> {
    await this.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
    await eventually(async () => {
      await this.page.keyboard.press('Escape');
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill('>OneDraw: Compare', { timeout: 2000 });
      await this.pickItem('Compare models').waitFor({ timeout: 1000 });
    });
    // Editors register later than commands. This command's file dialog shows that the extension host is up.
    await this.pickItem('Compare models').click();
    await this.page.locator('.quick-input-widget').getByRole('button', { name: 'Select' }).waitFor();
    await this.page.keyboard.press('Escape');
    // The file watcher starts last of all.
    const marker = this.path('marker');
    await eventually(async () => {
      writeFileSync(marker, '');
      await this.file('marker')
        .waitFor({ timeout: 1500 })
        .finally(() => rmSync(marker));
    });
    await this.file('marker').waitFor({ state: 'detached' });
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  file(name: string): Locator {
    return this.page
      .locator('.explorer-folders-view .monaco-list-row')
      .filter({ has: this.page.getByText(name, { exact: true }) });
  }

  /** The webview that is in view. */
  get view(): FrameLocator {
    return this.page
      .locator('iframe.webview.ready')
      .filter({ visible: true })
      .contentFrame()
      .frameLocator('#active-frame');
  }

  pickItem(text: string): Locator {
    return this.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: text }).first();
  }

  async command(title: string): Promise<void> {
    await this.page.locator('.part.statusbar').click({ position: { x: 700, y: 10 } });
    await this.page.keyboard.press('F1');
    await this.page.locator('.quick-input-box input').fill(`>${title}`);
    await this.pickItem(title).click();
  }

  /** Picks an item of the context menu that is open. */
  async menuItem(name: string): Promise<void> {
    const item = this.page.getByRole('menuitem', { name, exact: true });
    await item.waitFor();
    // A menu ignores clicks for a moment after it opens.
    await eventually(async () => {
      if (await item.isVisible()) await item.click({ delay: 120, timeout: 2000 });
      await item.waitFor({ state: 'hidden', timeout: 1000 });
    });
  }

  async rightClick(names: string | string[], item: string): Promise<void> {
    const files = [names].flat();
    if (files.length > 1) {
      await this.file(files[0]).click();
      for (const name of files.slice(1)) await this.file(name).click({ modifiers: ['ControlOrMeta'] });
    }
    await this.file(files[0]).click({ button: 'right' });
    await this.menuItem(item);
  }

  /** Opens a model, and waits for its first picture. */
  async open(name: string): Promise<FrameLocator> {
    await this.file(name).click();
    return this.shown(name);
  }

  async shown(name: string): Promise<FrameLocator> {
    await this.view
      .locator(`body[data-subject$="/${encodeURIComponent(name)}"] .viewport[aria-busy="false"]`)
      .waitFor();
    return this.view;
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator('.notifications-toasts .notification-list-item').filter({ hasText: text });
  }

  /** Closes every editor and notification. */
  async reset(): Promise<void> {
    await this.page.keyboard.press('Escape');
    await this.command('Notifications: Clear All Notifications');
    await this.command('View: Close All Editors');
    await this.page.locator('.tabs-container .tab').first().waitFor({ state: 'detached' });
  }

  async reloadWindow(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
  }

  async setTheme(name: string): Promise<void> {
    await this.command('Preferences: Color Theme');
    await this.page.getByPlaceholder(/Select Color Theme/).fill(name);
    await this.pickItem(name).click();
  }
}
