import assert from 'node:assert/strict';
import {
  EXTMeshGPUInstancing,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
  KHRTextureBasisu,
} from '@gltf-transform/extensions';
import sharp from 'sharp';
import { resolveOptions } from '../../../src/combine/options';
import { previewCombine } from '../../../src/combine/preview';
import { readModel } from '../../../src/gltf/read';
import { writeModel } from '../../../src/gltf/write';
import { encodeKtx2 } from '../../../src/image/ktx2';
import { Raw } from '../gltf/raw';
import { factsOf, statedFacts } from './support/facts';
import { Fixture, seeded, times } from './support/fixture';
import { combineFaithfully, combineParts, glbOf } from './support/run';

const MIB = 2 ** 20;
const combine = (fixture, options = {}) => combineParts([{ fixture, name: 'model.glb' }], options);
const messagesOf = ({ plan }) => plan.batches.flatMap(({ reason }) => reason?.message ?? []);

describe('the texture budget', () => {
  /** One texture of 1.3 MiB, which each further roughness needs a copy of. */
  async function walls(count) {
    const f = new Fixture();
    const bricks = await f.waves(512);
    times(count, (i) =>
      f.node(
        `Wall ${i}`,
        f.patch(
          f
            .paint(`Brick ${i}`, [1, 1, 1, 1])
            .setBaseColorTexture(bricks)
            .setRoughnessFactor(i / count),
        ),
      ),
    );
    return f;
  }

  it('buys one draw after another, as a multiple, a size or without limit', async () => {
    const f = await walls(6);
    const results = [];
    for (const textureBudget of ['1x', 'auto', '1.5x', '9MiB', 'none'])
      results.push((await combine(f, { textureBudget })).plan);
    assert.deepEqual(
      results.map(({ drawsAfter }) => drawsAfter),
      [6, 5, 5, 3, 1],
    );
    const source = results[0].before.textureBytes;
    [source, source + 4 * MIB, source + 4 * MIB, 9 * MIB].forEach((limit, i) =>
      assert.ok(results[i].after.textureBytes <= limit),
    );
  });

  it('is named in a reason, with the cost of the next draw, and a larger one is offered', async () => {
    const f = await walls(6);
    const result = await combine(f);
    const [, more, total] =
      /texture budget of 5\.3 MiB: the next draw would cost ([\d.]+) MiB more, ([\d.]+) MiB in all\.$/.exec(
        messagesOf(result)[0],
      );
    const [short, enough] = await Promise.all(
      [-0.06, 0.06].map((slack) => combine(f, { textureBudget: `${Number(total) + slack}MiB` })),
    );
    assert.deepEqual([short.draws, enough.draws], [5, 4]);
    assert.equal(((enough.plan.after.textureBytes - result.plan.after.textureBytes) / MIB).toFixed(1), more);
    const [offer] = result.plan.offers;
    assert.match(offer.flags, /^--texture-budget \d+MiB$/);
    assert.equal((await combine(f, offer.options)).draws, offer.drawsAfter);
  });

  it('goes to the cheapest draws first', async () => {
    const f = await walls(4);
    for (let i = 0; i < 5; i++) f.node(`Sign ${i}`, f.patch(await f.textured(`Sign ${i}`, 32)));
    const { plan } = await combine(f, { textureBudget: '2MiB' });
    assert.deepEqual([plan.drawsAfter, plan.pages[0].materials.sort()], [5, times(5, (i) => `Sign ${i}`)]);
  });

  it('holds 30,000 plain materials in one draw, each with its own values', async () => {
    const [raw, random] = [new Raw(), seeded(3)];
    const bytes = times(30_000, () => random.vector(5, 0, 255).map(Math.round));
    const linear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const { attributes } = raw.primitive();
    for (const [r, g, b, rough, metal] of [[255, 255, 255, 255, 255], ...bytes]) {
      const pbrMetallicRoughness = {
        baseColorFactor: [...[r, g, b].map(linear), 1],
        roughnessFactor: rough / 255,
        metallicFactor: metal / 255,
      };
      raw.part('Tile', { primitives: [{ attributes, material: raw.add('materials', { pbrMetallicRoughness }) }] });
    }
    const { draws, doc, files } = await combineParts([{ bytes: raw.glb(), name: 'tiles.glb' }]);
    assert.equal(draws, 1);
    const uvs = doc.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('TEXCOORD_0');
    const [colours, surfaces] = await Promise.all(
      files.slice(1).map(({ chunks }) => sharp(chunks[0]).raw().toBuffer({ resolveWithObject: true })),
    );
    const texel = ({ data, info }, [u, v]) => [
      ...data.subarray(3 * (Math.floor(v * info.height) * info.width + Math.floor(u * info.width))).subarray(0, 3),
    ];
    bytes.forEach((expected, i) => {
      const uv = uvs.getElement(3 * (i + 1), []);
      assert.deepEqual([...texel(colours, uv), ...texel(surfaces, uv).slice(1)], expected);
    });
  });

  it('refuses a value that it cannot read', () => {
    for (const textureBudget of ['0.5x', '64', '64MB', 64]) {
      assert.throws(
        () => resolveOptions({ textureBudget }),
        /texture-budget must be a multiple from 1x, a size such as 64MiB/,
      );
    }
  });
});

describe('the geometry budget', () => {
  it('does not fill in the attributes of one small part for all the large ones', async () => {
    const f = new Fixture();
    const paint = f.paint();
    times(2, () => f.node('Hill', f.sheet(paint, 40), f.randomPlace()));
    f.node('Sign', f.patch(paint, { colours: 4, uv2: [0, 0, 1, 1] }));
    const tight = await combine(f, { geometryBudget: '160KiB' });
    assert.deepEqual([tight.reasons, (await combine(f)).draws], [['geometry-budget'], 1]);
    assert.match(
      messagesOf(tight)[0],
      /one format\. That would pass the geometry budget of 160\.0 KiB: the next draw would cost 78\.8 KiB more/,
    );
  });

  it('copies as many uses of a mesh as it pays for, and offers the rest', async () => {
    const f = new Fixture();
    const tree = f.mesh(f.sheet(f.paint(), 15));
    times(20, () => f.node('Tree', tree, f.randomPlace()));
    const one = 256 * 32 + 450 * 6;
    const { plan, reasons } = await combineFaithfully(f, { geometryBudget: `${8 * one}B` }, { mostFaces: 10 });
    assert.deepEqual(
      [plan.drawsAfter, plan.after.geometryBytes, new Set(reasons)],
      [14, 8 * one, new Set(['repeated'])],
    );
    assert.deepEqual(
      plan.offers.map(({ flags, drawsAfter }) => [flags, drawsAfter]),
      [
        ['--repeats instance', 1],
        ['--repeats copy', 1],
        ['--geometry-budget 171KiB', 6],
      ],
    );
  });

  it('does not copy a large primitive that many meshes share', async () => {
    const f = new Fixture();
    const paint = f.paint();
    const post = f.sheet(paint, 30);
    times(12, (i) => f.node(`Sign ${i}`, f.mesh(f.patch(paint), post.clone()), f.randomPlace()));
    const { draws, plan } = await combine(f, { geometryBudget: '1x' });
    assert.deepEqual([draws, plan.after.geometryBytes], [13, plan.before.geometryBytes]);
  });

  it('keeps indices at 16 bits where it has no room for wider ones', async () => {
    const f = new Fixture();
    const paint = f.paint();
    times(4, () => f.node('Hill', f.sheet(paint, 130), f.randomPlace()));
    const { draws, reasons } = await combine(f, { geometryBudget: '1x' });
    assert.deepEqual([draws, reasons], [2, ['geometry-budget']]);
  });

  it('does not weld blend shapes that different clips drive', async () => {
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
    const result = await combine(f);
    assert.equal(result.draws, 40);
    assert.match(messagesOf(result)[0], /driven by other clips/);
  });
});

describe('added triangles', () => {
  const added = ({ plan }) => plan.trianglesAfter - plan.trianglesBefore;

  it('are at most 5,000 for the draw that back faces save', async () => {
    const results = [];
    for (const cells of [50, 51]) {
      const f = new Fixture();
      f.node('Sail', f.sheet(f.paint().setDoubleSided(true), cells));
      f.node('Hull', f.patch(f.paint()));
      results.push(await combine(f));
    }
    assert.deepEqual(
      results.map((result) => [result.draws, added(result)]),
      [
        [1, 5000],
        [2, 0],
      ],
    );
    assert.match(messagesOf(results[1])[0], /would add 5,202 triangles to save a draw, where 5,000 are allowed/);
  });

  it('are at most 5,000 for the draw that cuts save, with the back faces of what was cut', async () => {
    const outcomes = [];
    for (const [repeats, doubleSided] of [
      [[40, 0], false],
      [[60, 0], false],
      [[40, 40], false],
      [[40, 0], true],
    ]) {
      const f = new Fixture();
      for (const [i, count] of repeats.entries()) {
        const material = (await f.textured(`Tiles ${i}`, 128)).setDoubleSided(doubleSided && !i);
        f.node('Floor', f.patch(material, { uv: [0, 0, count || 1, count || 1] }));
      }
      const result = await combine(f);
      outcomes.push([result.draws, added(result)]);
    }
    assert.deepEqual(outcomes, [
      [1, 3198],
      [2, 0],
      [2, 0],
      [2, 0],
    ]);
  });
});

describe('the figures that a plan states', () => {
  async function assertStated(input, options) {
    const result = await combineParts([{ ...input, name: 'model.glb' }], options);
    assert.deepEqual(statedFacts(result.plan), factsOf(result.doc));
    return result;
  }

  it('count the instances of a mesh whose primitives merge', () => {
    const f = new Fixture();
    const instances = f.doc
      .createExtension(EXTMeshGPUInstancing)
      .createInstancedMesh()
      .setAttribute('TRANSLATION', f.accessor(times(9, () => f.random.vector(3, -9, 9))));
    f.node('Trees', f.mesh(f.patch(f.paint().setDoubleSided(true)), f.patch(f.paint()))).setExtension(
      'EXT_mesh_gpu_instancing',
      instances,
    );
    return assertStated({ fixture: f });
  });

  it('count an image that a texture of no material keeps, or a mesh of another scene', async () => {
    const f = new Fixture();
    const [a] = await Promise.all(['A', 'B', 'C'].map(async (name) => f.node(name, f.patch(await f.textured(name)))));
    f.node('Elsewhere', a.getMesh(), { parent: f.doc.createScene('Other') });
    const model = await readModel('model.glb', await glbOf(f), assert.fail);
    model.json.textures.push({ source: 1 });
    await assertStated({ bytes: Buffer.concat(writeModel(model, 'model.glb')[0].chunks) });
  });

  it('count what --compression none decodes outside the batches', async () => {
    const f = new Fixture();
    [KHRMeshQuantization, KHRTextureBasisu].forEach((extension) => f.doc.createExtension(extension).setRequired(true));
    const image = await encodeKtx2(
      { data: new Uint8Array(16 * 16 * 4).fill(200), width: 16, height: 16 },
      { srgb: true },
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

  for (const compression of ['none', 'meshopt', 'draco']) {
    it(`hold for ${compression} where kept meshes share accessors, which go on being shared`, async () => {
      const f = new Fixture();
      const ball = f.sheet(null, 20);
      times(30, (i) => f.node(`Ball ${i}`, ball.clone().setMaterial(f.paint()), f.randomPlace()));
      const { plan, json } = await assertStated({ fixture: f }, { compression, keep: ['Ball *'], atlas: false });
      assert.deepEqual([plan.after, json.accessors.length], [plan.before, 4]);
    });
  }

  it('are counted again where Draco welds vertices and drops triangles, and the report says so', async () => {
    const f = new Fixture();
    const POSITION = [
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
      [1, 0, 0],
      [1, 1, 0],
      [0, 1, 0],
    ];
    const paint = f.paint();
    times(2, () => f.node('Quad', f.primitive({ POSITION }, [0, 1, 2, 3, 4, 5, 1, 3, 4], paint), f.randomPlace()));
    const planned = await previewCombine(
      await readModel('model.glb', await glbOf(f), assert.fail),
      resolveOptions({ compression: 'draco' }),
    );
    const { plan, lost, json } = await assertStated({ fixture: f }, { compression: 'draco' });
    assert.deepEqual(
      [planned.trianglesAfter, plan.trianglesAfter, json.extensionsRequired],
      [6, 4, [KHRDracoMeshCompression.EXTENSION_NAME]],
    );
    assert.match(lost[0], /^2 degenerate triangles\. .* takes 120 B and not the planned 180 B\.$/);
  });
});

describe('the limit on added triangles', () => {
  it('counts every instance', async () => {
    const f = new Fixture();
    const pair = f.mesh(f.patch(f.paint().setDoubleSided(true)), f.patch(f.paint()));
    for (let i = 0; i < 2600; i++) f.node('Tuft', pair, { translation: [i, 0, 0] });
    const { plan } = await combineParts([{ fixture: f, name: 'lawn.glb' }], { repeats: 'instance' });
    assert.deepEqual([plan.drawsAfter, plan.trianglesAfter], [2, plan.trianglesBefore]);
  });
});

describe('back faces', () => {
  it('are not added where they would take a batch past its vertex limit', async () => {
    const f = new Fixture();
    for (const [sides, x] of [
      [true, 0],
      [false, 1],
      [true, 2],
      [false, 3],
    ])
      f.node('Sheet', f.sheet(f.paint().setDoubleSided(sides), 9), { translation: [x, 0, 0] });
    const { plan } = await combineParts([{ fixture: f, name: 'sheets.glb' }], { maxVertices: 210 });
    assert.deepEqual([plan.drawsAfter, plan.trianglesAfter], [2, plan.trianglesBefore]);
  });
});
