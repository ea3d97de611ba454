// One code-server and one browser serve all the browser tests.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import sharp from 'sharp';
import { CACHE } from '../../scripts/lib/places.mjs';
import { eventually } from './eventually';
import { single, writeModels } from './fixtures';
import { Workbench } from './workbench';

const ANCHOR = 'cube.glb';

export let vscode: Workbench;
/** Requests that the pages of the extension made to anywhere but the test's own server. */
export const outsideRequests: string[] = [];

before(async function () {
  this.timeout(600_000);
  vscode = await Workbench.start({ prepare: (folder) => writeModels(folder, { [ANCHOR]: single() }) });
  vscode.page.on('request', (request) => {
    // VS Code serves an extension's own files from a made-up host, through a service worker.
    const isLocal = /^(blob:|data:|\w+:\/\/(127\.0\.0\.1|[^/]*\.vscode-resource\.vscode-cdn\.net))/.test(request.url());
    if (!isLocal && request.frame() !== vscode.page.mainFrame()) outsideRequests.push(request.url());
  });
});

afterEach(async function () {
  if (this.currentTest!.state === 'failed') {
    mkdirSync(join(CACHE, 'failures'), { recursive: true });
    await vscode.page.screenshot({
      path: join(CACHE, 'failures', `${this.currentTest!.title.replace(/\W+/g, '-')}.png`),
    });
  }
  await vscode.reset();
  for (const name of files()) rmSync(vscode.path(name), { recursive: true });
  await eventually(async () =>
    assert.equal(await vscode.page.locator('.explorer-folders-view .monaco-list-row').count(), 1),
  );
});

after(() => vscode?.stop());

/** The files that the current test has put in the workspace. */
export function files() {
  return readdirSync(vscode.folder)
    .filter((name) => name !== ANCHOR)
    .sort();
}

export function add(models: Parameters<typeof writeModels>[1]) {
  return writeModels(vscode.folder, models);
}

export function expectText(locator: Locator, expected: string | RegExp) {
  return eventually(async () => {
    const text = (await locator.allInnerTexts()).join('\n').replace(/\u00a0/g, ' ');
    if (typeof expected === 'string') assert.equal(text, expected);
    else assert.match(text, expected);
  });
}

/** The share of an element's pixels that are plainly red, green and blue, and how far right the red ones reach, from 0 to 1. */
export async function colours(element: Locator) {
  const { data, info } = await sharp(await element.screenshot())
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const counts = [0, 0, 0];
  let redReach = 0;
  for (let at = 0; at < data.length; at += 3) {
    for (let c = 0; c < 3; c++) {
      if (data[at + c] <= Math.max(100, 3 * data[at + ((c + 1) % 3)], 3 * data[at + ((c + 2) % 3)])) continue;
      counts[c]++;
      if (c === 0) redReach = Math.max(redReach, ((at / 3) % info.width) / info.width);
    }
  }
  const [red, green, blue] = counts.map((count) => count / (info.width * info.height));
  return { red, green, blue, redReach };
}

export const canvas = () => vscode.view.locator('.viewport canvas');

export function expectPicture(check: (shares: Awaited<ReturnType<typeof colours>>) => boolean) {
  return eventually(async () => {
    const shares = await colours(canvas());
    assert.ok(check(shares), `${check} fails for ${JSON.stringify(shares)}`);
    return shares;
  });
}

export const meshRow = (name: string) =>
  vscode.view.getByRole('row').filter({ has: vscode.view.getByRole('gridcell', { name }) });
export const selectedMeshes = () => vscode.view.locator('[role=row][aria-selected=true] > :first-child');
export const headline = () => vscode.view.locator('.headline');

export const read = (name: string) => readFileSync(vscode.path(name));
export const readJson = (name: string) => JSON.parse(read(name).toString());
export const press = (notification: string, name: string) =>
  vscode.notification(notification).getByRole('button', { name, exact: true }).click();

export async function openAsModel(name: string) {
  await vscode.file(name).click();
  await vscode.page.getByRole('button', { name: 'Open in 3D' }).click();
  return vscode.shown(name);
}
