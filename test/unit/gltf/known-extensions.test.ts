import assert from 'node:assert/strict';
import { combineGiven, combineRaw } from '../files/memory';
import { BLUE, GREEN, png, Raw, RED, TRIANGLE, trianglesAt, twoParts } from './raw';

const pointersOf = (json) =>
  json.animations.flatMap(({ channels }) =>
    channels.map(({ target }) => target.extensions.KHR_animation_pointer.pointer),
  );
const VISIBLE = { KHR_node_visibility: { visible: true } };

/** Two parts in a group at x = 5. */
function addGroup(raw: Raw, more = {}) {
  const group = raw.node('Group', { translation: [5, 0, 0], ...more });
  raw.part('C', { translation: [1, 0, 0] }, group);
  raw.part('D', { translation: [2, 0, 0] }, group);
  return group;
}

function assertMergedUnderGroup({ node, names, positions }) {
  assert.deepEqual(names(node('Group').children), ['Group_combined']);
  assert.deepEqual(node('Group').translation, [5, 0, 0]);
  assert.deepEqual(positions('Group_combined'), trianglesAt(1, 2));
  assert.deepEqual(positions('Combined'), trianglesAt(10, 20));
}

describe('KHR_animation_pointer', () => {
  it("follows a node that it moves, and merges that node's parts under it", async () => {
    const raw = twoParts();
    raw.pointer(`/nodes/${addGroup(raw)}/translation`, raw.accessor('VEC3', [5, 0, 0, 6, 0, 0]));
    const result = await combineRaw(raw);
    assertMergedUnderGroup(result);
    assert.deepEqual(pointersOf(result.json), ['/nodes/0/translation']);
    assert.equal(result.json.nodes[0].name, 'Group');
  });

  it('keeps an animated material out of the atlas and apart from its twin', async () => {
    const raw = new Raw();
    const materials = [
      raw.colour('Green', GREEN),
      raw.colour('Blue', BLUE),
      raw.colour('Red', RED),
      raw.colour('Pulse', RED),
    ];
    materials.forEach((material, i) => raw.part(`P${i}`, { primitives: [raw.primitive({ material })] }));
    raw.pointer('/materials/3/pbrMetallicRoughness/baseColorFactor', raw.accessor('VEC4', [...RED, ...BLUE]));
    const { json, primitives, report } = await combineRaw(raw);
    assert.equal(report.drawsAfter, 2);
    assert.deepEqual(pointersOf(json), ['/materials/0/pbrMetallicRoughness/baseColorFactor']);
    assert.deepEqual(json.materials[0], raw.json.materials[3]);
    assert.equal(primitives('P3')[0].material, 0);
  });

  it('keeps an animated material apart from its twin in another file', async () => {
    const files = Object.fromEntries(
      ['a', 'b'].map((name) => {
        const raw = new Raw();
        raw.part(name, { primitives: [raw.primitive({ material: raw.colour('Lamp', RED) })] });
        if (name === 'b')
          raw.pointer('/materials/0/pbrMetallicRoughness/baseColorFactor', raw.accessor('VEC4', [...RED, ...BLUE]));
        return [`${name}.glb`, raw.glb()];
      }),
    );
    const { json, primitives } = await combineGiven(files, {}, Object.keys(files));
    assert.deepEqual(pointersOf(json), ['/materials/1/pbrMetallicRoughness/baseColorFactor']);
    assert.deepEqual([primitives('a')[0].material, primitives('b')[0].material], [0, 1]);
  });

  it('leaves the UVs of a scrolling texture as they are', async () => {
    const raw = new Raw();
    for (const [name, colour] of Object.entries({ A: [255, 0, 0], B: [0, 255, 0], Belt: [0, 0, 255] }))
      raw.texturedPart(name, await png(colour));
    raw.json.materials[2].pbrMetallicRoughness.baseColorTexture.extensions = {
      KHR_texture_transform: { offset: [0.5, 0] },
    };
    const property = 'pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset';
    raw.pointer(`/materials/2/${property}`, raw.accessor('VEC2', [0, 0, 1, 0]));
    const { json, primitives, values } = await combineRaw(raw);
    assert.deepEqual(pointersOf(json), [`/materials/0/${property}`]);
    assert.deepEqual(json.materials[0].pbrMetallicRoughness.baseColorTexture, {
      index: 0,
      extensions: { KHR_texture_transform: { offset: [0.5, 0] } },
    });
    assert.deepEqual(values(primitives('Belt')[0].attributes.TEXCOORD_0), [0, 0, 1, 0, 0, 1]);
  });

  for (const [property, keys] of [
    ['weights', [0, 0, 1, 1]],
    ['weights/1', [0, 1]],
  ] as const) {
    it(`keeps the order of the morph targets behind ${property}`, async () => {
      const raw = twoParts();
      const morphing = () =>
        raw.primitive({
          targets: [{ POSITION: raw.positions(Array(9).fill(0)) }, { POSITION: raw.positions(Array(9).fill(2)) }],
        });
      raw.pointer(
        `/nodes/${raw.part('Face', { primitives: [morphing(), morphing()], weights: [0, 0] })}/${property}`,
        raw.accessor('SCALAR', [...keys]),
      );
      const { json, primitives } = await combineRaw(raw);
      assert.deepEqual(pointersOf(json), [`/nodes/0/${property}`]);
      assert.deepEqual(
        primitives('Face').map(({ targets }) => targets.map(({ POSITION }) => json.accessors[POSITION].max)),
        [
          [
            [0, 0, 0],
            [2, 2, 2],
          ],
        ],
      );
    });
  }

  it('keeps the mesh of a node whose extras it drives', async () => {
    const raw = twoParts();
    raw.pointer(`/nodes/${raw.part('Gauge', { extras: { level: 0 } })}/extras/level`, raw.accessor('SCALAR', [0, 1]));
    const { json, positions } = await combineGiven({ 'model.glb': raw.glb() });
    assert.deepEqual(pointersOf(json), ['/nodes/0/extras/level']);
    assert.deepEqual(positions('Gauge'), TRIANGLE);
  });
});

describe('KHR_node_visibility', () => {
  it('merges what a node hides under that node', async () => {
    const raw = twoParts();
    raw.pointer(
      `/nodes/${addGroup(raw, { extensions: VISIBLE })}/extensions/KHR_node_visibility/visible`,
      raw.accessor('SCALAR', [1, 0], Uint8Array),
    );
    const result = await combineRaw(raw);
    assertMergedUnderGroup(result);
    assert.deepEqual(result.node('Group').extensions, VISIBLE);
    assert.deepEqual(pointersOf(result.json), ['/nodes/0/extensions/KHR_node_visibility/visible']);
  });

  it('keeps hidden skinned meshes below the node that hides them', async () => {
    const raw = new Raw();
    const skin = raw.add('skins', { joints: [raw.node('Bone')] });
    const wear = (name, more = {}, parent?) => raw.part(name, { primitives: [raw.skinned(0)], skin, ...more }, parent);
    wear('Body');
    const coat = wear('Coat', { extensions: { KHR_node_visibility: { visible: false } } });
    wear('Belt', {}, coat);
    wear('Hood', {}, coat);
    const { json, node, names, report } = await combineRaw(raw);
    assert.deepEqual(
      report.nodes.map(({ batches }) => batches),
      [['Body'], ['Coat'], ['Bone_combined'], ['Bone_combined']],
    );
    assert.deepEqual(names(json.scenes[0].nodes), ['Bone', 'Body', 'Coat']);
    assert.deepEqual(names(node('Coat').children), ['Bone_combined']);
  });

  it('keeps a hidden moving part out of a folded skin', async () => {
    const raw = new Raw();
    const parts = [raw.part('Door'), raw.part('Lid'), raw.part('Secret', { extensions: VISIBLE })];
    for (const node of parts) raw.clip({ node, path: 'translation' }, raw.accessor('VEC3', [0, 0, 0, 1, 0, 0]));
    const { report, positions } = await combineRaw(raw, { moving: 'fold' });
    assert.deepEqual(
      report.nodes.map(({ batches }) => batches),
      [['Combined'], ['Combined'], ['Secret']],
    );
    assert.deepEqual(positions('Secret'), TRIANGLE);
  });
});

describe('MSFT_lod', () => {
  function levels() {
    const raw = twoParts();
    const low = raw.add('nodes', { name: 'Far', mesh: raw.add('meshes', { primitives: [raw.primitive()] }) });
    raw.part('Near', { translation: [3, 0, 0], extensions: { MSFT_lod: { ids: [low] } } });
    return raw;
  }

  it('keeps every level of a node', async () => {
    const { node, names, positions } = await combineRaw(levels());
    assert.deepEqual(names(node('Near').extensions.MSFT_lod.ids), ['Far']);
    assert.deepEqual(
      [positions('Near'), positions('Far'), positions('Combined')],
      [TRIANGLE, TRIANGLE, trianglesAt(10, 20)],
    );
  });

  it('shows only the highest level of a file without scenes', async () => {
    const raw = levels();
    delete raw.json.scenes;
    const { json, names } = await combineRaw(raw);
    assert.deepEqual(names(json.scenes[0].nodes), ['Near', 'Combined']);
  });

  it('keeps every level of a material', async () => {
    const raw = new Raw();
    const materials = [
      raw.colour('Green', GREEN),
      raw.colour('Blue', BLUE),
      raw.colour('Fine', RED, { extensions: { MSFT_lod: { ids: [3] } } }),
    ];
    raw.colour('Coarse', RED);
    materials.forEach((material, i) => raw.part(`P${i}`, { primitives: [raw.primitive({ material })] }));
    const { json, primitives } = await combineRaw(raw);
    const fine = json.materials[primitives('P2')[0].material];
    assert.deepEqual([fine.name, json.materials[fine.extensions.MSFT_lod.ids[0]].name], ['Fine', 'Coarse']);
  });
});

describe('KHR_lights_punctual', () => {
  function lit(name: string) {
    const raw = twoParts();
    raw.json.extensions = { KHR_lights_punctual: { lights: [{ name, type: 'point', intensity: 3 }] } };
    raw.part(name, { translation: [0, 4, 0], extensions: { KHR_lights_punctual: { light: 0 } } });
    raw.pointer('/extensions/KHR_lights_punctual/lights/0/intensity', raw.accessor('SCALAR', [3, 0]));
    return raw;
  }

  it('leaves a light in place when its mesh merges', async () => {
    const { json, node, report } = await combineRaw(lit('Lamp'));
    assert.equal(report.drawsAfter, 1);
    assert.deepEqual(node('Lamp'), {
      name: 'Lamp',
      translation: [0, 4, 0],
      extensions: { KHR_lights_punctual: { light: 0 } },
    });
    assert.deepEqual(json.extensions.KHR_lights_punctual.lights, [{ name: 'Lamp', type: 'point', intensity: 3 }]);
  });

  it('renumbers the lights of joined files, in pointers too', async () => {
    const { json, node } = await combineGiven({ 'a.glb': lit('Lamp').glb(), 'b.glb': lit('Torch').glb() }, {}, [
      'a.glb',
      'b.glb',
    ]);
    assert.deepEqual(
      json.extensions.KHR_lights_punctual.lights.map(({ name }) => name),
      ['Lamp', 'Torch'],
    );
    assert.equal(node('Torch').extensions.KHR_lights_punctual.light, 1);
    assert.deepEqual(
      pointersOf(json),
      [0, 1].map((light) => `/extensions/KHR_lights_punctual/lights/${light}/intensity`),
    );
  });

  it('takes the channels that point into it along when it is dropped', async () => {
    const { json, report } = await combineRaw(lit('Lamp'), { dropExtension: ['KHR_lights_punctual'] });
    assert.deepEqual([json.animations, json.extensions, json.extensionsUsed], [undefined, undefined, undefined]);
    assert.deepEqual(report.lost, ['The extension KHR_lights_punctual, as asked.']);
  });
});

describe('EXT_mesh_gpu_instancing', () => {
  it('keeps the instances, merges their primitives, and does not instance their children', async () => {
    const raw = twoParts();
    const attributes = { TRANSLATION: raw.accessor('VEC3', [0, 0, 1, 0, 0, 2]), _ID: raw.accessor('SCALAR', [7, 8]) };
    const trees = raw.part('Trees', {
      primitives: [raw.primitive(), raw.primitive()],
      translation: [3, 0, 0],
      extensions: { EXT_mesh_gpu_instancing: { attributes } },
    });
    raw.part('Sign', {}, trees);
    const { node, values, positions, report } = await combineRaw(raw);
    const kept = node('Trees').extensions.EXT_mesh_gpu_instancing.attributes;
    assert.deepEqual(
      [values(kept.TRANSLATION), values(kept._ID), node('Trees').translation],
      [
        [0, 0, 1, 0, 0, 2],
        [7, 8],
        [3, 0, 0],
      ],
    );
    assert.deepEqual(
      [positions('Trees'), positions('Combined'), report.drawsAfter],
      [trianglesAt(0, 0), trianglesAt(10, 20, 3), 2],
    );
  });
});

for (const xmp of ['KHR_xmp_json_ld', 'KHR_xmp']) {
  describe(xmp, () => {
    const packet = (index: number) => ({ [xmp]: { packet: index } });

    it('keeps each packet on what it describes', async () => {
      const raw = twoParts();
      raw.json.extensions = {
        [xmp]: { packets: ['asset', 'group', 'mesh', 'material', 'image'].map((title) => ({ 'dc:title': title })) },
      };
      raw.json.asset.extensions = packet(0);
      addGroup(raw, { extensions: packet(1) });
      raw.json.meshes[raw.json.nodes[raw.part('Statue')].mesh].extensions = packet(2);
      raw.part('Gold', {
        primitives: [raw.primitive({ material: raw.colour('Gold', RED, { extensions: packet(3) }) })],
      });
      raw.texturedPart('Painting', await png());
      raw.json.images[0].extensions = packet(4);
      const result = await combineRaw(raw);
      const { json, node, primitives, viewBytes } = result;
      assertMergedUnderGroup(result);
      assert.deepEqual(json.extensions, raw.json.extensions);
      const described = [
        json.asset,
        node('Group'),
        json.meshes[node('Statue').mesh],
        json.materials[primitives('Gold')[0].material],
        json.images[0],
      ];
      assert.deepEqual(
        described.map(({ extensions }) => extensions),
        [0, 1, 2, 3, 4].map(packet),
      );
      assert.deepEqual(viewBytes(json.images[0].bufferView), await png());
    });
  });
}

describe('the report', () => {
  it('maps each drawn node to its batches, and lists what did not survive', async () => {
    const raw = twoParts();
    raw.part('Mixed', { primitives: [raw.primitive(), raw.primitive({ mode: 0 })] });
    raw.part('Sliver', { primitives: [raw.primitive({ indices: raw.accessor('SCALAR', [0, 1], Uint16Array) })] });
    const { report } = await combineRaw(raw);
    assert.deepEqual(
      report.nodes.map(({ node, batches }) => ({ node, batches })),
      [
        { node: 'A', batches: ['Combined'] },
        { node: 'B', batches: ['Combined'] },
        { node: 'Mixed', batches: ['Combined', 'Mixed'] },
        { node: 'Sliver', batches: [] },
      ],
    );
    assert.deepEqual(report.lost, ['1 primitive that drew nothing.']);
  });
});
