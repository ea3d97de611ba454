import assert from 'node:assert/strict';
import { EXTMeshFeatures, EXTMeshGPUInstancing } from '@gltf-transform/extensions';
import { Ray, Vector3 } from 'three';
import { Fixture, times } from './support/fixture';
import { facesOf } from './support/pose';
import { combineFaithfully, combineParts } from './support/run';

const drawnNodes = ({ doc }) =>
  doc
    .getRoot()
    .listNodes()
    .filter((node) => node.getMesh());
const materialsOf = (nodes) =>
  new Set(
    nodes.flatMap((node) =>
      node
        .getMesh()
        .listPrimitives()
        .map((own) => own.getMaterial()),
    ),
  );
const gridPlace = (i, side, step) => ({ translation: [step * (i % side) + 2, 0, step * Math.floor(i / side) + 2] });

async function rooms() {
  const f = new Fixture();
  const door = f.mesh(f.patch((await f.textured('Wood')).setDoubleSided(true)));
  for (const room of [0, 1, 2]) {
    const parent = f.node(`Room_${room}`, null, { translation: [10 * room, 0, 0] });
    for (const material of [await f.textured(`Stone ${room}`), f.paint()])
      f.node('Wall', f.patch(material), { parent, ...f.randomPlace() });
    f.node(`Door_${room}`, door, { parent, ...f.randomPlace() });
    f.node(`Trigger_${room}`, f.patch(null), { parent });
  }
  return f;
}

describe('a level', () => {
  it('merges room by room, and its kept doors share one mesh and the one material', async () => {
    const result = await combineFaithfully(await rooms(), { group: ['Room_*'], keep: ['Door_*', 'Trigger_*'] });
    const named = (start) => drawnNodes(result).filter((node) => node.getName().startsWith(start));
    assert.deepEqual(
      named('Room').map((node) => [node.getName(), node.getParentNode().getName()]),
      times(3, (room) => [`Room_${room}_combined`, `Room_${room}`]),
    );
    assert.equal(materialsOf([...named('Room'), ...named('Door')]).size, 1);
    assert.deepEqual(
      [new Set(named('Door').map((node) => node.getMesh())).size, [...materialsOf(named('Trigger'))]],
      [1, [null]],
    );
    const pivots = (doc) =>
      doc
        .getRoot()
        .listNodes()
        .filter((node) => /Door/.test(node.getName()))
        .map((node) => node.getWorldMatrix());
    assert.deepEqual(pivots(result.doc), pivots(result.source));
  });

  it("merges under Godot's hints for triangles, and under no others", async () => {
    const f = new Fixture();
    const names = [
      'A-col',
      'B.001-col',
      'C$col_north',
      'D-colonly',
      'E-colonly_001',
      'F-convcol',
      'G-convcol',
      'Plain',
      'Bare',
    ];
    for (const name of names) f.node(name, f.patch(f.paint()), f.randomPlace());
    f.node('Ice-col', f.patch(f.paint())).setExtras({ friction: 0 });
    const result = await combineFaithfully(f);
    const triangles = drawnNodes(result).map((node) => [
      node.getName().replace(/(?<=Combined)_\d/, ''),
      node.getMesh().listPrimitives()[0].getIndices().getCount() / 3,
    ]);
    assert.deepEqual(Object.fromEntries(triangles), {
      'Combined-col': 6,
      'D-colonly': 2,
      'E-colonly_001': 2,
      Combined: 4,
      'F-convcol': 2,
      'G-convcol': 2,
      'Ice-col': 2,
    });
  });

  it('is split into cubes, in which wide meshes are cut and instances divided', async () => {
    const f = new Fixture();
    f.node('Ground', f.sheet(f.paint(), 8), {
      translation: [0, 1, 0],
      rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2],
      scale: [24, 24, 1],
    });
    times(9, (i) => f.node(`Rock ${i}`, f.patch(f.paint()), gridPlace(i, 3, 8)));
    const places = times(9, (i) => gridPlace(i, 3, 8).translation);
    const attributes = {
      TRANSLATION: places,
      ROTATION: places.map(() => [0, 0, 0, 1]),
      SCALE: places.map(() => [1, 1, 1]),
    };
    const instances = f.doc.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
    for (const [name, rows] of Object.entries(attributes)) instances.setAttribute(name, f.accessor(rows));
    f.node('Trees', f.patch(f.paint())).setExtension('EXT_mesh_gpu_instancing', instances);

    const result = await combineFaithfully(f, { cells: 8 });
    assert.deepEqual([result.draws, materialsOf(drawnNodes(result)).size, result.plan.trianglesAfter], [18, 1, 164]);
    for (const node of drawnNodes(result)) {
      const positions = node.getMesh().listPrimitives()[0].getAttribute('POSITION');
      assert.ok(positions.getMax([])[0] - positions.getMin([])[0] < 10, node.getName());
    }
  });

  it('is offered cells, which leave in view what the offer says', async () => {
    const f = new Fixture();
    const tile = f.mesh(f.sheet(f.paint(), 32));
    times(64, (i) => f.node(`Tile ${i}`, tile, gridPlace(i, 8, 6)));
    const combine = (options) => combineParts([{ name: 'level.glb', fixture: f }], options);
    const [offer] = (await combine()).plan.offers;
    const { plan } = await combine(offer.options);
    assert.deepEqual(
      [offer.flags, plan.drawsAfter, plan.inView],
      ['--cells auto', offer.drawsAfter, offer.inView.after],
    );
    assert.deepEqual(offer.inView.before.triangles, 64 * 2048);
    assert.ok(plan.inView.triangles < 32 * 2048 && plan.drawsAfter < 32, JSON.stringify(plan.inView));
  });

  it('is offered cells among many kept props, unless those are most of what is drawn', async () => {
    const offersWith = async (props) => {
      const f = new Fixture();
      const [tile, prop] = [f.mesh(f.sheet(f.paint(), 32)), f.mesh(f.patch(f.paint()))];
      times(64, (i) => f.node(`Tile ${i}`, tile, gridPlace(i, 8, 6)));
      times(props, (i) => f.node(`Prop ${i}`, prop, gridPlace(i % 64, 8, 6)));
      const { plan } = await combineParts([{ name: 'level.glb', fixture: f }], { keep: ['Prop*'] });
      return plan.offers.map(({ flags }) => flags);
    };
    assert.deepEqual([await offersWith(16), await offersWith(400)], [['--cells auto'], []]);
  });
});

describe('picking on a merged model', () => {
  /** The face that a ray meets first, from just in front of a source face. */
  function pickAt(faces, { triangle, facing }) {
    const middle = triangle.getMidpoint(new Vector3());
    const ray = new Ray(middle.clone().addScaledVector(facing, 0.02), facing.clone().negate());
    const distanceTo = ({ triangle: { a, b, c } }) =>
      ray.intersectTriangle(a, b, c, false, new Vector3())?.distanceTo(ray.origin) ?? Infinity;
    return faces.reduce((nearest, face) => (distanceTo(face) < distanceTo(nearest) ? face : nearest));
  }

  function shelf() {
    const f = new Fixture();
    times(12, (i) =>
      f.node(`Böök ${i}`, f.mesh(f.patch(f.paint().setDoubleSided(i === 3)), f.patch(f.paint())), gridPlace(i, 4, 5)),
    );
    return f;
  }

  for (const options of [
    {},
    { maxVertices: 30 },
    { compression: 'draco' },
    { compression: 'meshopt', quantize: true },
  ]) {
    it(`gives the source's node by part ID, and by range but under Draco: ${JSON.stringify(options)}`, async () => {
      const { doc, source, nodes } = await combineParts([{ name: 'shelf.glb', fixture: shelf() }], {
        partIds: true,
        ...options,
      });
      const faces = facesOf(doc);
      for (const face of facesOf(source)) {
        const hit = pickAt(faces, face);
        const [ids] = hit.primitive.getExtension('EXT_mesh_features').listFeatureIDs();
        const id = hit.primitive.getAttribute(`_FEATURE_ID_${ids.getAttribute()}`).getScalar(hit.corners[0].vertex);
        const names = ids.getPropertyTable().getProperty('name');
        const offsets = new Uint32Array(Uint8Array.from(names.getStringOffsets()).buffer);
        assert.equal(
          new TextDecoder().decode(names.getValues().subarray(offsets[id], offsets[id + 1])),
          face.node.getName(),
        );

        const triangle = faces.filter(({ node }) => node === hit.node).indexOf(hit);
        const holds = ({ batch, first, count }) =>
          batch === hit.node.getName() && triangle >= first && triangle < first + count;
        assert.equal(
          nodes.find(({ ranges }) => ranges?.some(holds))?.node,
          options.compression === 'draco' ? undefined : face.node.getName(),
        );
      }
    });
  }

  it('keeps the feature IDs that the source has', async () => {
    const f = new Fixture();
    const features = f.doc.createExtension(EXTMeshFeatures);
    for (const id of [7, 300, 7]) {
      const primitive = f.patch(f.paint(), { _FEATURE_ID_0: f.accessor(times(4, () => id)) });
      primitive.setExtension(
        'EXT_mesh_features',
        features.createFeatures().addFeatureID(features.createFeatureID().setFeatureCount(1).setAttribute(0)),
      );
      f.node('House', primitive, f.randomPlace());
    }
    const { doc, source, json } = await combineFaithfully(f, { partIds: true });
    const idOf = ({ primitive, corners }) => primitive.getAttribute('_FEATURE_ID_0').getScalar(corners[0].vertex);
    assert.deepEqual(
      facesOf(source).map((face) => idOf(pickAt(facesOf(doc), face))),
      [7, 7, 300, 300, 7, 7],
    );
    const { featureIds } = json.meshes[0].primitives[0].extensions.EXT_mesh_features;
    assert.deepEqual(
      featureIds.map(({ attribute, featureCount }) => [attribute, featureCount]),
      [
        [0, 2],
        [1, 3],
      ],
    );
  });
});
