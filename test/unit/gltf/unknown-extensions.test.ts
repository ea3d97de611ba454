import assert from 'node:assert/strict';
import { ExtensionError } from '../../../src/util/errors';
import { possibleIndices } from '../../../src/gltf/extensions';
import { assertRefused, combineGiven, combineRaw } from '../files/memory';
import { BLUE, GREEN, png, Raw, RED, TRIANGLE, trianglesAt, twoParts } from './raw';

const stop = (cause: string, file = 'model.glb') =>
  `${file}: the extension ACME_x is unknown, and ${cause}. Use --drop-extension ACME_x to go on without it.`;

function fiveParts(data: object) {
  const raw = new Raw();
  for (let i = 0; i < 5; i++) raw.part(`P${i}`, { translation: [i, 0, 0] });
  raw.json.extensions = { ACME_x: data };
  return raw;
}

describe('an unknown extension', () => {
  it('may hold an index in any whole number that is not plainly an amount', () => {
    const cases: [unknown, number[]][] = [
      [{ node: 3, items: [{ id: 4 }, 5] }, [3, 4, 5]],
      [{ attributes: { POSITION: 6, TRANSLATION: 7 }, color: 8, volume: 9 }, [6, 7, 8, 9]],
      [{ byNode: { 2: true }, target: '/meshes/11/weights', '#/nodes/12': 'on' }, [2, 11, 12]],
      [{ version: 2, mass: 1, color: [1, 0, 0], axis: [0, 0.5, 1], gain: 0.5, none: -1, label: '7', on: true }, []],
    ];
    for (const [data, indices] of cases)
      assert.deepEqual(
        possibleIndices(data).sort((a, b) => a - b),
        indices,
      );
  });

  it('is carried verbatim, and holds nothing, where it has no index', async () => {
    const raw = fiveParts({ label: 'sky', gain: 0.5, nothing: null, nested: { extensions: 5.5 } });
    raw.json.extensionsRequired = ['ACME_x'];
    const { json, positions } = await combineRaw(raw);
    assert.deepEqual(
      [json.extensions, json.extensionsUsed, json.extensionsRequired],
      [raw.json.extensions, ['ACME_x'], ['ACME_x']],
    );
    assert.deepEqual(positions('Combined'), trianglesAt(0, 1, 2, 3, 4));
  });

  it('finds the same node, mesh, accessor and view at each index that it may hold', async () => {
    const raw = fiveParts({ target: 3, data: 8 });
    const { json, positions, values, viewBytes, report } = await combineRaw(raw);
    assert.deepEqual(json.extensions, { ACME_x: { target: 3, data: 8 } });
    assert.deepEqual([json.nodes[3], json.meshes[3].name], [{ name: 'P3', mesh: 3, translation: [3, 0, 0] }, 'P3']);
    assert.deepEqual([values(3), values(8), viewBytes(8).length], [[0, 1, 2], TRIANGLE, 36]);
    assert.deepEqual([positions('P3'), positions('Combined')], [TRIANGLE, trianglesAt(0, 1, 2, 4)]);
    assert.equal(
      report.batches[1].reason!.message,
      'The extension ACME_x may refer to it, and is not one that Combine knows.',
    );
  });

  for (const index of [2, 3, 4, 5, 9]) {
    for (const compression of ['source', 'meshopt']) {
      it(`leaves a valid file around the index ${index}, with compression ${compression}`, async () => {
        const raw = new Raw();
        for (let i = 0; i < 4; i++) raw.texturedPart(`T${i}`, await png([60 * i + 10, 0, 0]));
        raw.json.extensions = { ACME_x: { id: index } };
        const { json, report } = await combineRaw(raw, { compression });
        assert.equal(report.drawsAfter, index < 4 ? 2 : 1);
        if (index < 4)
          assert.deepEqual(
            [json.materials[index], json.textures[index], json.images[index].name],
            [raw.json.materials[index], { source: index }, `T${index}`],
          );
      });
    }
  }

  const carriers = {
    node: ({ nodes }) => nodes.at(-1),
    mesh: ({ meshes }) => meshes.at(-1),
    primitive: ({ meshes }) => meshes.at(-1).primitives[0],
    material: ({ materials }) => materials.at(-1),
    'index accessor': ({ accessors }) => accessors.at(-1),
  };
  for (const [kind, find] of Object.entries(carriers)) {
    it(`keeps apart the mesh whose ${kind} carries it`, async () => {
      const raw = new Raw();
      [GREEN, BLUE, RED].forEach((colour, i) =>
        raw.part(`P${i}`, {
          translation: [i, 0, 0],
          primitives: [raw.primitive({ material: raw.colour(`M${i}`, colour) })],
        }),
      );
      find(raw.json).extensions = { ACME_x: { label: 'mine' } };
      const { json, positions, report } = await combineRaw(raw);
      assert.deepEqual(
        report.nodes.map(({ batches }) => batches),
        [['Combined'], ['Combined'], ['P2']],
      );
      assert.deepEqual(positions('P2'), TRIANGLE);
      assert.equal(JSON.stringify(json).split('{"ACME_x":{"label":"mine"}}').length, 2);
    });
  }

  it('keeps the channels of a clip that carries it', async () => {
    const raw = twoParts();
    const faces = ['Left', 'Right'].map((name) =>
      raw.part(name, { primitives: [raw.primitive({ targets: [{ POSITION: raw.positions() }] })] }),
    );
    raw.clip({ node: faces[0], path: 'weights' }, raw.accessor('SCALAR', [0, 1]));
    raw.json.animations[0].channels.push({
      sampler: 0,
      target: { node: faces[1], path: 'weights' },
      extensions: { ACME_x: { loop: true } },
    });
    const { json, names } = await combineRaw(raw);
    assert.deepEqual(names(json.animations[0].channels.map(({ target }) => target.node)), ['Left', 'Right']);
    assert.deepEqual(json.animations[0].channels[1].extensions, { ACME_x: { loop: true } });
  });

  it('has the files that it names listed as not carried over', async () => {
    const { report } = await combineRaw(
      fiveParts({ audio: [{ uri: 'sounds/rain.mp3' }, { uri: 'data:audio/mpeg;base64,' }] }),
    );
    assert.deepEqual(report.lost, [
      'The file "sounds/rain.mp3", which the extension ACME_x names. Keep it beside the result.',
    ]);
  });

  const stoppers: [string, (json) => unknown, object?][] = [
    [
      'it depends on the layout of the binary data, which Combine rewrites',
      (json) => (json.bufferViews[0].extensions = { ACME_x: {} }),
    ],
    [
      'the file requires it as a whole, so it may change what any data means',
      (json) => (json.extensionsRequired = ['ACME_x']),
    ],
    [
      'it describes geometry that --compression draco rewrites',
      (json) => (json.meshes[0].primitives[0].extensions = { ACME_x: {} }),
      { compression: 'draco' },
    ],
  ];
  for (const [cause, change, options] of stoppers) {
    it(`stops Combine where ${cause}, until it is dropped`, async () => {
      const raw = twoParts();
      change(raw.json);
      await assert.rejects(
        combineRaw(raw, options),
        (error) => error instanceof ExtensionError && error.extension === 'ACME_x' && error.message === stop(cause),
      );
      const { json, report } = await combineGiven(
        { 'model.glb': raw.glb() },
        { ...options, dropExtension: ['ACME_x'] },
      );
      assert.deepEqual(
        [report.drawsAfter, report.lost, JSON.stringify(json).includes('ACME')],
        [1, ['The extension ACME_x, as asked.'], false],
      );
    });
  }

  it('keeps its indices when another file joins, unless that file needs its own too', async () => {
    const marked = fiveParts({ target: 3 }).glb();
    const { json } = await combineGiven({ 'a.glb': twoParts().glb(), 'b.glb': marked }, {}, ['a.glb', 'b.glb']);
    assert.equal(json.nodes[3].name, 'P3');
    await assertRefused(
      combineGiven({ 'a.glb': marked, 'b.glb': marked }, {}, ['a.glb', 'b.glb']),
      stop('it may hold indices, which change when files are joined', 'b.glb'),
    );
  });

  it('is not confused with an encoding, which cannot be dropped', () =>
    assertRefused(
      combineRaw(twoParts(), { dropExtension: ['KHR_mesh_quantization'] }),
      "KHR_mesh_quantization cannot be dropped, since it holds the model's data. Use --compression none to decode it.",
    ));
});
