import assert from 'node:assert/strict';
import { TARGETS } from '../../../src/report/catalog';
import type { Target } from '../../../src/report/report-types';
import {
  benches,
  findingOf,
  FIVE_ATTRIBUTES,
  labelsOf,
  linesOf,
  planOf,
  rulesOf,
  Sketch,
  SKIN_ATTRIBUTES,
} from './fixtures';

function panes(properties: object) {
  const sketch = new Sketch();
  return sketch.copies(3, 'Pane', sketch.mesh(6, sketch.material('Glass', properties)));
}

describe('other targets', () => {
  it('unity-srp instances repeats of any size, and counts shader variants', async () => {
    const sketch = benches(3, 5000);
    sketch.node('Red', sketch.mesh(24, sketch.coloured('Red', 1)));
    sketch.node('Dark', sketch.mesh(24, sketch.coloured('Dark', 0.1)));
    const { stats } = await sketch.report({ target: 'unity-srp' });
    assert.deepEqual(
      [stats.batches, stats.savedByBatching, stats.materialSwitches, stats.srpBatches],
      [{ static: 3, instanced: 3 }, 2, 3, 2],
    );
  });

  it('godot instances opaque and alpha-tested repeats, but not blended ones', async () => {
    const masked = await panes({ alphaMode: 'MASK' }).report({ target: 'godot' });
    assert.deepEqual([masked.stats.batches, rulesOf(masked)], [{ instanced: 1 }, []]);
    const blended = await panes({ alphaMode: 'BLEND' }).report({ target: 'godot' });
    assert.deepEqual([blended.stats.batches, rulesOf(blended)], [{ instanced: 3 }, ['blend-order']]);
  });

  it('godot does not join different meshes', async () => {
    const sketch = benches(2, 24);
    sketch.node('Table', sketch.mesh(24, 0));
    const report = await sketch.report({ target: 'godot' });
    assert.deepEqual(labelsOf(report), ['Instanced', 'Instanced', 'No match']);
    assert.equal(
      report.findings[0].message,
      '3 meshes, such as "Bench", take 2 draw calls in Godot, where their materials need 1. Merge the meshes.',
    );
  });

  it('web batches nothing, and groups like findings', async () => {
    const report = await benches(4800, 24).report({ target: 'web' });
    assert.deepEqual(
      [report.stats.batches, report.stats.savedByBatching, rulesOf(report)],
      [{}, 0, ['unbatched-meshes']],
    );
    assert.match(report.findings[0].message, /^4,800 meshes, such as "Bench", take 4,800 draw calls in three\.js/);
  });

  it('web draws double-sided blended materials twice', async () => {
    const report = await panes({ alphaMode: 'BLEND', doubleSided: true }).report({ target: 'web' });
    assert.deepEqual(findingOf(report, 'multi-pass').draws, [0, 1, 2]);
  });
});

for (const target of Object.keys(TARGETS) as Target[]) {
  describe(`rules for every target, on ${target}`, () => {
    it('finds nothing in a single mesh', async () => {
      assert.deepEqual((await benches(1, 20_000, FIVE_ATTRIBUTES).report({ target })).findings, []);
    });

    it('finds nothing in meshes that Combine must leave apart', async () => {
      const sketch = benches(1, 5000);
      sketch.node('Door', sketch.mesh(900, 0));
      sketch.animate({ node: 1, path: 'translation' });
      assert.deepEqual((await sketch.report({ target })).findings, []);
      const report = await sketch.report(
        { target },
        planOf([{ draws: [0] }, { draws: [1], reason: { code: 'kept', message: 'It is kept.' } }]),
      );
      assert.deepEqual([report.findings, linesOf(report, 1)[1]], [[], 'Combine leaves it apart: It is kept.']);
    });

    it('offers an atlas for colours and textures, but not across alpha modes', async () => {
      const sketch = benches(1, 24);
      sketch.node('Post', sketch.mesh(24, sketch.coloured('Red', 1)));
      sketch.node('Pane', sketch.mesh(24, sketch.coloured('Glass', 1, { alphaMode: 'BLEND' })));
      const { findings } = await sketch.report({ target });
      assert.deepEqual(
        findings.map(({ rule, draws }) => [rule, draws]),
        [['atlas-candidate', [0, 1]]],
      );
    });

    it('finds one character in several meshes, but not two characters', async () => {
      const sketch = new Sketch();
      const skin = sketch.skin(3);
      sketch.node('Body', sketch.mesh(90, undefined, SKIN_ATTRIBUTES), { skin });
      sketch.node('Twin', 0, { skin: sketch.skin(3) });
      sketch.json.nodes[sketch.json.skins[1].joints[0]].translation = [2, 0, 0];
      assert.deepEqual(rulesOf(await sketch.report({ target })), []);
      sketch.node('Hat', sketch.mesh(30, undefined, SKIN_ATTRIBUTES), { skin });
      const { findings, stats } = await sketch.report({ target });
      assert.deepEqual(
        findings.map(({ rule, draws }) => [rule, draws]),
        [['split-character', [0, 2]]],
      );
      assert.deepEqual([stats.savedByBatching, stats.skinnedVertices, stats.bones], [0, 210, 6]);
    });
  });
}

describe('costs that are not draw calls', () => {
  it('finds more than four bones a vertex', async () => {
    const sketch = new Sketch();
    sketch.node('Body', sketch.mesh(90, undefined, [...SKIN_ATTRIBUTES, 'JOINTS_1', 'WEIGHTS_1']), {
      skin: sketch.skin(9),
    });
    const report = await sketch.report();
    assert.deepEqual(rulesOf(report), ['bone-influences']);
    assert.equal(linesOf(report).at(-1), 'Skinning: 90 vertices on 9 bones, up to 8 a vertex, over the usual 4.');
  });

  it('reports skeletons of over 60 bones when asked', async () => {
    for (const [bones, rules] of [
      [60, []],
      [61, ['skinning-cost']],
    ] as const) {
      const sketch = new Sketch();
      sketch.node('Body', sketch.mesh(90, undefined, SKIN_ATTRIBUTES), { skin: sketch.skin(bones) });
      assert.deepEqual(rulesOf(await sketch.report({ severities: { 'skinning-cost': 'info' } })), rules);
    }
  });

  it('counts the unused attributes of a shared mesh once', async () => {
    const sketch = new Sketch();
    sketch.copies(3, 'Sign', sketch.mesh(256, sketch.material('Flat', { extensions: { KHR_materials_unlit: {} } })));
    const { message } = findingOf(
      await sketch.report({ severities: { 'unused-attribute': 'info' } }),
      'unused-attribute',
    );
    assert.match(message, /5\.0 KiB of vertex data that the material does not read \(NORMAL, TEXCOORD_0\)/);
  });

  it('counts an attribute that only a variant reads as used', async () => {
    const sketch = new Sketch();
    const extensions = { KHR_materials_variants: { mappings: [{ material: sketch.painted('Print'), variants: [] }] } };
    sketch.node('Shirt', sketch.mesh(24, undefined, undefined, { extensions }));
    assert.deepEqual(
      (await sketch.report()).layouts[0].attributes.map(({ used }) => used),
      [true, true, true],
    );
  });
});
