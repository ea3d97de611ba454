import assert from 'node:assert/strict';
import { KHRLightsPunctual, KHRMaterialsTransmission, KHRMaterialsVolume } from '@gltf-transform/extensions';
import { Fixture, times } from './support/fixture';
import { combineFaithfully, combineParts, playing } from './support/run';

describe('merging static meshes', () => {
  it('bakes rotation, uneven scale, shear and mirroring into positions, normals and tangents', async () => {
    const f = new Fixture();
    const material = f.paint().setNormalTexture(await f.normalMap(16));
    const stretched = f.node('Stretched', null, { scale: [3, 0.5, 1.2], ...f.randomPlace() });
    for (const scale of [
      [1, 1, 1],
      [2, 0.4, 1],
      [-1, 1, 1],
      [-2, -1, 0.5],
      [-1, -1, -1],
    ]) {
      for (const parent of [f.scene, stretched])
        f.node('Part', f.patch(material, { tangents: true, colours: 3 }), { parent, scale, ...f.randomPlace() });
    }
    assert.equal((await combineFaithfully(f)).draws, 1);
  });

  it('merges strips, fans and unindexed triangles', async () => {
    const f = new Fixture();
    const material = f.paint();
    for (const mode of [4, 5, 6]) {
      const POSITION = times(6, () => f.random.vector(3, -1, 1));
      f.node('Part', f.primitive({ POSITION }, null, material).setMode(mode), {
        scale: [1, -1, 1],
        ...f.randomPlace(),
      });
    }
    assert.equal((await combineFaithfully(f)).draws, 1);
  });

  it('writes lines, strips and loops as one list of segments, apart from triangles', async () => {
    const f = new Fixture();
    const material = f.paint();
    f.node('Surface', f.patch(material));
    f.node('More', f.patch(material));
    [1, 2, 3].forEach((mode, y) =>
      f.node(
        'Line',
        f
          .primitive(
            {
              POSITION: [
                [0, 0, 0],
                [1, 0, 0],
                [2, 0, 0],
              ].slice(0, mode === 1 ? 2 : 3),
            },
            null,
            material,
          )
          .setMode(mode),
        { translation: [0, y, 0] },
      ),
    );
    const { doc, draws } = await combineFaithfully(f);
    const lines = doc
      .getRoot()
      .listMeshes()
      .flatMap((mesh) => mesh.listPrimitives())
      .find((primitive) => primitive.getMode() === 1);
    const points = [...lines.getIndices().getArray()].map((vertex) =>
      lines.getAttribute('POSITION').getElement(vertex, []).slice(0, 2).join(''),
    );
    assert.deepEqual(points, ['00', '10', '01', '11', '11', '21', '21', '01', '02', '12', '12', '22']);
    assert.equal(draws, 2);
  });

  it('fills in missing colours, UVs, normals and tangents with values that keep the look', async () => {
    const f = new Fixture();
    const [plain, bumpy] = [f.paint(), f.paint().setNormalTexture(await f.normalMap(16))];
    for (const traits of [{ colours: 3 }, { colours: 4 }, { uv: null }, { normals: false }])
      f.node('Plain', f.patch(plain, traits), f.randomPlace());
    f.node('Bumpy', f.patch(bumpy, { tangents: true }), f.randomPlace());
    assert.equal((await combineFaithfully(f)).draws, 1);
  });

  it('keeps parts with custom attributes apart from those without, and carries the values', async () => {
    const f = new Fixture();
    const material = f.paint();
    for (const heat of [1, 2, null, null, null])
      f.node('Part', f.patch(material, { _HEAT: heat && times(4, () => heat) }));
    const { doc, reasons } = await combineFaithfully(f);
    const heat = doc
      .getRoot()
      .listMeshes()
      .map((mesh) => mesh.listPrimitives()[0].getAttribute('_HEAT'))
      .find(Boolean);
    assert.deepEqual([...heat.getArray()], [1, 1, 1, 1, 2, 2, 2, 2]);
    assert.deepEqual(reasons, ['attributes']);
  });

  it('takes only the vertices that each part uses from a shared vertex buffer', async () => {
    const f = new Fixture();
    const positions = f.accessor(times(30, () => f.random.vector(3, -1, 1)));
    f.node(
      'Whole',
      f.mesh(...times(10, (i) => f.primitive({ POSITION: positions }, [3 * i, 3 * i + 1, 3 * i + 2], f.paint()))),
    );
    assert.equal((await combineFaithfully(f)).plan.batches[0].vertices, 30);
  });

  it('uses 32-bit indices from 65,536 vertices on, since 65535 is not a legal 16-bit index', async () => {
    for (const [extra, componentType] of [
      [3, 5123],
      [4, 5125],
    ]) {
      const f = new Fixture();
      for (const count of [65532, extra])
        f.node('Dots', f.primitive({ POSITION: times(count, (i) => [i, 0, count]) }).setMode(0));
      const { json } = await combineParts([{ fixture: f, name: 'dots.glb' }]);
      assert.equal(json.accessors[json.meshes[0].primitives[0].indices].componentType, componentType);
    }
  });

  it('gives double-sided parts back faces, so that they join single-sided ones', async () => {
    const f = new Fixture();
    const normals = await f.normalMap(16);
    for (const doubleSided of [true, false])
      f.node('Part', f.patch(f.paint().setDoubleSided(doubleSided).setNormalTexture(normals), { tangents: true }), {
        scale: [-1, 2, 1],
        ...f.randomPlace(),
      });
    const { draws, json } = await combineFaithfully(f);
    assert.deepEqual([draws, json.materials[0].doubleSided], [1, undefined]);
  });

  it('does not bake a scale into a material that has a thickness', async () => {
    const f = new Fixture();
    const glass = f
      .paint('Glass', [1, 1, 1, 1])
      .setExtension(
        'KHR_materials_transmission',
        f.doc.createExtension(KHRMaterialsTransmission).createTransmission().setTransmissionFactor(1),
      )
      .setExtension(
        'KHR_materials_volume',
        f.doc.createExtension(KHRMaterialsVolume).createVolume().setThicknessFactor(0.5),
      );
    for (const size of [1, 1, 3])
      f.node(`Pane ${size}`, f.patch(glass), { ...f.randomPlace(), scale: [size, size, size] });
    const { reasons, node } = await combineFaithfully(f);
    assert.deepEqual(reasons, ['volume']);
    assert.deepEqual(node('Pane 3').getScale(), [3, 3, 3]);
  });
});

describe('what stays in the hierarchy', () => {
  it("keeps the root's name and pivot, and cameras, lights, sockets and extras in place", async () => {
    const f = new Fixture();
    const root = f.node('Ship', null, { translation: [5, 0, 0], scale: [2, 1, 3], rotation: f.random.unit(4) });
    const deck = f.node('Deck', f.patch(f.paint()), { parent: root, ...f.randomPlace() });
    const place = () => ({ parent: deck, ...f.randomPlace() });
    f.node('Socket', null, place());
    f.node('Eye', null, place()).setCamera(f.doc.createCamera());
    f.node('Lamp', f.patch(f.paint()), place()).setExtension(
      'KHR_lights_punctual',
      f.doc.createExtension(KHRLightsPunctual).createLight().setType('point'),
    );
    f.node('Chest', f.patch(f.paint()), place()).setExtras({ gold: 7 });
    f.node('Plank', f.patch(f.paint()), { parent: f.node('Planks', null, place()) });
    const { source, node, draws, doc } = await combineFaithfully(f);
    for (const name of ['Ship', 'Socket', 'Eye', 'Lamp', 'Chest']) {
      assert.deepEqual(
        node(name).getWorldMatrix(),
        source
          .getRoot()
          .listNodes()
          .find((other) => other.getName() === name)
          .getWorldMatrix(),
      );
    }
    assert.deepEqual(
      [draws, node('Chest').getExtras(), node('Plank'), node('Planks')],
      [1, { gold: 7 }, undefined, undefined],
    );
    assert.ok(node('Eye').getCamera() && node('Lamp').getExtension('KHR_lights_punctual'));
    assert.deepEqual(doc.getRoot().getDefaultScene().listChildren(), [node('Ship')]);
    assert.equal(node('Ship_combined').getParentNode(), node('Ship'));
  });

  it('leaves other scenes whole, with the meshes that they share', async () => {
    const f = new Fixture();
    const mesh = f.mesh(f.patch(await f.textured('Shared')));
    f.node('A', mesh);
    f.node('B', f.patch(f.paint()));
    f.node('Elsewhere', mesh, { parent: f.doc.createScene('Menu') });
    const { node, draws } = await combineFaithfully(f);
    const [primitive] = node('Elsewhere').getMesh().listPrimitives();
    assert.deepEqual([draws, primitive.getMaterial().getName()], [1, 'Shared']);
    assert.deepEqual(
      primitive.getAttribute('TEXCOORD_0').getArray(),
      mesh.listPrimitives()[0].getAttribute('TEXCOORD_0').getArray(),
    );
  });

  it('merges parts under the node that moves them, and treats a track that holds the rest pose as still', async () => {
    const f = new Fixture();
    const door = f.node('Door', f.patch(f.paint()), f.randomPlace());
    f.node('Handle', f.patch(f.paint()), { parent: door, ...f.randomPlace() });
    f.node('Wall', f.patch(f.paint()), f.randomPlace());
    const floor = f.node('Floor', f.patch(f.paint()), { translation: [0, -2, 0] });
    f.spin('Open', door);
    f.animate(
      'Open',
      floor,
      'translation',
      [0, 2],
      [
        [0, -2, 0],
        [0, -2, 0],
      ],
    );
    const { reasons, node, plan } = await combineFaithfully(f, {}, { poses: playing('Open') });
    assert.deepEqual([reasons, plan.drawsAfter], [['moving'], 2]);
    assert.equal(node('Door_combined').getParentNode(), node('Door'));
  });

  it('leaves apart the meshes that engines read by name', async () => {
    const f = new Fixture();
    const names = [
      'Wall-col',
      'Floor-colonly',
      'Level-navmesh',
      'Rock_LOD0',
      'Rock_LOD1',
      'UCX_Crate_01',
      'Helper-noimp.001',
      'Crate-convcol_001',
      'Gate$rigid_north',
      'Front_wheel',
    ];
    for (const name of [...names, 'Column', 'Melody_2', 'Cartwheel']) f.node(name, f.patch(f.paint()));
    const { node, draws } = await combineFaithfully(f);
    assert.deepEqual(
      names.filter((name) => !node(name)?.getMesh()),
      [],
    );
    assert.equal(draws, names.length + 1);
  });

  it('obeys keep, only and keep-material', async () => {
    const f = new Fixture();
    const [house, garden] = [f.node('House'), f.node('Garden')];
    const team = f.paint('Team colour');
    for (const name of ['Roof', 'Wall', 'Door [1]', 'Flag a/b'])
      f.node(name, f.patch(name.startsWith('Flag') ? team : f.paint()), { parent: house });
    for (const name of ['Bush', 'Tree']) f.node(name, f.patch(f.paint()), { parent: garden });
    const kept = await combineFaithfully(f, { keep: ['Door [1]', 'Gar*'], keepMaterial: ['Team*'] });
    assert.deepEqual(kept.reasons, ['kept', 'kept', 'kept', 'kept-material']);
    assert.deepEqual(
      kept.node('Flag a/b').getMesh().listPrimitives()[0].getMaterial().getBaseColorFactor(),
      team.getBaseColorFactor(),
    );
    const only = await combineFaithfully(f, { only: ['House'], keep: ['Flag*'] });
    assert.deepEqual(only.reasons, ['kept', 'not-selected', 'not-selected']);
    assert.equal(only.node('House_combined').getParentNode(), only.node('House'));
  });

  it('keeps meshes and materials with different extras apart, and carries equal extras', async () => {
    const f = new Fixture();
    for (const sound of ['wood', 'wood', 'stone']) f.node('Step', f.patch(f.paint().setExtras({ sound })));
    const { doc, draws } = await combineFaithfully(f);
    assert.deepEqual(
      [
        draws,
        doc
          .getRoot()
          .listMaterials()
          .map((material) => material.getExtras().sound)
          .sort(),
      ],
      [2, ['stone', 'wood']],
    );
  });
});

describe('large and repeated geometry', () => {
  const forest = (count, cells) => {
    const f = new Fixture();
    const tree = f.mesh(f.sheet(f.paint(), cells), f.patch(f.paint()));
    for (let i = 0; i < count; i++) f.node(`Tree ${i}`, tree, { ...f.randomPlace(), scale: [i % 5 ? 1 : -1, 1.5, 1] });
    return f;
  };

  it('copies a repeated mesh while that fits the budget', async () => {
    assert.equal((await combineFaithfully(forest(20, 2))).draws, 1);
  });

  it('leaves it shared past the budget, merged within itself, or instances it however few its uses', async () => {
    const combine = (uses, options) =>
      combineParts([{ fixture: forest(uses, 10), name: 'forest.glb' }], { geometryBudget: '30KiB', ...options });
    const { plan, json, reasons } = await combine(60);
    assert.deepEqual([plan.drawsBefore, plan.drawsAfter, json.meshes.length, reasons[0]], [120, 57, 2, 'repeated']);
    const few = await combine(3, { repeats: 'instance', geometryBudget: '1x' });
    assert.ok(few.json.extensionsRequired.includes('EXT_mesh_gpu_instancing'));
    assert.equal((await combine(60, { repeats: 'copy' })).draws, 1);
  });

  it('instances mirrored uses under a mirrored node, so that they face the right way', async () => {
    const { draws, json } = await combineFaithfully(forest(20, 2), { repeats: 'instance' });
    assert.deepEqual([draws, json.meshes.length, json.extensionsRequired], [2, 1, ['EXT_mesh_gpu_instancing']]);
  });

  it('splits a batch by place at the vertex limit', async () => {
    const f = new Fixture();
    const material = f.paint();
    for (const x of f.random.shuffle(times(12, (i) => 10 * i)))
      f.node('Block', f.patch(material), { translation: [x, 0, 0] });
    const { json } = await combineFaithfully(f, { maxVertices: 16 });
    const spans = json.meshes
      .map(({ primitives }) => json.accessors[primitives[0].attributes.POSITION])
      .map(({ min, max }) => [min[0], max[0]].map((x) => Math.abs(Math.round(x / 10))));
    assert.deepEqual(
      spans.sort((a, b) => a[0] - b[0]),
      [
        [0, 3],
        [4, 7],
        [8, 11],
      ],
    );
  });
});

describe('see-through surfaces', () => {
  const blended = (f, colour) => f.paint('Glass', colour).setAlphaMode('BLEND');

  it('stay apart where their order shows', async () => {
    const f = new Fixture();
    for (const colour of [
      [1, 0, 0, 0.6],
      [0, 0, 1, 0.6],
    ])
      f.node('Pane', f.patch(blended(f, colour)), f.randomPlace());
    assert.deepEqual((await combineFaithfully(f)).reasons, ['order']);
  });

  it('merge where they are too faint or too alike for it to show', async () => {
    for (const colours of [
      [
        [1, 0, 0, 0.1],
        [0, 0, 1, 0.2],
      ],
      [
        [1, 1, 1, 0.4],
        [1, 1, 1, 0.4],
      ],
    ]) {
      const f = new Fixture();
      for (const colour of colours) f.node('Pane', f.patch(blended(f, colour)), f.randomPlace());
      assert.equal((await combineFaithfully(f, { target: 'web' })).draws, 1);
    }
  });

  it('merge where they lie side by side in one plane, but not where they overlap there', async () => {
    for (const [spacing, draws] of [
      [2, 1],
      [0.5, 2],
    ]) {
      const f = new Fixture();
      const POSITION = [
        [0, 0, 0],
        [1, 0, 0],
        [0, 1, 0],
      ];
      for (const i of [0, 1])
        f.node('Decal', f.primitive({ POSITION }, null, blended(f, [i, 0, 0, 0.9])), {
          translation: [i * spacing, 0, 0],
        });
      assert.equal((await combineParts([{ fixture: f, name: 'decals.glb' }])).draws, draws);
    }
  });
});
