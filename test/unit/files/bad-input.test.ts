import { png, Raw, TRIANGLE, twoParts } from '../gltf/raw';
import { assertRefused, combineGiven } from './memory';

const LFS_POINTER = 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n';
const LFS_CAUSE = 'it is a Git LFS pointer, not the file itself; run "git lfs pull"';
const refuses = (files: Record<string, Uint8Array | string>, cause: string, options = {}) =>
  assertRefused(combineGiven(files, options), `${Object.keys(files)[0]}: ${cause}.`);

describe('bad input', () => {
  const glb = twoParts().glb();
  const FILES: [string, Uint8Array | string][] = [
    ['the file is empty', ''],
    ['the file is truncated', glb.subarray(0, 15)],
    [`the file is truncated: it has ${glb.length - 9} of ${glb.length} bytes`, glb.subarray(0, -9)],
    [LFS_CAUSE, LFS_POINTER],
    ['it is glTF 1.0, and only glTF 2.0 is supported', Buffer.from(glb).fill(1, 4, 5)],
    ['it is glTF 1.0, and only glTF 2.0 is supported', '{"asset":{"version":"1.0"},"meshes":{}}'],
    ['it needs glTF 2.1, and only glTF 2.0 is supported', '{"asset":{"version":"2.1","minVersion":"2.1"}}'],
    ['it is an FBX file, not glTF; export it as glTF 2.0', 'Kaydara FBX Binary  \0'],
    ['it is a web page, probably from a failed download', '<!DOCTYPE html>'],
    ['it is saved as UTF-16, and glTF must be UTF-8', Buffer.from('\ufeff{}', 'utf16le')],
    ['it is not a glTF file', '{"name":"a package"}'],
    [
      'its JSON is nested deeper than the limit of 256 levels',
      `{"asset":{},"extras":${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
    ],
  ];
  for (const [cause, bytes] of FILES) it(`is refused where ${cause}`, () => refuses({ 'model.glb': bytes }, cause));

  it('is refused where its JSON is cut short', () =>
    assertRefused(
      combineGiven({ 'model.gltf': twoParts().gltf().subarray(0, 200) }),
      /^model\.gltf: its JSON is broken or truncated \(.+\)\.$/,
    ));

  const CHANGES: Record<string, (json) => unknown> = {
    'the index 9 in nodes/mesh is out of range: there are 2 meshes': (json) => (json.nodes[0].mesh = 9),
    'the node hierarchy has a cycle, at or above node 0': (json) =>
      json.nodes.forEach((node, index) => (node.children = [1 - index])),
    'node 0 has two parents, or is part of a cycle': (json) => json.nodes.push({ children: [0] }, { children: [0] }),
    '/nodes/1/translation is not a list of 3 numbers': (json) => (json.nodes[1].translation = [0, null, 0]),
    'its transforms move vertices beyond the range of 32-bit numbers': (json) => (json.nodes[1].scale = [1e39, 1, 1]),
    '/meshes/0/primitives is not a list': (json) => (json.meshes[0].primitives = {}),
    'accessor 0 reaches past the end of its buffer view': (json) => (json.accessors[0].count = 1e9),
    'mesh 0 has indices that are not unsigned whole numbers': (json) => (json.accessors[1].componentType = 5122),
    '"constructor" is not a valid name for an attribute': (json) =>
      (json.meshes[0].primitives[0].attributes.constructor = 0),
  };
  for (const [cause, change] of Object.entries(CHANGES)) {
    it(`is refused where ${cause}`, () => {
      const raw = twoParts();
      change(raw.json);
      return refuses({ 'model.glb': raw.glb() }, cause);
    });
  }

  const spoiled = (raw: Raw, value: number) => raw.accessor('VEC3', TRIANGLE.with(4, value));
  const GEOMETRY: Record<string, (raw: Raw) => object> = {
    'the index 3, out of range for its 3 vertices': (raw) => ({
      indices: raw.accessor('SCALAR', [0, 1, 3], Uint16Array),
    }),
    'positions that are NaN or infinite': (raw) => ({ attributes: { POSITION: spoiled(raw, NaN) } }),
    'a morph target with positions that are NaN or infinite': (raw) => ({
      targets: [{ POSITION: spoiled(raw, Infinity) }],
    }),
  };
  for (const [cause, spoil] of Object.entries(GEOMETRY)) {
    for (const place of ['merged', 'kept', 'outside the scene']) {
      it(`is refused where a mesh that is ${place} has ${cause}`, () => {
        const raw = twoParts();
        raw.part('Bad', { primitives: [raw.primitive(spoil(raw))] });
        if (place === 'outside the scene') raw.json.scenes[0].nodes.pop();
        return refuses({ 'model.glb': raw.glb() }, `"Bad" has ${cause}`, { keep: place === 'kept' ? ['Bad'] : [] });
      });
    }
  }

  it('is refused where a mesh that only passes through names a joint that its skin lacks', () => {
    const raw = new Raw();
    raw.part('Bad', { skin: raw.add('skins', { joints: [raw.node('Bone')] }), primitives: [raw.skinned(4)] });
    return refuses({ 'model.glb': raw.glb() }, '"Bad" uses the joint index 4, out of range for its 1 joints');
  });

  it('is refused where a buffer is missing, short or a Git LFS pointer', async () => {
    const model = { 'model.gltf': twoParts().gltf('model.bin') };
    await refuses(model, 'the buffer "model.bin" cannot be read: there is no such file');
    await refuses(
      { ...model, 'model.bin': new Uint8Array(40) },
      'the data is truncated: buffer view 1 needs 42 bytes, and buffer 0 has 40',
    );
    await refuses({ ...model, 'model.bin': LFS_POINTER }, `the buffer "model.bin" cannot be read: ${LFS_CAUSE}`);
  });

  it('is refused where a texture is missing, damaged or a Git LFS pointer', async () => {
    const raw = new Raw();
    raw.texturedPart('Wood', { uri: 'wood.png' });
    raw.texturedPart('Moss', await png([0, 255, 0]));
    const model = { 'model.gltf': raw.gltf() };
    await refuses(model, 'the image "wood.png" cannot be read: there is no such file');
    await refuses({ ...model, 'wood.png': LFS_POINTER }, `the image "wood.png" cannot be read: ${LFS_CAUSE}`);
    await assertRefused(
      combineGiven({ ...model, 'wood.png': (await png()).subarray(0, 60) }),
      /^model\.gltf: the image "wood" is damaged \(.+\)\.$/,
    );
  });
});
