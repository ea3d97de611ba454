// Times the extension as a user meets it: the packaged .vsix in code-server. Run `npm run package` first.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Locator } from 'playwright-core';
import { CACHE } from '../scripts/lib/places.mjs';
import { eventually } from '../test/browser/eventually';
import { Workbench } from '../test/browser/workbench';
import { median, ONEDRAW, type Row, timeProcess } from './figures';

const PROBE = join(CACHE, 'bench-probe');
const RUNS = 3;
const ORBIT_FRAMES = 12;
const HOVERS = 30;

type Figures = Record<string, number>;

function buildProbe(): void {
  mkdirSync(PROBE, { recursive: true });
  buildSync({
    entryPoints: ['bench/editor/probe.ts'],
    outfile: join(PROBE, 'main.js'),
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });
  buildSync({
    entryPoints: ['bench/editor/plain-page.ts'],
    outfile: join(PROBE, 'page.js'),
    bundle: true,
    format: 'esm',
    minify: true,
  });
  const contributes = {
    customEditors: [{ viewType: 'probe.plain', displayName: 'Plain', selector: [{ filenamePattern: '*.plain' }] }],
  };
  const manifest = {
    name: 'probe',
    publisher: 'onedraw',
    version: '0.0.0',
    engines: { vscode: '^1.100.0' },
    main: 'main.js',
    activationEvents: ['*'],
    contributes,
  };
  writeFileSync(join(PROBE, 'package.json'), JSON.stringify(manifest));
  writeFileSync(join(PROBE, 'lags'), '');
}

function longestLagSince(start: number): number {
  const lags = readFileSync(join(PROBE, 'lags'), 'utf8')
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  return Math.max(0, ...lags.filter(([time]) => time >= start).map(([, lag]) => lag));
}

/** Playwright's own waiting backs off to half a second, which is too coarse for a stopwatch. */
export async function until(locator: Locator, present = true): Promise<number> {
  const deadline = Date.now() + 180_000;
  while ((await locator.count().catch(() => 0)) > 0 !== present) {
    if (Date.now() > deadline) throw new Error(`Gave up on ${locator}`);
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
  return Date.now();
}

/** Drags for some frames, and gives the mean time of one. Reading a pixel waits for the GPU to finish. */
function drawFrames(canvas: Locator, frames: number): Promise<number> {
  return canvas.evaluate(async (element: HTMLCanvasElement, count) => {
    const gl = element.getContext('webgl2')!;
    const { x, y, width, height } = element.getBoundingClientRect();
    const start = performance.now();
    for (let frame = 0; frame <= count; frame++) {
      if (frame) {
        element.dispatchEvent(
          new PointerEvent('pointermove', {
            bubbles: true,
            pointerId: 1,
            pointerType: 'mouse',
            buttons: 1,
            clientX: x + width / 2 + frame * 3,
            clientY: y + height / 2,
          }),
        );
        await new Promise(requestAnimationFrame);
      }
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    }
    return (performance.now() - start) / count;
  }, frames);
}

async function pictureTime({ view }: Workbench, state = '[aria-busy="false"]'): Promise<number> {
  await until(view.locator(`.viewport${state}`));
  await drawFrames(view.locator('.viewport canvas'), 0);
  return Date.now();
}

async function orbitTime({ page, view }: Workbench): Promise<number> {
  const canvas = view.locator('.viewport canvas');
  await canvas.hover();
  await page.mouse.down();
  const time = await drawFrames(canvas, ORBIT_FRAMES);
  await page.mouse.up();
  await drawFrames(canvas, 0);
  return time;
}

/** From a move of the pointer until its tip is in the page, across the middle of the view. */
async function hoverTime({ view }: Workbench): Promise<number> {
  const times = await view.locator('.viewport canvas').evaluate(async (element, count) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const taken: number[] = [];
    for (let step = 0; step < count; step++) {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      element.dispatchEvent(
        new PointerEvent('pointermove', { clientX: x + width * (0.4 + (0.2 * step) / count), clientY: y + height / 2 }),
      );
      await new Promise((resolve) => setTimeout(resolve));
      if (document.querySelector('.tooltip')) taken.push(performance.now() - start);
    }
    return taken;
  }, HOVERS);
  return median(times);
}

async function timeEditor(workbench: Workbench, name: string): Promise<{ figures: Figures; size: string }> {
  const { view, page } = workbench;
  const start = Date.now();
  await workbench.file(name).click();
  const shown = await until(view.locator('.headline'));
  const picture = await pictureTime(workbench, '.has-picture');
  const textured = await pictureTime(workbench);
  // Planning waits for the first picture, so it ends later.
  const planned = await until(view.getByText('Working out what Combine'), false);
  const { width, height } = (await view.locator('.viewport canvas').boundingBox())!;
  const figures = {
    'Editor: figures shown': shown - start,
    'Editor: first picture': picture - start,
    'Editor: picture with textures': textured - start,
    'Editor: "after Combine" shown': planned - start,
    'Editor: hover in the 3D view': await hoverTime(workbench),
    'Editor: one frame of an orbit': await orbitTime(workbench),
    'Editor: longest block of the extension host': longestLagSince(start),
  };
  const hasFindings = /[1-9]/.test(await page.locator('#status\\.problems').innerText());
  await workbench.reset();
  return {
    figures: hasFindings ? { ...figures, ...(await timeDiagnostics(workbench, name)) } : figures,
    size: `${Math.round(width)}x${Math.round(height)}`,
  };
}

async function timeDiagnostics(workbench: Workbench, name: string): Promise<Figures> {
  const start = Date.now();
  await workbench.file(name).click();
  const listed = await until(workbench.page.locator('#status\\.problems').filter({ hasText: /[1-9]/ }));
  await workbench.reset();
  return { 'Diagnostics: findings in Problems': listed - start };
}

/** Each run has a copy of its own, since the browser would serve a second opening from its cache. */
async function timePlainViewer(workbench: Workbench, name: string, copy: string): Promise<Figures> {
  copyFileSync(workbench.path(name), workbench.path(copy));
  await workbench.file(copy).waitFor();
  const start = Date.now();
  await workbench.file(copy).click();
  const picture = await pictureTime(workbench);
  const orbit = await orbitTime(workbench);
  await workbench.reset();
  rmSync(workbench.path(copy));
  return { 'Plain GLTFLoader: first picture': picture - start, 'Plain GLTFLoader: one frame of an orbit': orbit };
}

async function timeCommand(workbench: Workbench, name: string): Promise<Figures> {
  const progress = workbench.notification(`Combining ${name}`);
  const begin = async (): Promise<number> => {
    await workbench.file(name).click({ button: 'right' });
    await workbench.page.getByRole('menuitem', { name: 'Combine meshes', exact: true }).hover();
    await workbench.page.keyboard.press('Enter');
    return Date.now();
  };
  const clear = async (): Promise<void> => {
    await workbench.reset();
    for (const file of readdirSync(workbench.folder))
      if (/\.(combined|atlas)\./.test(file)) rmSync(workbench.path(file));
  };
  const start = await begin();
  const taken = (await until(workbench.notification(/draw calls|nothing was written/))) - start;
  const figures: Figures = {
    'Command: Combine meshes': taken,
    'Command: longest block of the extension host': longestLagSince(start),
  };
  await clear();
  figures['The same on the command line'] = timeProcess([...ONEDRAW, 'combine', workbench.path(name)]);
  await clear();
  // A shorter run is over before anyone could reach the button.
  if (taken < 2000) return figures;
  await begin();
  await workbench.page.waitForTimeout(taken / 2);
  const cancelled = Date.now();
  await progress.getByRole('button', { name: 'Cancel' }).dispatchEvent('click');
  figures['Command: Cancel halfway, until the worker has ended'] = await eventually(() => {
    const ended = Number(readFileSync(join(PROBE, 'worker-ended'), 'utf8'));
    assert.ok(ended >= cancelled);
    return ended - cancelled;
  });
  await clear();
  return figures;
}

/** The plain viewer has no decoders, so it is given only .glb files that need none. */
function isPlain(path: string): boolean {
  return path.endsWith('.glb') && !readFileSync(path).includes('"extensionsRequired"');
}

/** Each figure is the median of three runs, but a block of the host is the longest of them. */
export async function benchEditor(models: string[]): Promise<Row[]> {
  buildProbe();
  const workbench = await Workbench.start({
    prepare: (folder) => models.forEach((path) => copyFileSync(path, join(folder, basename(path)))),
    payload: { extensionDevelopmentPath: PROBE },
  });
  const rows = [];
  try {
    for (const path of models) {
      const name = basename(path);
      const runs: Figures[] = [];
      for (let run = 0; run < RUNS; run++) {
        const { figures, size } = await timeEditor(workbench, name);
        const plain = isPlain(path)
          ? await timePlainViewer(workbench, name, `${size}-${rows.length}-${run}.plain`)
          : {};
        runs.push({ ...figures, ...plain, ...(await timeCommand(workbench, name)) });
      }
      for (const feature of new Set(runs.flatMap(Object.keys))) {
        const values = runs.map((figures) => figures[feature]).filter(Number.isFinite);
        const isBlock = feature.includes('block');
        const value = isBlock ? Math.max(...values) : median(values);
        if (values.length)
          rows.push({ feature, model: name, figure: isBlock && !value ? 'under 10 ms' : `${Math.round(value)} ms` });
      }
    }
  } finally {
    await workbench.stop();
  }
  return rows;
}
