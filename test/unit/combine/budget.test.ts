import assert from 'node:assert/strict';
import { EXTMeshGPUInstancing, KHRMeshQuantization, KHRTextureBasisu } from '@gltf-transform/extensions';
import sharp from 'sharp';
import { memoryOf, readScene } from '../../../src/scene/draws';
import { encodeKtx2 } from '../../../src/image/ktx2';
import { budgetFor } from '../../../src/combine/plan/budget';
import { readModel } from '../../../src/gltf/read';
import { writeModel } from '../../../src/gltf/write';
import { Fixture, times } from './support/fixture';
import { combineParts, glbOf } from './support/run';

async function combineWithinBudgets(fixture, options = {}) {
  const bytes = await glbOf(fixture);
  const result = await combineParts([{ bytes, name: 'model.glb' }], options);
  const budget = budgetFor({ ...result.plan.before, fileBytes: bytes.length });
  for (const [name, cost] of Object.entries({ ...result.plan.after, fileBytes: result.bytes.length }))
    assert.ok(cost <= budget[name], `${name}: ${cost} is over ${budget[name]}`);
  return result;
}

describe('budgets', () => {
  it('does not fill in the attributes of one small part for all the large ones', async () => {
    const f = new Fixture();
    for (const hill of times(2, () => f.sheet(f.paint(), 170))) {
      hill.getAttribute('TEXCOORD_0').dispose();
      f.node('Hill', hill, f.randomPlace());
    }
    const sign = f.patch(f.paint().setNormalTexture(await f.normalMap(16)), {
      tangents: true,
      colours: 4,
      uv2: [0, 0, 1, 1],
    });
    f.node('Sign', sign);
    assert.deepEqual((await combineWithinBudgets(f)).reasons, ['geometry-budget']);
  });

  it('does not copy a large primitive that many meshes share', async () => {
    const f = new Fixture();
    const post = f.sheet(f.paint(), 100);
    times(12, (i) => f.node(`Sign ${i}`, f.mesh(f.patch(f.paint()), post.clone()), f.randomPlace()));
    assert.equal((await combineWithinBudgets(f)).draws, 13);
  });

  it('does not copy the data that recoloured meshes share', async () => {
    const f = new Fixture();
    const parts = times(2, () => f.sheet(null, 70));
    times(12, (i) =>
      f.node(`Car ${i}`, f.mesh(...parts.map((part) => part.clone().setMaterial(f.paint()))), f.randomPlace()),
    );
    assert.ok((await combineWithinBudgets(f)).reasons.includes('repeated'));
  });

  it('does not pad long blend shape tracks with the shapes of many other parts', async () => {
    const f = new Fixture();
    for (let i = 0; i < 40; i++) {
      const flag = f.morph(f.node(`Flag ${i}`, f.patch(f.paint()), f.randomPlace()), [`Wave ${i}`, `Furl ${i}`]);
      f.animate(
        `Wind ${i}`,
        flag,
        'weights',
        times(300, (key) => key / 30),
        f.random.vector(600, 0, 1),
      );
    }
    await combineWithinBudgets(f);
  });

  it('holds the file budget where the JPEG sources were compressed hard', async () => {
    const f = new Fixture();
    for (let i = 0; i < 3; i++) {
      const data = new Uint8Array(1900 * 1900 * 3).map(() => f.random.between(60, 200));
      const image = await sharp(data, { raw: { width: 1900, height: 1900, channels: 3 } })
        .jpeg({ quality: 50 })
        .toBuffer();
      f.node(
        `Wall ${i}`,
        f.patch(f.paint().setBaseColorTexture(f.doc.createTexture().setImage(image).setMimeType('image/jpeg'))),
        f.randomPlace(),
      );
    }
    assert.equal((await combineWithinBudgets(f)).draws, 1);
  });
});

describe('the memory that a plan states', () => {
  async function assertStated(input, options) {
    const { plan, bytes } = await combineParts([{ ...input, name: 'model.glb' }], options);
    const written = await readModel('result.glb', Uint8Array.from(bytes), assert.fail);
    assert.deepEqual(plan.after, memoryOf(written, readScene(written).draws));
  }

  it('counts the instances of a mesh whose primitives merge', () => {
    const f = new Fixture();
    const instances = f.doc
      .createExtension(EXTMeshGPUInstancing)
      .createInstancedMesh()
      .setAttribute('TRANSLATION', f.accessor(times(9, () => f.random.vector(3, -9, 9))));
    f.node('Trees', f.mesh(f.patch(f.paint()), f.patch(f.paint()))).setExtension('EXT_mesh_gpu_instancing', instances);
    return assertStated({ fixture: f });
  });

  it('counts an image that a texture of no material keeps', async () => {
    const f = new Fixture();
    for (const name of ['A', 'B']) f.node(name, f.patch(await f.textured(name)));
    const model = await readModel('model.glb', await glbOf(f), assert.fail);
    model.json.textures.push({ source: 0 });
    await assertStated({ bytes: Buffer.concat(writeModel(model, 'model.glb')[0].chunks) });
  });

  it('counts what --compression none decodes outside the batches', async () => {
    const f = new Fixture();
    [KHRMeshQuantization, KHRTextureBasisu].forEach((extension) => f.doc.createExtension(extension).setRequired(true));
    const image = await encodeKtx2(
      { data: new Uint8Array(16 * 16 * 4).fill(200), width: 16, height: 16 },
      { srgb: true, uastc: true },
    );
    const material = f.paint().setBaseColorTexture(f.doc.createTexture().setMimeType('image/ktx2').setImage(image));
    f.node(
      'Wall',
      f.patch(material, {
        NORMAL: f.accessor(
          times(4, () => [0, 0, 127]),
          Int8Array,
          true,
        ),
      }),
    );
    await assertStated({ fixture: f }, { compression: 'none' });
  });
});
