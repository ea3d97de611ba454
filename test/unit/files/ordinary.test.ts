import assert from 'node:assert/strict';
import sharp from 'sharp';
import { halfAndHalf, png, Raw, TRIANGLE, trianglesAt, twoParts } from '../gltf/raw';
import { combineGiven, combineRaw, validatorErrors } from './memory';

/** The colour near the first corner of each triangle in the one batch. */
async function cornerColours({ json, primitives, values, viewBytes }) {
  const [{ attributes, material }] = primitives('Combined');
  const { source } = json.textures[json.materials[material].pbrMetallicRoughness.baseColorTexture.index];
  const { data, info } = await sharp(viewBytes(json.images[source].bufferView))
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const uvs = values(attributes.TEXCOORD_0);
  return [0, 6].map((first) => {
    const [x, y] = [info.width, info.height].map((size, axis) =>
      Math.floor(size * [0.6, 0.2, 0.2].reduce((sum, share, i) => sum + share * uvs[first + 2 * i + axis], 0)),
    );
    return [...data.subarray(3 * (y * info.width + x)).subarray(0, 3)];
  });
}

async function withImage(image: Uint8Array | object) {
  const raw = new Raw();
  raw.texturedPart('Given', image);
  raw.texturedPart('Green', await png([0, 255, 0]));
  return raw;
}

describe('an ordinary file', () => {
  const PATHS = {
    'my wood.png': 'my wood.png',
    'my%20wood.png': 'my wood.png',
    'a%20b.png': 'a%20b.png',
    '100%.png': '100%.png',
    'what?#1.png': 'what?#1.png',
    'maps\\wood.PNG': 'maps/wood.PNG',
    'maps%5Cwood.png': 'maps/wood.png',
    './木/дуб.png': '木/дуб.png',
    '%E6%9C%A8.png': '木.png',
    '../textures/wood.png': '../textures/wood.png',
  };
  for (const [uri, path] of Object.entries(PATHS)) {
    it(`finds the texture and the buffer behind a path like ${uri}`, async () => {
      const raw = await withImage({ uri });
      const asBuffer = (name: string) => name.replace('../', '').replace(/png$/i, 'bin');
      const result = await combineGiven({
        'Mödel 1.GLTF': raw.gltf(asBuffer(uri)),
        [asBuffer(path)]: raw.bin,
        [path]: await png([200, 100, 50]),
      });
      assert.deepEqual(await cornerColours(result), [
        [200, 100, 50],
        [0, 255, 0],
      ]);
    });
  }

  const grey = () => halfAndHalf([90, 90, 90]);
  const IMAGES = {
    'a 16-bit PNG': () => grey().toColourspace('rgb16').png(),
    'a grey PNG': () => grey().toColourspace('b-w').png(),
    'a grey PNG with alpha': () => grey().ensureAlpha().toColourspace('b-w').png(),
    'a 16-bit grey PNG': () => grey().toColourspace('grey16').png(),
    'a palette PNG': () => grey().png({ palette: true, colours: 2 }),
    'an interlaced PNG': () => grey().png({ progressive: true }),
  };
  for (const [kind, make] of Object.entries(IMAGES)) {
    it(`reads ${kind}`, async () => {
      assert.deepEqual(await cornerColours(await combineRaw(await withImage(await make().toBuffer()))), [
        [90, 90, 90],
        [0, 255, 0],
      ]);
    });
  }

  it('corrects a wrong MIME type', async () => {
    const raw = await withImage({
      uri: `data:image/png;base64,${(await grey().jpeg().toBuffer()).toString('base64')}`,
      mimeType: 'image/png',
    });
    const { json } = await combineRaw(raw, { atlas: false });
    assert.deepEqual(
      json.images.map(({ mimeType }) => mimeType),
      ['image/jpeg', 'image/png'],
    );
  });

  const FORMS: Record<string, (raw: Raw) => Uint8Array> = {
    'a byte-order mark': (raw) => Buffer.from(`\ufeff${raw.gltf()}`),
    'Windows line ends': (raw) => Buffer.from(raw.gltf().toString().replaceAll('\n', '\r\n')),
    'GLB bytes under the suffix .gltf': (raw) => raw.glb(),
    'bytes after the last chunk': (raw) => Buffer.concat([raw.glb(), Buffer.from('trailing bytes')]),
    'a JSON chunk padded with zeros': (raw) => {
      Object.assign(raw.json, { z: 0 });
      const bytes = raw.glb();
      bytes.write('}\0\0\0\0\0\0', bytes.indexOf(',"z":0}'), 'latin1');
      return bytes.fill(0, bytes.indexOf('}\0') + 1, 20 + bytes.readUInt32LE(12));
    },
  };
  for (const [form, write] of Object.entries(FORMS)) {
    it(`may have ${form}`, async () =>
      assert.deepEqual(
        (await combineGiven({ 'model.gltf': write(twoParts()) })).positions('Combined'),
        trianglesAt(10, 20),
      ));
  }

  const BREACHES: Record<string, (json) => unknown> = {
    'no default scene': (json) => delete json.scene,
    'no scenes': (json) => delete json.scenes,
    'a root listed twice': (json) => json.scenes[0].nodes.push(0),
    'a child listed twice, and as a root': (json) =>
      json.scenes[0].nodes.unshift(json.nodes.push({ name: 'Root', children: [0, 0] }) - 1),
    'positions without bounds': (json) => json.accessors.forEach((accessor) => delete accessor.min),
    'null for what is absent': (json) =>
      Object.assign(json.nodes[0], { name: null, children: null, skin: null, matrix: null, extensions: null }),
    'a name that is a number': (json) => (json.nodes[0].name = 7),
    'empty lists': (json) => Object.assign(json, { materials: [], extensionsUsed: [], animations: [] }),
    'a byte stride of zero': (json) => (json.bufferViews[0].byteStride = 0),
    'an accessor of no elements': (json) =>
      json.meshes[0].primitives.push({
        attributes: { POSITION: json.accessors.push({ ...json.accessors[0], count: 0 }) - 1 },
      }),
  };
  for (const [breach, change] of Object.entries(BREACHES)) {
    it(`may have ${breach}, and the result is valid`, async () => {
      const raw = twoParts();
      change(raw.json);
      assert.deepEqual((await combineRaw(raw)).positions('Combined'), trianglesAt(10, 20));
    });
  }

  it('gains no materials or normals where it had none', async () => {
    const { json, primitives } = await combineRaw(twoParts());
    assert.deepEqual([json.materials, Object.keys(primitives('Combined')[0].attributes)], [undefined, ['POSITION']]);
  });

  it('may have data at odd offsets', async () => {
    const raw = twoParts();
    raw.bin = Buffer.concat([Buffer.alloc(1), raw.bin, Buffer.alloc(3)]);
    for (const view of raw.json.bufferViews) view.byteOffset++;
    assert.deepEqual((await combineRaw(raw)).positions('Combined'), trianglesAt(10, 20));
  });

  it('may have an empty mesh, whose node stays', async () => {
    const raw = twoParts();
    raw.part('Socket', { primitives: [], translation: [0, 1, 0] });
    const { node, positions } = await combineRaw(raw);
    assert.deepEqual(
      [node('Socket'), positions('Combined')],
      [{ name: 'Socket', translation: [0, 1, 0] }, trianglesAt(10, 20)],
    );
  });

  it('may have nothing to draw', async () => {
    const { json, report } = await combineGiven({ 'model.gltf': '{"asset":{"version":"2.0"}}' });
    assert.deepEqual([json, report.nothingToGain], [{ asset: { version: '2.0' } }, 'It has no meshes to draw.']);
  });

  it('keeps a part of zero scale whole, for the game to scale up', async () => {
    const raw = twoParts();
    raw.part('Flash', { scale: [0, 0, 0] });
    const { node, positions } = await combineRaw(raw);
    assert.deepEqual(
      [node('Flash').scale, positions('Flash'), positions('Combined')],
      [[0, 0, 0], TRIANGLE, trianglesAt(10, 20)],
    );
  });

  it('may have weights that do not sum to one', async () => {
    const raw = new Raw();
    const skin = raw.add('skins', { joints: [raw.node('Bone')] });
    for (const weight of [0.5, 3]) raw.part(`Weight ${weight}`, { skin, primitives: [raw.skinned(0, {}, weight)] });
    const { bytes, values, primitives } = await combineGiven({ 'model.glb': raw.glb() });
    assert.deepEqual(values(primitives('Bone_combined')[0].attributes.WEIGHTS_0), Array(6).fill([1, 0, 0, 0]).flat());
    assert.deepEqual(await validatorErrors(bytes), []);
  });

  it('may have UVs that are NaN, which Draco cannot hold', async () => {
    const raw = twoParts();
    raw.json.meshes[0].primitives[0].attributes.TEXCOORD_0 = raw.accessor('VEC2', [0, 0, NaN, 0, 0, 1]);
    assert.deepEqual(
      (await combineGiven({ 'model.glb': raw.glb() }, { compression: 'draco' })).positions('Combined'),
      trianglesAt(10, 20),
    );
  });

  it('may have values that differ by next to nothing, which Draco cannot quantize', async () => {
    const raw = twoParts();
    raw.json.meshes[0].primitives[0].attributes.TEXCOORD_0 = raw.accessor('VEC2', [0, 0, 1e-43, 0, 0, 0]);
    const { json, report } = await combineRaw(raw, { compression: 'draco' });
    assert.deepEqual([report.drawsAfter, json.extensionsRequired], [1, ['KHR_draco_mesh_compression']]);
  });

  it('may lack an image that no texture uses', async () => {
    const raw = twoParts();
    raw.add('images', { uri: 'leftover.png' });
    const { json, report } = await combineRaw(raw);
    assert.deepEqual(
      [json.images, report.lost],
      [undefined, ['An unused image, since the image "leftover.png" cannot be read: there is no such file.']],
    );
  });
});
