import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { figure } from '../combine/support/figure';
import { Fixture, times } from '../combine/support/fixture';
import { assertSameLook, combineParts, glbOf, openIo, playing, readBack } from '../combine/support/run';
import { decodeTextures } from '../combine/support/sample';
import { validatorErrors } from '../files/memory';
import { openGlb } from '../gltf/raw';
import { project } from './run';

async function prop(seed, change = (material) => material) {
  const f = new Fixture(seed);
  const root = f.node(`Prop ${seed}`, null, f.randomPlace());
  for (const material of [await f.textured('Wood'), f.paint('Iron')])
    f.node('Part', f.patch(await change(material, f)), { parent: root });
  return glbOf(f);
}

describe('--each --shared-atlas', () => {
  const props = async () => ({
    'kit/crate.glb': await prop(1),
    'kit/flag.glb': await prop(2, (material) => material.setDoubleSided(true)),
    'kit/garden/fence.glb': await prop(3, async (material, f) => {
      material.getBaseColorTexture()?.dispose();
      return material.setAlphaMode('MASK').setBaseColorTexture(await f.noise(16, 16, 4));
    }),
  });

  it('gives each model its look, name and pivot, on one identical material', async () => {
    const files = await props();
    const { run, read } = project(files);
    assert.equal(run('combine', '--each', '--shared-atlas', 'kit').status, 0);
    const shared = new Set();
    for (const [name, bytes] of Object.entries(files)) {
      const result = read(name.replace('.glb', '.combined.glb'));
      assertSameLook(await readBack(bytes), await readBack(result));
      const [was, { json, viewBytes }] = [openGlb(bytes).json, openGlb(result)];
      const rootOf = ({ nodes, scenes }) => ({ ...nodes[scenes[0].nodes[0]], children: undefined });
      assert.deepEqual([rootOf(json), json.meshes.length, await validatorErrors(result)], [rootOf(was), 1, []]);
      shared.add(
        JSON.stringify([json.materials, json.textures, json.images.map(({ bufferView }) => viewBytes(bufferView))]),
      );
    }
    assert.equal(shared.size, 1);
  });

  it('lists in each result the tiles that its own UVs lie on, and no others', async () => {
    const files = await props();
    const { run, read } = project(files);
    run('combine', '--each', '--shared-atlas', 'kit');
    const corners = new Set();
    for (const name of Object.keys(files)) {
      const result = read(name.replace('.glb', '.combined.glb'));
      const root = (await readBack(result)).getRoot();
      const page = root.listMaterials()[0].getBaseColorTexture();
      const [[width, height], { atlasTiles }] = [page.getSize(), page.getExtras()];
      const uvs = root.listMeshes()[0].listPrimitives()[0].getAttribute('TEXCOORD_0');
      const tiles = times(uvs.getCount(), (vertex) => {
        const [u, v] = uvs.getElement(vertex, []);
        const isIn = (at, start, length) => at >= start && at <= start + length;
        return atlasTiles.find((tile) => isIn(u * width, tile.x, tile.width) && isIn(v * height, tile.y, tile.height));
      });
      assert.deepEqual(new Set(tiles), new Set(atlasTiles));
      for (const { x, y } of atlasTiles) corners.add(`${x} ${y}`);
    }
    assert.equal(corners.size, 6);
  });

  it('reports for each result only its own materials', async () => {
    const named = (seed, kind) => prop(seed, (material) => material.setName(`${kind} ${material.getName()}`));
    const { run } = project({ 'kit/crate.glb': await named(1, 'Crate'), 'kit/flag.glb': await named(2, 'Flag') });
    const reports = JSON.parse(run('combine', '--each', '--shared-atlas', 'kit', '--json').stdout);
    assert.deepEqual(
      reports.map(({ pages }) => pages[0].materials.toSorted()),
      [
        ['Crate Iron', 'Crate Wood'],
        ['Flag Iron', 'Flag Wood'],
      ],
    );
  });

  it('names the file that holds a damaged image', async () => {
    const torn = await prop(2, (material) => {
      const texture = material.getBaseColorTexture();
      texture?.setImage(texture.getImage().slice().fill(0, 60));
      return material;
    });
    const { run } = project({ 'kit/crate.glb': await prop(1), 'kit/flag.glb': torn });
    assert.match(run('combine', '--each', '--shared-atlas', 'kit').stderr, /kit\/flag\.glb: the image .* is damaged/);
  });

  it('as .gltf refers to one set of image files', async () => {
    const files = await props();
    const { run, path, list } = project(files);
    assert.equal(run('combine', '--each', '--shared-atlas', 'kit', '--format', 'gltf', '--out-dir', 'out').status, 0);
    assert.deepEqual(
      list().filter((name) => name.endsWith('.png')),
      ['out/kit.shared.atlas.baseColor.png'],
    );
    const doc = await (await openIo()).read(path('out/garden/fence.gltf'));
    await decodeTextures(doc);
    assertSameLook(await readBack(files['kit/garden/fence.glb']), doc);
  });

  it('spares the page of a result in a subfolder, and a build reuses the name once that result goes', async () => {
    const kit = { inputs: ['kit'], each: true, outDir: 'built', format: 'gltf', sharedAtlas: true };
    const { run, path, read, list } = project({ ...(await props()), 'r.onedraw.json': JSON.stringify(kit) });
    const share = () => run('combine', '--each', '--shared-atlas', 'kit', '--format', 'gltf', '--out-dir', 'out', '-f');
    share();
    run('build');
    const page = read('out/kit.shared.atlas.baseColor.png');
    rmSync(path('kit/garden/fence.glb'));
    assert.deepEqual([share().status, run('build').status], [0, 0]);
    assert.deepEqual(read('out/kit.shared.atlas.baseColor.png'), page);
    assert.deepEqual(
      list().filter((name) => /^built.*png$/.test(name)),
      ['built/r.shared.atlas.baseColor.png'],
    );
  });

  it('puts props with engine hints on the material, and needs no decoder that a source did not', async () => {
    const hinted = async (seed, name) => {
      const f = new Fixture(seed);
      f.node(name, f.patch(await f.textured('Wood')))
        .getMesh()
        .setName(name);
      return glbOf(f);
    };
    const files = {
      'kit/Wall-col.glb': await hinted(1, 'Wall-col'),
      'kit/Keg-rigid.glb': await hinted(2, 'Keg-rigid'),
    };
    const { run, read } = project({ ...files, 'crate.glb': await prop(3) });
    run('combine', 'crate.glb', '--compression', 'draco', '-o', 'kit/crate.glb');
    assert.equal(run('combine', '--each', '--shared-atlas', 'kit', '--out-dir', 'out').status, 0);
    for (const name of ['Wall-col', 'Keg-rigid']) {
      const { json } = openGlb(read(`out/${name}.glb`));
      const names = [json.nodes, json.meshes, json.materials].flat().map((item) => item.name);
      assert.deepEqual([names, json.extensionsRequired], [[name, name, 'Atlas'], undefined]);
      assertSameLook(await readBack(files[`kit/${name}.glb`]), await readBack(read(`out/${name}.glb`)));
    }
  });

  it('keeps each garment its skeleton and clips, and they join later with no new atlas', async () => {
    const wardrobe = {
      'body.glb': await glbOf(figure({ wears: ['Body'], dances: true })),
      'coat.glb': await glbOf(figure({ wears: ['Coat'] })),
    };
    const { run, read } = project(wardrobe);
    assert.equal(run('combine', '--each', '--shared-atlas', 'body.glb', 'coat.glb', '--out-dir', 'out').status, 0);
    assertSameLook(await readBack(wardrobe['body.glb']), await readBack(read('out/body.glb')), {
      poses: playing('Dance'),
    });
    const { doc, draws, plan } = await combineParts(
      Object.keys(wardrobe).map((name) => ({ name, bytes: read(`out/${name}`) })),
    );
    assertSameLook(await readBack(await glbOf(figure({ wears: ['Body', 'Coat'], dances: true }))), doc, {
      poses: playing('Dance'),
    });
    assert.deepEqual([draws, plan.pages], [1, []]);
  });
});
