import assert from 'node:assert/strict';
import { Matrix4 } from 'three';
import { Fixture, seeded } from './support/fixture';
import { assertSameLook, combineParts, glbOf, playing, readBack } from './support/run';

const BONES = { Hips: null, Spine: 'Hips', Head: 'Spine', 'Hand.R': 'Spine', Ponytail: 'Head' };
const GARMENTS = { Shirt: ['Spine', 'Hips', 'Hand.R'], Hat: ['Head'], Hair: ['Ponytail', 'Head'] };

/** One file of a character. Every file draws its bones and garments from the same seeds. */
function file({ garments = [], rename = (name) => name, parents = {}, moved, clip, sword, holder = 'Rig' }) {
  const f = new Fixture();
  const root = f.node(holder);
  const bones = {};
  Object.entries({ ...BONES, ...parents }).forEach(([name, parent], i) => {
    f.random = seeded(i + 1);
    if (name === 'Ponytail' && !garments.includes('Hair')) return;
    bones[name] = f.node(rename(name), null, { parent: bones[parent] ?? root, ...f.randomPlace() });
    if (name === moved) bones[name].setTranslation([9, 9, 9]);
    if (clip && name === 'Spine')
      f.animate(
        clip,
        bones[name],
        'translation',
        [0, 2],
        [
          [0, 1, 0],
          [1, 2, clip.length],
        ],
      );
  });
  for (const name of garments) {
    f.random = seeded(name.charCodeAt(2));
    f.skin(
      f.node(name, f.patch(f.paint(name)), { parent: root }),
      GARMENTS[name].map((bone) => bones[bone]),
      (joint) => new Matrix4().fromArray(joint.getWorldMatrix()).invert().elements,
    );
  }
  if (sword) addSword(f, bones['Hand.R']);
  return f;
}

function addSword(f, parent) {
  f.random = seeded(99);
  f.node('Sword', f.patch(f.paint('Steel')), { parent, ...f.randomPlace() });
  return f;
}

const wardrobe = () => [
  { name: 'skeleton.glb', fixture: file({ clip: 'Walk', moved: 'Head' }) },
  {
    name: 'shirt.glb',
    fixture: file({ garments: ['Shirt'], rename: (name) => `mixamorig:${name}`, clip: 'Walk', holder: 'Armature' }),
  },
  { name: 'hat.glb', fixture: file({ garments: ['Hat'], rename: (name) => name.toUpperCase(), moved: 'Hand.R' }) },
  { name: 'hair.glb', fixture: file({ garments: ['Hair'] }) },
  { name: 'sword.glb', fixture: addSword(new Fixture()), bone: 'hand.r' },
];

describe('outfits', () => {
  it('equal the whole character: bones matched by name, extra bones grafted, rest poses from the files that weight them', async () => {
    const whole = await readBack(await glbOf(file({ garments: Object.keys(GARMENTS), clip: 'Walk', sword: true })));
    for (const [options, draws] of [
      [{}, 2],
      [{ attachments: 'fold' }, 1],
      [{ merge: false }, 4],
    ]) {
      const result = await combineParts(wardrobe(), options);
      assertSameLook(whole, result.doc, { poses: playing('Walk') });
      assert.deepEqual(
        [result.draws, result.json.animations.map(({ name }) => name), result.json.scenes[0].nodes.length],
        [draws, ['Walk'], 1],
      );
      assert.equal(result.json.nodes.filter(({ name }) => /head/i.test(name)).length, 1);
    }
  });

  it('do not depend on the order of the files', async () => {
    assert.deepEqual((await combineParts(wardrobe().toReversed())).bytes, (await combineParts(wardrobe())).bytes);
  });

  it('take clips from all files, and tell different clips of one name apart', async () => {
    const other = file({ clip: 'Run' });
    other.doc.getRoot().listAnimations()[0].setName('Walk');
    const { json } = await combineParts([
      { name: 'a.glb', fixture: file({ garments: ['Hair'], clip: 'Walk' }) },
      { name: 'b.glb', fixture: other },
      { name: 'c.glb', fixture: file({ clip: 'Jump' }) },
    ]);
    assert.deepEqual(
      json.animations.map(({ name }) => name),
      ['Walk', 'Walk (b)', 'Jump'],
    );
  });

  it('keep clips of one name whose files each rest in the first frame', async () => {
    const motion = (name, end, height) => {
      const fixture = file({});
      const spine = fixture.doc
        .getRoot()
        .listNodes()
        .find((node) => node.getName() === 'Spine')
        .setTranslation([0, height, 0]);
      fixture.animate(
        'Take',
        spine,
        'translation',
        [0, end],
        [
          [0, height, 0],
          [1, height, 1],
        ],
      );
      return { name, fixture };
    };
    const { json } = await combineParts([
      { name: 'body.glb', fixture: file({ garments: ['Shirt', 'Hair'], clip: 'Take' }) },
      motion('left.glb', 3, 1),
      motion('right.glb', 3, 2),
    ]);
    assert.deepEqual(
      json.animations.map(({ name }) => name),
      ['Take', 'Take (left)', 'Take (right)'],
    );
  });

  it('join a skeleton that has no skin, though it carries a rigid part', async () => {
    const whole = await readBack(await glbOf(file({ garments: ['Shirt'], clip: 'Walk', sword: true })));
    const { doc } = await combineParts([
      { name: 'skeleton.glb', fixture: file({ clip: 'Walk', sword: true }) },
      { name: 'shirt.glb', fixture: file({ garments: ['Shirt'] }) },
    ]);
    assertSameLook(whole, doc, { poses: playing('Walk') });
  });

  it('refuse a part made for another rig, naming the file and the bones', async () => {
    const body = { name: 'body.glb', fixture: file({ garments: ['Shirt', 'Hair'] }) };
    const alien = file({ garments: ['Hat'], rename: (name) => [...name].reverse().join('') });
    await assert.rejects(
      combineParts([body, { name: 'hat.glb', fixture: alien }]),
      /hat\.glb: it was made for another rig than body\.glb\. Its bone "daeH" would have no place there/,
    );
    const twisted = file({ garments: ['Shirt'], parents: { 'Hand.R': 'Head' } });
    await assert.rejects(
      combineParts([body, { name: 'shirt.glb', fixture: twisted }]),
      /shirt\.glb: .*"Hand\.R" would hang on other parents/,
    );
    await assert.rejects(
      combineParts([body, { name: 'sword.glb', fixture: addSword(new Fixture()), bone: 'Tail' }]),
      /sword\.glb: it cannot hang on "Tail": there is no such bone/,
    );
  });

  it('let static files join the scene, with every copyright line', async () => {
    const inputs = ['A', 'B', 'B'].map((owner, i) => {
      const fixture = new Fixture(i);
      fixture.node('Crate', fixture.patch(fixture.paint()), fixture.randomPlace());
      fixture.doc.getRoot().getAsset().copyright = `Studio ${owner}`;
      return { name: `${i}.glb`, fixture };
    });
    const together = new Fixture();
    inputs.forEach((_, i) => {
      together.random = seeded(i);
      together.node('Crate', together.patch(together.paint()), together.randomPlace());
    });
    const { doc, json, draws } = await combineParts(inputs);
    assertSameLook(await readBack(await glbOf(together)), doc);
    assert.deepEqual([draws, json.asset.copyright], [1, 'Studio A\nStudio B']);
  });
});
