import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { shrinking, single, swing, trio } from './fixtures';
import { add, expectText, headline, vscode } from './session';

const share = async () =>
  parseFloat(await vscode.view.locator('.compare[aria-busy=false] .headline strong').innerText());

describe('Compare', () => {
  it('finds no change in a model against itself', async () => {
    await add({ 'swing.glb': swing() });
    await vscode.rightClick('swing.glb', 'Compare models');
    await vscode.pickItem('swing.glb').click();
    assert.equal(await share(), 0);
    // The heat map is measured with every frame, so a clock that drove only one side would show at once.
    await vscode.view.getByRole('tab', { name: 'Heat map' }).click();
    await expectText(vscode.view.getByLabel('Legend'), /Differs by 17 to 128/);
    await vscode.view.getByLabel('Clip').selectOption('Swing 1');
    await expectText(vscode.view.locator('.time'), /^1\./);
    assert.equal(await share(), 0);
  });

  it('finds a recoloured copy changed, and follows the file until it is gone', async () => {
    await add({ 'green.glb': trio({ colour: '#00ff00' }), 'red.glb': trio() });
    await vscode.rightClick(['green.glb', 'red.glb'], 'Compare models');
    const changed = await share();
    assert.ok(changed > 50 && changed < 90, `${changed}% changed`);
    await expectText(vscode.view.getByRole('row', { name: /Draw calls/ }), /^Draw calls\s+3\s+3\s*$/);
    await add({ 'green.glb': trio() });
    await expectText(headline(), '0% of pixels changed');

    const picture = vscode.view.locator('canvas.models');
    for (let step = 0; step < 120; step++) await picture.press('ArrowUp');
    await expectText(headline(), /neither model is in view/);
    rmSync(vscode.path('green.glb'));
    await expectText(headline(), '– Not measured');
    assert.equal(await vscode.view.getByRole('table').count(), 0);
  });

  it('follows a clip that carries the models far away', async () => {
    const flying = (colour: string) => {
      const builder = single();
      const [node] = builder.scene.listChildren();
      builder.spin('Fly', node, 1, [
        [0, 0, 0],
        [0, 0, 0],
      ]);
      const [channel] = builder.document.getRoot().listAnimations()[0].listChannels();
      channel
        .setTargetPath('translation')
        .getSampler()
        .setOutput(builder.accessor('VEC3', new Float32Array([0, 0, 0, 0, 600, 0])));
      node.getMesh().listPrimitives()[0].setMaterial(builder.paint('Paint', colour));
      return builder;
    };
    await add({ 'a.glb': flying('red'), 'b.glb': flying('blue') });
    await vscode.rightClick(['a.glb', 'b.glb'], 'Compare models');
    await vscode.view.getByRole('button', { name: 'Check all' }).click();
    await expectText(vscode.view.getByRole('region', { name: 'Check all' }), /Clip "Fly"\s+(100|99)/);
  });

  it('gives no figure for a moving picture, and "Check all" ends on the worst', async () => {
    const other = shrinking(0.2);
    other.spin('Wave', other.scene.listChildren()[0], 1, [
      [0, 0, 0],
      [0, 1, 0],
    ]);
    await add({ 'a.glb': shrinking(), 'b.glb': other });
    await vscode.rightClick(['a.glb', 'b.glb'], 'Compare models');
    const { view } = vscode;
    assert.equal(await share(), 0);
    await view.getByLabel('Clip').selectOption('Melt');
    await expectText(headline(), /Not measured while the picture moves/);

    await view.getByRole('button', { name: 'Check all' }).click();
    const results = view.getByRole('region', { name: 'Check all' });
    await expectText(results, /At most 9\d\.?\d*% changed, in 16 pictures[^]*Clip "Wave" is only in b\.glb/);
    await expectText(results, /Clip "Melt"\s+9[^]*Blend shape "Shrink"\s+0%\s+Variant "Sea"\s+0%/);
    await expectText(view.locator('.time'), '2.00 / 2.00 s');
    await expectText(headline(), /^9\d/);
  });
});
