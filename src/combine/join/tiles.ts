import { sceneRoots } from '../../gltf/hierarchy';
import { setValueAt } from '../../gltf/materials';
import { extensionOf, type Model, modelError } from '../../gltf/model';
import { difference } from '../../gltf/vectors';

const RTC = 'CESIUM_RTC';

/** Map tiles each have a centre on the globe. The first one's serves all, and the others' nodes are moved to match. */
export function shareCentre(models: Model[]): void {
  const centreOf = ({ json }: Model): number[] | undefined => extensionOf<{ center?: number[] }>(json, RTC)?.center;
  const shared = models.map(centreOf).find(Array.isArray);
  if (!shared) return;
  for (const model of models) {
    const { json } = model;
    const [x, y, z] = difference(centreOf(model) ?? [0, 0, 0], shared);
    if (![x, y, z].every(Number.isFinite)) throw modelError(model, `its ${RTC} centre is not three numbers.`);
    setValueAt(json, `extensions/${RTC}/center`, shared);
    if (!(x || y || z) || !sceneRoots(json).length) continue;
    const scene = json.scenes[json.scene ?? 0];
    // The globe's Z is up, and glTF's Y.
    const tile = { name: model.name.replace(/\.\w+$/, ''), translation: [x, z, -y], children: scene.nodes };
    scene.nodes = [json.nodes.push(tile) - 1];
  }
}
