import assert from 'node:assert/strict';
import {
  Bone,
  BoxGeometry,
  BufferAttribute,
  Mesh,
  MeshBasicMaterial,
  Ray,
  Skeleton,
  SkinnedMesh,
  TorusGeometry,
  Vector3,
  type BufferGeometry,
} from 'three';
import { wholePart, type Drawable } from '../../../webview/viewer/parts';
import { pick } from '../../../webview/viewer/pick';

const downZ = (x: number) => new Ray(new Vector3(x, 0.01, 10), new Vector3(0, 0, -1));

function place(object: Drawable, z: number, draw: number) {
  object.geometry.computeBoundingSphere();
  object.position.z = z;
  object.updateMatrixWorld();
  return wholePart(object, draw);
}

const still = (geometry: BufferGeometry, z: number, draw: number) =>
  place(new Mesh(geometry, new MeshBasicMaterial()), z, draw);

describe('picking', () => {
  for (const segments of [8, 100]) {
    it(`sees through the hole of a ring of ${segments} segments to the box behind`, () => {
      const parts = [
        still(new BoxGeometry(6, 1, 1), -3, 0),
        still(new TorusGeometry(2, 0.5, segments, segments), 0, 1),
      ];
      assert.deepEqual(
        [0, 2, 5].map((x) => pick(parts, downZ(x))?.draw),
        [0, 1, undefined],
      );
    });
  }

  it('follows a skin into its pose', () => {
    const geometry = new BoxGeometry()
      .setAttribute('skinIndex', new BufferAttribute(new Uint8Array(96), 4))
      .setAttribute('skinWeight', new BufferAttribute(new Float32Array(96).fill(0.25), 4));
    const [mesh, bone] = [new SkinnedMesh(geometry, new MeshBasicMaterial()), new Bone()];
    mesh.bind(new Skeleton([bone]));
    const part = place(mesh, 0, 5);
    assert.equal(pick([part], downZ(0))?.draw, 5);
    bone.position.x = 3;
    bone.updateMatrixWorld();
    part.poseChanged();
    assert.deepEqual(
      [0, 3].map((x) => pick([part], downZ(x))?.draw),
      [undefined, 5],
    );
  });
});
