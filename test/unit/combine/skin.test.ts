import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { Fixture, times } from './support/fixture';
import { combineFaithfully, combineParts, glbOf, openIo, playing } from './support/run';

const restBind = (joint) => new Matrix4().fromArray(joint.getWorldMatrix()).invert();

function skeleton(f, count, prefix = 'Bone') {
  const bones = [];
  for (let i = 0; i < count; i++) {
    bones.push(
      f.node(`${prefix} ${i}`, null, {
        parent: i ? f.random.pick(bones) : f.scene,
        translation: f.random.vector(3, -1, 1),
        rotation: f.random.unit(4),
      }),
    );
  }
  // Small turns keep blended skin matrices far from singular.
  for (const bone of bones.slice(0, 12)) {
    const nudge = () =>
      new Quaternion(...bone.getRotation()).slerp(new Quaternion(...f.random.unit(4)), 0.15).toArray();
    f.animate('Dance', bone, 'rotation', [0, 1, 2], times(3, nudge));
  }
  return bones;
}

const skinned = (f, name, joints, more) =>
  f.skin(f.node(name, f.patch(f.paint())), joints, (joint) => restBind(joint).elements, more);

/** Parts with their own joint orders, subsets and inverse bind matrices, blend shapes, props and moving parts. */
function randomRig(seed) {
  const f = new Fixture(seed);
  const { random } = f;
  const bones = skeleton(f, random.pick([3, 9, 14]));
  const interpolation = random.pick(['LINEAR', 'STEP', 'CUBICSPLINE']);
  const addShapes = (node) => {
    if (random.chance(0.5)) return;
    const names = random.shuffle(['Smile', 'Blink', 'Puff', `Own ${node.getName()}`]).slice(0, random.pick([1, 2, 3]));
    f.morph(
      node,
      names,
      names.map((name) => (name.startsWith('Own') ? random.between(0, 1) : 0)),
    );
    const keys = random.pick([
      [0, 1, 2],
      [0.2, 0.5, 1.7],
    ]);
    const values = times(keys.length * (interpolation === 'CUBICSPLINE' ? 3 : 1), () =>
      names.map((name) => (name.startsWith('Own') ? random.between(0, 1) : 0)),
    );
    if (random.chance(0.6)) f.animate('Dance', node, 'weights', keys, values.flat(), interpolation);
  };
  for (let part = 0; part < 4; part++) {
    const joints = random.shuffle(bones).slice(0, Math.ceil(random.between(1, bones.length)));
    const size = random.pick([1, 0.4, 2]);
    const whole = random.pick([
      new Matrix4(),
      new Matrix4().compose(
        new Vector3(...random.vector(3, -1, 1)),
        new Quaternion(...random.unit(4)),
        new Vector3(size, size, size),
      ),
    ]);
    const isIrregular = random.chance(0.25);
    const binds = (joint) =>
      restBind(joint)
        .multiply(whole)
        .multiply(new Matrix4().makeTranslation(...random.vector(3, 0, isIrregular ? 0.1 : 0))).elements;
    addShapes(
      f.skin(f.node(`Part ${part}`, f.patch(f.paint()), f.randomPlace()), joints, binds, {
        sets: random.pick([1, 1, 2]),
      }),
    );
  }
  for (let prop = 0; prop < 2; prop++)
    addShapes(
      f.node(`Prop ${prop}`, f.patch(f.paint()), {
        parent: random.pick(bones),
        ...f.randomPlace(),
        scale: random.pick([
          [1, 1, 1],
          [-1, 2, 0.5],
        ]),
      }),
    );
  let parent = f.scene;
  for (let link = 0; link < 3; link++) {
    const node = f.node(`Link ${link}`, f.patch(f.paint()), {
      parent,
      ...f.randomPlace(),
      scale: random.pick([
        [1, 1, 1],
        [2, 2, 2],
        [1, -1, 1],
        [1, 2, 1],
      ]),
    });
    f.spin('Dance', node);
    addShapes(node);
    parent = random.pick([node, f.scene]);
  }
  return f;
}

describe('any rig', () => {
  it('has the same vertices and normals at random clip times and morph weights', async () => {
    let [before, after] = [0, 0];
    const modes = fc.constantFrom('keep', 'fold');
    await fc.assert(
      fc.asyncProperty(fc.noShrink(fc.nat()), modes, modes, async (seed, moving, attachments) => {
        const f = randomRig(seed);
        const poses = [
          ...playing('Dance', f.random.vector(3, 0, 2.2)),
          { morphs: { Smile: f.random.between(0, 1), Blink: 1, 'Own Part 1': 0.3 } },
        ];
        const { plan } = await combineFaithfully(f, { moving, attachments }, { poses });
        before += plan.drawsBefore;
        after += plan.drawsAfter;
      }),
      { seed: Number(process.env.ONEDRAW_SEED ?? 4), numRuns: Number(process.env.ONEDRAW_RUNS ?? 40) },
    );
    // Leaving everything apart would pass the check above.
    assert.ok(after < 0.65 * before, `${before} draws became ${after}`);
  }).timeout(0);
});

describe('merging skinned meshes', () => {
  const check = { poses: playing('Dance') };

  it('makes one skin of all their joints, weighted or not', async () => {
    const f = new Fixture();
    const bones = skeleton(f, 6);
    skinned(f, 'Body', [bones[3], bones[0], bones[5]], { used: 2 });
    skinned(f, 'Head', [bones[1], bones[3], bones[4]], { used: 2 });
    const { doc, draws } = await combineFaithfully(f, {}, check);
    assert.deepEqual(
      [
        draws,
        doc
          .getRoot()
          .listSkins()
          .map((skin) => skin.listJoints().map((joint) => joint.getName())),
      ],
      [1, [['Bone 3', 'Bone 0', 'Bone 5', 'Bone 1', 'Bone 4']]],
    );
  });

  it('reads one joints accessor through each of the skins that use it', async () => {
    const f = new Fixture();
    const bones = skeleton(f, 4);
    const [first, second] = [skinned(f, 'A', bones), skinned(f, 'B', bones.toReversed())].map(
      (node) => node.getMesh().listPrimitives()[0],
    );
    second.setAttribute('JOINTS_0', first.getAttribute('JOINTS_0'));
    assert.equal((await combineFaithfully(f, {}, check)).draws, 1);
  });

  it('keeps separate characters separate', async () => {
    const f = new Fixture();
    for (const name of ['Left', 'Right']) {
      const bones = skeleton(f, 3, name);
      for (const part of 'AB') skinned(f, `${name} ${part}`, bones);
    }
    const { reasons, doc } = await combineFaithfully(f, {}, check);
    assert.deepEqual([reasons, doc.getRoot().listSkins().length], [['character'], 2]);
  });

  it('starts another batch before a skin passes 256 joints', async () => {
    const f = new Fixture();
    const bones = skeleton(f, 300);
    f.skin(f.node('Anchor', f.patch(f.paint())), [bones[0]], (joint) => restBind(joint).elements);
    for (let i = 0; i < 3; i++)
      f.skin(
        f.node('Part', f.sheet(f.paint(), 14)),
        bones.slice(100 * i, 100 * i + 100),
        (joint) => restBind(joint).elements,
      );
    const { doc, reasons } = await combineParts([{ fixture: f, name: 'rig.glb' }]);
    assert.deepEqual(
      [
        reasons,
        doc
          .getRoot()
          .listSkins()
          .map((skin) => skin.listJoints().length)
          .sort(),
      ],
      [['joint-limit'], [100, 200]],
    );
  });
});

describe('blend shapes', () => {
  const face = (blinks) => {
    const f = new Fixture();
    const bones = skeleton(f, 3);
    skinned(f, 'Body', bones);
    blinks.forEach((values, i) =>
      f.animate(
        'Dance',
        f.morph(skinned(f, `Lid ${i}`, bones), ['Blink', `Twitch ${i}`], [0, 0.5]),
        'weights',
        [0, 2],
        values,
      ),
    );
    return f;
  };

  it('of one name become one where they are driven alike, with default weights and tracks rewritten', async () => {
    const { json, draws } = await combineFaithfully(
      face([
        [0, 0, 1, 1],
        [0, 1, 1, 0.2],
      ]),
      {},
      { poses: [...playing('Dance'), { morphs: { Blink: 1 } }] },
    );
    assert.deepEqual(
      [draws, json.meshes[0].extras.targetNames, json.meshes[0].weights],
      [1, ['Blink', 'Twitch 0', 'Twitch 1'], [0, 0.5, 0.5]],
    );
  });

  it('are matched by the names on their primitives, where the mesh has none', async () => {
    const f = new Fixture();
    for (const side of ['Left', 'Right'])
      f.morph(f.node(side, f.patch(f.paint()).setExtras({ targetNames: ['Blink'] })), ['']);
    const { json } = await (await openIo()).writeJSON(f.doc);
    const glb = Buffer.from(await glbOf(f));
    const unnamed = JSON.stringify(json.meshes[0].extras);
    const bytes = Buffer.from(glb.toString('latin1').replaceAll(unnamed, '{}'.padEnd(unnamed.length)), 'latin1');
    const [mesh] = (await combineParts([{ bytes, name: 'eyes.glb' }])).json.meshes;
    assert.deepEqual([mesh.extras.targetNames, mesh.primitives[0].targets.length], [['Blink'], 1]);
  });

  it('keep their parts apart where one name is driven in two ways', async () => {
    assert.deepEqual(
      (
        await combineFaithfully(
          face([
            [0, 0, 1, 0],
            [1, 0, 0, 0],
          ]),
          {},
          { poses: playing('Dance') },
        )
      ).reasons,
      ['morph'],
    );
  });

  it('are not welded to a body when that breaks the geometry budget', async () => {
    const f = new Fixture();
    const bones = skeleton(f, 2);
    for (const name of ['Torso', 'Legs'])
      f.skin(f.node(name, f.sheet(f.paint(), 80)), bones, (joint) => restBind(joint).elements);
    f.morph(
      skinned(f, 'Face', bones),
      times(65, (i) => `Shape ${i}`),
    );
    const { plan } = await combineParts([{ fixture: f, name: 'avatar.glb' }]);
    assert.equal(plan.drawsAfter, 2);
    assert.match(
      plan.batches[1].reason.message,
      /every blend shape .* geometry budget of 16\.9 MiB: the next draw would cost 19\.5 MiB more/,
    );
  });
});

describe('folding', () => {
  const car = (scales) => {
    const f = new Fixture();
    const body = f.node('Body', f.patch(f.paint()));
    for (const name of 'ABC')
      f.spin('Drive', f.node(`Wheel ${name}`, f.patch(f.paint()), { parent: body, ...f.randomPlace() }));
    if (scales) f.animate('Drive', f.node('Spring', f.patch(f.paint()), { parent: body }), 'scale', [0, 2], scales);
    return f;
  };

  it('is offered, not assumed', async () => {
    const { plan, json } = await combineFaithfully(car(), {}, { poses: playing('Drive') });
    assert.deepEqual(
      [plan.drawsAfter, json.skins, plan.offers.map(({ flags, drawsAfter }) => [flags, drawsAfter])],
      [4, undefined, [['--moving fold', 2]]],
    );
  });

  it('makes the moving nodes the joints of one skin, and leaves still geometry plain', async () => {
    const { doc, draws, node } = await combineFaithfully(
      car([
        [1, 1, 1],
        [2, 2, 2],
      ]),
      { moving: 'fold' },
      { poses: playing('Drive') },
    );
    assert.deepEqual([draws, node('Body').getSkin()], [2, null]);
    assert.deepEqual(
      doc
        .getRoot()
        .listSkins()[0]
        .listJoints()
        .map((joint) => joint.getName()),
      ['Wheel A', 'Wheel B', 'Wheel C', 'Spring'],
    );
  });

  it('leaves apart a part that stretches, which a skin would shade differently', async () => {
    const { reasons } = await combineFaithfully(
      car([
        [1, 1, 1],
        [1, 3, 1],
      ]),
      { moving: 'fold' },
      { poses: playing('Drive') },
    );
    assert.ok(reasons.includes('fold-look'));
  });

  it('keeps props on bones swappable and in the shared atlas, until asked', async () => {
    const f = new Fixture();
    const bones = skeleton(f, 3);
    skinned(f, 'Body', bones);
    for (const name of ['Sword', 'Axe'])
      f.node(name, f.patch(await f.textured(name)), { parent: bones[2], ...f.randomPlace() });
    const kept = await combineFaithfully(f, {}, { poses: playing('Dance') });
    assert.deepEqual(
      [
        kept.draws,
        kept.json.materials.length,
        kept.node('Axe').getParentNode().getName(),
        kept.plan.offers[0].drawsAfter,
      ],
      [3, 1, 'Bone 2', 1],
    );
    assert.equal((await combineFaithfully(f, { attachments: 'fold' }, { poses: playing('Dance') })).draws, 1);
  });
});
