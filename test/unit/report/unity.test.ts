import assert from 'node:assert/strict';
import {
  benches,
  findingOf,
  FIVE_ATTRIBUTES,
  labelsOf,
  linesOf,
  planOf,
  rulesOf,
  Sketch,
  THREE_ATTRIBUTES,
} from './fixtures';

describe('Unity, dynamic batching', () => {
  it('draws three cubes with one material in 1 batch, saving 2', async () => {
    const report = await benches(3, 24).report();
    assert.deepEqual(report.stats.batches, { dynamic: 1, static: 1, instanced: 1 });
    assert.equal(report.stats.savedByBatching, 2);
    assert.deepEqual(report.findings, []);
    assert.equal(linesOf(report)[0], 'Dynamic batching: 3 draws in 1 batch (estimate).');
    assert.equal(linesOf(report).at(-1), 'Dynamic batching is deprecated in Unity 6.5 and gone in 6.6.');
  });

  it('batches different meshes, which instancing cannot', async () => {
    const sketch = benches(1, 24);
    sketch.node('Wedge', sketch.mesh(18, 0));
    assert.deepEqual((await sketch.report()).stats.batches, { dynamic: 1, static: 1, instanced: 2 });
  });

  it('leaves three capsules as 3 dynamic batches but 1 static', async () => {
    const report = await benches(3, 550).report();
    assert.deepEqual(report.stats.batches, { dynamic: 3, static: 1, instanced: 1 });
    assert.deepEqual(report.findings, [
      {
        rule: 'dynamic-vertex-limit',
        severity: 'warning',
        message: `3 meshes miss dynamic batching, such as "Bench": 550 vertices, over Unity's 300 for dynamic batching. Merge the meshes, or mark them static if they never move.`,
        pointer: '/meshes/0/primitives/0',
        draws: [0, 1, 2],
        fixedByCombine: false,
      },
    ]);
  });

  for (const [vertices, attributes, batches, label] of [
    [200, THREE_ATTRIBUTES, 1, 'Batches'],
    [200, FIVE_ATTRIBUTES, 2, 'Over 900 attributes'],
    [300, THREE_ATTRIBUTES, 1, 'Batches'],
    [301, THREE_ATTRIBUTES, 2, 'Over 300 vertices'],
    [301, ['POSITION'], 2, 'Over 300 vertices'],
    [180, FIVE_ATTRIBUTES, 1, 'Batches'],
    [181, FIVE_ATTRIBUTES, 2, 'Over 900 attributes'],
  ] as const) {
    it(`makes ${batches} of two benches with ${vertices} vertices and ${attributes.length} attributes`, async () => {
      const report = await benches(2, vertices, [...attributes]).report();
      assert.equal(report.stats.batches.dynamic, batches);
      assert.deepEqual(labelsOf(report), [label, label]);
    });
  }

  it('gives the measured value, the limit and what Combine does', async () => {
    const report = await benches(14, 200, FIVE_ATTRIBUTES).report({}, planOf([{ draws: [...Array(14).keys()] }]));
    const measured =
      "200 vertices x 5 attributes = 1,000, over Unity's 900 for dynamic batching (180 vertices at most).";
    assert.deepEqual(linesOf(report).slice(0, 2), [measured, 'Combine meshes saves 13 draws here: 14 become 1.']);
    assert.deepEqual(
      report.findings.map(({ message, fixedByCombine }) => [message, fixedByCombine]),
      [
        [
          `14 meshes miss dynamic batching, such as "Bench": ${measured} Combine meshes saves 13 draws here: 14 become 1.`,
          true,
        ],
      ],
    );
  });

  it('does not count attributes that are present but unused', async () => {
    const sketch = new Sketch();
    sketch.copies(2, 'Bench', sketch.mesh(250, sketch.painted('Wood'), FIVE_ATTRIBUTES));
    assert.equal((await sketch.report()).stats.batches.dynamic, 2);
    const report = await sketch.report({ secondUvIsLightmap: false });
    assert.equal(report.stats.batches.dynamic, 1);
    assert.deepEqual(
      report.layouts[0].attributes.filter(({ used }) => !used).map(({ name }) => name),
      ['TEXCOORD_1', 'TANGENT'],
    );
  });

  it('keeps a mirrored copy out, but not one that is mirrored twice', async () => {
    const sketch = benches(2, 24);
    sketch.node('Left', 0, { scale: [-1, 1, 1] });
    sketch.node('Turned', 0, { scale: [-1, -1, 1] });
    const report = await sketch.report();
    assert.deepEqual(report.stats.batches, { dynamic: 2, static: 1, instanced: 2 });
    assert.deepEqual(labelsOf(report), ['Batches', 'Batches', 'Mirrored', 'Batches']);
    assert.deepEqual(
      report.findings.map(({ rule, pointer, draws }) => [rule, pointer, draws]),
      [['mirrored-transform', '/nodes/2', [2]]],
    );
  });

  it('keeps a cloned material out', async () => {
    const sketch = benches(2, 24);
    sketch.node('Clone', sketch.mesh(24, sketch.painted('Wood (Instance)')));
    const report = await sketch.report();
    assert.deepEqual(report.stats.batches, { dynamic: 2, static: 2, instanced: 2 });
    assert.deepEqual(labelsOf(report), ['Batches', 'Batches', 'Cloned material']);
    assert.deepEqual(
      report.findings.map(({ rule, pointer, draws }) => [rule, pointer, draws]),
      [['duplicate-material', '/materials/1', [2]]],
    );
    assert.equal(report.materials[1].sameAs, 0);
  });

  it('keeps lightmapped meshes from the others', async () => {
    const sketch = benches(2, 24);
    sketch.node('Baked', sketch.mesh(24, 0, [...THREE_ATTRIBUTES, 'TEXCOORD_1']));
    const report = await sketch.report();
    assert.deepEqual(
      [report.stats.batches.dynamic, labelsOf(report)[2], rulesOf(report)],
      [2, 'Lightmapped', ['lightmap']],
    );
    assert.equal((await sketch.report({ secondUvIsLightmap: false })).stats.batches.dynamic, 1);
  });

  for (const extensions of [
    { KHR_materials_transmission: { transmissionFactor: 1 } },
    { VRMC_materials_mtoon: { outlineWidthMode: 'worldCoordinates', outlineWidthFactor: 0.01 } },
  ]) {
    it(`keeps out the further pass of ${Object.keys(extensions)}`, async () => {
      const sketch = new Sketch();
      const report = await sketch
        .copies(2, 'Jar', sketch.mesh(24, sketch.material('Special', { extensions })))
        .report();
      assert.deepEqual(
        [report.stats.batches.dynamic, rulesOf(report), report.findings[0].pointer],
        [2, ['multi-pass'], '/materials/0'],
      );
    });
  }

  it('warns of depth order only where another blended material can come between', async () => {
    const sketch = new Sketch();
    sketch.copies(2, 'Pane', sketch.mesh(6, sketch.material('Glass', { alphaMode: 'BLEND' })));
    assert.deepEqual(rulesOf(await sketch.report()), []);
    sketch.node('Smoke', sketch.mesh(6, sketch.material('Smoke', { alphaMode: 'BLEND', doubleSided: true })));
    assert.deepEqual(findingOf(await sketch.report(), 'blend-order').draws, [0, 1]);
  });

  it('starts a new batch after 32,000 indices', async () => {
    assert.equal((await benches(106, 300).report()).stats.batches.dynamic, 1);
    assert.equal((await benches(107, 300).report()).stats.batches.dynamic, 2);
  });

  it('batches no mesh with morph targets', async () => {
    const sketch = new Sketch();
    sketch.copies(
      2,
      'Flag',
      sketch.mesh(24, undefined, ['POSITION'], { targets: [{ POSITION: sketch.accessor(24, 'VEC3') }] }),
    );
    assert.deepEqual((await sketch.report()).stats.batches, { dynamic: 2, static: 2, instanced: 2 });
  });
});

describe('Unity, static batching', () => {
  it('holds 64,000 vertices in a batch', async () => {
    assert.equal((await benches(2, 32_000).report()).stats.batches.static, 1);
    assert.equal((await benches(2, 32_001).report()).stats.batches.static, 2);
  });

  it('joins small meshes on either side of one that is too large', async () => {
    const sketch = benches(1, 24);
    sketch.node('Terrain', sketch.mesh(70_000, 0));
    assert.equal((await sketch.copies(1, 'Bench', 0).report()).stats.batches.static, 2);
  });

  it('leaves out what moves, and what hangs below it', async () => {
    const sketch = benches(4, 24);
    sketch.json.nodes[2].children = [3];
    sketch.animate({ node: 2, path: 'translation' });
    assert.deepEqual((await sketch.report()).stats.batches, { dynamic: 1, static: 3, instanced: 1 });
  });

  it('prices the copies of a repeated mesh', async () => {
    const report = await benches(41, 1024).report();
    assert.equal(report.stats.staticBatchingBytes, 40 * 1024 * 32);
    assert.match(findingOf(report, 'static-batch-memory').message, /adding 1\.3 MiB/);
  });
});
