import assert from 'node:assert/strict';
import { EXTTextureWebP } from '@gltf-transform/extensions';
import sharp from 'sharp';
import { qualityOf } from '../../../src/image/quality';
import { Fixture, times } from './support/fixture';
import { combineFaithfully, combineParts } from './support/run';

async function pageOf({ files, json }, slot) {
  const { data, info } = await sharp(files.find(({ name }) => name.includes(slot)).chunks[0])
    .raw()
    .toBuffer({ resolveWithObject: true });
  const texel = (x, y) => [...data.subarray(info.channels * (y * info.width + x)).subarray(0, 3)];
  return { ...info, texel, tiles: json.images.find(({ name }) => name?.includes(slot)).extras.atlasTiles };
}

async function lossy(f, format, quality) {
  const smooth = sharp((await f.noise(32)).getImage()).resize(128, 128);
  if (format === 'webp') f.doc.createExtension(EXTTextureWebP).setRequired(true);
  return f.doc
    .createTexture()
    .setMimeType(`image/${format}`)
    .setImage(await smooth.toFormat(format, { quality }).toBuffer());
}

describe('a gutter', () => {
  it('keeps every neighbour out of five mip levels, however tight the budget', async () => {
    const f = new Fixture();
    const tints = [
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ];
    for (const [i, tint] of tints.entries()) {
      const texture = await f.image(256, 256, (u) => tint.map((on) => on * (200 + 50 * u)));
      f.node('Wall', f.patch(f.paint(`Tint ${i}`, [1, 1, 1, 1]).setBaseColorTexture(texture)));
    }
    const result = await combineFaithfully(f);
    const { texel, width, height } = await pageOf(result, 'baseColor');
    const uvs = result.doc.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('TEXCOORD_0');
    // At level 5, bilinear filtering at a corner reads the texels up to 32 away.
    times(12, (vertex) => {
      const [u, v] = uvs.getElement(vertex, []);
      for (const [dx, dy] of [
        [-32, -32],
        [31, -32],
        [-32, 31],
        [31, 31],
      ]) {
        const reached = texel(Math.round(u * width) + dx, Math.round(v * height) + dy);
        assert.deepEqual(
          reached.map((value) => Math.sign(value)),
          tints[vertex >> 2],
        );
      }
    });
    const short = await combineParts([{ fixture: f, name: 'model.glb' }], {
      textureBudget: `${result.plan.after.textureBytes - 1}B`,
    });
    assert.deepEqual([result.draws, short.draws], [1, 2]);
  });
});

describe('the room between tiles', () => {
  it('has their mean colour, so that the smallest mip levels do not darken', async () => {
    const f = new Fixture();
    for (const size of [128, 16]) {
      const texture = await f.image(size, size, () => [200 + f.random.between(-3, 3), 120, 40]);
      f.node('Wall', f.patch(f.paint('', [1, 1, 1, 1]).setBaseColorTexture(texture)));
    }
    const { texel, width, height, tiles } = await pageOf(await combineFaithfully(f), 'baseColor');
    const inTile = (x, y) =>
      tiles.some((tile) => x >= tile.x && x < tile.x + tile.width && y >= tile.y && y < tile.y + tile.height);
    const gaps = times(width * height, (i) => [i % width, Math.floor(i / width)]).filter(([x, y]) => !inTile(x, y));
    assert.ok(gaps.length > 0);
    for (const [x, y] of gaps)
      assert.ok(
        texel(x, y).every((value, c) => Math.abs(value - [200, 120, 40][c]) <= 1),
        `${texel(x, y)}`,
      );
  });
});

describe('the quality of a page', () => {
  for (const format of ['jpeg', 'webp']) {
    it(`is read from ${format} bytes`, async () => {
      for (const quality of [30, 60, 80, 95]) {
        const read = qualityOf((await lossy(new Fixture(), format, quality)).getImage(), format);
        assert.ok(Math.abs(read - quality) <= (format === 'jpeg' ? 1 : 8), `${quality} was read as ${read}`);
      }
    });

    it(`is above that of its best ${format} source, and adds little error`, async () => {
      const f = new Fixture();
      const textures = [await lossy(f, format, 50), await lossy(f, format, 90)];
      textures.forEach((texture, i) =>
        f.node('Wall', f.patch(f.paint(`Wall ${i}`, [1, 1, 1, 1]).setBaseColorTexture(texture))),
      );
      const result = await combineParts([{ fixture: f, name: 'model.glb' }]);
      const [{ quality }] = result.plan.pages;
      assert.ok(
        quality >= 94 && quality <= 96 && Math.abs(qualityOf(result.files[1].chunks[0], format) - quality) <= 2,
      );

      const { texel, tiles } = await pageOf(result, 'baseColor');
      const { x, y } = tiles.find(({ source }) => source === 'Wall 1');
      const source = await sharp(textures[1].getImage()).raw().toBuffer();
      const errors = [...source].map((value, i) =>
        Math.abs(value - texel(x + 32 + (Math.floor(i / 3) % 128), y + 32 + Math.floor(i / 384))[i % 3]),
      );
      const mean = errors.reduce((sum, error) => sum + error) / errors.length;
      assert.ok(mean < (format === 'jpeg' ? 1.6 : 3.5), `the mean error is ${mean}`);
    });

    it(`is lossless where one source is, beside ${format}`, async () => {
      const f = new Fixture();
      const exact = await f.noise(128);
      f.node('Exact', f.patch(f.paint('Exact').setNormalTexture(exact), { tangents: true }));
      f.node('Lossy', f.patch(f.paint('Lossy').setNormalTexture(await lossy(f, format, 80)), { tangents: true }));
      const { texel, tiles } = await pageOf(await combineParts([{ fixture: f, name: 'model.glb' }]), 'normal');
      const { x, y } = tiles.find(({ source }) => source === 'Exact');
      const kept = times(128 * 128, (i) => texel(x + 32 + (i % 128), y + 32 + (i >> 7))).flat();
      assert.deepEqual(kept, [...(await sharp(exact.getImage()).raw().toBuffer())]);
    });
  }
});

describe('an image that went into an atlas', () => {
  it('is not kept whole for a blended part that uses little of it', async () => {
    const f = new Fixture();
    const palette = await f.waves(512);
    const using = (colour) => f.paint('', colour).setBaseColorTexture(palette);
    f.node('Rock', f.patch(using([1, 1, 1, 1]), { uv: [0.1, 0.1, 0.2, 0.2] }));
    f.node('Sand', f.patch(using([1, 0.5, 0.2, 1]), { uv: [0.3, 0.1, 0.4, 0.2] }));
    f.node('Water', f.patch(using([1, 1, 1, 0.5]).setAlphaMode('BLEND'), { uv: [0.6, 0.6, 0.7, 0.7] }));
    const { draws, plan } = await combineFaithfully(f);
    assert.equal(draws, 2);
    assert.ok(plan.after.textureBytes < plan.before.textureBytes / 3, `${plan.after.textureBytes}`);
  });
});
