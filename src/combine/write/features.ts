import { packed } from '../../gltf/accessors';
import type { Attributes } from '../../gltf/geometry';
import {
  addPartTable,
  FEATURE_ID,
  type FeatureIds,
  featureIdsOf,
  MESH_FEATURES,
  METADATA,
  PART_LABEL,
} from '../../gltf/metadata';
import { declareExtension, extensionOf, type JsonObject, type Model } from '../../gltf/model';
import { nodeName, type Scene } from '../../scene/draws';
import type { Batch } from '../plan/types';

/** Writes what a batch's feature IDs mean: those that its parts had, and the part IDs that the user asked for. */
export class FeatureStore {
  private table?: number;
  /** By the source's node index, which is the part ID. */
  private readonly names: string[];

  constructor(
    private readonly model: Model,
    { draws }: Scene,
    readonly hasPartIds: boolean,
  ) {
    this.names = hasPartIds ? model.json.nodes.map(() => '') : [];
    for (const draw of hasPartIds ? draws : []) this.names[draw.node] = nodeName(model.json, draw);
  }

  partIdsIn(attribute: string, featureCount: number): FeatureIds {
    const propertyTable = (this.table ??= addPartTable(this.model, this.names));
    return { featureCount, attribute: Number(attribute.slice(FEATURE_ID.length)), propertyTable, label: PART_LABEL };
  }

  /** The extensions of a batch's primitive. */
  extensionsOf({ parts, partIds }: Batch, attributes: Attributes): JsonObject {
    const countIn = (name: string, none?: number): number => {
      const ids = new Set(packed(attributes[name]));
      return Math.max(1, ids.size - Number(ids.has(none!)));
    };
    const { primitive } = parts[0].draw;
    const featureIds = featureIdsOf(primitive).map((own) => ({
      ...own,
      featureCount: countIn(FEATURE_ID + own.attribute, own.nullFeatureId),
    }));
    if (partIds) featureIds.push(this.partIdsIn(partIds, countIn(partIds)));
    if (featureIds.length) declareExtension(this.model.json, MESH_FEATURES, false);
    const properties = extensionOf(primitive, METADATA);
    return {
      ...(featureIds.length && { [MESH_FEATURES]: { featureIds } }),
      ...(properties && { [METADATA]: structuredClone(properties) }),
    };
  }
}
