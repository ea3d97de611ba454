import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { times } from '../combine/support/fixture';
import { openGlb, png, Raw, twoParts } from '../gltf/raw';
import { CLI, project } from './run';

const recipe = (fields) => JSON.stringify(fields);

function textured(...images) {
  const raw = new Raw();
  images.forEach((image, i) => raw.texturedPart(`Part ${i}`, image, { translation: [i, 0, 0] }));
  return raw;
}

/** Each model uses one of ten textures, and one that all share. */
async function library(count) {
  const files = {
    'all.onedraw.json': recipe({ inputs: ['models/**/*.gltf'], each: true, outDir: 'build' }),
    'textures/all.png': await png([0, 0, 200]),
  };
  for (let i = 0; i < 10; i++) files[`textures/${i}.png`] = await png([20 * i, 50, 0]);
  for (let i = 0; i < count; i++)
    files[`models/${i % 4}/${i}.gltf`] = textured(
      { uri: `../../textures/${i % 10}.png` },
      { uri: '../../textures/all.png' },
    ).gltf();
  return project(files);
}

const stampsOf = ({ list, path }) =>
  Object.fromEntries(list().map((name) => [name, statSync(path(name), { bigint: true }).ctimeNs]));
const treeOf = ({ list, read }) => Object.fromEntries(list().map((name) => [name, read(name)]));

describe('onedraw build', () => {
  it('builds 200 models, then nothing, then only the users of a changed texture', async () => {
    const own = await library(200);
    assert.match(own.run('build').stdout, /^200 built, 0 unchanged\.$/m);
    const before = stampsOf(own);
    assert.deepEqual([own.run('build').stdout, stampsOf(own)], ['0 built, 200 unchanged.\n', before]);

    writeFileSync(own.path('textures/3.png'), await png([1, 255, 1]));
    assert.equal(own.run('build').status, 0);
    const changed = Object.entries(stampsOf(own)).flatMap(([name, stamp]) =>
      name.endsWith('.glb') && stamp !== before[name] ? name : [],
    );
    assert.deepEqual(changed.sort(), times(20, (i) => `build/${(10 * i + 3) % 4}/${10 * i + 3}.glb`).sort());
  });

  for (const signal of ['SIGKILL', 'SIGINT']) {
    it(`leaves the same tree as a clean build after one that ${signal} ended halfway`, async () => {
      const [clean, broken] = [await library(80), await library(80)];
      clean.run('build');
      const child = spawn(process.execPath, [CLI, 'build'], { cwd: broken.folder, stdio: 'ignore' });
      while (!existsSync(broken.path('build/1'))) await delay(2);
      child.kill(signal);
      assert.deepEqual(await once(child, 'exit'), [null, signal]);
      assert.ok(broken.list().length < clean.list().length);
      if (signal === 'SIGINT')
        assert.deepEqual(
          broken.list().filter((name) => name.endsWith('.tmp')),
          [],
        );
      broken.run('build');
      assert.deepEqual(treeOf(broken), treeOf(clean));
    });
  }

  it('goes on past a bad recipe, holds results to their limits, and feeds one recipe to another', () => {
    const { run, list } = project({
      'a.glb': twoParts().glb(),
      'again.onedraw.json': recipe({ inputs: ['made.glb'] }),
      'bad.onedraw.json': '{',
      'sub/tight.onedraw.json': recipe({ inputs: ['../a.glb'], output: '../made.glb', limits: { triangles: 1 } }),
    });
    const { status, stderr } = run('build');
    assert.deepEqual(
      [status, list().filter((name) => name.endsWith('.glb'))],
      [2, ['a.glb', 'again.combined.glb', 'made.glb']],
    );
    assert.match(stderr, /bad\.onedraw\.json: line 1 is not valid JSON/);
    const again = run('build', 'sub');
    assert.deepEqual([again.status, again.stderr], [1, 'onedraw: made.glb: 2 triangles, over the limit of 1.\n']);
  });

  it("follows a glob over another recipe's results, from the first build on", () => {
    const { run, path, read, list } = project({
      'models/a.glb': twoParts().glb(),
      'models/b.glb': twoParts().glb(),
      'all.onedraw.json': recipe({ inputs: ['mid/*.glb'], output: 'all.glb' }),
      'each.onedraw.json': recipe({ inputs: ['models'], each: true, outDir: 'mid' }),
    });
    const triangles = () => {
      assert.equal(run('build').status, 0);
      const { json } = openGlb(read('all.glb'));
      return json.accessors[json.meshes[0].primitives[0].indices].count / 3;
    };
    assert.equal(triangles(), 4);
    writeFileSync(path('models/c.glb'), twoParts().glb());
    assert.equal(triangles(), 6);
    for (const name of ['a', 'b']) rmSync(path(`models/${name}.glb`));
    assert.equal(triangles(), 2);
    assert.deepEqual(
      list().filter((name) => /^mid.*glb$/.test(name)),
      ['mid/c.glb'],
    );
  });

  it('refuses recipes whose globs feed each other', () => {
    const { run } = project({
      'a.glb': twoParts().glb(),
      'x.onedraw.json': recipe({ inputs: ['**/*.glb'], each: true, outDir: 'x' }),
      'y.onedraw.json': recipe({ inputs: ['**/*.glb'], each: true, outDir: 'y' }),
    });
    assert.match(run('build').stderr, /its inputs include what is made from its own results/);
  });

  it('replaces no model that it did not write, and leaves an edited result whole', async () => {
    const foreign = project({
      'raw/tree.glb': twoParts().glb(),
      'props/tree.glb': twoParts().glb(),
      'r.onedraw.json': recipe({ inputs: ['raw'], each: true, outDir: 'props' }),
    });
    assert.match(foreign.run('build').stderr, /tree\.glb was edited, or is not OneDraw's/);
    assert.deepEqual(foreign.read('props/tree.glb'), foreign.read('raw/tree.glb'));

    const { run, path, read, list } = project({
      'raw/a.glb': twoParts().glb(),
      'raw/b.glb': twoParts().glb(),
      'r.onedraw.json': recipe({ inputs: ['raw'], each: true, outDir: 'out', format: 'gltf' }),
    });
    run('build');
    const written = list().filter((name) => name.startsWith('out/'));
    writeFileSync(path('out/b.gltf'), `${read('out/b.gltf')} `);
    rmSync(path('raw/b.glb'));
    run('build');
    assert.deepEqual(
      list().filter((name) => name.startsWith('out/')),
      written,
    );
  });

  it('removes the results of a deleted source, but no page that was repainted', async () => {
    const own = await library(3);
    own.run('build');
    const paint = await png([9, 9, 9]);
    for (const i of [1, 2]) writeFileSync(own.path(`build/${i}/${i}.atlas.baseColor.png`), paint);
    for (const i of [0, 1]) rmSync(own.path(`models/${i}/${i}.gltf`));
    writeFileSync(own.path('textures/2.png'), await png([0, 99, 0]));
    assert.match(own.run('build').stderr, /models\/2\/2\.gltf: 2\.atlas\.baseColor\.png was repainted/);
    const left = own.list().filter((name) => name.startsWith('build'));
    assert.deepEqual(left, ['build/1/1.atlas.baseColor.png', 'build/2/2.atlas.baseColor.png', 'build/2/2.glb']);
    assert.deepEqual([own.read(left[0]), own.read(left[1])], [paint, paint]);
  });
});

describe('onedraw check, on a recipe', () => {
  it('judges its result, and does not warn about what it keeps', () => {
    const raw = twoParts();
    for (const name of ['Door_1', 'Door_2']) raw.part(name);
    const files = (limits) => ({
      'level.glb': raw.glb(),
      'level.onedraw.json': recipe({ inputs: ['level.glb'], options: { keep: ['Door_*'] }, limits }),
    });
    const check = (limits) => project(files(limits)).run('check', '.', '--target', 'web', '--format', 'json');
    const summary = ({ status, stdout }) => [
      status,
      JSON.parse(stdout).files.map(({ file, draws, findings }) => [file, draws, findings.map(({ rule }) => rule)]),
    ];
    assert.deepEqual(summary(check({ draws: 3 })), [0, [['level.combined.glb', 3, []]]]);
    assert.deepEqual(summary(check({ draws: 2 })), [1, [['level.combined.glb', 3, ['recipe-limit']]]]);
  });
});

describe('a rerun', () => {
  const twoTextures = async () => textured(await png([200, 0, 0]), await png([0, 200, 0])).glb();

  it('removes the pages that it no longer needs, unless they were repainted, and replaces a result that is out of date', async () => {
    for (const [output, isRepainted] of [
      ['a.combined.glb', false],
      ['a.combined.gltf', false],
      ['a.combined.gltf', true],
    ]) {
      const { run, path, read } = project({ 'a.glb': await twoTextures() });
      run('combine', 'a.glb', '-o', output);
      if (isRepainted) writeFileSync(path('a.atlas.baseColor.png'), await png([1, 1, 1]));
      writeFileSync(path('a.glb'), textured(await png()).glb());
      assert.equal(run('combine', 'a.glb', '--force', ...(output.endsWith('.glb') ? [] : ['-o', output])).status, 0);
      assert.equal(existsSync(path('a.atlas.baseColor.png')), isRepainted);
      assert.equal(openGlb(read(output)).json.nodes.length, 1);
    }
  });

  it('leaves the pages of a .gltf beside it alone', async () => {
    const { run, read, path } = project({ 'a.glb': await twoTextures() });
    run('combine', 'a.glb', '-o', 'a.combined.gltf');
    const page = read('a.atlas.baseColor.png');
    assert.equal(run('combine', 'a.glb', '--force', '--padding', '20').status, 0);
    assert.deepEqual([read('a.atlas.baseColor.png'), existsSync(path('a.glb.atlas.baseColor.png'))], [page, true]);
  });

  it('writes through a link, even one whose file is yet to be made', () => {
    const { run, path, read } = project({ 'a.glb': twoParts().glb() });
    mkdirSync(path('game'));
    symlinkSync('game/level.glb', path('out.glb'));
    for (const flags of [[], ['--force']]) assert.equal(run('combine', 'a.glb', '-o', 'out.glb', ...flags).status, 0);
    assert.deepEqual(
      [lstatSync(path('out.glb')).isSymbolicLink(), openGlb(read('game/level.glb')).json.meshes.length],
      [true, 1],
    );
  });
});

describe('--each', () => {
  it('--out-dir keeps the tree, with models that gain nothing, and names what is not glTF', async () => {
    const { run, list } = project({
      'in/a.glb': twoParts().glb(),
      'in/deep/b.glb': textured(await png()).glb(),
      'in/c.fbx': '',
    });
    for (const flags of [[], ['--force']])
      assert.match(
        run('combine', '--each', 'in', '--out-dir', 'in/out', ...flags).stderr,
        /^onedraw: in\/c\.fbx: it is not glTF[^\n]*\n$/,
      );
    assert.deepEqual(
      list().filter((name) => name.startsWith('in/out')),
      ['in/out/a.glb', 'in/out/deep/b.glb'],
    );
  });
});
