import assert from 'node:assert/strict';
import { combineFiles } from '../../../src/files/combine';
import { saveFiles } from '../../../src/files/save';
import { png, Raw } from '../gltf/raw';
import { assertRefused, at, memoryWorkspace } from './memory';

describe('saving', () => {
  const FAULTS = [
    { code: 'EACCES', failingWrite: 1, message: 'model.combined.glb could not be written: the folder is read-only.' },
    { code: 'ENOSPC', failingWrite: 2, message: 'model.atlas.baseColor.png could not be written: the disk is full.' },
  ];
  for (const { code, failingWrite, message } of FAULTS) {
    it(`leaves earlier outputs whole, and nothing else, after ${code}`, async () => {
      const raw = new Raw();
      for (const red of [100, 200]) raw.texturedPart(`Red ${red}`, await png([red, 0, 0]));
      const workspace = memoryWorkspace({
        'model.glb': raw.glb(),
        'model.combined.glb': 'earlier model',
        'model.atlas.baseColor.png': 'earlier atlas',
      });
      const before = new Map(workspace.files);
      const { write } = workspace.storage;
      let writes = 0;
      workspace.storage.write = async (url, chunks) => {
        if (++writes < failingWrite) return write(url, chunks);
        await write(url, [chunks[0].subarray(0, 4)]);
        throw Object.assign(new Error(code), { code });
      };
      await assertRefused(combineFiles(workspace, { inputs: [at('model.glb').href] }, { force: true }), message);
      assert.deepEqual(workspace.files, before);
    });
  }

  it('keeps the new version where a failed move has already deleted the old one', async () => {
    const { storage, files } = memoryWorkspace({ 'a.glb': 'old' });
    storage.rename = async (_, to) => {
      files.delete(to.href);
      throw new Error('the connection was lost');
    };
    await assertRefused(
      saveFiles(storage, [{ url: at('a.glb').href, chunks: [Buffer.from('new')] }]),
      /The new version is beside it/,
    );
    assert.deepEqual([...files.values()].map(String), ['new']);
  });

  it('leaves nothing when it is cancelled', async () => {
    const { storage, files } = memoryWorkspace({});
    await assert.rejects(
      saveFiles(storage, [{ url: at('a.glb').href, chunks: [Uint8Array.of(1)] }], AbortSignal.abort()),
      { name: 'AbortError' },
    );
    assert.equal(files.size, 0);
  });
});
