import assert from 'node:assert/strict';
import { combine as transform } from '../../../src/gltf-transform';
import { combine, inspect } from '../../../src/index';
import { project } from '../cli/run';
import { Fixture } from '../combine/support/fixture';
import { assertSameLook, glbOf, openIo, playing, readBack } from '../combine/support/run';
import { png, Raw } from '../gltf/raw';

async function toys() {
  const f = new Fixture();
  for (const name of ['Ball', 'Cube']) f.node(name, f.patch(await f.textured(name)), f.randomPlace());
  f.spin('Turn', f.node('Top', f.patch(f.paint().setEmissiveFactor([1, 0, 0]))));
  return f;
}

describe('the API', () => {
  it('takes and returns bytes, which are those that the command line writes', async () => {
    const bytes = await glbOf(await toys());
    const stages = [];
    const { files, written } = await combine(bytes, { onProgress: (stage) => stages.push(stage) });
    const { run, read } = project({ 'model.glb': bytes });
    run('combine', 'model.glb');
    assert.deepEqual(
      [written, files.map(({ name }) => name)],
      [[], ['model.combined.glb', 'model.atlas.baseColor.png']],
    );
    for (const file of files) assert.deepEqual(Buffer.from(file.bytes), read(file.name));
    assert.deepEqual(stages, ['Reading', 'Planning', 'Packing textures', 'Merging meshes', 'Writing']);
    assert.equal((await inspect(files[0].bytes)).draws, 2);
  });

  it('reads the files of a model in memory from its resources alone', async () => {
    const raw = new Raw();
    raw.texturedPart('Picture', { uri: 'media/icon.png' });
    const model = { name: 'a.gltf', bytes: raw.gltf() };
    await assert.rejects(combine(model), /the image "media\/icon.png" cannot be read: there is no such file/);
    assert.equal((await combine({ ...model, resources: { 'media/icon.png': await png() } })).before.textureBytes, 341);
  });

  it('stops at its signal, and writes nothing', async () => {
    const { path, list } = project({ 'model.glb': await glbOf(await toys()) });
    const stop = new AbortController();
    const onProgress = (stage) => stage === 'Merging meshes' && setImmediate(() => stop.abort());
    await assert.rejects(combine(path('model.glb'), { signal: stop.signal, onProgress }), { name: 'AbortError' });
    assert.deepEqual(list(), ['model.glb']);
  });
});

describe('the glTF-Transform function', () => {
  it('leaves the document as the command line would', async () => {
    const fixture = await toys();
    for (const [i, texture] of fixture.doc.getRoot().listTextures().entries()) texture.setName(`Skin ${i}`);
    const source = await glbOf(fixture);
    await fixture.doc.transform(transform({ partIds: true }));
    const io = await openIo();
    const expected = await io.readBinary((await combine(source, { partIds: true })).files[0].bytes);
    assertSameLook(await readBack(source), await readBack(await glbOf(fixture)), { poses: playing('Turn') });
    assert.deepEqual((await io.writeJSON(fixture.doc)).json, (await io.writeJSON(expected)).json);
  });
});
