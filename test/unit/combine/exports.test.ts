// What exporters and optimizers leave in real files.
import assert from 'node:assert/strict';
import {
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMaterialsVolume,
  KHRMeshQuantization,
  KHRTextureTransform,
} from '@gltf-transform/extensions';
import { Fixture, times } from './support/fixture';
import { facesOf } from './support/pose';
import { combineFaithfully, combineParts } from './support/run';

/** Stores positions as whole numbers, `steps` to a unit. The node must scale them back. */
function wholePositions(f, primitive, steps) {
  f.doc.createExtension(KHRMeshQuantization).setRequired(true);
  const positions = primitive.getAttribute('POSITION');
  positions.setArray(Int16Array.from(positions.getArray(), (value) => Math.round(value * steps)));
  return primitive;
}

/** The farthest that a corner of the named node's triangles lies from any corner of the result. */
function drift({ source, doc }, name) {
  const cornersOf = (faces) => faces.flatMap(({ corners }) => corners.map(({ position }) => position));
  const after = cornersOf(facesOf(doc));
  return Math.max(
    ...cornersOf(facesOf(source).filter(({ node }) => node.getName() === name)).map((point) =>
      Math.min(...after.map((other) => other.distanceTo(point))),
    ),
  );
}

describe('precision of merged positions', () => {
  it('keeps a small prop on a vast Draco ground', async () => {
    const f = new Fixture();
    f.doc.createExtension(KHRDracoMeshCompression).setRequired(true);
    f.node('Ground', f.patch(f.paint()), { scale: [2000, 2000, 2000] });
    f.node('Cup', f.sheet(f.paint(), 4), { scale: [0.1, 0.1, 0.1], ...f.randomPlace() });
    const result = await combineParts([{ fixture: f, name: 'model.glb' }]);
    assert.equal(result.draws, 1);
    assert.ok(drift(result, 'Cup') < 5e-4, `it moved by ${drift(result, 'Cup')}`);
  });

  it('keeps quantized meshopt parts that lie too far apart for 16 bits', async () => {
    const f = new Fixture();
    f.doc.createExtension(EXTMeshoptCompression).setRequired(true);
    for (const x of [0, 900])
      f.node(`At ${x}`, wholePositions(f, f.sheet(f.paint(), 4), 4096), {
        ...f.randomPlace(),
        translation: [x, 0, 0],
        scale: times(3, () => 1 / 4096),
      });
    assert.equal((await combineFaithfully(f, {}, { distance: 1e-3 })).draws, 1);
  });

  it('keeps a georeferenced model, whose nodes lie millions of metres out', async () => {
    const f = new Fixture();
    const site = f.node('Site', null, { parent: f.node('Root'), translation: [512345.678, 120, -5412345.678] });
    times(3, (i) => f.node(`Wall ${i}`, f.patch(f.paint()), { parent: site, ...f.randomPlace() }));
    assert.equal((await combineFaithfully(f)).draws, 1);
  });

  it('does not rescale quantized parts that have a thickness', async () => {
    const f = new Fixture();
    const glass = f
      .paint()
      .setExtension(
        'KHR_materials_volume',
        f.doc.createExtension(KHRMaterialsVolume).createVolume().setThicknessFactor(2),
      );
    times(2, (i) => f.node(`Pane ${i}`, wholePositions(f, f.sheet(glass, 1), 100), { translation: [200 * i, 0, 0] }));
    const { doc } = await combineFaithfully(f, {}, { distance: 0.01 });
    for (const node of doc.getRoot().listNodes()) assert.deepEqual(node.getWorldScale(), [1, 1, 1]);
  });
});

describe('tints in vertex colours', () => {
  it('do not apply a texture of one colour twice', async () => {
    const f = new Fixture();
    const bumps = await f.normalMap(32);
    for (const colour of [
      [200, 90, 40],
      [40, 90, 200],
    ]) {
      const material = f
        .paint()
        .setNormalTexture(bumps)
        .setBaseColorTexture(await f.image(8, 8, () => colour));
      f.node(`Part ${colour}`, f.patch(material, { tangents: true }), f.randomPlace());
    }
    assert.equal((await combineFaithfully(f)).draws, 1);
  });
});

describe('slots that share a page', () => {
  it('keep their own filters', async () => {
    const f = new Fixture();
    for (let i = 0; i < 2; i++) {
      const material = f
        .paint()
        .setMetallicRoughnessTexture(await f.noise(8))
        .setOcclusionTexture(await f.noise(8));
      material.getMetallicRoughnessTextureInfo().setMagFilter(9728);
      f.node(`Block ${i}`, f.patch(material), f.randomPlace());
    }
    assert.equal((await combineFaithfully(f, { target: 'web' })).draws, 1);
  });
});

describe('UVs in a codec', () => {
  it('stay on their texels under a texture transform that tiles them many times', async () => {
    const f = new Fixture();
    const transform = f.doc.createExtension(KHRTextureTransform).createTransform().setScale([400, 400]);
    const material = await f.textured('Gravel', 128);
    material.getBaseColorTextureInfo().setExtension('KHR_texture_transform', transform);
    times(2, (i) => f.node(`Path ${i}`, f.patch(material, { uv: [0.0012, 0.0023, 0.0014, 0.0025] }), f.randomPlace()));
    await combineFaithfully(f, { compression: 'meshopt' }, { distance: 2e-3, tolerance: 0.1 });
  });

  for (const compression of ['meshopt', 'draco']) {
    it(`stay on their side of an unfiltered texel's border in ${compression}`, async () => {
      const f = new Fixture();
      for (let i = 0; i < 3; i++) {
        const material = await f.textured(`Palette ${i}`, 32);
        material.getBaseColorTextureInfo().setMagFilter(9728);
        f.node(`Whole ${i}`, f.patch(material, { uv: [0.001, 0.001, 0.999, 0.999] }), f.randomPlace());
        times(8, (k) =>
          f.node(
            `Voxel ${i} ${k}`,
            f.patch(material, { uv: times(4, () => (3 * k + 1) / 32 + 1e-7) }),
            f.randomPlace(),
          ),
        );
      }
      await combineFaithfully(f, { compression }, { distance: 2e-3, tolerance: 0.04 });
    });
  }
});
