import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { openGlb, png, Raw, trianglesAt, twoParts } from '../gltf/raw';
import { CLI, project, refusal } from './run';

async function textured(uri?: string) {
  const raw = new Raw();
  raw.texturedPart('Red', uri ? { uri } : await png([255, 0, 0]));
  raw.texturedPart('Green', await png([0, 255, 0]));
  return raw;
}

describe('onedraw combine', () => {
  const plain = twoParts().glb();

  it('writes beside the source, and replaces a file only with --force', () => {
    const { run, read, list } = project({ 'Level 1.GLB': plain, 'Level 1.combined.glb': 'earlier' });
    assert.deepEqual(
      run('combine', 'Level 1.GLB'),
      refusal('Level 1.combined.glb already exists. Use --force to replace it.'),
    );
    assert.equal(read('Level 1.combined.glb').toString(), 'earlier');
    const { status, stdout, stderr } = run('combine', 'Level 1.GLB', '--force');
    const lines = stdout.trimEnd().split('\n');
    assert.deepEqual(
      [status, stderr, lines[0], lines.at(-1)],
      [0, '', 'Level 1.GLB: 2 -> 1 draw call', '  wrote Level 1.combined.glb'],
    );
    assert.deepEqual(openGlb(read('Level 1.combined.glb')).positions('Combined'), trianglesAt(10, 20));
    assert.deepEqual([list(), read('Level 1.GLB')], [['Level 1.GLB', 'Level 1.combined.glb'], plain]);
  });

  it('never writes over a model, its buffer or its texture, by any path', async () => {
    const raw = await textured('b.atlas.baseColor.png');
    const files = { 'model.gltf': raw.gltf('a.bin'), 'a.bin': raw.bin, 'b.atlas.baseColor.png': await png() };
    const { run, read, path, folder } = project(files);
    symlinkSync(folder, path('../link'), 'junction');
    for (const [output, victim] of [
      ['model.gltf', 'model.gltf'],
      ['../link/model.gltf', 'model.gltf'],
      ['a.gltf', 'a.bin'],
    ]) {
      assert.deepEqual(
        run('combine', 'model.gltf', '--force', '--output', output),
        refusal(`${victim}: it is an input, and inputs are never written over.`),
      );
      assert.deepEqual(read(victim), files[victim]);
    }
    assert.match(run('combine', 'model.gltf', '--force', '--output', 'b.glb').stdout, /wrote b\.glb\.atlas\.baseColor/);
    assert.deepEqual(read('b.atlas.baseColor.png'), files['b.atlas.baseColor.png']);
    assert.deepEqual(
      run('combine', 'model.gltf', '--output', 'model.gltf'),
      refusal('model.gltf: it is an input, and inputs are never written over.'),
    );
  });

  it('writes nothing with --dry-run, and plans what it then does', () => {
    const { run, list, path } = project({ 'model.glb': plain });
    const planned = JSON.parse(run('combine', 'model.glb', '--dry-run', '--json').stdout);
    assert.deepEqual(
      [list(), planned.written, planned.batches],
      [['model.glb'], [], [{ name: 'Combined', draws: [0, 1], vertices: 6 }]],
    );
    assert.deepEqual(JSON.parse(run('combine', 'model.glb', '--json').stdout), {
      ...planned,
      nodes: [
        { node: 'A', index: 0, batches: ['Combined'], ranges: [{ batch: 'Combined', first: 0, count: 1 }] },
        { node: 'B', index: 1, batches: ['Combined'], ranges: [{ batch: 'Combined', first: 1, count: 1 }] },
      ],
      written: [path('model.combined.glb')],
    });
  });

  it('writes a model with nothing to gain only where --output asks for it', () => {
    const raw = new Raw();
    raw.part('Alone');
    const { run, list } = project({ 'model.glb': raw.glb() });
    assert.deepEqual(run('combine', 'model.glb'), {
      status: 0,
      stdout: 'model.glb: nothing to gain. It is already one draw call.\n',
      stderr: '',
    });
    assert.equal(run('combine', 'model.glb', '--output', 'new/folder/out.glb').status, 0);
    assert.deepEqual(list(), ['model.glb', 'new/folder/out.glb']);
  });

  it('writes a .gltf that refers to its atlas file, and reads that back', async () => {
    const { run, list, read } = project({ 'model.glb': (await textured()).glb() });
    assert.equal(run('combine', 'model.glb', '--output', 'out/my #1.gltf').status, 0);
    assert.deepEqual(list(), ['model.glb', 'out/my #1.atlas.baseColor.png', 'out/my #1.bin', 'out/my #1.gltf']);
    const { images, buffers } = JSON.parse(read('out/my #1.gltf').toString());
    assert.deepEqual(
      [...images, ...buffers].map(({ uri }) => uri),
      ['my%20%231.atlas.baseColor.png', 'my%20%231.bin'],
    );
    assert.equal(run('combine', 'out/my #1.gltf', '--output', 'again.glb').status, 0);
    const { json, viewBytes } = openGlb(read('again.glb'));
    assert.deepEqual(viewBytes(json.images[0].bufferView), read('out/my #1.atlas.baseColor.png'));
  });

  it('exits with 2 and one message on bad usage, and writes nothing', () => {
    const { run, list } = project({ 'model.glb': plain });
    const cases = {
      'missing.glb': 'missing.glb: there is no such file.',
      '.': '.: it is a folder. Use --each to combine each model below it.',
      'model.glb --output out.fbx': 'out.fbx: the output must be a .glb, .gltf or .vrm file.',
      'model.glb --dry-run --output out.fbx': 'out.fbx: the output must be a .glb, .gltf or .vrm file.',
      'model.glb --output model.glb/out.glb':
        'out.glb could not be written: a part of its path is a file, not a folder.',
      'model.glb --atlas-size big': 'The option atlas-size must be a whole number from 64 to 16384, not "big".',
    };
    for (const [args, message] of Object.entries(cases))
      assert.deepEqual(run('combine', ...args.split(' ')), refusal(message));
    assert.deepEqual(run('combine', 'model.glb', '--zzz'), {
      status: 2,
      stdout: '',
      stderr: "error: unknown option '--zzz'\n",
    });
    assert.deepEqual([run().status, run('--help').status, list()], [2, 0, ['model.glb']]);
  });

  it('finishes quietly when nobody reads its output', async () => {
    const { folder, list } = project({ 'model.glb': plain });
    const child = spawn(process.execPath, [CLI, 'combine', 'model.glb'], { cwd: folder });
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    assert.deepEqual([status, stderr, list()], [0, '', ['model.combined.glb', 'model.glb']]);
  });

  describe('--each', () => {
    it('goes on after a bad file, names it by path, and passes over earlier results', () => {
      const { run, list } = project({
        'a/model.glb': plain,
        'b/model.glb': plain.subarray(0, 10),
        'c/model.glb': plain,
        'old.combined.glb': plain,
      });
      const { status, stdout, stderr } = run('combine', '--each', '.', '--json');
      assert.deepEqual([status, stderr], [2, 'onedraw: b/model.glb: the file is truncated.\n']);
      assert.deepEqual(
        JSON.parse(stdout).map(({ drawsAfter, error }) => drawsAfter ?? error),
        [1, 'b/model.glb: the file is truncated.', 1],
      );
      assert.deepEqual(
        list().filter((name) => name.includes('combined')),
        ['a/model.combined.glb', 'c/model.combined.glb', 'old.combined.glb'],
      );
    });

    it('lets no result replace another result or another input', () => {
      const { run, read } = project({ 'a.glb': plain, 'a.gltf': plain, 'b.glb': plain, 'b.combined.glb': plain });
      assert.deepEqual(run('combine', '--each', '--force', '.', 'b.combined.glb').stderr.split('\n'), [
        'onedraw: a.gltf: its result would have the same name as that of a.glb. Combine it with --output.',
        'onedraw: b.glb: its result would replace b.combined.glb, which is an input. Combine it with --output.',
        '',
      ]);
      assert.deepEqual(read('b.combined.glb'), plain);
    });
  });

  for (const compression of ['source', 'draco', 'meshopt']) {
    it(`gives the same bytes for the same input, and a result that combines no worse, with compression ${compression}`, async () => {
      const raw = await textured();
      raw.part('Wall-col');
      raw.json.extensions = { ACME_x: { id: 5 } };
      const { run, read } = project({ 'a/model.glb': raw.glb(), 'b/model.glb': raw.glb() });
      const first = JSON.parse(run('combine', 'a/model.glb', '--compression', compression, '--json').stdout);
      run('combine', '--each', 'b', '--compression', compression);
      assert.deepEqual(read('a/model.combined.glb'), read('b/model.combined.glb'));
      const again = JSON.parse(run('combine', 'a/model.combined.glb', '--output', 'again.glb', '--json').stdout);
      assert.deepEqual([first.drawsAfter, again.drawsAfter, again.after], [2, 2, again.before]);
      assert.ok(read('again.glb').length <= read('a/model.combined.glb').length);
      assert.deepEqual(openGlb(read('again.glb')).json.meshes, openGlb(read('a/model.combined.glb')).json.meshes);
    });
  }
});
