import assert from 'node:assert/strict';
import sharp from 'sharp';
import { figure } from './support/figure';
import { Fixture, times } from './support/fixture';
import { facesOf } from './support/pose';
import { assertSameLook, combineParts, playing } from './support/run';

const combine = (fixture, options) => combineParts([{ name: 'model.glb', fixture }], options);
const imagesOf = ({ doc }) =>
  Promise.all(
    doc
      .getRoot()
      .listTextures()
      .map((texture) => sharp(texture.getImage()).metadata()),
  );

async function gallery() {
  const f = new Fixture();
  for (const name of ['Oil', 'Kept'])
    f.node(name, f.patch(f.paint(name, [1, 1, 1, 1]).setBaseColorTexture(await f.waves(256))), f.randomPlace());
  times(24, (i) => f.node(`Frame ${i}`, f.patch(f.paint()), f.randomPlace()));
  return f;
}

describe('--textures', () => {
  for (const textures of ['png', 'jpeg', 'webp']) {
    it(`${textures} converts pages and what passes through, and swatches keep their colours`, async () => {
      const result = await combine(await gallery(), { textures, keepMaterial: ['Kept'], target: 'web' });
      assert.deepEqual(
        (await imagesOf(result)).map(({ format }) => format),
        [textures, textures],
      );
      assertSameLook(result.source, result.doc, { tolerance: 0.06 });
      for (const i of times(24, (own) => own))
        assertSameLook(result.source, result.doc, { only: `Frame ${i}`, tolerance: 0.025 });
    });
  }

  it('webp keeps an image that lossy chroma would smear within its stated error', async () => {
    const f = new Fixture();
    const texture = await f.noise(128, 128);
    f.node('Confetti', f.patch(f.paint('Confetti').setBaseColorTexture(texture)));
    const was = await sharp(texture.getImage()).removeAlpha().raw().toBuffer();
    const { doc } = await combine(f, { textures: 'webp' });
    const is = await sharp(doc.getRoot().listTextures()[0].getImage()).removeAlpha().raw().toBuffer();
    const squares = was.reduce((total, value, i) => total + (value - is[i]) ** 2, 0);
    assert.ok(Math.sqrt(squares / was.length) <= 3);
  });

  it('ktx2 takes the memory that the plan states', async () => {
    const { json, plan } = await combine(await gallery(), { textures: 'ktx2', keepMaterial: ['Kept'] });
    assert.deepEqual(
      json.images.map(({ mimeType }) => mimeType),
      ['image/ktx2', 'image/ktx2'],
    );
    assert.equal(
      plan.after.textureBytes,
      Math.round(((256 * 256 + plan.pages[0].width * plan.pages[0].height) * 4) / 3),
    );
  });

  it('jpeg leaves an image with alpha as PNG', async () => {
    const f = new Fixture();
    f.node(
      'Fence',
      f.patch(
        f
          .paint()
          .setAlphaMode('MASK')
          .setBaseColorTexture(await f.noise(64, 64, 4)),
      ),
    );
    assert.deepEqual(
      (await imagesOf(await combine(f, { textures: 'jpeg' }))).map(({ format }) => format),
      ['png'],
    );
  });
});

describe('--max-texture-size', () => {
  it('holds every image within it, in the same colours', async () => {
    const result = await combine(await gallery(), { maxTextureSize: 128 });
    assert.deepEqual(Math.max(...(await imagesOf(result)).flatMap(({ width, height }) => [width, height])), 128);
    assertSameLook(result.source, result.doc, { tolerance: 0.02 });
    assert.equal(result.plan.before.textureBytes, Math.round((2 * 256 * 256 * 16) / 3));
  });
});

describe('--quantize', () => {
  for (const compression of ['source', 'meshopt']) {
    it(`with ${compression} keeps a mirror's normals within a quarter of a degree`, async () => {
      const f = new Fixture();
      f.node('Chrome', f.patch(f.paint().setRoughnessFactor(0.05)));
      const { source, doc } = await combine(f, { quantize: true, compression });
      const corners = facesOf(doc).flatMap((face) => face.corners);
      for (const { position, normal } of facesOf(source).flatMap((face) => face.corners)) {
        const same = corners.find((own) => own.position.distanceTo(position) < 1e-3);
        assert.ok(same.normal.angleTo(normal) < Math.PI / 720);
      }
    });
  }

  for (const compression of ['source', 'meshopt']) {
    it(`with ${compression} keeps a character's look and motion in less memory`, async () => {
      const fixture = () => figure({ wears: ['Body', 'Coat'], dances: true });
      const [exact, result] = [await combine(fixture()), await combine(fixture(), { quantize: true, compression })];
      assertSameLook(result.source, result.doc, { poses: playing('Dance'), distance: 0.004 });
      assert.ok(result.plan.after.geometryBytes < 0.75 * exact.plan.after.geometryBytes);
      const { accessors, animations } = result.json;
      const rotation = animations[0].channels.find(({ target }) => target.path === 'rotation');
      assert.equal(accessors[animations[0].samplers[rotation.sampler].output].componentType, 5122);
    });

    it(`with ${compression} holds each part within the stated error`, async () => {
      const f = new Fixture();
      const sizes = [40, 1, 0.01];
      for (const size of sizes)
        f.node(String(size), f.sheet(f.paint(), 3), { translation: [size, 0, 7], scale: [size, size, size] });
      const { source, doc } = await combine(f, { quantize: true, compression });
      const corners = facesOf(doc).flatMap((face) => face.corners);
      for (const { node, corners: own } of facesOf(source)) {
        const allowed = Math.min(40 / 32768, Number(node.getName()) / 512);
        const errorOf = ({ position }, was) => Math.max(...position.clone().sub(was).toArray().map(Math.abs));
        for (const { position } of own)
          assert.ok(
            corners.some((corner) => errorOf(corner, position) <= allowed),
            node.getName(),
          );
      }
    });
  }
});
