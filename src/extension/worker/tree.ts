import type { NodeSelectors } from '../../combine/selectors';
import { NO_NODE, readHierarchy } from '../../gltf/hierarchy';
import { extensionOf, type Gltf, labelOf } from '../../gltf/model';
import type { TreeRow } from '../protocol';

export function listTree(json: Gltf, selectors: NodeSelectors): TreeRow[] {
  const { order, parents } = readHierarchy(json);
  const joints = new Set(json.skins.flatMap((skin) => skin.joints));
  const depths = new Int32Array(json.nodes.length);
  return order.map((index) => {
    const node = json.nodes[index];
    const depth = (depths[index] = parents[index] === NO_NODE ? 0 : depths[parents[index]] + 1);
    const kinds: [TreeRow['kind'], unknown][] = [
      ['mesh', node.mesh !== undefined],
      ['bone', joints.has(index)],
      ['camera', node.camera !== undefined],
      ['light', extensionOf(node, 'KHR_lights_punctual')],
    ];
    const name = String(node.name || labelOf(json.meshes[node.mesh ?? -1], 'node', index));
    return {
      node: index,
      selector: selectors.selectorOf(index),
      name,
      depth,
      kind: kinds.find(([, applies]) => applies)?.[0] ?? 'group',
    };
  });
}
