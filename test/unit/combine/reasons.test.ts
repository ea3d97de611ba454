import assert from 'node:assert/strict';
import { KHRMaterialsUnlit } from '@gltf-transform/extensions';
import { Fixture, times } from './support/fixture';
import { combineParts } from './support/run';

async function reasonsOf(fixture, options = {}) {
  const { plan, json } = await combineParts([{ fixture, name: 'model.glb' }], options);
  return {
    json,
    said: Object.fromEntries(plan.batches.flatMap(({ name, reason }) => (reason ? [[name, reason.message]] : []))),
  };
}

describe('a reason', () => {
  it('speaks of a skin only where one is written', async () => {
    const withDoors = (count) => {
      const f = new Fixture();
      times(3, () => f.node('Wall', f.patch(f.paint())));
      times(count, (i) => f.spin('Open', f.node(`Door ${i}`, f.patch(f.paint()))));
      return reasonsOf(f, { moving: 'fold' });
    };
    const [one, two] = [await withDoors(1), await withDoors(2)];
    assert.deepEqual([one.json.skins, one.said], [undefined, { 'Door 0': 'It moves with "Door 0".' }]);
    assert.deepEqual(
      [two.json.skins.length, Object.values(two.said)],
      [1, ['Its moving parts are folded into a skin, which "Wall" cannot be part of.']],
    );
  });

  it('blames the material whose texture is the obstacle, not the plain one beside it', async () => {
    const f = new Fixture();
    const shadows = await f.noise(256);
    for (const name of ['Brick', 'Roof']) {
      const material = (await f.textured(name)).setOcclusionTexture(shadows);
      material.getOcclusionTextureInfo().setTexCoord(1);
      f.node(name, f.patch(material, { uv2: [0, 0, 300, 300] }));
    }
    f.node('Outline', f.patch(f.paint('Ink')));
    const [message, ...others] = Object.values((await reasonsOf(f, { target: 'web' })).said);
    assert.deepEqual(others, []);
    assert.match(
      message,
      /^The material "\w+" is not in one atlas with "\w+": "(Brick|Roof)" would need a tile of 76,864 x 76,864 texels/,
    );
  });

  it('names what two materials really differ in', async () => {
    const f = new Fixture();
    const unlit = () =>
      f.paint('Neon').setExtension('KHR_materials_unlit', f.doc.createExtension(KHRMaterialsUnlit).createUnlit());
    times(2, () => f.node('Sign', f.patch(unlit())));
    f.node('Tagged', f.patch(unlit().setName('Tag').setExtras({ id: 1 })));
    assert.deepEqual((await reasonsOf(f)).said, {
      Tagged: 'The materials "Tag" and "Neon" differ in what no texel can vary: extras.',
    });
  });
});
