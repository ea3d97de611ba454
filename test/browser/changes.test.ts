import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { slices, single, switches, trio } from './fixtures';
import { add, expectPicture, expectText, headline, openAsModel, vscode } from './session';

describe('a model that changes', () => {
  it('is framed anew where the old camera would miss it', async () => {
    await add({ 'part.glb': slices([0]) });
    await vscode.open('part.glb');
    await add({ 'part.glb': slices([500, 501]) });
    await expectText(headline(), /^2/);
    const small = single();
    small.scene.listChildren()[0].setTranslation([500, 0, 0]).setScale([0.01, 0.01, 0.01]);
    await expectPicture(({ red }) => red > 0.1);
    await add({ 'part.glb': small });
    await expectPicture(({ green }) => green > 0.1);
  });

  it('follows a swap of its folder, and shows no figures once that is deleted', async () => {
    for (const folder of ['out', '.next']) mkdirSync(vscode.path(folder));
    await add({ 'out/part.glb': trio(), '.next/part.glb': single() });
    await vscode.file('out').click();
    const view = await vscode.open('part.glb');
    renameSync(vscode.path('out'), vscode.path('old'));
    renameSync(vscode.path('.next'), vscode.path('out'));
    await expectText(headline(), '1 draw call');
    await add({ 'out/part.glb': trio() });
    await expectText(headline(), /^3/);

    await view.getByRole('tab', { name: 'Textures' }).click();
    await view.locator('.card').first().click();
    rmSync(vscode.path('out'), { recursive: true });
    await expectText(view.getByRole('alert'), /no such file/);
    assert.equal(await view.locator('.texture-view, .summary, .dock').count(), 0);
  });

  it("keeps the chosen scene by its name, and gives its text the default scene's findings back", async () => {
    await add({ 'two.gltf': switches() });
    const view = await openAsModel('two.gltf');
    await view.getByRole('combobox', { name: 'Scene' }).selectOption('Other');
    await expectPicture(({ green }) => green > 0.1);

    const next = await trio();
    next.document.createScene('Inserted');
    const node = next.document.createNode('Lone').setMesh(next.document.getRoot().listMeshes()[2]);
    next.document.createScene('Other').addChild(node);
    await add({ 'two.gltf': next });
    await expectPicture(({ blue, red }) => blue > 0.1 && red === 0);

    await vscode.command('View: Close Editor');
    await vscode.page.locator('.editor-instance .view-lines').click();
    await vscode.page.keyboard.press('F8');
    await expectText(vscode.page.locator('.marker-widget'), /OneDraw/);
  });

  it('shows no engine in the picker that could not be set', async () => {
    mkdirSync(vscode.path('.vscode'));
    writeFileSync(vscode.path('.vscode/settings.json'), '{ "onedraw.target": "godot", "broken" }');
    const view = await vscode.open('cube.glb');
    const chosen = view.getByLabel('Target').locator('option:checked');
    await expectText(chosen, /^Godot/);
    await view.getByLabel('Target').selectOption('Web (three.js)');
    await vscode
      .notification(/Unable to write/)
      .first()
      .waitFor();
    await expectText(chosen, /^Godot/);
  });
});
