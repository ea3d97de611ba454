import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { openModel } from '../../../src/files/open';
import { project, refusal } from '../cli/run';
import { openGlb, png, Raw, trianglesAt, twoParts } from '../gltf/raw';
import { assertRefused, at, combineGiven, memoryWorkspace } from './memory';

const OUTSIDE = "it lies outside the model's folder and the workspace. Allow its folder with --root";

describe('an untrusted model', () => {
  const raw = twoParts();

  for (const uri of [
    'https://example.invalid/a.bin',
    'file:///a.bin',
    '/a.bin',
    'C:\\a.bin',
    '\\\\example.invalid\\a.bin',
    '%2Fa.bin',
    '%5C%5Cexample.invalid/a.bin',
  ]) {
    it(`cannot make anything look at ${uri}`, async () => {
      const workspace = memoryWorkspace({ 'model.gltf': raw.gltf(uri) });
      await assertRefused(
        openModel(workspace, at('model.gltf')),
        `model.gltf: the buffer "${uri}" cannot be read: only paths relative to the model are read.`,
      );
      assert.deepEqual(workspace.touched, [at('model.gltf').href]);
    });
  }

  for (const uri of [
    '../private.bin',
    '..\\private.bin',
    '%2E%2E%2Fprivate.bin',
    'a/../../private.bin',
    '../project-2/private.bin',
  ]) {
    it(`cannot take a buffer from ${uri}`, () =>
      assertRefused(
        combineGiven({ 'model.gltf': raw.gltf(uri), '../private.bin': raw.bin, '../project-2/private.bin': raw.bin }),
        `model.gltf: the buffer "${uri}" cannot be read: ${OUTSIDE}.`,
      ));
  }

  it('may take a buffer from elsewhere in the workspace, or from its own folder outside it', async () => {
    for (const files of [
      { 'models/model.gltf': raw.gltf('../data.bin'), 'data.bin': raw.bin },
      { '../far/model.gltf': raw.gltf('data.bin'), '../far/data.bin': raw.bin },
    ]) {
      assert.deepEqual((await combineGiven(files)).positions('Combined'), trianglesAt(10, 20));
    }
  });

  it('cannot take a buffer through a link that leads outside', () => {
    const { run, path } = project({ 'model.gltf': raw.gltf('link/data.bin'), '../private/data.bin': raw.bin });
    symlinkSync(path('../private'), path('link'), 'junction');
    assert.deepEqual(
      run('combine', 'model.gltf'),
      refusal(`model.gltf: the buffer "link/data.bin" cannot be read: ${OUTSIDE}.`),
    );
  });

  it('cannot take a picture from past the folder above its own, unless --root allows it', async () => {
    const files = { '../art/textures/near.png': await png(), '../private/far.png': await png() };
    for (const [name, uri] of Object.entries({
      near: '../textures/near.png',
      far: '../../private/far.png',
      linked: 'link/far.png',
    })) {
      const model = new Raw();
      model.texturedPart('Picture', { uri });
      files[`../art/models/${name}.gltf`] = model.gltf();
    }
    const { run, path } = project(files);
    symlinkSync(path('../private'), path('../art/models/link'), 'junction');
    const combine = (name, ...flags) => run('combine', `../art/models/${name}.gltf`, '-fo', 'out.glb', ...flags);
    assert.equal(combine('near').status, 0);
    for (const name of ['far', 'linked']) {
      assert.match(
        combine(name).stderr,
        /far\.png" cannot be read: it lies outside the folder above the model's .* --root/,
      );
      assert.equal(combine(name, '--root', '../private').status, 0);
    }
  });

  it('cannot pass off another file as an image', () => {
    const textured = new Raw();
    textured.texturedPart('Notes', { uri: '../notes.txt', mimeType: 'image/png' });
    return assertRefused(
      combineGiven({ 'model.gltf': textured.gltf(), '../notes.txt': 'private' }),
      'model.gltf: the image "../notes.txt" cannot be read: it is not PNG, JPEG, WebP, AVIF or KTX2.',
    );
  });

  it('has no say in the names of files, and its names stay text in the terminal', async () => {
    const name = '../../x\u001b[2J\n\u009b\u202e';
    const named = new Raw();
    for (const red of [100, 200]) named.texturedPart(name, await png([red, 0, 0]));
    named.part(`${name}-convcol`);
    const { run, list, read } = project({ 'model.glb': named.glb() });
    assert.ok(run('combine', 'model.glb').stdout.includes('"../../x\\u001b[2J\\u000a\\u009b\\u202e-convcol"'));
    assert.deepEqual(list(), ['model.atlas.baseColor.png', 'model.combined.glb', 'model.glb']);
    assert.equal(openGlb(read('model.combined.glb')).json.nodes[0].name, `${name}-convcol`);
    for (const args of [
      ['inspect', 'model.glb'],
      ['check', '.'],
      ['combine', `--${name}`],
      ['combine', name],
      ['combine', 'model.glb', '--dry-run', '--json'],
    ]) {
      const { stdout, stderr } = run(...args);
      assert.deepEqual(
        [...'\u001b\u009b\u202e'].filter((character) => (stdout + stderr).includes(character)),
        [],
      );
    }
    assert.equal(JSON.parse(run('combine', 'model.glb', '--force', '--json').stdout).nodes[0].node, name);
  });
});
