import assert from 'node:assert/strict';
import { KHRMaterialsPBRSpecularGlossiness, KHRMaterialsUnlit, KHRMaterialsVariants } from '@gltf-transform/extensions';
import sharp from 'sharp';
import { Triangle, Vector3 } from 'three';
import { CLAMP, Fixture, MIRROR, REPEAT, times } from './support/fixture';
import { facesOf } from './support/pose';
import { combineFaithfully, combineParts } from './support/run';

const pageOf = ({ plan }, slot) => plan.pages.find((page) => page.slot === slot);
const texelsOf = (page) => page.width * page.height;

describe('the atlas', () => {
  it('bakes factors into sRGB and linear texels, and names its files after the slots', async () => {
    const f = new Fixture();
    f.node('A', f.patch((await f.textured('A')).setBaseColorFactor([0.2, 0.9, 0.5, 1]).setEmissiveFactor([0.3, 0, 0])));
    f.node('B', f.patch((await f.textured('B')).setMetallicRoughnessTexture(await f.noise(32)).setMetallicFactor(0.7)));
    f.node('C', f.patch(f.paint('C', [0.01, 0.02, 0.03, 1])));
    const { draws, files } = await combineFaithfully(f);
    assert.equal(draws, 1);
    assert.deepEqual(
      files.map(({ name }) => name),
      [
        'model.combined.glb',
        'model.atlas.baseColor.png',
        'model.atlas.metallicRoughness.png',
        'model.atlas.emissive.png',
      ],
    );
  });

  it('leaves a slot that holds one value as a factor, and puts occlusion into the metallic-roughness image', async () => {
    const f = new Fixture();
    for (const strength of [1, 0.4]) {
      f.node(
        'Part',
        f.patch(
          f
            .paint('', [0.5, 0.2, 0.1, 1])
            .setOcclusionTexture(await f.noise(16))
            .setOcclusionStrength(strength)
            .setMetallicRoughnessTexture(await f.noise(16)),
        ),
      );
    }
    const {
      materials: [material],
      images,
    } = (await combineFaithfully(f)).json;
    assert.deepEqual(
      [material.pbrMetallicRoughness.baseColorFactor, material.pbrMetallicRoughness.baseColorTexture],
      [[0.5, 0.2, 0.1, 1], undefined],
    );
    assert.deepEqual(
      [images.length, material.occlusionTexture.index],
      [1, material.pbrMetallicRoughness.metallicRoughnessTexture.index],
    );
  });

  it('packs only the texels that are used, and shares a tile among materials that sample the same ones', async () => {
    const f = new Fixture();
    const large = await f.noise(512);
    for (const doubleSided of [true, false])
      f.node(
        'Corner',
        f.patch(f.paint('', [1, 1, 1, 1]).setBaseColorTexture(large).setDoubleSided(doubleSided), {
          uv: [0.25, 0.25, 0.375, 0.375],
        }),
      );
    f.node('Plain', f.patch(f.paint()));
    const result = await combineFaithfully(f);
    assert.equal(texelsOf(pageOf(result, 'baseColor')), 128 * 160);
    assert.equal(result.json.images[0].extras.atlasTiles.length, 2);
  });

  it('shrinks a texture of one colour to a swatch', async () => {
    const f = new Fixture();
    for (const red of [40, 200])
      f.node(
        'Part',
        f.patch(f.paint().setBaseColorTexture(await f.image(256, 256, () => [red, 90, 10])), { uv: [0, 0, 50, 50] }),
      );
    assert.ok(texelsOf(pageOf(await combineFaithfully(f), 'baseColor')) <= 64);
  });

  it('gives each slot the resolution that its sources need', async () => {
    const f = new Fixture();
    for (const name of 'AB')
      f.node(
        name,
        f.patch(
          f
            .paint()
            .setBaseColorTexture(await f.waves(256))
            .setMetallicRoughnessTexture(await f.noise(64)),
        ),
      );
    const result = await combineFaithfully(f);
    assert.equal(texelsOf(pageOf(result, 'baseColor')), 16 * texelsOf(pageOf(result, 'metallicRoughness')));
    assert.deepEqual(
      result.plan.pages.flatMap(({ width, height }) => [width % 4, height % 4]),
      [0, 0, 0, 0],
    );
  });

  it('passes a texture through byte for byte where only tints differ, even if it tiles, for the web', async () => {
    const f = new Fixture();
    const bricks = await f.noise(64);
    for (const name of 'ABC')
      f.node(
        name,
        f.patch(f.paint(name).setBaseColorTexture(bricks), { uv: [-20, 0, 30, 40], colours: name === 'A' && 3 }),
      );
    const { doc, draws } = await combineFaithfully(f, { target: 'web' });
    assert.deepEqual(
      [
        draws,
        doc
          .getRoot()
          .listTextures()
          .map((texture) => Buffer.from(texture.getImage())),
      ],
      [1, [Buffer.from(bricks.getImage())]],
    );
  });

  it('puts plain colours into the unused texels of a texture that fills a page', async () => {
    const f = new Fixture();
    const POSITION = [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
    ];
    f.node(
      'Hull',
      f.primitive(
        {
          POSITION,
          TEXCOORD_0: [
            [0, 0],
            [1, 0],
            [0, 1],
          ],
        },
        null,
        await f.textured('Hull', 256),
      ),
    );
    for (const name of 'ABC') f.node(name, f.patch(f.paint(name), { normals: false }));
    const result = await combineFaithfully(f, { atlasSize: 256 });
    assert.deepEqual([result.draws, texelsOf(pageOf(result, 'baseColor'))], [1, 256 * 256]);
  });

  for (const [name, wrap] of Object.entries({ repeat: REPEAT, mirror: MIRROR, clamp: CLAMP })) {
    it(`shifts, bakes and cuts UVs that leave the square, for ${name}`, async () => {
      for (const [uv, isCut] of [
        [[7.1, -3.9, 7.8, -3.2], false],
        [[-0.3, 0.2, 1.6, 1.4], false],
        [[-5.5, -4.2, 6.3, 5.1], true],
      ]) {
        const f = new Fixture();
        const material = await f.textured('Tiles', 64);
        material.getBaseColorTextureInfo().setWrapS(wrap).setWrapT(wrap);
        // Noise past a clamped edge can be baked only where there are no mip levels.
        const wall = await f.textured('Wall');
        if (wrap === CLAMP) for (const own of [material, wall]) own.getBaseColorTextureInfo().setMinFilter(9729);
        f.node('Floor', f.patch(material, { uv }));
        f.node('Wall', f.patch(wall));
        const { plan, draws } = await combineFaithfully(f);
        assert.deepEqual([draws, plan.batches[0].vertices > 8], [1, isCut]);
      }
    });
  }

  it('leaves a material apart whose tiling would cost too much, and says how much', async () => {
    const f = new Fixture();
    f.node('Ground', f.patch(await f.textured('Grass', 64), { uv: [0, 0, 2000, 2000] }));
    for (const name of 'AB') f.node(name, f.patch(await f.textured(name)));
    const { plan } = await combineFaithfully(f);
    assert.equal(plan.drawsAfter, 2);
    assert.match(
      plan.batches[1].reason.message,
      /"Grass" would need a tile of 128,064 x 128,064 texels \([\d.]+ GiB\)/,
    );
  });

  it('joins opaque and masked parts with different cut-offs, and keeps colour under zero alpha', async () => {
    const f = new Fixture();
    for (const cutoff of [0.3, 0.7])
      f.node(
        'Leaves',
        f.patch(
          f
            .paint()
            .setBaseColorTexture(await f.noise(32, 32, 4))
            .setAlphaMode('MASK')
            .setAlphaCutoff(cutoff),
        ),
      );
    f.node(
      'Trunk',
      f.patch(f.paint().setBaseColorTexture(await f.image(8, 8, (u) => [255 * u, 30, 200, 0])), { colours: 4 }),
    );
    assert.equal((await combineFaithfully(f, { target: 'web' })).draws, 1);
    assert.equal((await combineFaithfully(f)).draws, 2);
  });

  it('ignores colour profiles and EXIF turns, as glTF requires', async () => {
    const f = new Fixture();
    const data = Uint8Array.from([200, 30, 30, 30, 200, 30]);
    const plain = await sharp(data, { raw: { width: 2, height: 1, channels: 3 } })
      .png()
      .toBuffer();
    const tagged = await sharp(plain).withMetadata({ orientation: 6 }).withIccProfile('p3').png().toBuffer();
    const stored = [...(await sharp(tagged, { ignoreIcc: true }).raw().toBuffer())];
    f.node(
      'Tagged',
      f.patch(
        f.paint('', [1, 1, 1, 1]).setBaseColorTexture(f.doc.createTexture().setMimeType('image/png').setImage(tagged)),
      ),
    );
    f.node('Plain', f.patch(f.paint()));
    const { files, json } = await combineParts([{ fixture: f, name: 'model.glb' }]);
    const { x, y } = json.images[0].extras.atlasTiles.find(({ width }) => width > 8);
    assert.deepEqual(
      [
        ...(await sharp(files[1].chunks[0])
          .extract({ left: x + 8, top: y + 8, width: 2, height: 1 })
          .raw()
          .toBuffer()),
      ],
      stored,
    );
  });

  it('continues a texture into its gutter by its wrap mode, on the mip grid', async () => {
    for (const [wrap, expected] of [
      [REPEAT, [62, 63]],
      [CLAMP, [0, 0]],
      [MIRROR, [1, 0]],
    ]) {
      const f = new Fixture();
      const material = f
        .paint('Ramp', [1, 1, 1, 1])
        .setBaseColorTexture(await f.image(64, 64, (u) => [Math.floor(64 * u), 0, 0]));
      material.getBaseColorTextureInfo().setWrapS(wrap);
      f.node('Ramp', f.patch(material));
      f.node('Other', f.patch(await f.textured('Other', 128)));
      const { files, json } = await combineFaithfully(f);
      const { x, y, width } = json.images[0].extras.atlasTiles.find(({ source }) => source === 'Ramp');
      const reds = await sharp(files[1].chunks[0])
        .extract({ left: x + 30, top: y + 40, width: 2, height: 1 })
        .extractChannel(0)
        .raw()
        .toBuffer();
      assert.deepEqual([[...reds], x % 32, y % 32, width], [expected, 0, 0, 128]);
    }
  });

  it('scales u and v alike where a normal map has no tangents', async () => {
    const f = new Fixture();
    for (const name of 'ABC') f.node(name, f.patch(f.paint().setNormalTexture(await f.normalMap(64))));
    const { width, height } = pageOf(await combineFaithfully(f), 'normal');
    assert.equal(width, height);
  });

  it('keeps pixel art unfiltered and apart from filtered textures', async () => {
    const f = new Fixture();
    for (const filter of [9728, 9728, 9729]) {
      const material = await f.textured('Art', 8);
      material.getBaseColorTextureInfo().setMagFilter(filter).setMinFilter(filter);
      f.node('Sprite', f.patch(material));
    }
    const { draws, json } = await combineFaithfully(f);
    assert.deepEqual([draws, json.samplers.map(({ magFilter }) => magFilter).sort()], [2, [9728, 9729]]);
  });

  it('makes one material each of lit, unlit and spec-gloss parts', async () => {
    const f = new Fixture();
    const [unlit, specGloss] = [
      f.doc.createExtension(KHRMaterialsUnlit),
      f.doc.createExtension(KHRMaterialsPBRSpecularGlossiness),
    ];
    for (const glossiness of [0.2, 0.8]) {
      f.node('Lit', f.patch(await f.textured('Lit')));
      f.node('Unlit', f.patch((await f.textured('Unlit')).setExtension(unlit.extensionName, unlit.createUnlit())));
      const old = specGloss
        .createPBRSpecularGlossiness()
        .setDiffuseTexture(await f.noise(16))
        .setDiffuseFactor([glossiness, 1, 1, 1])
        .setGlossinessFactor(glossiness);
      f.node('Old', f.patch(f.paint().setExtension(specGloss.extensionName, old)));
    }
    const { draws, files } = await combineFaithfully(f);
    const alphas = await sharp(files.find(({ name }) => name.includes('specularGlossiness')).chunks[0])
      .extractChannel(3)
      .raw()
      .toBuffer();
    assert.deepEqual([draws, Math.min(...alphas), Math.max(...alphas)], [3, 64, 255]);
  });

  it('keeps material variants working, and merges parts that vary alike', async () => {
    const f = new Fixture();
    const variants = f.doc.createExtension(KHRMaterialsVariants);
    const [night, day, dark] = [variants.createVariant('Night'), await f.textured('Day'), await f.textured('Dark')];
    for (const varies of [true, true, false]) {
      const primitive = f.patch(day);
      if (varies)
        primitive.setExtension(
          variants.extensionName,
          variants.createMappingList().addMapping(variants.createMapping().setMaterial(dark).addVariant(night)),
        );
      f.node('Part', primitive);
    }
    assert.equal((await combineFaithfully(f, {}, { poses: [{}, { variant: 'Night' }] })).draws, 2);
  });
});

describe('atlas options', () => {
  const kit = async (count, size) => {
    const f = new Fixture();
    for (let i = 0; i < count; i++)
      f.node(`Prop ${i}`, f.patch(f.paint(`Paint ${i}`, [1, 1, 1, 1]).setBaseColorTexture(await f.waves(size))));
    return f;
  };

  it('starts another page past the atlas size, and never scales down', async () => {
    const { plan, files } = await combineFaithfully(await kit(12, 64), { atlasSize: 256 });
    assert.deepEqual([plan.drawsAfter, plan.pages.map(texelsOf)], [3, times(3, () => 256 * 256)]);
    assert.deepEqual(
      files.slice(1).map(({ name }) => name),
      times(3, (i) => `model.atlas.baseColor.${i + 1}.png`),
    );
  });

  it('starts another page rather than narrow a gutter', async () => {
    assert.equal((await combineFaithfully(await kit(4, 128), { atlasSize: 256 })).draws, 4);
    assert.equal((await combineFaithfully(await kit(4, 128), { atlasSize: 384 })).draws, 1);
  });

  it('gives the classic single page with shrink, padding and power-of-two', async () => {
    const { plan, lost } = await combineFaithfully(
      await kit(6, 256),
      { atlasSize: 256, shrink: true, padding: 2, powerOfTwo: true },
      { tolerance: 0.02 },
    );
    assert.deepEqual([plan.drawsAfter, plan.pages.map(({ width, height }) => [width, height])], [1, [[256, 256]]]);
    assert.match(lost[0], /resolution/);
  });

  it('makes one mesh for each material without an atlas, with equal materials as one', async () => {
    const f = new Fixture();
    for (const [i, red] of [1, 1, 0.5, 0.5].entries()) f.node('Part', f.patch(f.paint(`Paint ${i}`, [red, 0, 0, 1])));
    const { json, draws } = await combineFaithfully(f, { atlas: false });
    assert.deepEqual(
      [draws, json.materials.map(({ name }) => name), json.images],
      [2, ['Paint 0', 'Paint 2'], undefined],
    );
  });

  it('gives a kit one atlas and one material without merging', async () => {
    const { json, node } = await combineFaithfully(await kit(4, 32), { merge: false });
    assert.deepEqual(
      [json.materials.length, json.images.length, times(4, (i) => !!node(`Prop ${i}`).getMesh())],
      [1, 1, [true, true, true, true]],
    );
  });

  it('gives up the draws that would cost most when the texture budget is spent', async () => {
    const f = await kit(4, 64);
    const wall = await f.waves(1024);
    for (const roughness of [0.2, 0.5, 0.8])
      f.node('Wall', f.patch(f.paint('Wall', [1, 1, 1, 1]).setBaseColorTexture(wall).setRoughnessFactor(roughness)));
    const { plan, reasons, doc } = await combineFaithfully(f);
    const memory = doc
      .getRoot()
      .listTextures()
      .reduce((sum, texture) => sum + (texture.getSize()[0] * texture.getSize()[1] * 16) / 3, 0);
    assert.equal(plan.after.textureBytes, Math.round(memory));
    assert.ok(memory <= plan.before.textureBytes + 4 * 2 ** 20);
    assert.ok(plan.drawsAfter <= 4 && reasons.every((code) => code === 'texture-budget'), String(reasons));
  });
});

describe('lightmap UVs', () => {
  const chartsOf = (doc) =>
    facesOf(doc).map(({ primitive, corners, triangle }) => ({
      area: triangle.getArea(),
      chart: new Triangle(
        ...corners.map(({ vertex }) => new Vector3(...primitive.getAttribute('TEXCOORD_1').getElement(vertex, []), 0)),
      ),
    }));

  it('are repacked by surface area where the parts overlap', async () => {
    const f = new Fixture();
    for (const size of [1, 2, 4])
      f.node('Wall', f.patch(f.paint(), { uv2: size === 2 ? undefined : [0, 0, 1, 1] }), { scale: [size, size, size] });
    const charts = chartsOf((await combineFaithfully(f)).doc);
    const densities = times(
      3,
      (i) =>
        (charts[2 * i].chart.getArea() + charts[2 * i + 1].chart.getArea()) /
        (charts[2 * i].area + charts[2 * i + 1].area),
    );
    assert.ok(
      densities.every((density) => Math.abs(density / densities[0] - 1) < 1e-3),
      String(densities),
    );
    for (const { chart } of charts) {
      assert.equal(charts.filter((other) => other.chart.containsPoint(chart.getMidpoint(new Vector3()))).length, 1);
      assert.ok([chart.a, chart.b, chart.c].every(({ x, y }) => Math.min(x, y) >= 0 && Math.max(x, y) <= 1));
    }
  });

  it('are repacked from bytes too, without losing their shape', async () => {
    const f = new Fixture();
    const bytes = f.accessor(
      [
        [0, 0],
        [255, 0],
        [255, 255],
        [0, 255],
      ],
      Uint8Array,
      true,
    );
    for (const size of [0.02, 30])
      f.node('Wall', f.patch(f.paint(), { TEXCOORD_1: bytes }), { scale: [size, size, size] });
    assert.ok(chartsOf((await combineFaithfully(f)).doc).every(({ chart }) => chart.getArea() > 0));
  });

  it('stay as they are where the parts already share one layout, even if one part has none', async () => {
    const f = new Fixture();
    for (const uv2 of [[0, 0, 0.5, 1], [0.5, 0, 1, 1], undefined]) f.node('Wall', f.patch(f.paint(), { uv2 }));
    const charts = chartsOf((await combineFaithfully(f)).doc);
    assert.deepEqual(
      [charts[0].chart.c.toArray(), charts[2].chart.a.toArray(), charts[4].chart.getArea()],
      [[0.5, 1, 0], [0.5, 0, 0], 0],
    );
  });

  it('keep their meaning where a texture samples them', async () => {
    const f = new Fixture();
    const shadows = await f.noise(64);
    for (const name of 'AB') {
      const material = (await f.textured(name)).setOcclusionTexture(shadows);
      material.getOcclusionTextureInfo().setTexCoord(1);
      f.node(name, f.patch(material, { uv2: [0, 0, 1, 1] }));
    }
    const { doc, draws } = await combineFaithfully(f, {}, { views: () => [false] });
    assert.deepEqual([draws, chartsOf(doc)[2].chart.c.toArray()], [1, [1, 1, 0]]);
    assert.deepEqual(
      Buffer.from(doc.getRoot().listMaterials()[0].getOcclusionTexture().getImage()),
      Buffer.from(shadows.getImage()),
    );
  });
});
