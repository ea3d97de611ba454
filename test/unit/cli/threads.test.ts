import assert from 'node:assert/strict';
import { KHRDracoMeshCompression } from '@gltf-transform/extensions';
import { combine } from '../../../src/index';
import { Fixture, times } from '../combine/support/fixture';
import { glbOf } from '../combine/support/run';
import { openGlb } from '../gltf/raw';
import { project, refusal } from './run';

/** Noise does not compress, so this is enough work for a second thread, both to decode and to encode. */
async function noisyDraco() {
  const f = new Fixture();
  const material = f.paint();
  times(6, (i) => {
    const sheet = f.sheet(material, 200);
    for (const accessor of sheet.listAttributes())
      accessor.setArray(accessor.getArray().map((value) => value + f.random.vector(1, 0, 0.2)[0]));
    f.node(`Sheet ${i}`, f.mesh(sheet).setName(`Sheet ${i}`), { translation: [3 * i, 0, 0] });
  });
  f.doc.createExtension(KHRDracoMeshCompression).setRequired(true);
  return glbOf(f);
}

describe('codecs on other threads', () => {
  let draco;
  before(async () => (draco = await noisyDraco()));

  it('give the Draco file that one thread does', async () => {
    const { run, read } = project({ 'a.glb': draco });
    assert.equal(run('combine', 'a.glb', '--max-vertices', '90000').status, 0);
    const { files } = await combine({ name: 'a.glb', bytes: draco }, { maxVertices: 90_000 });
    assert.equal(openGlb(files[0].bytes).json.meshes.length, 3);
    assert.ok(read('a.combined.glb').equals(files[0].bytes));
  });

  it('name the mesh whose Draco data is damaged, whichever thread has it', () => {
    for (const mesh of [3, 4]) {
      const bytes = Buffer.from(draco);
      const { json, viewBytes } = openGlb(bytes);
      const data = viewBytes(json.meshes[mesh].primitives[0].extensions.KHR_draco_mesh_compression.bufferView);
      const start = bytes.indexOf(data);
      bytes.fill(0, start, start + 5);
      const { run } = project({ 'a.glb': bytes });
      assert.deepEqual(run('combine', 'a.glb'), refusal(`a.glb: the Draco data of "Sheet ${mesh}" is damaged.`));
    }
  });

  it('give the KTX2 images that one thread does', async () => {
    const f = new Fixture();
    for (const name of ['A', 'B', 'C'])
      f.node(name, f.patch((await f.textured(name)).setNormalTexture(await f.waves(32))));
    const bytes = await glbOf(f);
    const { run, read } = project({ 'a.glb': bytes });
    assert.equal(run('combine', 'a.glb', '--textures', 'ktx2').status, 0);
    const { files } = await combine({ name: 'a.glb', bytes }, { textures: 'ktx2' });
    assert.ok(files.filter(({ name }) => name.endsWith('.ktx2')).length > 1);
    assert.ok(read('a.combined.glb').equals(files[0].bytes));
  });
});
