import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../browser/eventually';
import { MemoryFiles } from './memory-files';
import { drawsOf, list, replaceInWindow, uri, watchMessages, withSetting } from './support';

const combine = (target: vscode.Uri) => vscode.commands.executeCommand('onedraw.combine', target);

describe('Combine meshes', () => {
  it('writes beside the source, with no codec or combiner on the host thread', async () => {
    const messages = watchMessages();
    await combine(uri('plain/trio.glb'));
    assert.deepEqual(messages, ['Information: trio.combined.glb: 3 -> 1 draw calls.']);
    assert.deepEqual(await list(uri('plain')), ['trio.atlas.baseColor.png', 'trio.combined.glb', 'trio.glb']);
    assert.equal((await drawsOf(uri('plain/trio.combined.glb'))).length, 1);
    const { extensionPath } = vscode.extensions.getExtension('onedraw.onedraw')!;
    const loaded = Object.keys(require.cache)
      .filter((path) => path.startsWith(extensionPath))
      .map((path) => path.split(/[/\\]/).at(-1));
    assert.deepEqual(loaded.sort(), ['extension.js', 'suite.js']);
  });

  it('says why, and writes nothing, where there is nothing to gain', async () => {
    const messages = watchMessages();
    await combine(uri('idle/cube.glb'));
    assert.match(messages.join(), /^Information: cube\.glb: nothing was written\. \w.+\.$/);
    assert.deepEqual(await list(uri('idle')), ['cube.glb']);
  });

  it('leaves no file and no message when it is cancelled at work', async () => {
    const messages = watchMessages();
    const stages: string[] = [];
    const cancel = new vscode.CancellationTokenSource();
    const report = ({ message }: { message: string }) => stages.push(message) === 2 && cancel.cancel();
    replaceInWindow('withProgress', (_: unknown, task: (...args: unknown[]) => unknown) =>
      task({ report }, cancel.token),
    );
    await combine(uri('cancel/trio.glb'));
    assert.ok(cancel.token.isCancellationRequested);
    assert.deepEqual(messages, []);
    assert.deepEqual(await list(uri('cancel')), ['trio.glb']);
  });

  it('takes its options from the settings', () =>
    withSetting('keep', ['Ball'], async () => {
      watchMessages();
      await combine(uri('settings/trio.glb'));
      const draws = await drawsOf(uri('settings/trio.combined.glb'));
      assert.equal(draws.length, 2);
      assert.ok(draws.includes('Ball'));
    }));

  it("encodes KTX2 on threads of the worker's own", () =>
    withSetting('textures', 'ktx2', async () => {
      watchMessages();
      await combine(uri('ktx2/trio.glb'));
      const page = await vscode.workspace.fs.readFile(uri('ktx2/trio.atlas.baseColor.ktx2'));
      assert.equal(Buffer.from(page).toString('latin1', 1, 7), 'KTX 20');
    }));

  it('combines each model of a folder, past a bad one, and asks once before doing it again', async () => {
    const messages = watchMessages('Replace all');
    await combine(uri('each'));
    await combine(uri('each'));
    const summary =
      'Warning: Combined 2 of 4 models: 6 -> 2 draw calls. 1 had nothing to gain. 1 failed: each/b.glb: it is an FBX file, not glTF; export it as glTF 2.0.';
    assert.deepEqual(messages, [summary, 'Warning: each/a.combined.glb already exists. Replace it?', summary]);
    assert.deepEqual(
      (await list(uri('each'))).filter((name) => name.includes('combined')),
      ['a.combined.glb', 'c.combined.glb'],
    );
  });

  it('asks about one file at a time, and says what was skipped or cancelled', async () => {
    const rerun = async (answer?: string) => {
      const messages = watchMessages(answer);
      await combine(uri('again'));
      return messages;
    };
    await rerun();
    const question = 'Warning: again/a.combined.glb already exists. Replace it?';
    assert.deepEqual(await rerun('Skip all'), [question, 'Information: Combined 0 of 3 models. 3 skipped.']);
    assert.deepEqual(await rerun(), [question, 'Information: Cancelled. Combined 0 of 3 models.']);
  });

  it('runs once on a double click', async () => {
    const messages = watchMessages();
    await Promise.all([combine(uri('twice/trio.glb')), combine(uri('twice/trio.glb'))]);
    assert.deepEqual(messages, ['Information: trio.combined.glb: 3 -> 1 draw calls.']);
  });

  it('shares one atlas between the models of a folder', async () => {
    watchMessages();
    await vscode.commands.executeCommand('onedraw.shareAtlas', uri('kit'));
    assert.deepEqual(await list(uri('kit')), [
      'a.combined.glb',
      'a.glb',
      'b.combined.glb',
      'b.glb',
      'kit.shared.atlas.baseColor.png',
    ]);
    assert.equal((await drawsOf(uri('kit/b.combined.glb'))).length, 1);
  });

  it("builds a folder's recipes, and passes over them while nothing changes", async () => {
    const recipe = JSON.stringify({ inputs: ['*.glb'], each: true, outDir: 'out' });
    await vscode.workspace.fs.writeFile(uri('build/all.onedraw.json'), Buffer.from(recipe));
    const messages = watchMessages();
    await vscode.commands.executeCommand('onedraw.buildRecipes', uri('build'));
    await vscode.commands.executeCommand('onedraw.buildRecipes', uri('build'));
    assert.deepEqual(
      messages.map((text) => /\d built, \d unchanged/.exec(text)?.[0]),
      ['2 built, 0 unchanged', '0 built, 2 unchanged'],
    );
    assert.equal((await drawsOf(uri('build/out/a.glb'))).length, 1);
  });

  it('works in a virtual workspace, where a failed write leaves nothing behind', async () => {
    const memory = new MemoryFiles();
    const names = await list(uri('virtual'));
    for (const name of names) memory.files.set(`/${name}`, await vscode.workspace.fs.readFile(uri(`virtual/${name}`)));
    const registration = vscode.workspace.registerFileSystemProvider('memory', memory);
    const messages = watchMessages();
    memory.writesLeft = 1;
    await combine(vscode.Uri.parse('memory:/trio.gltf'));
    assert.deepEqual(messages, ['Error: trio.atlas.baseColor.png could not be written: the folder is read-only.']);
    assert.deepEqual(await list(vscode.Uri.parse('memory:/')), names);

    memory.writesLeft = Infinity;
    await combine(vscode.Uri.parse('memory:/trio.gltf'));
    assert.equal((await drawsOf(vscode.Uri.parse('memory:/trio.combined.glb'))).length, 1);
    registration.dispose();
  });

  it('offers to go on without an extension that it cannot keep', async () => {
    const messages = watchMessages('Go on without it');
    const files = [uri('unknown/a.gltf'), uri('unknown/b.gltf')];
    await vscode.commands.executeCommand('onedraw.combineIntoOne', files[0], files);
    assert.match(messages[0], /^Warning: .\.gltf: the extension ACME_sockets is unknown/);
    assert.doesNotMatch(messages[0], /--drop-extension/);
    await eventually(() =>
      assert.deepEqual(messages.slice(1), [
        'Information: a.combined.glb: 2 -> 1 draw calls.',
        'Warning: a.combined.glb does not carry over: The extension ACME_sockets, as asked.',
      ]),
    );
  });

  it('rebuilds a recipe', async () => {
    watchMessages();
    await combine(uri('recipe/small.onedraw.json'));
    assert.deepEqual(await list(uri('recipe')), ['small.combined.glb', 'small.onedraw.json', 'trio.glb']);
    assert.equal((await drawsOf(uri('recipe/small.combined.glb'))).length, 2);
  });

  it('lets no file name become a link in a notification', async () => {
    const messages = watchMessages();
    await combine(uri('hostile/[x](command:y).glb'));
    assert.deepEqual(messages, ['Information: [x]\u200b(command:y).combined.glb: 3 -> 1 draw calls.']);
  });
});
