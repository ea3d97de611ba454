import assert from 'node:assert/strict';
import { build } from 'esbuild';
import sharp from 'sharp';
import { launchChromium } from '../../scripts/lib/chromium.mjs';
import { combineFiles } from '../../src/files/combine';
import { at, memoryWorkspace, validatorErrors } from '../unit/files/memory';
import { openGlb } from '../unit/gltf/raw';
import { SIX_MATERIALS, toonAvatar } from '../unit/gltf/toon-avatar';

/** The share of pixels in which some channel differs by more than 8 of 255. */
async function changedShare(...urls) {
  const [a, b] = await Promise.all(
    urls.map((url) =>
      sharp(Buffer.from(url.split(',')[1], 'base64'))
        .removeAlpha()
        .raw()
        .toBuffer(),
    ),
  );
  let changed = 0;
  for (let i = 0; i < a.length; i += 3) changed += Number([0, 1, 2].some((c) => Math.abs(a[i + c] - b[i + c]) > 8));
  return changed / (a.length / 3);
}

describe('avatars, drawn by three-vrm', () => {
  let browser, page;
  before(async () => {
    const { outputFiles } = await build({
      entryPoints: ['test/browser/avatar-page.ts'],
      bundle: true,
      write: false,
      format: 'esm',
    });
    browser = await launchChromium();
    page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text, type: 'module' });
    await page.waitForFunction(() => globalThis.drawAvatar);
  });
  after(() => browser.close());

  const draw = (bytes) =>
    page.evaluate((base64) => globalThis.drawAvatar(base64), Buffer.from(bytes).toString('base64'));

  /** Combines the files, and checks that the result looks like `whole` in every view. */
  async function combineAlike(files, whole = Object.values(files)[0]) {
    const workspace = memoryWorkspace(files);
    const report = await combineFiles(
      workspace,
      { inputs: Object.keys(files).map((name) => at(name).href), output: at('out.vrm').href },
      {},
    );
    const bytes = workspace.files.get(report.written[0]);
    assert.deepEqual(await validatorErrors(bytes), []);
    const [was, is] = [await draw(whole), await draw(bytes)];
    assert.deepEqual(Object.keys(is), Object.keys(was));
    for (const view of Object.keys(was)) {
      const share = await changedShare(was[view], is[view]);
      assert.ok(share < 0.001, `${(100 * share).toFixed(2)}% of the view "${view}" changed`);
    }
    const reasons = report.batches.flatMap(({ reason }) => reason?.code ?? []).sort();
    return { ...report, reasons, was, json: openGlb(bytes).json };
  }

  for (const version of ['0.x', '1.0']) {
    const combineParts = async (parts) => combineAlike({ 'a.vrm': (await toonAvatar(version, parts)).glb() });

    it(`VRM ${version}: six MToon materials become one draw for each first-person flag`, async () => {
      const { drawsAfter, reasons, was, json } = await combineParts(SIX_MATERIALS);
      assert.deepEqual([drawsAfter, reasons, json.materials.length <= 2], [2, ['first-person'], true]);
      const views = Object.values(was);
      for (const [i, view] of views.slice(1).entries()) assert.ok((await changedShare(views[i], view)) > 0.005);
    });

    it(`VRM ${version}: parts that shade with their colour texture share one page`, async () => {
      const parts = ['Face', 'Body', 'Gown'].map((name) => ({
        name,
        base: true,
        shade: 'base',
        outline: false,
        tiling: name === 'Gown',
      }));
      const { drawsAfter, pages } = await combineParts(parts);
      assert.deepEqual([drawsAfter, pages.length], [1, 1]);
    });

    it(`VRM ${version}: what is driven, or differs in what no texel can vary, stays apart`, async () => {
      const odd = [{ blushes: true }, { scroll: 1 }, { outline: false }, { toony: 0.9 }, {}, {}];
      const { reasons } = await combineParts(odd.map((more, i) => ({ name: `Part${i}`, base: true, ...more })));
      assert.deepEqual(reasons, ['extension', 'shading', 'shading', 'texture']);
    });

    it(`VRM ${version}: lit outlines merge only where all have a normal map, or none`, async () => {
      const parts = [true, true, false, false].map((normal, i) => ({ name: `Part${i}`, base: true, lit: 1, normal }));
      assert.equal((await combineParts(parts)).drawsAfter, 2);
    });

    it(`VRM ${version}: see-through parts keep their render queues, and a matcap passes through`, async () => {
      const veil = (name, queue) => ({ name, base: true, blend: true, queue, place: 0, outline: false });
      const shiny = (name) => ({ name, base: true, matcap: true, rim: true });
      const { drawsAfter, after, json } = await combineParts([
        veil('Top', 0),
        veil('Under', -1),
        shiny('Hair'),
        shiny('Horn'),
      ]);
      assert.deepEqual([drawsAfter, after.textureBytes > 0, json.materials.length], [3, true, 3]);
    });

    it(`VRM ${version}: a garment joins with its MToon, flags and expressions`, async () => {
      const parts = [0, 1, 2, 3, 4].map((i) => ({ ...SIX_MATERIALS[i], morphs: i < 2 }));
      const files = {
        'coat.vrm': (await toonAvatar(version, parts.slice(2), { firstPlace: 2 })).glb(),
        'avatar.vrm': (await toonAvatar(version, parts.slice(0, 2))).glb(),
      };
      assert.equal((await combineAlike(files, (await toonAvatar(version, parts)).glb())).drawsAfter, 2);
    });
  }
});
