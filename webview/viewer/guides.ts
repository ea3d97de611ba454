import { GridHelper, SkeletonHelper, Vector3, type Box3 } from 'three';
import type { ShownModel } from './shown-model';

/** A floor under the model, with cells that are a power of ten wide. Mid grey reads on light and dark themes alike. */
export function makeGrid(bounds: Box3): GridHelper {
  const span = Math.max(...bounds.getSize(new Vector3()).toArray()) || 1;
  const cell = 10 ** Math.round(Math.log10(span / 10));
  const cells = 2 * Math.ceil((span * 0.8) / cell);
  const grid = new GridHelper(cells * cell, cells, '#888888', '#888888');
  Object.assign(grid.material, { transparent: true, opacity: 0.22, depthWrite: false });
  if (!bounds.isEmpty())
    bounds
      .getCenter(grid.position)
      .divideScalar(cell)
      .round()
      .multiplyScalar(cell)
      .setY(bounds.min.y - span / 1000);
  grid.renderOrder = -1;
  grid.updateMatrixWorld();
  return grid;
}

export function makeSkeleton(model: ShownModel): SkeletonHelper {
  const helper = new SkeletonHelper(model.root);
  helper.frustumCulled = false;
  helper.renderOrder = 2;
  return helper;
}
