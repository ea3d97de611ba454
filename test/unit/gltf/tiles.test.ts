import assert from 'node:assert/strict';
import { combineGiven } from '../files/memory';
import { Raw, TRIANGLE } from './raw';

function tile(center, height) {
  const raw = new Raw();
  const featureIds = [{ featureCount: 1, attribute: 0, propertyTable: 0 }];
  for (const name of ['North', 'South']) {
    const attributes = { _FEATURE_ID_0: raw.accessor('SCALAR', [0, 0, 0]) };
    raw.part(name, { primitives: [raw.primitive({ attributes, extensions: { EXT_mesh_features: { featureIds } } })] });
  }
  const values = raw.view(new Uint8Array(Float64Array.of(height).buffer));
  const schema = {
    id: `tile${height}`,
    classes: { house: { properties: { height: { type: 'SCALAR', componentType: 'FLOAT64' } } } },
  };
  const propertyTables = [{ class: 'house', count: 1, properties: { height: { values } } }];
  raw.json.extensions = { CESIUM_RTC: { center }, EXT_structural_metadata: { schema, propertyTables } };
  return raw.glb();
}

describe('map tiles that are joined', () => {
  it('stay where their centres put them, each with its own table', async () => {
    const files = { 'a.glb': tile([4e6, 3e5, 5e6], 12.5), 'b.glb': tile([4e6 + 100, 3e5 + 20, 5e6 + 3], 40) };
    const { json, values, viewBytes, bytes, report } = await combineGiven(files, {}, Object.keys(files));
    const { CESIUM_RTC, EXT_structural_metadata: metadata } = json.extensions;
    const houses = json.meshes.map(({ primitives: [{ attributes, extensions }] }) => {
      const view =
        metadata.propertyTables[extensions.EXT_mesh_features.featureIds[0].propertyTable].properties.height.values;
      assert.equal((28 + bytes.readUInt32LE(12) + json.bufferViews[view].byteOffset) % 8, 0);
      return [viewBytes(view).readDoubleLE(), values(attributes.POSITION).slice(0, 9)];
    });
    // The globe's Z is glTF's Y.
    const moved = TRIANGLE.map((value, i) => value + [100, 3, -20][i % 3]);
    assert.deepEqual(
      [CESIUM_RTC.center, houses, report.lost],
      [
        [4e6, 3e5, 5e6],
        [
          [12.5, TRIANGLE],
          [40, moved],
        ],
        [],
      ],
    );
  });
});
