import assert from 'node:assert/strict';
import { KHRMaterialsEmissiveStrength } from '@gltf-transform/extensions';
import { Fixture, times } from './support/fixture';
import { facesOf } from './support/pose';
import { assertSameLook, combineFaithfully, combineParts } from './support/run';

const [GRASS, MOSS, BRICK] = [
  [40, 160, 40],
  [46, 156, 42],
  [200, 50, 30],
];

/** A square of this side, which shows its texture `repeats` times each way. */
function field(f, name, material, side, repeats, height = 0) {
  const corners = [
    [0, 0],
    [0, 1],
    [1, 1],
    [1, 0],
  ];
  const attributes = {
    POSITION: corners.map(([x, z]) => [side * x, height, side * z]),
    NORMAL: times(4, () => [0, 1, 0]),
    TEXCOORD_0: corners.map((corner) => corner.map((part) => part * repeats)),
  };
  return f.node(name, f.primitive(attributes, [0, 1, 2, 0, 2, 3], material));
}

const speckled = async (f, name, colour, size = 256) =>
  f
    .paint(name, [1, 1, 1, 1])
    .setBaseColorTexture(await f.image(size, size, () => colour.map((part) => part + f.random.between(-8, 8))));

async function meadow(neighbour, repeats = 30) {
  const f = new Fixture();
  field(f, 'Ground', await speckled(f, 'Grass', GRASS), 100, repeats);
  field(f, 'Roof', await speckled(f, 'Other', neighbour), 4, 1, 3);
  return f;
}

/** The ground, with a pixel that covers a 64th of it. */
function assertSameHorizon({ source, doc }, tolerance = 0.04) {
  assertSameLook(source, doc, { pixel: 100 / 64, tolerance, only: 'Ground' });
}

describe('seen from afar', () => {
  it('a tiling field does not take the colour of a brick', async () => {
    const result = await combineFaithfully(await meadow(BRICK, 40), { textureBudget: '1.5x' });
    assertSameHorizon(result);
  });

  it('it would, with the usual gutter', async () => {
    const result = await combineFaithfully(await meadow(BRICK, 40), { padding: 32 });
    assert.equal(result.draws, 1);
    assert.throws(() => assertSameHorizon(result), /colour of Ground/);
  });

  it('it stays apart where no gutter is wide enough, and says so', async () => {
    const f = new Fixture();
    field(f, 'Ground', await speckled(f, 'Grass', GRASS, 32), 400, 40);
    field(f, 'Roof', await speckled(f, 'Brick', BRICK, 512), 4, 1, 3);
    // So large a scene shows the field from further still.
    f.node('Peak', f.patch(f.paint()), { translation: [8000, 0, 0] });
    const { plan } = await combineFaithfully(f, { textureBudget: 'none' });
    const { reason } = plan.batches[1];
    assert.deepEqual([plan.drawsAfter, reason.code], [2, 'bleed']);
    assert.match(reason.message, /seen from afar, "Grass" would show/);
  });

  it('it shares a page with its like, behind the usual gutter', async () => {
    const [like, usual] = [
      await combineFaithfully(await meadow(MOSS)),
      await combineFaithfully(await meadow(MOSS), { padding: 32 }),
    ];
    assert.deepEqual([like.draws, like.plan.after.textureBytes], [1, usual.plan.after.textureBytes]);
    assertSameHorizon(like);
  });

  it('a floor of many small tiles keeps its colour up to the horizon', async () => {
    const f = new Fixture();
    const slab = await speckled(f, 'Slab', GRASS, 64);
    for (let i = 0; i < 400; i++)
      field(f, 'Ground', slab, 2, 1).setTranslation([2 * (i % 20), 0, 2 * Math.floor(i / 20)]);
    field(f, 'Roof', await speckled(f, 'Brick', BRICK), 4, 1, 3);
    const { source, doc } = await combineParts([{ fixture: f, name: 'hall.glb' }]);
    assertSameLook(source, doc, { pixel: 5, tolerance: 0.04, only: 'Ground', mostFaces: 20 });
  });

  it('a surface past a clamped edge stays apart, unless that edge is plain', async () => {
    const drawsWith = async (texel) => {
      const f = new Fixture();
      const decal = f.paint('Decal', [1, 1, 1, 1]).setBaseColorTexture(await f.image(128, 128, texel));
      decal.getBaseColorTextureInfo().setWrapS(33071).setWrapT(33071);
      field(f, 'Ground', decal, 4, 1.5);
      f.node('Post', f.patch(f.paint()));
      return (await combineFaithfully(f, {}, { pixel: 0.1, tolerance: 0.04 })).draws;
    };
    assert.equal(await drawsWith((u, v) => (Math.max(u, v) > 127 / 128 ? BRICK : GRASS)), 2);
    assert.equal(await drawsWith((u, v) => (Math.max(u, v) > 0.5 ? BRICK : GRASS)), 1);
  });

  it('it does not take the glow of a lamp', async () => {
    const f = new Fixture();
    field(f, 'Ground', await speckled(f, 'Grass', GRASS), 100, 20);
    const strength = f.doc
      .createExtension(KHRMaterialsEmissiveStrength)
      .createEmissiveStrength()
      .setEmissiveStrength(30);
    const lamp = (await speckled(f, 'Lamp', MOSS))
      .setEmissiveFactor([1, 1, 1])
      .setExtension(strength.extensionName, strength);
    field(f, 'Lamp', lamp, 4, 1, 3);
    assertSameHorizon(await combineFaithfully(f, { textureBudget: 'none' }));
  });

  it('it does not fall through the cut-off of a fence', async () => {
    const f = new Fixture();
    field(f, 'Ground', await speckled(f, 'Grass', GRASS), 100, 40);
    const wires = await f.image(256, 256, (u) => [...MOSS, (u * 16) % 1 < 0.1 ? 255 : 0]);
    field(
      f,
      'Fence',
      f.paint('Fence', [1, 1, 1, 1]).setBaseColorTexture(wires).setAlphaMode('MASK').setAlphaCutoff(0.9),
      4,
      1,
      3,
    );
    assertSameHorizon(await combineFaithfully(f, { textureBudget: 'none' }));
  });
});

describe('far from the origin', () => {
  it('parts keep a millimetre, though another part sits at the origin', async () => {
    const f = new Fixture();
    const stone = f.paint();
    for (const x of [0, 3, 4e6, 4e6 + 3]) f.node('Stone', f.patch(stone), { translation: [x, 0, x / 2] });
    const { source, doc, draws, reasons } = await combineParts([{ fixture: f, name: 'map.glb' }]);
    const [was, is] = [source, doc].map((own) =>
      facesOf(own).flatMap(({ corners }) => corners.map(({ position }) => position)),
    );
    for (const point of was)
      assert.ok(
        is.some((other) => other.distanceTo(point) < 0.001),
        `${point.toArray()} moved`,
      );
    assert.deepEqual([draws, reasons], [2, ['distance']]);
  });
});
