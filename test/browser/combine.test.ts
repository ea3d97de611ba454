import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { eventually } from './eventually';
import { garment, single, swing, trio } from './fixtures';
import { drawsOfGlb, jsonOfGlb } from './glb';
import { add, canvas, expectPicture, expectText, files, headline, meshRow, press, read, vscode } from './session';

describe('Combine', () => {
  it('writes the model and its atlas from the explorer, and opens the result', async () => {
    await add({ 'trio.glb': trio() });
    const source = read('trio.glb');
    await vscode.rightClick('trio.glb', 'Combine meshes');
    await press('trio.combined.glb: 3 -> 1 draw calls', 'Open');
    assert.deepEqual(files(), ['trio.atlas.baseColor.png', 'trio.combined.glb', 'trio.glb']);
    assert.equal(drawsOfGlb(read('trio.combined.glb')).length, 1);
    assert.ok(source.equals(read('trio.glb')));

    const view = await vscode.shown('trio.combined.glb');
    await expectPicture(({ red, blue }) => red > 0.05 && blue > 0.02);
    await expectText(headline(), '1 draw call');
    await view.getByRole('tab', { name: 'Textures' }).click();
    await view.locator('.card').click();
    await view.getByRole('img', { name: /^Tile of .*Trim/ }).hover();
    await expectText(view.locator('.tooltip'), /^Trim\s+From the image Trim/);
  });

  it('asks before replacing a file', async () => {
    await add({ 'trio.glb': trio() });
    writeFileSync(vscode.path('trio.combined.glb'), 'earlier');
    const dialog = vscode.page.locator('.monaco-dialog-box');
    await vscode.rightClick('trio.glb', 'Combine meshes');
    await expectText(dialog, /trio\.combined\.glb already exists/);
    await dialog.getByRole('button', { name: 'Cancel' }).click();
    await vscode.notification('Combining').waitFor({ state: 'detached' });
    assert.deepEqual(files(), ['trio.combined.glb', 'trio.glb']);
    assert.equal(read('trio.combined.glb').toString(), 'earlier');

    await vscode.rightClick('trio.glb', 'Combine meshes');
    await dialog.getByRole('button', { name: 'Replace' }).click();
    await vscode.notification('3 -> 1 draw calls').waitFor();
    assert.equal(drawsOfGlb(read('trio.combined.glb')).length, 1);
  });

  it('combines a group on its own, and names the source part of a click', async () => {
    await add({ 'trio.glb': trio() });
    const view = await vscode.open('trio.glb');
    await view.getByRole('tab', { name: 'Scene' }).click();
    await view.getByRole('treeitem', { name: 'Row' }).click({ button: 'right' });
    await vscode.menuItem('Combine this group on its own');
    await vscode.notification('3 -> 2 draw calls').waitFor();
    await vscode.reset();

    const recipe = { inputs: ['trio.glb'], options: { partIds: true } };
    writeFileSync(vscode.path('ids.onedraw.json'), JSON.stringify(recipe));
    await vscode.rightClick('ids.onedraw.json', 'Rebuild from recipe');
    await press('3 -> 1 draw calls', 'Open');
    const result = await vscode.shown('ids.combined.glb');
    await expectPicture(({ red }) => red > 0);
    await canvas().click();
    await expectText(result.getByText('Source part'), 'Source part: Ball');
    assert.equal(await result.getByText('unused').count(), 0);
  });

  it('asks before an old offer replaces a newer result', async () => {
    await add({ 'swing.glb': swing() });
    await vscode.rightClick('swing.glb', 'Combine meshes');
    const offer = vscode.notification('draw calls').getByRole('button', { name: /^Fold/ });
    await offer.waitFor();
    writeFileSync(vscode.path('swing.combined.glb'), 'newer');
    await offer.click();
    await vscode.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Cancel' }).click();
    assert.equal(read('swing.combined.glb').toString(), 'newer');
  });

  it('keeps a prop in the scene when it is taken off its bone', async () => {
    await add({ 'body.glb': garment('Body', 0), 'prop.glb': single() });
    const recipe = { inputs: ['body.glb'], attachments: [{ file: 'prop.glb', bone: 'Hand' }] };
    writeFileSync(vscode.path('all.onedraw.json'), JSON.stringify(recipe));
    await vscode.rightClick('all.onedraw.json', 'Combine meshes with options...');
    await vscode.view.getByLabel('Bone for prop.glb').selectOption('None: part of the scene');
    await vscode.view.getByRole('button', { name: 'Combine', exact: true }).click();
    await vscode.notification('2 -> 2 draw calls').waitFor();
  });

  it('keeps a mesh separate, or combines a subtree, from a right click', async () => {
    await add({ 'trio.glb': trio() });
    const view = await vscode.open('trio.glb');
    await canvas().click({ button: 'right' });
    await vscode.menuItem('Keep separate');
    await expectText(headline(), '3 → 2 draw calls');
    await meshRow('Ball').click({ button: 'right' });
    await vscode.menuItem('Allow merging');
    await expectText(headline(), '3 → 1 draw calls');

    await view.getByRole('tab', { name: 'Scene' }).click();
    await view.getByRole('treeitem', { name: 'Row' }).click({ button: 'right' });
    await vscode.menuItem('Combine this subtree');
    await vscode.notification('3 -> 2 draw calls').waitFor();
    assert.ok(drawsOfGlb(read('trio.combined.glb')).includes('Right'));
  });

  it('shows the plan as options change, saves them as a recipe, and rebuilds it', async () => {
    await add({ 'trio.glb': trio() });
    await vscode.rightClick('trio.glb', 'Combine meshes with options...');
    const { view, page } = vscode;
    await expectText(headline(), '3 → 1 draw calls');
    await view.getByLabel('Atlas size', { exact: true }).fill('7');
    await expectText(view.locator('.field.bad .notice'), 'It must be a whole number from 64 to 16384.');
    await view.getByLabel('Atlas size', { exact: true }).fill('4096');
    await view.getByLabel('Keep nodes', { exact: true }).fill('Ba*');
    await expectText(headline(), '3 → 2 draw calls');
    await expectText(view.getByLabel('What stays apart').locator('strong'), 'Ball');

    await view.getByRole('button', { name: 'Save as recipe…' }).click();
    await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await eventually(() =>
      assert.deepEqual(JSON.parse(read('trio.onedraw.json').toString()), {
        version: 1,
        inputs: ['trio.glb'],
        options: { keep: ['Ba*'] },
      }),
    );
    await vscode.rightClick('trio.onedraw.json', 'Rebuild from recipe');
    await vscode.notification('trio.combined.glb: 3 -> 2 draw calls').waitFor();
  });

  it('draws the curve of draws against memory, and sets the budget from a click on it', async () => {
    await add({ 'trio.glb': trio() });
    await vscode.rightClick('trio.glb', 'Combine meshes with options...');
    const { view } = vscode;
    await expectText(headline(), '3 → 1 draw calls');
    const steps = view.getByRole('figure', { name: 'Draws against texture memory' }).getByRole('button');
    await steps.first().click();
    await expectText(headline(), '3 → 2 draw calls');
    assert.equal(await view.getByLabel('Texture budget', { exact: true }).inputValue(), '1x');
    await expectText(view.getByLabel('What stays apart'), /texture budget of .* the next draw would cost/);
    await steps.last().press('Enter');
    await expectText(headline(), '3 → 1 draw calls');
  });

  it('combines from the options dialog, and takes up an offer in one click', async () => {
    await add({ 'swing.glb': swing() });
    await vscode.rightClick('swing.glb', 'Combine meshes with options...');
    await vscode.view.getByRole('button', { name: 'Combine', exact: true }).click();
    await vscode.notification('4 -> 3 draw calls').waitFor();
    // VS Code holds back a fourth toast within 0.8 s, and nobody clicks that fast.
    await vscode.page.waitForTimeout(1000);
    await press('4 -> 3 draw calls. Fold moving parts: 2 draws', 'Fold moving parts');
    await vscode.notification('4 -> 2 draw calls').waitFor();
    assert.equal(jsonOfGlb(read('swing.combined.glb')).skins.length, 1);
  });

  it('makes one model of an outfit, with a prop on the bone that is picked', async () => {
    await add({ 'body.glb': garment('Body', 0), 'hat.glb': garment('Hat', 1), 'sword.glb': single() });
    await vscode.rightClick(['body.glb', 'hat.glb', 'sword.glb'], 'Combine into one model');
    await vscode.pickItem('Hand').click();
    await press('body.combined.glb: 3 -> 2 draw calls', 'Compare');
    const { nodes, skins } = jsonOfGlb(read('body.combined.glb'));
    assert.equal(skins.length, 1);
    assert.deepEqual(
      nodes.find(({ name }) => name === 'Hand')!.children!.map((child) => nodes[child].name),
      ['Cube'],
    );
    await expectText(headline(), /^0(\.\d+)?% of pixels changed/);
  });
});
