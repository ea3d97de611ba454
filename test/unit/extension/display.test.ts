import assert from 'node:assert/strict';
import { NodeIO } from '@gltf-transform/core';
import { EXTMeshoptCompression } from '@gltf-transform/extensions';
import { MeshoptDecoder } from 'meshoptimizer/decoder';
import { BoxGeometry, Matrix3, Matrix4, SphereGeometry, Triangle, Vector3 } from 'three';
import { Builder } from '../../../scripts/sample/builder';
import type { DisplayExtras } from '../../../src/extension/protocol';
import { displayGlb } from '../../../src/extension/worker/display/display';
import { readModel } from '../../../src/gltf/read';
import { swing } from '../../browser/fixtures';

async function display({ document }: Builder) {
  await MeshoptDecoder.ready;
  const io = new NodeIO()
    .registerExtensions([EXTMeshoptCompression])
    .registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
  const model = await readModel('test.glb', await io.writeBinary(document), () => assert.fail('no other files'));
  return (await io.readBinary(await displayGlb(model))).getRoot();
}

const assertNear = (actual: Vector3, expected: Vector3) =>
  assert.ok(actual.distanceTo(expected) < 1e-5, `${actual.toArray()} is not ${expected.toArray()}`);

describe('the model that the viewer is given', () => {
  it('joins still parts in place, facing outwards, under shear and mirroring far from the origin', async () => {
    const builder = new Builder();
    const paint = builder.paint('Paint', 'red');
    const shape = new BoxGeometry();
    const root = builder.group('Root', undefined, { at: [1e7, 0, 0], scale: [1, 3, 1] });
    const parts = [
      builder.part('A', root, shape, paint, { turn: [0.3, 0.2, 0.7] }),
      builder.part('B', root, shape, paint, { at: [4, 0, 0], turn: [0, 0, 1], scale: [-1, 1, 2] }),
    ];

    const nodes = (await display(builder)).listNodes();
    assert.equal(nodes.length, 1);
    const [primitive] = nodes[0].getMesh()!.listPrimitives();
    const read = (name: string, vertex: number) =>
      new Vector3().fromArray(primitive.getAttribute(name)!.getElement(vertex, []));
    const { ranges } = nodes[0].getExtras() as DisplayExtras['node'];
    assert.deepEqual(
      ranges!.map(({ draw }) => draw),
      [0, 1],
    );
    for (const { draw, firstVertex, firstIndex, indices } of ranges!) {
      const world = new Matrix4().fromArray(parts[draw].getWorldMatrix());
      for (let i = 0; i < 24; i++) {
        const position = read('POSITION', firstVertex + i).add(new Vector3(...nodes[0].getTranslation()));
        assertNear(position, new Vector3().fromBufferAttribute(shape.attributes.position, i).applyMatrix4(world));
        assertNear(
          read('NORMAL', firstVertex + i),
          new Vector3()
            .fromBufferAttribute(shape.attributes.normal, i)
            .applyNormalMatrix(new Matrix3().getNormalMatrix(world)),
        );
      }
      for (let at = firstIndex; at < firstIndex + indices; at += 3) {
        const corners = [0, 1, 2].map((corner) => primitive.getIndices()!.getScalar(at + corner));
        assertNear(
          new Triangle(...corners.map((vertex) => read('POSITION', vertex))).getNormal(new Vector3()),
          read('NORMAL', corners[0]),
        );
      }
    }
  });

  it('leaves moving parts under the nodes that their clips drive', async () => {
    const clips = (await display(swing())).listAnimations();
    const driven = clips.map((clip) => [
      clip.getName(),
      clip.listChannels()[0].getTargetNode()!.listChildren()[0].getExtras(),
    ]);
    assert.deepEqual(driven, [
      ['Swing 1', { firstDraw: 2 }],
      ['Swing -1', { firstDraw: 3 }],
    ]);
  });

  it('is compressed where it is large, with every vertex as it was', async () => {
    const builder = new Builder();
    const shape = new SphereGeometry(1, 450, 450);
    builder.part('Ball', undefined, shape, builder.paint('Paint', 'red'));
    const root = await display(builder);
    const [primitive] = root.listMeshes()[0].listPrimitives();
    assert.deepEqual(
      root.listExtensionsUsed().map(({ extensionName }) => extensionName),
      ['EXT_meshopt_compression'],
    );
    assert.deepEqual(primitive.getAttribute('POSITION')!.getArray(), shape.attributes.position.array);
    // The codec may start a triangle at another of its corners.
    assert.deepEqual(primitive.getIndices()!.getArray()!.slice().sort(), shape.index!.array.slice().sort());
  });

  it('names the mesh whose indices are out of range', async () => {
    const builder = new Builder();
    builder.part('Torn', undefined, new BoxGeometry().setIndex([0, 1, 99]), builder.paint('Paint', 'red'));
    await assert.rejects(display(builder), /test\.glb: "Torn" has the index 99/);
  });
});
