import {
  BufferGeometry,
  DoubleSide,
  MeshBasicMaterial,
  NotEqualStencilFunc,
  ReplaceStencilOp,
  type Material,
  type Mesh,
} from 'three';
import { partsByObject } from './paint';
import type { Drawable, Part } from './parts';

export const SELECTION_COLOUR = '#ffb62e';

/** A translucent coat over the selected draws. It shows through other parts, so that a hidden selection can be found. */
export class Highlight {
  private readonly material = new MeshBasicMaterial({
    color: SELECTION_COLOUR,
    opacity: 0.45,
    transparent: true,
    depthTest: false,
    side: DoubleSide,
    forceSinglePass: true,
    toneMapped: false,
    // One coat for each pixel, however many layers of the selection lie there.
    stencilWrite: true,
    stencilRef: 1,
    stencilFunc: NotEqualStencilFunc,
    stencilZPass: ReplaceStencilOp,
  });
  private readonly coats = new WeakMap<Drawable, Mesh<BufferGeometry, Material | Material[]>>();
  private shown: Mesh[] = [];

  private coatOf(object: Drawable): Mesh<BufferGeometry, Material | Material[]> {
    let coat = this.coats.get(object);
    if (coat) return coat;
    // Cloning copies user data as JSON, and a baked object's is long.
    object.userData = { gltfExtensions: object.userData.gltfExtensions };
    coat = object.clone(false);
    // The same buffers under another list of groups.
    const { index, attributes, morphAttributes, morphTargetsRelative, boundingSphere } = object.geometry;
    coat.geometry = Object.assign(new BufferGeometry(), {
      index,
      attributes,
      morphAttributes,
      morphTargetsRelative,
      boundingSphere,
    });
    coat.material = [this.material];
    coat.morphTargetInfluences = object.morphTargetInfluences;
    coat.matrixAutoUpdate = false;
    coat.matrix.identity();
    // After every render queue of MToon.
    coat.renderOrder = 100;
    object.add(coat);
    coat.updateMatrixWorld(true);
    this.coats.set(object, coat);
    return coat;
  }

  show(parts: Part[]): void {
    for (const coat of this.shown) coat.visible = false;
    this.shown = [...partsByObject(parts)].map(([object, own]) => {
      const coat = this.coatOf(object);
      const { geometry } = coat;
      geometry.clearGroups();
      for (const { firstIndex, indices } of own.map(({ range }) => range).sort((a, b) => a.firstIndex - b.firstIndex)) {
        const last = geometry.groups.at(-1);
        if (last && last.start + last.count === firstIndex) last.count += indices;
        else geometry.addGroup(firstIndex, indices);
      }
      coat.visible = true;
      return coat;
    });
  }
}
