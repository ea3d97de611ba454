import { quat } from 'gl-matrix';
import { addNode, attachNode, nodeNamer } from '../../gltf/hierarchy';
import type { Gltf, Node } from '../../gltf/model';
import { InputError } from '../../util/errors';
import type { Source } from './concatenate';
import type { Mount } from './input';
import { findByName, quoteNodes } from './names';

function transformOf({ offset, rotation, scale }: Mount): Node {
  const quaternion =
    rotation?.length === 3 ? quat.fromEuler([0, 0, 0, 1], rotation[0], rotation[1], rotation[2], 'zyx') : rotation;
  return {
    translation: offset,
    rotation: quaternion && (quat.normalize([0, 0, 0, 1], quaternion) as number[]),
    scale: typeof scale === 'number' ? [scale, scale, scale] : scale,
  };
}

/** Hangs a file's scene on the one of these nodes that the mount names, and returns that node. */
export function hangProp(json: Gltf, bones: number[], { name, roots }: Source, mount: Mount): number {
  const found = findByName(json, bones, mount.bone);
  if (found.length !== 1) {
    const others = bones.length ? `, only ${quoteNodes(json, bones)}` : '';
    const cause = found.length ? `it could be any of ${quoteNodes(json, found)}` : `there is no such bone${others}`;
    throw new InputError(`${name}: it cannot hang on "${mount.bone}": ${cause}.`);
  }
  const [bone] = found;
  const transform = transformOf(mount);
  // The prop's own nodes may be animated, so its place on the bone is a node of its own.
  const isPlaced = Object.values(transform).some(Boolean);
  const parent = isPlaced
    ? addNode(json, { name: nodeNamer(json)(`${name.replace(/\.\w+$/, '')}_mount`), ...transform }, bone)
    : bone;
  for (const root of roots) attachNode(json, root, parent);
  return bone;
}
