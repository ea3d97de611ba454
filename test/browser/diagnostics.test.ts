import { renameSync } from 'node:fs';
import { trio } from './fixtures';
import { eventually } from './eventually';
import { add, canvas, expectText, meshRow, selectedMeshes, vscode } from './session';

const EXPLANATION =
  /Ball\s+423 vertices, over Unity's 300 for dynamic batching\.[^]*Combine meshes saves 2 draws here: 3 become 1/;

/** Hovers the name of the ball's node in the text editor, once the plan is in. */
async function hoverBallInText() {
  const { page } = vscode;
  await page.locator('.editor-instance .view-lines').click();
  await page.keyboard.press('ControlOrMeta+f');
  await page.keyboard.type('"Ball"');
  await page.keyboard.press('Escape');
  const hover = page.locator('.editor-instance .monaco-hover').filter({ visible: true });
  await eventually(async () => {
    await page.mouse.move(800, 20);
    await page.keyboard.press('Escape');
    await page.locator('.view-line').getByText('"Ball"').first().hover();
    await hover.getByRole('link', { name: 'Combine meshes' }).waitFor({ timeout: 2000 });
  });
  await expectText(hover, /Ball[^]*423 vertices, over Unity's 300/);
  return hover;
}

describe('diagnostics', () => {
  it('explain a mesh in its row, in the 3D view and in the JSON of a .glb', async () => {
    await add({ 'trio.glb': trio() });
    const view = await vscode.open('trio.glb');
    await view.getByText('Now, and after Combine').waitFor();
    await meshRow('Ball').hover();
    await expectText(view.getByRole('tooltip'), EXPLANATION);
    await meshRow('Left').hover();
    await expectText(view.getByRole('tooltip'), /^Left/);
    await canvas().hover();
    await expectText(view.getByRole('tooltip'), EXPLANATION);

    await vscode.page.getByRole('button', { name: 'Show JSON' }).click();
    await hoverBallInText();
    await vscode.page.locator('.editor-instance .squiggly-warning').first().waitFor({ state: 'attached' });
  });

  it('run Combine from a hover in a .gltf', async () => {
    await add({ 'trio.gltf': trio() });
    renameSync(vscode.path('trio.gltf'), vscode.path('trio 100%.gltf'));
    await vscode.file('trio 100%.gltf').click();
    await (await hoverBallInText()).getByRole('link', { name: 'Combine meshes' }).click();
    await vscode.notification('trio 100%.combined.glb: 3 -> 1 draw calls').waitFor();
  });

  it('lead from Problems to the mesh, and clear when the model closes', async () => {
    await add({ 'trio #1 100%.glb': trio() });
    await vscode.open('trio #1 100%.glb');
    await vscode.open('cube.glb');
    await vscode.command('Problems: Focus on Problems View');
    const entries = vscode.page.locator('.markers-panel .monaco-list-row');
    await expectText(entries, /To select its meshes, click the link/);
    await entries.getByText('dynamic-vertex-limit').click();
    await vscode.shown('trio #1 100%.glb');
    await expectText(selectedMeshes(), 'Ball');

    await vscode.reset();
    await entries.first().waitFor({ state: 'detached' });
    await vscode.command('View: Toggle Panel Visibility');
  });
});
