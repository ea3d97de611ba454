import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { BoxGeometry } from 'three';
import { Builder } from '../../scripts/sample/builder';
import { editJson, greenKtx2, HOSTILE_NAME, single, swing, switches, trio } from './fixtures';
import {
  add,
  canvas,
  colours,
  expectPicture,
  expectText,
  files,
  headline,
  meshRow,
  openAsModel,
  outsideRequests,
  selectedMeshes,
  vscode,
} from './session';

const figure = (label: string) =>
  vscode.view
    .locator('.summary dl > div')
    .filter({ hasText: new RegExp(`^${label}`) })
    .locator('dd');

describe('the editor', () => {
  it('draws a model beside its figures, for the chosen target', async () => {
    await add({ 'trio.glb': trio() });
    const view = await vscode.open('trio.glb');
    await expectPicture(({ red, blue, green }) => red > 0.05 && blue > 0.02 && green === 0);
    await expectText(headline(), '3 → 1 draw calls');
    await expectText(figure('Vertices'), '471');
    await expectText(figure('Triangles'), '744');
    await expectText(figure('Static batches'), '2');
    await expectText(
      meshRow('Ball').getByRole('gridcell'),
      /^Ball\n423\n720\n3 · 13\.2 KiB\nSkin\n\s*Over 300 vertices$/,
    );

    await view.getByLabel('Target').selectOption('Web (three.js)');
    await figure('Static batches').waitFor({ state: 'detached' });
    await view.getByLabel('Target').selectOption({ index: 0 });
    await expectText(figure('Static batches'), '2');

    await view.getByLabel('Colouring').selectOption('Colour by batch after Combine');
    await expectPicture(({ red }) => red === 0);
  });

  it('shares the selection between the view, the table and the tree', async () => {
    await add({ 'trio.glb': trio() });
    const view = await vscode.open('trio.glb');
    await canvas().click();
    await expectText(selectedMeshes(), 'Ball');

    await meshRow('Right').click();
    await expectPicture(({ blue }) => blue < 0.001);
    await view.getByRole('tab', { name: 'Scene' }).click();
    await expectText(view.getByRole('treeitem', { selected: true }), 'Right');

    await view.getByRole('tree').press('Home');
    await expectText(view.getByLabel('Selection', { exact: true }).getByRole('heading'), /^2 draws selected$/i);
    await view.getByRole('tree').press('ArrowLeft');
    await expectText(view.locator('[role=treeitem] .name'), 'Row\nRight');
    await view.getByLabel('Filter by name').fill('bal');
    await expectText(view.locator('[role=treeitem] .name'), 'Row\nBall');
  });

  it('lists 50,000 meshes with a handful of rows, and sorts them', async () => {
    const builder = new Builder();
    const mesh = builder.mesh('Cube', new BoxGeometry(), builder.paint('Paint', 'red'));
    // Without positions there is nothing to draw: only the list is under test.
    mesh.listPrimitives()[0].setAttribute('POSITION', null);
    for (let i = 0; i < 100; i++) builder.group(`Part ${i}`, undefined).setMesh(mesh);
    for (let i = 1; i < 500; i++) mesh.addPrimitive(mesh.listPrimitives()[0].clone());
    await add({ 'many.glb': builder });
    await vscode.file('many.glb').click();
    const { view } = vscode;
    await expectText(headline(), /^50,000/);
    await view.getByRole('grid').press('End');
    await expectText(selectedMeshes(), 'Part 99 [499]');
    assert.ok((await view.getByRole('row').count()) < 50);
    await view.getByRole('button', { name: 'Mesh', exact: true }).dblclick();
    await expectText(view.locator('[aria-rowindex="2"] > :first-child'), 'Part 99 [499]');
  });

  it('plays and scrubs a clip', async () => {
    await add({ 'swing.glb': swing() });
    const view = await vscode.open('swing.glb');
    const armIsOut = () => expectPicture(({ redReach }) => redReach > 0.8);
    await armIsOut();
    await view.getByRole('button', { name: 'Play' }).click();
    await expectText(view.locator('.time'), /^(?!0\.00)\d\.\d\d \/ 2\.00 s$/);
    await view.getByLabel('Time', { exact: true }).fill('2');
    await expectText(view.locator('.time'), '2.00 / 2.00 s');
    await expectPicture(({ redReach }) => redReach > 0.45 && redReach < 0.65);
    await view.getByLabel('Time', { exact: true }).fill('0');
    await armIsOut();
  });

  it('switches variants, blend shapes and scenes', async () => {
    await add({ 'switches.glb': switches() });
    const view = await vscode.open('switches.glb');
    const { red } = await expectPicture((shares) => shares.red > 0.1);
    await view.getByLabel('Variant').selectOption('Sea');
    await expectPicture(({ red, blue }) => red === 0 && blue > 0.1);
    await expectText(meshRow('Cube'), /Blue/);
    await view.getByRole('button', { name: 'Blend shapes' }).click();
    await view.getByRole('slider', { name: 'Shrink' }).fill('1');
    await expectPicture(({ blue }) => blue > 0 && blue < red / 10);
    await view.getByRole('button', { name: 'Reset Shrink' }).click();
    await expectPicture(({ blue }) => blue > 0.1);
    await view.getByRole('combobox', { name: 'Scene' }).selectOption('Other');
    await expectPicture(({ green }) => green > 0.1);
  });

  it('shows a KTX2 texture under a policy that forbids eval', async () => {
    await add({ 'basis.glb': greenKtx2() });
    const view = await vscode.open('basis.glb');
    await expectPicture(({ green }) => green > 0.1);
    const policy = (await view.locator('meta[http-equiv]').getAttribute('content'))!;
    assert.match(policy, /^default-src 'none'/);
    assert.doesNotMatch(policy, /'unsafe-(eval|inline)'/);
  });

  it('reloads when the file or a texture changes, and shows what it can without the texture', async () => {
    await add({ 'trio.gltf': trio() });
    const view = await openAsModel('trio.gltf');
    await expectPicture(({ red }) => red > 0.05);
    const texture = vscode.path(JSON.parse(readFileSync(vscode.path('trio.gltf'), 'utf8')).images[0].uri);
    await sharp({ create: { width: 16, height: 16, channels: 3, background: '#00ff00' } }).toFile(texture);
    await expectPicture(({ red, green }) => red === 0 && green > 0.05);

    writeFileSync(texture, readFileSync(texture).subarray(0, 40));
    await expectText(view.locator('.summary .notice'), /^The image "Skin" is damaged/m);

    rmSync(texture);
    await expectText(view.locator('.summary .notice'), /\.png" cannot be read/);
    await expectPicture(({ green, blue }) => green === 0 && blue > 0.02);

    await add({ 'trio.gltf': single() });
    await expectText(headline(), '1 draw call');
  });

  it('keeps the camera and the selection through a hidden tab and a reload of the window', async () => {
    await add({ 'trio.glb': trio() });
    await vscode.open('trio.glb');
    const whole = await colours(canvas());
    await meshRow('Ball').dblclick();
    await meshRow('Left').click();
    const framed = await expectPicture(({ red }) => red > 1.5 * whole.red);
    const isAsLeft = async () => {
      await vscode.shown('trio.glb');
      await expectText(selectedMeshes(), 'Left');
      await expectPicture(({ red }) => Math.abs(red - framed.red) < 0.002);
    };
    await vscode.open('cube.glb');
    await vscode.file('trio.glb').click();
    await isAsLeft();
    await vscode.reloadWindow();
    await isAsLeft();
  });

  it('says what is wrong with a broken file, and recovers when it is mended', async () => {
    writeFileSync(vscode.path('broken.glb'), 'version https://git-lfs.github.com/spec/v1\n');
    await vscode.file('broken.glb').click();
    await expectText(vscode.view.getByRole('alert'), /^broken\.glb: it is a Git LFS pointer/);
    await add({ 'broken.glb': single() });
    await expectPicture(({ green }) => green > 0.1);
  });

  it('gives the figures and a plain message where there is no WebGL', async () => {
    const script = await vscode.page.addInitScript('HTMLCanvasElement.prototype.getContext = () => null');
    try {
      await vscode.file('cube.glb').click();
      await expectText(vscode.view.locator('.overlay'), /^The 3D view needs WebGL 2/);
      await expectText(figure('Triangles'), '12');
    } finally {
      await script.dispose();
    }
  });

  it('keeps names as text, and fetches nothing that a model points to', async () => {
    await add({ 'hostile.gltf': trio({ ballName: HOSTILE_NAME }) });
    editJson(vscode.path('hostile.gltf'), ({ images }) =>
      Object.assign(images[1], { uri: 'https://textures.invalid/trim.png' }),
    );
    const before = files();
    const view = await openAsModel('hostile.gltf');
    await meshRow('run').hover();
    await expectText(view.locator('.tooltip strong'), HOSTILE_NAME);
    assert.equal(await view.locator('img, a').count(), 0);
    await expectText(view.locator('.summary .notice'), /only paths relative to the model are read/);
    assert.deepEqual(outsideRequests, []);
    assert.deepEqual(files(), before);
  });
});
