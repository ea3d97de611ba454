import assert from 'node:assert/strict';
import { Fixture, times } from './support/fixture';
import { assertSameLook, combineFaithfully, combineParts, glbOf } from './support/run';

const combine = (fixture, options) => combineParts([{ fixture, name: 'model.glb' }], options);
const offerOf = ({ plan }, flag) => plan.offers.find(({ flags }) => flags.includes(flag));

/** A model's GLB, with its JSON edited. */
async function edited(fixture, edit) {
  const glb = Buffer.from(await glbOf(fixture));
  const end = 20 + glb.readUInt32LE(12);
  const json = JSON.parse(glb.subarray(20, end).toString());
  edit(json);
  const text = Buffer.from(JSON.stringify(json).padEnd(2 ** 14));
  const bytes = Buffer.concat([glb.subarray(0, 20), text, glb.subarray(end)]);
  bytes.writeUInt32LE(bytes.length, 8);
  bytes.writeUInt32LE(text.length, 12);
  return bytes;
}

describe('by default these merge too:', () => {
  it('blended materials whose every alpha is 1', async () => {
    const f = new Fixture();
    const solid = await f.image(16, 16, (u, v) => [255 * u, 255 * v, 0, 255]);
    for (const material of [
      f.paint().setAlphaMode('BLEND'),
      f.paint().setAlphaMode('BLEND').setBaseColorTexture(solid),
      f.paint(),
    ])
      f.node('Part', f.patch(material));
    const { draws, json } = await combineFaithfully(f);
    assert.deepEqual([draws, json.materials[0].alphaMode], [1, undefined]);
  });

  it('many panes of one glass', async () => {
    const f = new Fixture();
    const glass = f.paint('Glass', [0.6, 0.8, 1, 0.3]).setAlphaMode('BLEND').setRoughnessFactor(0.05);
    times(12, () => f.node('Pane', f.patch(glass), f.randomPlace()));
    assert.equal((await combineFaithfully(f)).draws, 1);
  });

  it('a textured mesh without UVs, which shows the corner of its texture', async () => {
    const f = new Fixture();
    f.node('Bare', f.patch(await f.textured('', 8), { uv: null }));
    f.node('Plain', f.patch(f.paint()));
    assert.equal((await combineFaithfully(f)).draws, 1);
  });

  it('meshes with three-component UVs', async () => {
    const f = new Fixture();
    for (const name of 'AB')
      f.node(name, f.patch(await f.textured(name), { TEXCOORD_0: times(4, () => f.random.vector(3, 0, 1)) }));
    assert.equal((await combineFaithfully(f)).draws, 1);
  });

  it('meshes of one material whose unknown extension names a texture', async () => {
    const f = new Fixture();
    const wall = await f.textured('Wall');
    for (const name of 'ABC') f.node(name, f.patch(wall, { uv2: [0, 0, 1, 1] }));
    const lightmap = { MOZ_lightmap: { index: 0, texCoord: 1, intensity: 1 } };
    const bytes = await edited(f, (json) => {
      json.extensionsUsed = ['MOZ_lightmap'];
      json.materials[0].extensions = lightmap;
    });
    const { source, doc, draws, json } = await combineParts([{ bytes, name: 'hub.glb' }]);
    assertSameLook(source, doc);
    assert.deepEqual([draws, json.materials[0].extensions], [1, lightmap]);
    assert.deepEqual(
      new Set(doc.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('TEXCOORD_1').getArray()),
      new Set([0, 1]),
    );
  });
});

describe('--alpha', () => {
  async function grove(name = "Oak's leaves") {
    const f = new Fixture();
    const leaves = f
      .paint(name, [1, 1, 1, 1])
      .setAlphaMode('BLEND')
      .setBaseColorTexture(await f.image(16, 16, (u) => [20, 200, 20, u < 0.5 ? 0 : 255]));
    times(5, () => f.node('Crown', f.patch(leaves), f.randomPlace()));
    f.node('Trunk', f.patch(f.paint('Bark')));
    return { f, leaves };
  }

  it('is offered for foliage, and gives what masking it by hand would', async () => {
    const { f, leaves } = await grove();
    const offer = offerOf(await combine(f), 'mask');
    assert.deepEqual([offer.flags, offer.drawsAfter], [`--alpha 'Oak'\\''s leaves=mask'`, 1]);
    const { doc, draws, lost } = await combine(f, offer.options);
    leaves.setAlphaMode('MASK');
    assertSameLook((await combine(f)).source, doc);
    assert.deepEqual([draws, lost], [1, [`The alpha mode of "Oak's leaves", now masked, as asked.`]]);
  });

  it('is not offered where vertex alpha would fall under the cut-off', async () => {
    const { f, leaves } = await grove();
    f.node('Haze', f.patch(leaves, { COLOR_0: times(4, () => [1, 1, 1, 0.4]) }));
    assert.equal(offerOf(await combine(f), 'mask'), undefined);
  });

  it('merges blended parts without their order, or makes them opaque', async () => {
    const { f } = await grove('Leaves');
    assert.equal((await combineFaithfully(f, { alpha: ['Lea*=merge'] })).draws, 2);
    const { draws, json } = await combine(f, { alpha: ['*=mask', 'Leaves=opaque', 'Bark=opaque'] });
    assert.deepEqual([draws, json.materials[0].alphaMode], [1, undefined]);
  });
});

describe('--drop-extras', () => {
  it('is offered where extras keep materials apart', async () => {
    const f = new Fixture();
    times(4, (id) => f.node('Part', f.patch(f.paint().setExtras({ id }))));
    const kept = await combineFaithfully(f);
    const { draws, json, lost } = await combineFaithfully(f, offerOf(kept, '--drop-extras').options);
    assert.deepEqual(
      [kept.draws, draws, json.materials[0].extras, lost],
      [4, 1, undefined, ['The extras of 4 materials, as asked.']],
    );
  });
});

describe('a second UV set that no texture samples', () => {
  const secondSet = async (uv2, options) => {
    const f = new Fixture();
    const stone = f.paint();
    for (const name of 'AB') f.node(name, f.patch(stone, { uv2 }));
    const { doc, plan, lost } = await combineFaithfully(f, options);
    const values = doc.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('TEXCOORD_1')?.getArray();
    return { values: values && [...values], said: [...plan.notes, ...lost].join() };
  };
  const twice = ([left, top, right, bottom]) =>
    times(2, () => [left, top, right, top, right, bottom, left, bottom]).flat();

  it('is repacked where it is an unwrap, with room between the charts, and the report says so', async () => {
    const { values, said } = await secondSet([0, 0, 1, 1]);
    const [first, second] = [values.slice(0, 8), values.slice(8)];
    const gap = Math.max(
      ...[0, 1].map((axis) => Math.abs(second[axis] - first[axis]) - (first[4 + axis] - first[axis])),
    );
    assert.ok(gap > 0.002 && values.every((value) => value >= 0 && value <= 1), `${values}`);
    assert.match(said, /second UV set of "Combined" is repacked/);
  });

  it('keeps its values where it is other data, or on request', async () => {
    for (const [uv2, options] of [
      [[2, 3, 8, 9]],
      [[0, 0, 3, 3]],
      [[0.5, 0.25, 0.5, 0.25]],
      [[0, 0, 1, 1], { secondUv: 'keep' }],
    ])
      assert.deepEqual(await secondSet(uv2, options), { values: twice(uv2), said: '' });
  });

  it('keeps its values where unwraps merge with other data, and the report says that they overlap', async () => {
    const f = new Fixture();
    const stone = f.paint();
    for (const side of [1, 1, 3]) f.node('Part', f.patch(stone, { uv2: [0, 0, side, side] }));
    const { doc, plan } = await combineFaithfully(f);
    const values = doc.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('TEXCOORD_1').getArray();
    assert.deepEqual([...values].slice(0, 16), twice([0, 0, 1, 1]));
    assert.match(plan.notes[0], /keeps its values.*Its charts overlap/);
  });

  it('is dropped on request', async () => {
    const { values, said } = await secondSet([0, 0, 1, 1], { secondUv: 'drop' });
    assert.deepEqual([values, said], [undefined, 'The UV sets that no texture samples, on 2 meshes, as asked.']);
  });
});

describe('a pattern that matches nothing', () => {
  const house = () => {
    const f = new Fixture();
    for (const name of ['Roof', 'Door_front', 'Wall', 'Door_back', 'Step'])
      f.node(name, f.patch(f.paint(`${name} paint`)));
    return f;
  };

  it('is an error that names it and the nearest names', async () => {
    await assert.rejects(
      combine(house(), { keep: ['Roof', 'door_*'] }),
      /--keep "door_\*" matches no node. The nearest: "Door_back", "Door_front"/,
    );
    await assert.rejects(combine(house(), { only: ['Wal'] }), /--only "Wal" matches no node. The nearest: "Wall"/);
    await assert.rejects(
      combine(house(), { keepMaterial: ['roof paint'] }),
      /--keep-material "roof paint" matches no material. The nearest: "Roof paint"/,
    );
    await assert.rejects(combine(house(), { alpha: ['Glass=mask'] }), /--alpha "Glass" matches no material/);
  });

  it('is a note where it names an extension', async () => {
    const { plan } = await combine(house(), { dropExtension: ['ACME_physic'] });
    assert.deepEqual(plan.notes, ['--drop-extension ACME_physic names no extension of this model.']);
  });

  it('is a note where it was given for many models', async () => {
    const { draws, plan } = await combine(house(), { keep: ['door_*'], selection: { sharedPatterns: ['door_*'] } });
    assert.equal(draws, 1);
    assert.match(plan.notes[0], /^--keep "door_\*" matches no node/);
  });
});
