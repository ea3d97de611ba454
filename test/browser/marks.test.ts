import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { eventually } from './eventually';
import { single, slices, trio } from './fixtures';
import { drawsOfGlb, jsonOfGlb } from './glb';
import { add, expectText, files, headline, meshRow, read, readJson, vscode } from './session';

const marks = () => vscode.view.getByRole('list', { name: 'Kept separate' });
const field = (name: string) => vscode.view.getByLabel(name, { exact: true });

async function keepSeparate(name: string, place = 0) {
  await meshRow(name).nth(place).click({ button: 'right' });
  await vscode.menuItem('Keep separate');
}

describe('a mark', () => {
  it('goes into a recipe, and names one of its namesakes through a re-export', async () => {
    await add({ 'cake.glb': slices([0, 2, 4, 6]) });
    const view = await vscode.open('cake.glb');
    await keepSeparate('slice', 1);
    await expectText(headline(), '4 → 2 draw calls');
    assert.deepEqual(readJson('cake.onedraw.json').options, { keep: ['slice @ 2.000 0.000 0.000'] });

    await add({ 'cake.glb': slices([8, 6, 4, 2, 0]) });
    await expectText(headline(), '5 → 2 draw calls');
    const marked = view.getByRole('row').filter({ has: view.getByRole('img', { name: 'Kept separate' }) });
    assert.equal(await marked.getAttribute('aria-rowindex'), '5');
    assert.equal(await marked.getAttribute('aria-selected'), 'true');

    await vscode.reset();
    await vscode.rightClick('cake.glb', 'Combine meshes');
    await vscode.notification('5 -> 2 draw calls').waitFor();
    const kept = jsonOfGlb(read('cake.combined.glb')).nodes.find(({ name }) => name === 'slice');
    assert.deepEqual(kept.translation, [2, 0, 0]);

    await add({ 'cake.glb': slices([0, 3, 6]) });
    await vscode.open('cake.glb');
    await expectText(marks(), /matches no node/);
    await expectText(headline(), '3 → 1 draw calls');
    await marks()
      .getByRole('button', { name: /^Stop keeping/ })
      .click();
    await eventually(() => assert.deepEqual(readJson('cake.onedraw.json').options.keep, []));
  });

  it('gives way to its other nodes when one below it is let go, and survives the options page with a comma', async () => {
    await add({ 'trio.glb': trio({ ballName: 'Bolt, M6' }) });
    writeFileSync(
      vscode.path('trio.onedraw.json'),
      JSON.stringify({ inputs: ['trio.glb'], options: { keep: ['Row'] } }),
    );
    await vscode.open('trio.glb');
    await meshRow('Left').click({ button: 'right' });
    await vscode.menuItem('Allow merging');
    await expectText(marks(), /^Bolt, M6\s*$/);

    await vscode.reset();
    await vscode.rightClick('trio.glb', 'Combine meshes with options...');
    await field('Keep nodes').fill(`${await field('Keep nodes').inputValue()}, Right`);
    await vscode.view.getByRole('button', { name: 'Save', exact: true }).click();
    await eventually(() => assert.deepEqual(readJson('trio.onedraw.json').options.keep, ['Bolt, M6', 'Right']));
  });

  it("leaves the rest of a recipe's text, and a recipe for other files, alone", async () => {
    await add({ 'trio.glb': trio() });
    const other = JSON.stringify({ inputs: ['trio.glb', 'cube.glb'] });
    writeFileSync(vscode.path('trio.onedraw.json'), other);
    writeFileSync(vscode.path('trio.glb.onedraw.json'), '{\n  // Ours.\n  "inputs": ["trio.glb"]\n}');
    const view = await vscode.open('trio.glb');
    await keepSeparate('Ball');
    await expectText(marks(), /^Ball/);
    await view.getByLabel('Target').selectOption('Web (three.js)');
    await eventually(() => assert.match(read('trio.glb.onedraw.json').toString(), /Ours[^]*"Ball"[^]*"target": "web"/));
    await view.getByText('Static batches').waitFor({ state: 'detached' });
    assert.equal(read('trio.onedraw.json').toString(), other);
  });

  it('holds for its own file alone in "Combine into one model", from the palette', async () => {
    await add({ 'a.glb': trio(), 'b.glb': trio() });
    writeFileSync(vscode.path('b.onedraw.json'), JSON.stringify({ inputs: ['b.glb'], options: { keep: ['Ball'] } }));
    await vscode.command('OneDraw: Combine into one model');
    for (const name of ['a.glb', 'b.glb']) await vscode.pickItem(name).click();
    await vscode.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await vscode.notification('6 -> 2 draw calls').waitFor();
    assert.ok(drawsOfGlb(read('a.combined.glb')).includes('Ball'));
  });
});

describe('the options page', () => {
  it('follows the recipe and the source, survives a reload, and saves its changes', async () => {
    await add({ 'trio.glb': trio() });
    await vscode.rightClick('trio.glb', 'Combine meshes with options...');
    await expectText(field('Output'), 'Writes trio.combined.glb');
    await field('Keep nodes').fill('Lfet');
    await expectText(vscode.view.locator('.field.bad .notice'), /^"Lfet" matches no node\. The nearest: "Left"/);
    await field('Keep nodes').fill('Left');
    await expectText(headline(), '3 → 2 draw calls');

    const recipe = { inputs: ['trio.glb'], options: { keep: ['Ball'] }, limits: { draws: 9 } };
    writeFileSync(vscode.path('trio.onedraw.json'), JSON.stringify(recipe));
    await expectText(headline(), '3 → 3 draw calls');
    await vscode.reloadWindow();
    await eventually(async () => assert.equal(await field('Keep nodes').inputValue(), 'Left, Ball'));
    await vscode.view.getByRole('button', { name: 'Save', exact: true }).click();
    await eventually(() =>
      assert.deepEqual(readJson('trio.onedraw.json'), { ...recipe, options: { keep: ['Left', 'Ball'] } }),
    );

    await add({ 'trio.glb': single() });
    await expectText(headline(), '1 → 1 draw calls');
  });

  it('gives a recipe that is saved under another name a result of its own', async () => {
    await add({ 'trio.glb': trio() });
    writeFileSync(vscode.path('old.onedraw.json'), JSON.stringify({ inputs: ['trio.glb'], output: 'ship.glb' }));
    await vscode.rightClick('old.onedraw.json', 'Combine meshes with options...');
    await expectText(field('Output'), 'Writes ship.glb');
    await vscode.view.getByRole('button', { name: 'Save as recipe…' }).click();
    await vscode.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await vscode.page.locator('.editor-instance .view-lines').click();
    assert.deepEqual(readJson('trio.onedraw.json'), { version: 1, inputs: ['trio.glb'] });
    assert.deepEqual(files(), ['old.onedraw.json', 'trio.glb', 'trio.onedraw.json']);
  });
});
