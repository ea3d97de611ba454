import assert from 'node:assert/strict';
import { figure } from './support/figure';
import { Fixture, seeded } from './support/fixture';
import { assertSameLook, combineFaithfully, combineParts, glbOf, playing, readBack } from './support/run';

const shown = async (fixture) => readBack(await glbOf(fixture));
const namesOf = (items = []) => items.map(({ name }) => name).sort();

/** Each part is the same in every model that has it. */
async function add(f, name, place) {
  f.random = seeded(name.charCodeAt(0));
  return f.node(name, f.mesh(f.patch(await f.textured(name)), f.patch(f.paint())), place);
}

describe('--remove', () => {
  async function room(names) {
    const f = new Fixture();
    const shelf = f.node('Shelf');
    for (const name of names) {
      const node = await add(f, name, { parent: name === 'Floor' ? f.scene : shelf });
      if (name === 'Clock') f.spin('Tick', node);
    }
    return f;
  }

  it('leaves out a subtree, with its tracks and textures, but for what is excepted', async () => {
    const fixture = await room(['Floor', 'Book', 'Clock']);
    for (const [remove, left] of [
      [['Shelf'], ['Floor']],
      [
        ['Shelf', '!Book'],
        ['Floor', 'Book'],
      ],
      [['!Book'], ['Book']],
    ]) {
      const { doc, json, plan, lost } = await combineParts([{ name: 'room.glb', fixture }], { remove, atlas: false });
      assertSameLook(await shown(await room(left)), doc);
      assert.deepEqual(
        [json.animations, namesOf(json.nodes).includes('Clock'), json.images.length],
        [undefined, false, left.length],
      );
      assert.deepEqual([plan.drawsBefore, plan.trianglesAfter], [6, 4 * left.length]);
      assert.equal(plan.after.textureBytes, Math.round((plan.before.textureBytes * left.length) / 3));
      assert.match(lost.join(), /"Clock".*, as asked/);
    }
    await assert.rejects(
      combineParts([{ name: 'room.glb', fixture }], { remove: ['clok'] }),
      /--remove "clok" matches no node. The nearest: "Clock"/,
    );
  });

  it('applies to one input of a recipe, and leaves its bones and clips', async () => {
    const { doc } = await combineParts([
      { name: 'body.glb', fixture: figure({ wears: ['Body', 'Hat'], dances: true }), remove: ['!Hat'] },
      { name: 'other.glb', fixture: figure({ wears: ['Coat', 'Hat'] }), remove: ['Hat'] },
    ]);
    assertSameLook(await shown(figure({ wears: ['Coat', 'Hat'], dances: true })), doc, { poses: playing('Dance') });
  });
});

describe('a model of several scenes', () => {
  async function scenes() {
    const f = new Fixture();
    const night = f.doc.createScene('Night');
    const house = f.node('House');
    night.addChild(house);
    await add(f, 'Wall', { parent: house });
    await add(f, 'Roof', { parent: house, translation: [0, 2, 0] });
    f.spin('Day', await add(f, 'Sun'));
    await add(f, 'Moon', { parent: night });
    return f;
  }
  const atNight = (doc) => (doc.getRoot().setDefaultScene(doc.getRoot().listScenes().at(-1)), doc);

  it('merges a shared tree within itself, and looks the same in both', async () => {
    const { draws, doc, source } = await combineFaithfully(await scenes(), {}, { poses: playing('Day') });
    assert.equal(draws, 2);
    assertSameLook(atNight(source), atNight(doc));
  });

  it('keeps one alone with --scene, by name or index', async () => {
    for (const scene of ['Night', '1', 1]) {
      const { draws, doc, source, json } = await combineParts([{ name: 'town.glb', fixture: await scenes() }], {
        scene,
      });
      assertSameLook(atNight(source), doc);
      assert.deepEqual(
        [draws, namesOf(json.scenes), json.animations, json.meshes.length],
        [1, ['Night'], undefined, 1],
      );
    }
    await assert.rejects(
      combineParts([{ name: 'town.glb', fixture: await scenes() }], { scene: 'Dawn' }),
      /town\.glb: it has no scene "Dawn", only "Scene" \(0\), "Night" \(1\)\./,
    );
  });
});
