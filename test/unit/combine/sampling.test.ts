import assert from 'node:assert/strict';
import { Matrix4 } from 'three';
import { Fixture, normalize, times } from './support/fixture';
import { facesOf } from './support/pose';
import { combineFaithfully, combineParts, playing } from './support/run';
import { shade } from './support/shade';

const combine = (fixture, options) => combineParts([{ fixture, name: 'model.glb' }], options);

/** The mean of a shading input over all faces. */
function meanOf(doc, read) {
  const { random } = new Fixture();
  const values = facesOf(doc).flatMap((face) =>
    times(1500, () => {
      const [a, b] = random.vector(2, 0, 1).sort();
      return Number(read(shade(face, [a, b - a, 1 - b])));
    }),
  );
  return values.reduce((a, b) => a + b) / values.length;
}

describe('a texture that --shrink scales down', () => {
  const shrunk = async (texel, prepare = (material) => material) => {
    const f = new Fixture();
    for (const i of [0, 1]) {
      const material = f
        .paint('', [1, 1, 1, 1])
        .setBaseColorTexture(await f.image(256, 256, (u, v) => texel(256 * u + i, 256 * v, f)));
      material.getBaseColorTextureInfo().setMinFilter(9987);
      f.node('Cloth', f.patch(prepare(material)));
    }
    const result = await combine(f, { atlasSize: 256, shrink: true });
    assert.equal(result.draws, 1);
    return result;
  };

  it('keeps its brightness in linear light', async () => {
    const { source, doc } = await shrunk((x, y) => Array(3).fill(Math.floor(x + y) % 2 ? 255 : 0));
    const [was, is] = [source, doc].map((own) => meanOf(own, ({ colour }) => colour[0]));
    assert.ok(Math.abs(is / was - 1) < 0.02, `${was} became ${is}`);
  });

  it('keeps the coverage of its mask', async () => {
    const wires = (x, y) => [90, 90, 90, Math.floor(x) % 11 === 0 || Math.floor(y) % 13 === 0 ? 255 : 0];
    const { source, doc } = await shrunk(wires, (material) => material.setAlphaMode('MASK'));
    const [was, is] = [source, doc].map((own) => meanOf(own, ({ coverage }) => coverage >= 0));
    assert.ok(Math.abs(is / was - 1) < 0.25, `${was} became ${is}`);
  });
});

describe('an atlas', () => {
  it('keeps a coarse colour texture as it is, beside a fine normal map', async () => {
    const f = new Fixture();
    for (const name of 'AB')
      f.node(name, f.patch((await f.textured(name, 8)).setNormalTexture(await f.normalMap(256)), { tangents: true }));
    assert.equal((await combineFaithfully(f, {}, { tolerance: 0.005 })).draws, 1);
  });

  it('does not enlarge a texture that is minified without filtering', async () => {
    const f = new Fixture();
    for (const size of [16, 64]) {
      const material = (await f.textured(`Colour ${size}`, size)).setOcclusionTexture(await f.noise(64));
      for (const info of [material.getBaseColorTextureInfo(), material.getOcclusionTextureInfo()])
        info.setMinFilter(9986);
      f.node('Part', f.patch(material));
    }
    const { plan } = await combineFaithfully(f);
    assert.match(plan.batches[1].reason.message, /"Colour 16" would be enlarged/);
  });

  it('keeps what passes a cut-off of 1', async () => {
    const f = new Fixture();
    const holes = await f.image(16, 16, (u) => [200, 9, 9, u < 0.5 ? 255 : 254]);
    f.node(
      'Sign',
      f.patch(f.paint().setBaseColorTexture(holes).setAlphaMode('MASK').setAlphaCutoff(1), {
        uv: [0.1, 0.1, 0.9, 0.9],
      }),
    );
    f.node('Post', f.patch(f.paint()));
    const { source, doc, draws } = await combine(f);
    const [was, is] = [source, doc].map((own) => meanOf(own, ({ coverage }) => coverage >= -1e-9));
    assert.ok(draws === 1 && was < 0.8 && Math.abs(is - was) < 0.03, `${was} became ${is}`);
  });

  it('does not cut a large triangle whose normals diverge', async () => {
    const trianglesWith = async (lean) => {
      const f = new Fixture();
      const NORMAL = [
        [-lean, 0, 1],
        [lean, 0, 1],
        [lean, 0, 1],
        [-lean, 0, 1],
      ].map(normalize);
      f.node(
        'Pipe',
        f.patch(f.paint().setBaseColorTexture(await f.waves(256, 256, { swing: 20 })), { uv: [0, 0, 3, 3], NORMAL }),
      );
      f.node('Cap', f.patch(f.paint()));
      return (await combineFaithfully(f, { textureBudget: 'none' })).plan.trianglesAfter;
    };
    assert.ok((await trianglesWith(0.1)) > 4);
    assert.equal(await trianglesWith(3), 4);
  });

  it('turns tiles, and nests them in the empty room of others', async () => {
    const f = new Fixture();
    for (const name of 'AB') {
      const half = f.patch(await f.textured(name, 512));
      f.node(name, half.setIndices(f.accessor(name === 'A' ? [0, 1, 2] : [0, 2, 3], Uint16Array)));
    }
    f.node('Plain', f.patch(f.paint()));
    const nested = await combineFaithfully(f);
    const [{ width, height }] = nested.plan.pages;
    assert.ok(nested.draws === 1 && width * height < 1.5 * 576 ** 2, `${width} x ${height}`);

    const g = new Fixture();
    for (const uv of [
      [0, 0, 1, 0.1],
      [0, 0, 0.1, 1],
    ])
      g.node('Strip', g.patch(await g.textured('', 512), { uv }));
    const [page] = (await combineFaithfully(g)).plan.pages;
    assert.equal(page.width * page.height, 2 * 576 * 128);
  });

  it('does not turn a tile with a normal map', async () => {
    const f = new Fixture();
    for (const uv of [
      [0, 0, 1, 0.1],
      [0, 0, 0.1, 1],
    ])
      f.node('Strip', f.patch(f.paint().setNormalTexture(await f.normalMap(512)), { uv, tangents: true }));
    const [{ width, height }] = (await combineFaithfully(f)).plan.pages;
    assert.ok(Math.min(width, height) >= 576);
  });
});

describe('Draco', () => {
  it("does not move a part's UVs because another's are huge", async () => {
    const f = new Fixture();
    const bricks = await f.textured('Bricks', 64);
    f.node('Sign', f.patch(bricks, { uv: [0.1, 0.1, 0.2, 0.2] }));
    f.node('Road', f.patch(bricks, { uv: [0, 0, 3e5, 3e5] }));
    assert.equal(
      (await combineFaithfully(f, { compression: 'draco' }, { only: 'Sign', distance: 0.002, tolerance: 0.05 })).draws,
      1,
    );
  });
});

describe('a vertex without weights', () => {
  it('follows the joint that it followed before', async () => {
    const f = new Fixture();
    const bones = times(3, (i) => f.node(`Bone ${i}`));
    bones.forEach((bone) => f.spin('Dance', bone));
    const bind = () => new Matrix4().elements;
    f.skin(f.node('Body', f.patch(f.paint())), bones, bind);
    const loose = f
      .skin(f.node('Loose', f.patch(f.paint())), bones.toReversed(), bind)
      .getMesh()
      .listPrimitives()[0];
    const weighted = (weight) => loose.setAttribute('WEIGHTS_0', f.accessor(times(4, () => [weight, 0, 0, 0])));
    loose.setAttribute(
      'JOINTS_0',
      f.accessor(
        times(4, () => [0, 0, 0, 0]),
        Uint16Array,
      ),
    );
    const posed = async (weight) => {
      weighted(weight);
      const { doc } = await combine(f);
      return facesOf(doc, playing('Dance')[1]).map(({ triangle }) => triangle);
    };
    assert.deepEqual(await posed(0), await posed(1));
  });
});
