// Takes the pictures of the README and the walkthrough, in code-server. Run `npm run package` first.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { Workbench } from '../test/browser/workbench';
import { writeVillage } from './sample/village';

const FOLDER = 'media/screenshots';

async function takeAll(vscode: Workbench): Promise<void> {
  const { page, view } = vscode;
  const take = async (name: string): Promise<void> => {
    await page.waitForTimeout(1500);
    const picture = await page.locator('.part.editor').screenshot();
    await sharp(picture)
      .png({ palette: true, dither: 0.6, effort: 10 })
      .toFile(join(FOLDER, `${name}.png`));
  };
  await vscode.open('village.glb');
  await view.getByText('Now, and after Combine').waitFor();
  await take('editor');

  await view.getByLabel('Colouring').selectOption('Colour by draw call');
  await view.locator('.viewport canvas').hover();
  await take('draw-calls');

  await vscode.reset();
  await vscode.rightClick('village.glb', 'Combine meshes with options...');
  await view.getByLabel('Keep nodes', { exact: true }).fill('*door');
  await view.getByText('Mill door').first().waitFor();
  await take('options');

  await vscode.reset();
  await vscode.rightClick('village.glb', 'Combine meshes');
  await vscode.notification('draw calls').getByRole('button', { name: 'Compare' }).click();
  await view.locator('.compare[aria-busy=false]').waitFor();
  await take('compare');

  await vscode.reset();
  await vscode.open('village.combined.glb');
  await view.getByRole('tab', { name: 'Textures' }).click();
  await view.locator('.card').first().click();
  await view.getByRole('img', { name: /^Tile of Slates/ }).hover();
  await take('atlas');
}

async function main(): Promise<void> {
  mkdirSync(FOLDER, { recursive: true });
  const vscode = await Workbench.start({
    prepare: (folder) => writeVillage(join(folder, 'village.glb')),
    settings: { 'breadcrumbs.enabled': false },
    scale: 1.5,
  });
  await takeAll(vscode).finally(vscode.stop);
}

void main();
