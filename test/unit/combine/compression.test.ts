import assert from 'node:assert/strict';
import {
  EXTMeshoptCompression,
  EXTTextureWebP,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
  KHRTextureBasisu,
} from '@gltf-transform/extensions';
import sharp from 'sharp';
import { Matrix4 } from 'three';
import { combineModel } from '../../../src/combine/combine';
import { encodeKtx2 } from '../../../src/image/ktx2';
import { resolveOptions } from '../../../src/combine/options';
import { readModel } from '../../../src/gltf/read';
import { Fixture, times } from './support/fixture';
import { assertSameLook, combineFaithfully, combineParts, glbOf, playing, readBack } from './support/run';

const LOSSY = { distance: 2e-3, tolerance: 0.04 };

async function scene(format = 'png', spread = 1) {
  const f = new Fixture();
  for (const [i, name] of ['A', 'B', 'Kept-col'].entries()) {
    const material = f.paint(name, [1, 1, 1, 1]).setBaseColorTexture(await f.waves(64, 64, { format }));
    f.node(name, f.sheet(material, 3), { translation: [spread * i, 0, 0], rotation: f.random.unit(4) });
  }
  f.node('Plain', f.sheet(f.paint(), 2), { translation: [0, 2, 0] });
  if (format === 'webp') f.doc.createExtension(EXTTextureWebP).setRequired(true);
  return f;
}

function quantize(f) {
  f.doc.createExtension(KHRMeshQuantization).setRequired(true);
  for (const primitive of f.doc
    .getRoot()
    .listMeshes()
    .flatMap((mesh) => mesh.listPrimitives())) {
    for (const [name, Type, unit] of [
      ['POSITION', Int16Array, 32767],
      ['NORMAL', Int8Array, 127],
      ['TEXCOORD_0', Uint16Array, 65535],
    ]) {
      for (const accessor of [primitive, ...primitive.listTargets()].flatMap((set) => set.getAttribute(name) ?? [])) {
        accessor.setArray(Type.from(accessor.getArray(), (value) => Math.round(value * unit))).setNormalized(true);
      }
    }
  }
  return f;
}

const CODECS = {
  draco: (f) => f.doc.createExtension(KHRDracoMeshCompression).setRequired(true),
  meshopt: (f) => quantize(f).doc.createExtension(EXTMeshoptCompression).setRequired(true),
};

const merged = ({ json }) => json.meshes.find(({ name }) => name === 'Combined').primitives[0];
const typeOf = (result, name) => result.json.accessors[merged(result).attributes[name]].componentType;

describe('output in kind', () => {
  it('compresses with Draco, as finely as the sources were, however far apart they lie', async () => {
    const f = await scene('png', 300);
    CODECS.draco(f);
    const result = await combineFaithfully(f, {}, LOSSY);
    assert.deepEqual(
      [result.draws, result.json.extensionsRequired, !!merged(result).extensions.KHR_draco_mesh_compression],
      [2, ['KHR_draco_mesh_compression'], true],
    );
  });

  it('compresses with meshopt, and stays quantized', async () => {
    const f = await scene();
    CODECS.meshopt(f);
    const result = await combineFaithfully(f, {}, LOSSY);
    assert.ok(
      result.json.bufferViews[result.json.accessors[merged(result).attributes.POSITION].bufferView].extensions
        .EXT_meshopt_compression,
    );
    assert.deepEqual(
      ['POSITION', 'NORMAL', 'TEXCOORD_0'].map((name) => typeOf(result, name)),
      [5122, 5120, 5123],
    );
  });

  it('widens quantized positions where 16 bits no longer hold the merged range', async () => {
    assert.equal(typeOf(await combineFaithfully(quantize(await scene('png', 500)), {}, LOSSY), 'POSITION'), 5126);
  });

  for (const [codec, compress] of Object.entries(CODECS)) {
    it(`keeps skins and blend shapes in step with ${codec} vertices`, async () => {
      const f = new Fixture();
      const bones = [f.node('Root')];
      bones.push(f.node('Tip', null, { parent: bones[0], translation: [0, 1, 0] }));
      f.animate(
        'Bend',
        bones[1],
        'translation',
        [0, 2],
        [
          [0, 1, 0],
          [0.2, 1.1, 0.3],
        ],
      );
      for (const i of [0, 1]) {
        const binds = (joint) =>
          new Matrix4()
            .fromArray(joint.getWorldMatrix())
            .invert()
            .multiply(new Matrix4().makeTranslation(3 * i, 0, 0)).elements;
        f.morph(f.skin(f.node('Part', f.sheet(f.paint(), 2)), bones, binds), [`Shape ${i}`]);
      }
      compress(f);
      assert.equal(
        (await combineFaithfully(f, {}, { ...LOSSY, poses: [...playing('Bend'), { morphs: { 'Shape 1': 1 } }] })).draws,
        1,
      );
    });

    it(`gives plain glTF from ${codec} and WebP with compression off, for the parts left apart too`, async () => {
      const f = await scene('webp');
      compress(f);
      const { json } = await combineFaithfully(f, { compression: 'none' }, LOSSY);
      assert.deepEqual(
        [json.extensionsUsed, json.images.map(({ mimeType }) => mimeType)],
        [undefined, ['image/jpeg', 'image/jpeg']],
      );
    });

    it(`compresses everything with ${codec} when asked`, async () => {
      const { json } = await combineFaithfully(await scene(), { compression: codec }, LOSSY);
      const isCompressed = ({ primitives: [{ extensions, attributes }] }) =>
        !!(extensions ?? json.bufferViews[json.accessors[attributes.POSITION].bufferView].extensions);
      assert.deepEqual([json.extensionsRequired.length, json.meshes.map(isCompressed)], [1, [true, true]]);
    });
  }

  for (const [format, suffix] of [
    ['jpeg', 'jpg'],
    ['webp', 'webp'],
  ]) {
    it(`makes ${format} pages of ${format} sources`, async () => {
      const { files } = await combineFaithfully(await scene(format), {}, LOSSY);
      assert.deepEqual(
        [files[1].name, (await sharp(files[1].chunks[0]).metadata()).format],
        [`model.atlas.baseColor.${suffix}`, format],
      );
      assert.equal(files[1].chunks[0].toString('latin1', 6, 10) === 'JFIF', format === 'jpeg');
    });
  }

  it('makes KTX2 pages of KTX2 sources', async () => {
    const f = await scene();
    f.doc.createExtension(KHRTextureBasisu).setRequired(true);
    for (const texture of f.doc.getRoot().listTextures()) {
      const data = await sharp(texture.getImage()).ensureAlpha().raw().toBuffer();
      texture.setMimeType('image/ktx2').setImage(await encodeKtx2({ data, width: 64, height: 64 }, { srgb: true }));
    }
    const { files, json, draws } = await combineFaithfully(f, {}, LOSSY);
    assert.deepEqual(
      [draws, files[1].name, times(2, (i) => !!json.textures[i].extensions.KHR_texture_basisu)],
      [2, 'model.atlas.baseColor.ktx2', [true, true]],
    );
  });

  it('names colour primaries only on KTX2 pages that hold colour', async () => {
    const primaries = async (srgb) => {
      const bytes = Buffer.from(await encodeKtx2({ data: new Uint8Array(256), width: 8, height: 8 }, { srgb }));
      return [...bytes.subarray(bytes.readUInt32LE(48) + 13).subarray(0, 2)];
    };
    assert.deepEqual(
      [await primaries(true), await primaries(false)],
      [
        [1, 2],
        [0, 1],
      ],
    );
  });

  it('decodes each Draco primitive by itself, where they share the accessors that describe them', async () => {
    const f = new Fixture();
    for (const name of 'AB') f.node(name, f.patch(f.paint()));
    CODECS.draco(f);
    const glb = Buffer.from(await glbOf(f));
    const length = glb.readUInt32LE(12);
    const json = JSON.parse(glb.subarray(20, 20 + length));
    const [first, second] = json.meshes.map(({ primitives }) => primitives[0]);
    Object.assign(second, { attributes: first.attributes, indices: first.indices });
    Buffer.from(JSON.stringify(json).padEnd(length)).copy(glb, 20);
    assertSameLook(
      await readBack(await glbOf(f)),
      (await combineParts([{ bytes: glb, name: 'shared.glb' }])).doc,
      LOSSY,
    );
  });

  it('refers to the atlas files from a .gltf', async () => {
    const model = await readModel('my level.glb', await glbOf(await scene()), assert.fail);
    const { files } = await combineModel(model, resolveOptions(), { fileName: 'my level.gltf', atlasName: 'my level' });
    const { images, buffers } = JSON.parse(Buffer.concat(files[0].chunks));
    assert.deepEqual(
      files.map(({ name }) => name),
      ['my level.gltf', 'my level.bin', 'my level.atlas.baseColor.png'],
    );
    assert.deepEqual(
      [buffers[0].uri, images.flatMap(({ uri }) => uri ?? [])],
      ['my%20level.bin', ['my%20level.atlas.baseColor.png']],
    );
  });
});
