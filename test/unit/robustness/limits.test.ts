import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { project, refusal } from '../cli/run';
import { openGlb, png, Raw, trianglesAt, twoParts } from '../gltf/raw';

const times = (count: number, make: (i: number) => unknown) => Array.from({ length: count }, (_, i) => make(i));
/** Typed arrays lie outside the capped heap, so the process also reports its peak. */
const REPORT_PEAK =
  "process.on('exit', () => require('node:fs').writeFileSync('peak', String(process.resourceUsage().maxRSS)));";
const MOST_KIBIBYTES = 768 * 1024;

/** Runs in a process with a cap on memory. `project` ends one that hangs. */
function combineCapped(files: Record<string, Uint8Array | string>, ...flags: string[]) {
  const { runWith, read } = project({ ...files, 'peak.cjs': REPORT_PEAK });
  const outcome = runWith(
    ['--max-old-space-size=512', '--require', './peak.cjs'],
    'combine',
    ...Object.keys(files),
    '--output',
    'out.glb',
    ...flags,
  );
  assert.notEqual(outcome.status, null, outcome.stderr);
  assert.ok(Number(read('peak')) < MOST_KIBIBYTES, `It took ${read('peak')} KiB.`);
  return { outcome, open: () => openGlb(read('out.glb')) };
}

const zeros = (raw: Raw, count: number) => ({
  attributes: { POSITION: raw.add('accessors', { type: 'VEC3', componentType: 5126, count }) },
});
const tooMuch = (mebibytes: number, limit = 256) =>
  `it declares ${mebibytes} MiB of geometry, over the limit of ${limit} MiB for a file of its size`;

async function claimingSize(side: number, red = 255) {
  const bytes = await png([red, 0, 0]);
  for (const at of [16, 20]) bytes.writeUInt32BE(side, at);
  return bytes;
}

describe('a file over a limit', () => {
  const CASES: [string, (raw: Raw) => unknown, string, string[]?][] = [
    ['a billion vertices', (raw) => raw.part('Huge', { primitives: [zeros(raw, 1e9)] }), tooMuch(13352)],
    [
      'one large accessor in a thousand primitives',
      (raw) => raw.part('Huge', { primitives: Array(1000).fill(zeros(raw, 1e6)) }),
      tooMuch(13352),
    ],
    [
      'one long track in a thousand channels',
      (raw) => {
        raw.clip({ node: 0, path: 'translation' }, zeros(raw, 1e6).attributes.POSITION);
        raw.json.animations = Array(1000).fill(raw.json.animations[0]);
      },
      tooMuch(11445),
    ],
    [
      'a meshopt view that expands',
      ({ json }) =>
        (json.bufferViews[0].extensions = {
          EXT_meshopt_compression: { buffer: 0, byteLength: 4, count: 1e9, byteStride: 12, mode: 'ATTRIBUTES' },
        }),
      tooMuch(11445),
    ],
    [
      'an image of 60,000 pixels square',
      async (raw) => raw.texturedPart('Sky', await claimingSize(60_000)),
      'the image "Sky" is 60000 x 60000, over the limit of 16384 x 16384 pixels',
    ],
    [
      'many large images in few bytes',
      (raw) => Promise.all(times(3, async (i) => raw.texturedPart('Sky', await claimingSize(16384, i)))),
      'its images have 806 megapixels, over the limit of 536 for a file of its size',
    ],
    [
      'too many elements',
      ({ json }) => (json.cameras = Array(5_000_001).fill({})),
      'it has 5000001 cameras, over the limit of 5000000',
    ],
    [
      'too many draws',
      (raw) => {
        raw.part('Many', { primitives: Array(2000).fill(raw.primitive()) });
        times(1000, () => raw.node('Copy', { mesh: 2 }));
      },
      'it has 2002002 draws, over the limit of 2000000',
    ],
    [
      'copies that no GLB could hold',
      (raw) => {
        raw.part('Large', { primitives: [zeros(raw, 300_000)] });
        times(2000, (i) => raw.node('Copy', { mesh: 2, translation: [i, 0, 0] }));
      },
      'the result would be too large for a GLB, which holds at most 4 GiB',
      ['--repeats', 'copy'],
    ],
  ];
  for (const [name, grow, cause, flags = []] of CASES) {
    it(`is refused for ${name}`, async () => {
      const raw = twoParts();
      await grow(raw);
      assert.deepEqual(combineCapped({ 'model.glb': raw.glb() }, ...flags).outcome, refusal(`model.glb: ${cause}.`));
    });
  }

  it('is refused unread for its size', () => {
    const { run, path } = project({ 'model.glb': '' });
    truncateSync(path('model.glb'), 2 ** 31);
    assert.deepEqual(run('combine', 'model.glb'), refusal('model.glb: it is larger than the limit of 2 GiB.'));
  });
});

describe('a small file in which much is shared', () => {
  it('is planned without a pass over the vertices for each use', () => {
    const raw = new Raw();
    raw.part('Large', { primitives: [zeros(raw, 3_000_000)] });
    times(20_000, (i) => raw.node('Copy', { mesh: 0, translation: [i, 0, 0] }));
    const { outcome, open } = combineCapped({ 'model.glb': raw.glb() });
    assert.deepEqual([outcome.status, open().json.nodes.length, open().json.accessors.length], [0, 20_001, 1]);
  });
});

describe('a hierarchy 100,000 deep', () => {
  const DEPTH = 100_000;

  function chain(raw: Raw, more = {}) {
    const nodes: number[] = [];
    for (let i = 0; i < DEPTH; i++) nodes.push(raw.node(`N${i}`, more, nodes.at(-1)));
    return nodes;
  }

  function rigged(names: string[], jointsOf: (nodes: number[]) => number[]) {
    const raw = new Raw();
    const skin = raw.add('skins', { joints: jointsOf(chain(raw)) });
    names.forEach((name) => raw.part(name, { skin, primitives: [raw.skinned(0)] }));
    return raw.glb();
  }

  function assertOneSkinnedMesh({ outcome, open }: ReturnType<typeof combineCapped>) {
    assert.deepEqual([outcome.status, outcome.stderr], [0, '']);
    const { json, names, values } = open();
    const [{ attributes }] = json.meshes[0].primitives;
    const [{ skin }] = json.nodes.filter(({ mesh }) => mesh === 0);
    assert.deepEqual(
      [json.meshes.length, json.nodes.length, values(attributes.POSITION)],
      [1, DEPTH + 1, trianglesAt(0, 0)],
    );
    assert.deepEqual(names([json.skins[skin].joints[values(attributes.JOINTS_0)[0]]]), [`N${DEPTH - 1}`]);
  }

  it('is combined and inspected', () => {
    const raw = new Raw();
    const nodes = chain(raw, { translation: [1, 0, 0] });
    for (const parent of [nodes[1], nodes.at(-1)]) raw.part('Part', {}, parent);
    assert.deepEqual(
      combineCapped({ 'model.glb': raw.glb() }).open().positions('N0_combined'),
      trianglesAt(DEPTH - 1, 1),
    );
    assert.equal(
      JSON.parse(project({ 'model.glb': raw.glb() }).run('inspect', 'model.glb', '--json').stdout).drawsAfterCombine,
      1,
    );
  });

  it('is combined as bones', () =>
    assertOneSkinnedMesh(combineCapped({ 'model.glb': rigged(['Body', 'Coat'], (nodes) => nodes.toReversed()) })));

  for (const [kind, jointsOf] of Object.entries({
    'every node a joint': (nodes) => nodes.toReversed(),
    'one joint at the bottom': (nodes) => nodes.slice(-1),
  })) {
    it(`is joined as an outfit, with ${kind}`, () =>
      assertOneSkinnedMesh(
        combineCapped({ 'body.glb': rigged(['Body'], jointsOf), 'coat.glb': rigged(['Coat'], jointsOf) }),
      ));
  }

  it("is joined as an outfit's own bones, below a shared one", () => {
    const wearing = (below: number, beside: number) => {
      const raw = new Raw();
      const joints = [raw.node('Hips')];
      for (let i = 0; i < below; i++) joints.push(raw.node(`Tail${i}`, {}, joints.at(-1)));
      for (let i = 0; i < beside; i++) joints.push(raw.node(`Rib${i}`, {}, joints[0]));
      raw.part('Part', { skin: raw.add('skins', { joints: joints.toReversed() }), primitives: [raw.skinned(0)] });
      return raw.glb();
    };
    const { outcome, open } = combineCapped({ 'body.glb': wearing(0, DEPTH + 1), 'tail.glb': wearing(DEPTH, 0) });
    assert.deepEqual([outcome.status, outcome.stderr], [0, '']);
    // No one skin can index that many joints.
    assert.deepEqual([open().json.meshes.length, open().json.nodes.length], [2, 2 * DEPTH + 4]);
  });
});
