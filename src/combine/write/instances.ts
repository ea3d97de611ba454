import { addAccessor, floatStream, readAccessor } from '../../gltf/accessors';
import { removeExtension } from '../../gltf/extensions';
import { gather, mapValues } from '../../gltf/geometry';
import { addNode } from '../../gltf/hierarchy';
import { compose, decompose, IDENTITY, multiply } from '../../gltf/matrices';
import { FEATURE_ID, type FeatureIds, freeFeatureIdName, INSTANCE_FEATURES } from '../../gltf/metadata';
import { declareExtension, extensionOf, INSTANCING, type JsonObject, labelOf, type Model } from '../../gltf/model';
import { cellName } from '../plan/cells';
import type { InstanceSet } from '../plan/types';
import type { FeatureStore } from './features';
import { MIRROR_X } from './nodes';

export function addInstances(
  model: Model,
  { uses, mirrored }: InstanceSet,
  features: FeatureStore,
  uniqueName: (stem: string) => string,
): void {
  const [{ draw, frame }] = uses;
  const { json } = model;
  const [translations, rotations, scales] = [3, 4, 3].map((size) => new Float32Array(size * uses.length));
  const mirror = mirrored ? compose(undefined, undefined, MIRROR_X) : IDENTITY;
  uses.forEach(({ matrix: own }, i) => {
    const { translation, rotation, scale } = decompose(multiply(mirror, own));
    rotations.set(rotation, 4 * i);
    translations.set(translation, 3 * i);
    scales.set(scale, 3 * i);
  });
  const attributes: Record<string, number> = {
    TRANSLATION: addAccessor(model, floatStream(translations, 3)),
    ROTATION: addAccessor(model, floatStream(rotations, 4)),
    SCALE: addAccessor(model, floatStream(scales, 3)),
  };
  const extensions: JsonObject = { [INSTANCING]: { attributes } };
  if (features.hasPartIds) {
    const name = freeFeatureIdName(attributes);
    attributes[name] = addAccessor(
      model,
      floatStream(
        Float32Array.from(uses, (use) => use.draw.node),
        1,
      ),
    );
    extensions[INSTANCE_FEATURES] = { featureIds: [features.partIdsIn(name, uses.length)] };
    declareExtension(json, INSTANCE_FEATURES, false);
  }
  const { mesh } = json.nodes[draw.node];
  const name = `${json.meshes[mesh!].name || labelOf(json.nodes[draw.node], 'mesh', mesh!)}_instances${mirrored ? '_mirrored' : ''}`;
  addNode(json, { name: uniqueName(name), mesh, scale: mirrored ? MIRROR_X : undefined, extensions }, frame);
  // Without the extension a viewer would show one instance, so it is required.
  declareExtension(json, INSTANCING, true);
}

/** Moves a node's own GPU instances to a child for each cell. */
export function splitInstances(model: Model, index: number, cells: number[][]): void {
  const { json } = model;
  const node = json.nodes[index];
  const { attributes } = extensionOf<{ attributes: Record<string, number> }>(node, INSTANCING)!;
  const features = extensionOf<{ featureIds: FeatureIds[] }>(node, INSTANCE_FEATURES);
  const streams = mapValues(attributes, (accessor) => readAccessor(model, accessor));
  cells.forEach((instances, cell) => {
    const own = gather(
      { attributes: streams, targets: [], count: 0, indices: new Uint8Array() },
      instances,
      new Uint8Array(),
    ).attributes;
    const countOf = ({ attribute }: FeatureIds): number => new Set(own[FEATURE_ID + attribute].array).size;
    const extensions = {
      [INSTANCING]: { attributes: mapValues(own, (stream) => addAccessor(model, stream)) },
      ...(features && {
        [INSTANCE_FEATURES]: { featureIds: features.featureIds.map((ids) => ({ ...ids, featureCount: countOf(ids) })) },
      }),
    };
    addNode(json, { name: cellName(labelOf(node, 'node', index), cell), mesh: node.mesh, extensions }, index);
  });
  node.mesh = undefined;
  for (const name of [INSTANCING, INSTANCE_FEATURES]) removeExtension(node, name);
}
