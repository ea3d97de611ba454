import assert from 'node:assert/strict';
import { Matrix4, Quaternion } from 'three';
import { A_POSE, DANCE, figure, scaled, turn } from './support/figure';
import { Fixture, seeded } from './support/fixture';
import { assertSameLook, combineFaithfully, combineParts, glbOf, playing, readBack } from './support/run';

const SPELLINGS = [
  (name) => name,
  (name) => `${name}.001`,
  (name) => `${name}_002`,
  (name) => `mixamorig1:${name}`,
  (name) => `Bip01 ${name}`,
  (name) => `DEF-${name.toLowerCase()}_jnt`,
  (name) => name.replace(/(.)([A-Z])/g, '$1_$2').toUpperCase(),
  (name) => `${name}_${name.length * name.charCodeAt(2)}`,
];

function randomExport(seed) {
  const random = seeded(seed);
  const anyTurn = () => new Matrix4().makeRotationFromQuaternion(new Quaternion(...random.unit(4)));
  const unit = () => scaled(random.pick([1, 100, 0.01, 1 / 0.0254]));
  const upright = random.pick([turn(0, 0, 0), turn(Math.PI / 2, 0, 0), turn(0, Math.PI, 0), anyTurn()]);
  const [boneUnit, isRolled] = [unit(), random.chance(0.7)];
  return {
    world: upright.multiply(unit()),
    holder: anyTurn()
      .multiply(unit())
      .setPosition(...random.vector(3, -1, 1)),
    axes: () => (isRolled ? anyTurn() : new Matrix4()).multiply(boneUnit),
    rename: random.pick(SPELLINGS),
  };
}

const named = (files) => Object.entries(files).map(([name, fixture]) => ({ name: `${name}.glb`, fixture }));
const nodeOf = ({ doc }, name) =>
  doc
    .getRoot()
    .listNodes()
    .find((node) => node.getName() === name);
const namesOf = ({ nodes }) => nodes.map(({ name }) => name);

async function assertWhole(files, whole, options) {
  const result = await combineParts(Array.isArray(files) ? files : named(files), options);
  assertSameLook(await readBack(await glbOf(figure(whole))), result.doc, { poses: playing('Dance'), distance: 5e-4 });
  assert.equal(result.draws, 1);
  return result;
}

describe('files of one character', () => {
  const body = () => figure({ wears: ['Body'], dances: true });
  const DRESSED = { wears: ['Body', 'Coat'], dances: true };

  for (let seed = 1; seed <= 12; seed++) {
    it(`pose alike, with a garment and a clip in random units, axes, rolls and spellings (seed ${seed})`, async () => {
      const interpolation = seed % 2 ? 'LINEAR' : 'CUBICSPLINE';
      const { json } = await assertWhole(
        {
          body: figure({ wears: ['Body'] }),
          coat: figure({ wears: ['Coat'], pose: seed % 3 ? {} : A_POSE, ...randomExport(seed) }),
          hat: figure({ wears: ['Hat'], ...randomExport(seed + 100) }),
          dance: figure({ dances: true, interpolation, ...randomExport(seed + 200) }),
        },
        { wears: ['Body', 'Coat', 'Hat'], dances: true, interpolation },
      );
      assert.deepEqual([json.skins.length, json.skins[0].joints.length], [1, 12]);
    });
  }

  it('keep the body its own bones, though a garment has more', async () => {
    const result = await assertWhole({ body: body(), coat: figure({ wears: ['Coat'], ...randomExport(2) }) }, DRESSED);
    for (const name of ['Armature', 'Hips', 'LeftHand'])
      assert.deepEqual(nodeOf(result, name).getWorldMatrix(), nodeOf(body(), name).getWorldMatrix());
  });

  it('come out in metres, whichever file is in centimetres', async () => {
    const inCentimetres = { world: scaled(100), axes: () => scaled(0.01) };
    for (const [worn, moved] of [
      [inCentimetres, {}],
      [{}, inCentimetres],
    ]) {
      const files = { hat: figure({ wears: ['Hat'], ...worn }), dance: figure({ dances: true, ...moved }) };
      const { plan } = await assertWhole(files, { wears: ['Hat'], dances: true });
      assert.match(plan.notes.join(), worn.world ? /"hat.glb" are converted/ : /"dance.glb" are converted/);
    }
  });

  it('take a clip that was saved in its first frame, in centimetres', async () => {
    const dance = figure({ dances: true, pose: DANCE[0], world: scaled(100), axes: () => scaled(0.01) });
    await assertWhole({ body: figure({ wears: ['Body', 'Coat'] }), dance }, DRESSED);
  });

  it('keep the twist of a hand that an A pose turned', async () => {
    const pose = { ...A_POSE, LeftHand: turn(0.5, 0, 0) };
    const coat = figure({ wears: ['Coat'], pose, world: scaled(100), axes: () => scaled(0.01) });
    await assertWhole({ body: body(), coat }, DRESSED);
  });

  it('make one clip of the copies that each file holds in its own axes', async () => {
    const coat = figure({ wears: ['Coat'], dances: true, ...randomExport(4) });
    const { json } = await assertWhole({ body: body(), coat }, DRESSED);
    assert.deepEqual(
      json.animations.map(({ name }) => name),
      ['Dance'],
    );
  });

  it('refuse another body, and say which bones are how far apart', async () => {
    const places = { LeftHand: ['LeftArm', 1.05, 1.45, 0] };
    for (const other of [{ wears: ['Coat'] }, { dances: true }]) {
      await assert.rejects(
        combineParts(named({ body: body(), other: figure({ ...other, places }) })),
        /other\.glb: it was made for another body than body\.glb\. .* apart: "LeftHand" 0\.3 m\.$/,
      );
    }
  });

  it('leave a garment in its place on a body that differs a little, with no extra joints', async () => {
    const places = { LeftHand: ['LeftArm', 0.78, 1.46, 0] };
    const coat = figure({ wears: ['Coat'], places });
    const { doc, json } = await combineParts(named({ body: body(), coat }));
    assertSameLook(await readBack(await glbOf(figure({ wears: ['Body', 'Coat'] }))), doc);
    assert.equal(json.skins[0].joints.length, 12);
  });

  it('match bones by hand, and say what became of each', async () => {
    const rename = (name) => ({ LeftArm: 'Wing', Head: 'Skull' })[name] ?? name;
    const files = (bones) => [
      ...named({ body: figure(DRESSED) }),
      { name: 'hat.glb', fixture: figure({ wears: ['Hat'], rename }), bones },
    ];
    await assert.rejects(combineParts(files()), ({ rigs }) => rigs[0].unmatched.join() === 'Wing');
    await assert.rejects(
      combineParts(files({ Wing: 'Fin' })),
      /hat\.glb: "Fin", in its "bones", is no bone in body\.glb/,
    );
    const whole = { wears: ['Body', 'Coat', 'Hat'], dances: true };
    const { rigs } = await assertWhole(files({ Wing: 'LeftArm', Skull: 'Head', LeftFoot: null }), whole);
    assert.deepEqual(
      [rigs[0].grafted, rigs[0].matched.find(({ bone }) => bone === 'Skull').match],
      [['LeftFoot'], 'Head'],
    );
  });

  it('tell bones of one name apart by their places, and refuse those that stay in doubt', async () => {
    const rename = (name) => name.replace(/^(Left|Right)/, '');
    await assertWhole(
      { body: figure({ wears: ['Body'], dances: true, rename }), coat: figure({ wears: ['Coat'], rename }) },
      DRESSED,
    );
    const places = { RightArm: ['Spine', 0.2, 1.45, 0] };
    await assert.rejects(
      combineParts(
        named({ body: figure({ wears: ['Body'], rename, places }), coat: figure({ wears: ['Coat'], rename, places }) }),
      ),
      /its bone "Arm" could be any of "Arm", "Arm"/,
    );
  });

  it("leave the vertices on Blender's neutral_bone where they are", async () => {
    const withNeutral = (fixture) => {
      const neutral = fixture.node('neutral_bone', null, { parent: nodeOf(fixture, 'Armature') });
      fixture.random = seeded(7);
      fixture.skin(
        fixture.node('Loose', fixture.patch(fixture.paint())),
        [neutral, nodeOf(fixture, 'Head')],
        () => new Matrix4().elements,
        { used: 1 },
      );
      return fixture;
    };
    const { doc, draws } = await combineParts(named({ body: body(), hat: withNeutral(figure({ wears: ['Hat'] })) }));
    const whole = withNeutral(figure({ wears: ['Body', 'Hat'], dances: true }));
    assertSameLook(await readBack(await glbOf(whole)), doc, { poses: playing('Dance') });
    assert.equal(draws, 1);
  });

  it('hang a prop with an offset, a rotation and a scale', async () => {
    const withSword = (fixture, parent) => {
      fixture.random = seeded(9);
      fixture.node('Sword', fixture.patch(fixture.paint()), { parent });
      return fixture;
    };
    const mount = { bone: 'left_hand', offset: [0.1, 0.2, 0.3], rotation: [90, 0, 90], scale: 2 };
    const { doc } = await combineParts([
      ...named({ body: body() }),
      { name: 'sword.glb', fixture: withSword(new Fixture()), ...mount },
    ]);
    const whole = body();
    // X goes to Y, Y to Z and Z to X.
    const place = { translation: mount.offset, rotation: [0.5, 0.5, 0.5, 0.5], scale: [2, 2, 2] };
    withSword(whole, whole.node('Grip', null, { parent: nodeOf(whole, 'LeftHand'), ...place }));
    assertSameLook(await readBack(await glbOf(whole)), doc, { poses: playing('Dance') });
  });
});

describe('parts that each carry a copy of one rig', () => {
  function copies(change = () => {}) {
    const f = new Fixture();
    for (const copy of [0, 1, 2]) {
      const hips = f.node('Hips', null, { parent: f.node(`Armature.00${copy}`), translation: [0, 1, 0] });
      const head = f.node('Head', null, { parent: hips, translation: [0, 0.5, 0] });
      const joints = copy ? [hips, head, f.node(`Hair${'AB'[copy - 1]}`, null, { parent: head })] : [hips, head];
      f.skin(f.node('Part', f.patch(f.paint())), joints, () => new Matrix4().elements);
      const lean = copy === 2 ? change(hips) : undefined;
      f.animate(
        'Nod',
        head,
        'translation',
        [0, 2],
        [
          [0, 0.5, 0],
          [lean ?? 0.3, 0.5, 0],
        ],
      );
    }
    return f;
  }

  it('are one character with one skeleton', async () => {
    const { draws, json } = await combineFaithfully(copies(), {}, { poses: playing('Nod') });
    const bones = namesOf(json).filter((name) => /^H[^_]*$/.test(name));
    assert.deepEqual(
      [draws, bones.sort(), json.animations[0].channels.length],
      [1, ['HairA', 'HairB', 'Head', 'Hips'], 1],
    );
  });

  it('stay apart where a copy stands elsewhere or moves otherwise', async () => {
    for (const change of [(hips) => void hips.setTranslation([1, 1, 0]), () => 0.4])
      assert.equal((await combineFaithfully(copies(change), {}, { poses: playing('Nod') })).draws, 2);
  });
});
