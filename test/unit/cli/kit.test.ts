import assert from 'node:assert/strict';
import { figure } from '../combine/support/figure';
import { Fixture } from '../combine/support/fixture';
import { assertSameLook, combineParts, glbOf, openIo, playing, readBack } from '../combine/support/run';
import { decodeTextures } from '../combine/support/sample';
import { validatorErrors } from '../files/memory';
import { openGlb } from '../gltf/raw';
import { project } from './run';

async function prop(seed, change = (material) => material) {
  const f = new Fixture(seed);
  const root = f.node(`Prop ${seed}`, null, f.randomPlace());
  for (const material of [await f.textured('Wood'), f.paint('Iron')])
    f.node('Part', f.patch(await change(material, f)), { parent: root });
  return glbOf(f);
}

describe('--each --shared-atlas', () => {
  const props = async () => ({
    'kit/crate.glb': await prop(1),
    'kit/flag.glb': await prop(2, (material) => material.setDoubleSided(true)),
    'kit/garden/fence.glb': await prop(3, async (material, f) => {
      material.getBaseColorTexture()?.dispose();
      return material.setAlphaMode('MASK').setBaseColorTexture(await f.noise(16, 16, 4));
    }),
  });

  it('gives each model its look, name and pivot, on one identical material', async () => {
    const files = await props();
    const { run, read } = project(files);
    assert.equal(run('combine', '--each', '--shared-atlas', 'kit').status, 0);
    const shared = new Set();
    for (const [name, bytes] of Object.entries(files)) {
      const result = read(name.replace('.glb', '.combined.glb'));
      assertSameLook(await readBack(bytes), await readBack(result));
      const [was, { json, viewBytes }] = [openGlb(bytes).json, openGlb(result)];
      const rootOf = ({ nodes, scenes }) => ({ ...nodes[scenes[0].nodes[0]], children: undefined });
      assert.deepEqual([rootOf(json), json.meshes.length, await validatorErrors(result)], [rootOf(was), 1, []]);
      shared.add(
        JSON.stringify([json.materials, json.textures, json.images.map(({ bufferView }) => viewBytes(bufferView))]),
      );
    }
    assert.equal(shared.size, 1);
  });

  it('as .gltf refers to one set of image files', async () => {
    const files = await props();
    const { run, path, list } = project(files);
    assert.equal(run('combine', '--each', '--shared-atlas', 'kit', '--format', 'gltf', '--out-dir', 'out').status, 0);
    assert.deepEqual(
      list().filter((name) => name.endsWith('.png')),
      ['out/kit.shared.atlas.baseColor.png'],
    );
    const doc = await (await openIo()).read(path('out/garden/fence.gltf'));
    await decodeTextures(doc);
    assertSameLook(await readBack(files['kit/garden/fence.glb']), doc);
  });

  it('keeps each garment its skeleton and clips, and they join later with no new atlas', async () => {
    const wardrobe = {
      'body.glb': await glbOf(figure({ wears: ['Body'], dances: true })),
      'coat.glb': await glbOf(figure({ wears: ['Coat'] })),
    };
    const { run, read } = project(wardrobe);
    assert.equal(run('combine', '--each', '--shared-atlas', 'body.glb', 'coat.glb', '--out-dir', 'out').status, 0);
    assertSameLook(await readBack(wardrobe['body.glb']), await readBack(read('out/body.glb')), {
      poses: playing('Dance'),
    });
    const { doc, draws, plan } = await combineParts(
      Object.keys(wardrobe).map((name) => ({ name, bytes: read(`out/${name}`) })),
    );
    assertSameLook(await readBack(await glbOf(figure({ wears: ['Body', 'Coat'], dances: true }))), doc, {
      poses: playing('Dance'),
    });
    assert.deepEqual([draws, plan.pages], [1, []]);
  });
});
