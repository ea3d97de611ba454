import assert from 'node:assert/strict';
import sharp from 'sharp';
import { eventually } from './eventually';
import { editJson, fence, garment, posters, shrinking, trio } from './fixtures';
import {
  add,
  canvas,
  colours,
  expectPicture,
  expectText,
  meshRow,
  openAsModel,
  selectedMeshes,
  vscode,
} from './session';

describe('inspecting', () => {
  it("shows a material's slots and its UVs outside 0 to 1, and picks through its holes", async () => {
    await add({ 'fence.glb': fence() });
    const view = await vscode.open('fence.glb');
    const { width, height } = (await canvas().boundingBox())!;
    await canvas().click({ position: { x: width * 0.44, y: height / 2 } });
    await expectText(selectedMeshes(), 'Wall');
    await canvas().click({ position: { x: width * 0.62, y: height / 2 } });
    await expectText(selectedMeshes(), 'Fence');

    const material = view.getByRole('region', { name: 'Material', exact: true });
    await expectText(material, /Roughness\s+0\.85[^]*mask at 0\.5\s+Sides\s+both/);
    await expectText(material, /Base color\s+wire\s+UV set\s+0\s+Wrap\s+repeat, clamp\s+Filter\s+nearest/);
    await material.getByRole('button', { name: 'wire' }).click();
    await expectText(view.locator('.uv-note'), /U spans 0 to 2, and V 0 to 1/);
  });

  it('gives each part its own texture once the images have followed the geometry', async () => {
    await add({ 'posters.glb': posters() });
    const view = await vscode.open('posters.glb');
    await expectPicture(({ red, blue, redReach }) => red > 0.02 && blue > 0.02 && redReach < 0.5);
    assert.equal(await view.getByRole('progressbar').count(), 0);
  });

  it('moves the sliders of blend shapes with a clip', async () => {
    await add({ 'melt.glb': shrinking() });
    const view = await vscode.open('melt.glb');
    await view.getByRole('button', { name: 'Blend shapes' }).click();
    await view.getByLabel('Clip').selectOption('Melt');
    await view.getByLabel('Time', { exact: true }).fill('1.5');
    await eventually(async () => assert.equal(await view.getByLabel('Weight of Shrink').inputValue(), '0.75'));
  });

  it('frames a bone', async () => {
    await add({ 'body.glb': garment('Body', 0) });
    const view = await vscode.open('body.glb');
    await view.getByRole('tab', { name: 'Scene' }).click();
    await view.getByRole('treeitem', { name: 'Hand' }).dblclick();
    const { x, y, width, height } = (await canvas().boundingBox())!;
    const clip = { x: x + width / 2 - 60, y: y + height / 2 - 60, width: 120, height: 120 };
    await eventually(async () => {
      const { channels } = await sharp(await vscode.page.screenshot({ clip })).stats();
      // Only the marker is there: the body is out of view.
      assert.deepEqual(
        channels.slice(0, 2).map(({ max }) => max),
        [0xff, 0xb6],
      );
    });
  });

  it("lists the Khronos validator's errors, which lead to their meshes", async () => {
    await add({ 'trio.gltf': trio() });
    editJson(vscode.path('trio.gltf'), (json) => {
      json.accessors[json.meshes[1].primitives[0].attributes.POSITION].max[0] = 0.5;
    });
    const view = await openAsModel('trio.gltf');
    await view.getByRole('tab', { name: 'Findings' }).click();
    await view.getByRole('button', { name: /ACCESSOR_MAX_MISMATCH/ }).click();
    await view.getByRole('tab', { name: 'Meshes' }).click();
    await expectText(selectedMeshes(), 'Ball');
  });

  it('works by keyboard, in half a window', async () => {
    await add({ 'trio.glb': trio() });
    await vscode.page.setViewportSize({ width: 880, height: 900 });
    try {
      const view = await vscode.open('trio.glb');
      assert.ok((await canvas().boundingBox())!.width < 560);
      const isWhole = (element: Element) => {
        const { left, top, width, height } = element.getBoundingClientRect();
        return (
          element.scrollWidth <= Math.ceil(width) &&
          element.contains(document.elementFromPoint(left + width - 2, top + height / 2))
        );
      };
      const wanted = [
        ...(await view.getByRole('tab').all()),
        ...(await meshRow('Ball').getByRole('gridcell').all()),
        ...(await view
          .locator('.summary dd')
          .getByText(/^(744|471)$/)
          .all()),
      ];
      assert.equal(wanted.length, 12);
      for (const element of wanted) assert.ok(await element.evaluate(isWhole), await element.innerText());

      const { red } = await colours(canvas());
      await canvas().press('-');
      await expectPicture((now) => Math.abs(now.red / red - 0.64) < 0.06);
      await view.getByRole('grid').press('ArrowDown');
      await expectText(view.getByRole('tooltip'), /^Left/);
    } finally {
      await vscode.page.setViewportSize({ width: 1440, height: 900 });
    }
  });
});

describe('the walkthrough', () => {
  it('opens the sample, and its steps act on that', async () => {
    await vscode.command('Welcome: Open Walkthrough...');
    await vscode.pickItem('Get started with OneDraw').click();
    const step = (id: string) => vscode.page.locator(`.getting-started-step[data-step-id$="#${id}"]`);
    await step('open').click();
    await step('open').getByRole('button', { name: 'Open the sample' }).click();
    await vscode.shown('village.glb');
    await step('open').locator('.complete').waitFor();

    await step('combine').click();
    await step('combine').getByRole('button', { name: 'Combine meshes' }).click();
    await vscode.notification('village.combined.glb').waitFor();
    await step('combine').locator('.complete').waitFor();
  });
});
