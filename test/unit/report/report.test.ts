import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { NodeIO } from '@gltf-transform/core';
import { PlaneGeometry } from 'three';
import { Builder } from '../../../scripts/sample/builder';
import { readModel } from '../../../src/gltf/read';
import { buildReport } from '../../../src/report/report';
import { DEFAULT_REPORT_SETTINGS, RULES } from '../../../src/report/catalog';
import { hoverFor } from '../../../src/report/hover';
import { benches, labelsOf, linesOf, planOf, rulesOf, Sketch } from './fixtures';

describe('report', () => {
  it('shows 9.4 KiB for 200 vertices with position, normal, tangent and UV', async () => {
    const report = await benches(1, 200, ['POSITION', 'NORMAL', 'TANGENT', 'TEXCOORD_0']).report();
    assert.deepEqual(
      report.layouts[0].attributes.map(({ type, bytes }) => [type, bytes]),
      [
        ['float32 x 3', 12],
        ['float32 x 3', 12],
        ['float32 x 4', 16],
        ['float32 x 2', 8],
      ],
    );
    assert.equal(report.stats.geometryBytes, 9600);
    assert.ok(linesOf(report).includes('200 vertices, 66 triangles, 9.4 KiB of vertex data; material "Wood".'));
  });

  it('counts each GPU instance in the triangles, and none in the draw calls', async () => {
    const sketch = benches(1, 30);
    sketch.node('Row', 0, {
      extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: sketch.accessor(50, 'VEC3') } } },
    });
    const report = await sketch.report();
    assert.deepEqual([report.stats.draws, report.stats.triangles, report.stats.vertices], [2, 510, 1530]);
    assert.equal(linesOf(report, 1)[0], 'Draws 50 GPU instances in one call.');
  });

  it('lists textures with their memory and users', async () => {
    const { textures, materials, stats } = await benches(2, 24).report();
    assert.deepEqual(textures, [
      {
        name: 'image 0',
        mimeType: 'image/png',
        width: 64,
        height: 64,
        fileBytes: 34,
        memoryBytes: 21845,
        materials: [0],
      },
    ]);
    assert.deepEqual(
      [materials[0].textures, materials[0].draws, stats.textureBytes],
      [[{ slot: 'baseColor', texture: 0 }], 2, 21845],
    );
  });

  it('is empty for a model without meshes', async () => {
    const { stats, findings } = await new Sketch().report();
    assert.deepEqual([stats.draws, stats.batches, findings], [0, { dynamic: 0, static: 0, instanced: 0 }, []]);
  });

  it('shares layouts, verdicts and texts between draws, and survives cloning', async () => {
    const report = await benches(50_000, 550).report();
    assert.deepEqual([report.draws.length, report.layouts.length, report.verdicts.length], [50_000, 1, 1]);
    assert.ok(report.texts.length < 12);
    assert.deepEqual(structuredClone(report).draws.at(-1), report.draws.at(-1));
  });

  it('applies severities, gravest first', async () => {
    const sketch = benches(2, 550);
    sketch.node('Post', sketch.mesh(24, sketch.coloured('Red', 1)));
    assert.deepEqual(rulesOf(await sketch.report()), ['dynamic-vertex-limit', 'atlas-candidate']);
    assert.deepEqual(rulesOf(await sketch.report({ severities: { 'atlas-candidate': 'error' } })), [
      'atlas-candidate',
      'dynamic-vertex-limit',
    ]);
    assert.deepEqual(rulesOf(await sketch.report({ severities: { 'atlas-candidate': 'off' } })), [
      'dynamic-vertex-limit',
    ]);
  });

  it('names the option that would save a draw that Combine leaves apart', async () => {
    const offer = { options: { moving: 'fold' }, flags: '--moving fold', title: 'Fold moving parts', drawsAfter: 1 };
    const plan = planOf([{ draws: [0] }, { draws: [1], reason: { code: 'moving', message: 'It moves.' } }], [offer]);
    const report = await benches(2, 550).report({}, plan);
    const { findings, stats, draws } = report;
    assert.equal(linesOf(report, 1)[2], 'Fold moving parts (--moving fold) would leave 1 draw in all, not 2.');
    assert.deepEqual(
      findings.map(({ rule, pointer, message }) => [rule, pointer, message]),
      [
        [
          'left-apart',
          '/nodes/1',
          'Combine leaves "Bench" apart: It moves. Fold moving parts (--moving fold) would leave 1 draw in all, not 2.',
        ],
      ],
    );
    assert.deepEqual([stats.afterCombine.draws, draws.map(({ batch }) => batch)], [2, [0, 1]]);
  });

  it('has a section in docs/rules.md for each rule, and for no other', () => {
    const sections = [...readFileSync('docs/rules.md', 'utf8').matchAll(/^### (.+)$/gm)].map(([, id]) => id);
    assert.deepEqual(sections, Object.keys(RULES));
  });
});

describe('hover', () => {
  it("gives a node its draw's lines, and an empty node nothing", async () => {
    const sketch = benches(2, 550);
    sketch.node('Socket');
    const report = await sketch.report({}, planOf([{ draws: [0, 1] }]));
    assert.deepEqual(hoverFor(report, { node: 1 }), { title: 'Bench', lines: linesOf(report, 1), offersCombine: true });
    assert.deepEqual(hoverFor(report, { mesh: 0 }), {
      title: 'Bench (2 draws)',
      lines: linesOf(report, 0),
      offersCombine: true,
    });
    assert.equal(hoverFor(report, { node: 2 }), undefined);
  });

  it("sums up a material's draws by verdict", async () => {
    const sketch = benches(2, 24);
    sketch.node('Statue', sketch.mesh(550, 0));
    assert.deepEqual(hoverFor(await sketch.report({}, planOf([{ draws: [0, 1, 2] }])), { material: 0 }).lines, [
      'Used by 3 draws.',
      '1 texture, 21.3 KiB on the GPU.',
      'Batches, "Bench" and 1 more: Dynamic batching: 2 draws in 1 batch (estimate).',
      `Over 300 vertices, "Statue": 550 vertices, over Unity's 300 for dynamic batching.`,
      'Combine meshes saves 2 draws here: 3 become 1.',
    ]);
  });
});

describe('primitives that share a vertex buffer', () => {
  it('each count the vertices that their indices use', async () => {
    const builder = new Builder();
    const mesh = builder
      .part('Cake', undefined, new PlaneGeometry(1, 1, 19, 19), builder.paint('Icing', 'red'))
      .getMesh();
    const [whole] = mesh.listPrimitives();
    mesh.addPrimitive(whole.clone().setIndices(builder.accessor('SCALAR', new Uint16Array([0, 1, 20, 1, 21, 20]))));
    const model = await readModel('cake.glb', await new NodeIO().writeBinary(builder.document), assert.fail);
    const report = buildReport(model, DEFAULT_REPORT_SETTINGS);
    assert.deepEqual([report.draws.map(({ vertices }) => vertices), report.stats.vertices], [[400, 4], 404]);
    assert.deepEqual(labelsOf(report), ['Over 300 vertices', 'No match']);
  });
});
