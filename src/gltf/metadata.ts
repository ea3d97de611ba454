// Feature IDs and the tables that they index: EXT_mesh_features, EXT_instance_features and EXT_structural_metadata.
import { bytesOf } from './accessors';
import { setValueAt } from './materials';
import {
  addView,
  declareExtension,
  extensionOf,
  type Gltf,
  isCount,
  type JsonObject,
  type Model,
  modelError,
  objectsAt,
  type Primitive,
  viewBytes,
} from './model';

export const MESH_FEATURES = 'EXT_mesh_features';
export const INSTANCE_FEATURES = 'EXT_instance_features';
export const METADATA = 'EXT_structural_metadata';
export const FEATURE_ID = '_FEATURE_ID_';

export interface FeatureIds {
  featureCount: number;
  nullFeatureId?: number;
  label?: string;
  attribute?: number;
  propertyTable?: number;
}

export const featureIdsOf = ({ extensions }: Primitive): FeatureIds[] =>
  objectsAt(extensions, `${MESH_FEATURES}/featureIds/*`) as unknown as FeatureIds[];

export const hasMetadata = ({ extensionsUsed = [] }: Gltf): boolean =>
  extensionsUsed.includes(MESH_FEATURES) || extensionsUsed.includes(METADATA);

/** IDs and properties that are attributes move with their vertices. Returns the extension that has any others. */
export function findUnmergeableMetadata(primitive: Primitive): string | undefined {
  if (!primitive.extensions) return undefined;
  if (featureIdsOf(primitive).some(({ attribute }) => !(`${FEATURE_ID}${attribute}` in primitive.attributes)))
    return MESH_FEATURES;
  return extensionOf(primitive, METADATA)?.propertyTextures ? METADATA : undefined;
}

/** Equal for primitives whose IDs and properties mean the same. */
export function metadataKey(primitive: Primitive): string {
  const sets = featureIdsOf(primitive).map(({ attribute, propertyTable, nullFeatureId, label }) => [
    attribute,
    propertyTable,
    nullFeatureId,
    label,
  ]);
  const properties = extensionOf(primitive, METADATA);
  return sets.length || properties ? JSON.stringify([sets, properties]) : '';
}

export function freeFeatureIdName(attributes: object): string {
  let set = 0;
  while (`${FEATURE_ID}${set}` in attributes) set++;
  return FEATURE_ID + set;
}

/** The class of the table that --part-ids writes. Its row N has the name of the source's node N. */
const PART_CLASS = 'onedraw_part';
export const PART_LABEL = 'part';

export function checkRoomForParts(model: Model): void {
  if (objectsAt(model.json.extensions, `${METADATA}/propertyTables/*`).some((table) => table.class === PART_CLASS))
    throw modelError(model, 'it already has part IDs, and keeps them without --part-ids.');
  if (extensionOf(model.json, METADATA)?.schemaUri)
    throw modelError(model, '--part-ids needs a class in the metadata schema, which this model keeps in another file.');
}

/** Returns the table's index. */
export function addPartTable(model: Model, names: string[]): number {
  const { json } = model;
  const texts = names.map((name) => Buffer.from(name));
  const offsets = new Uint32Array(names.length + 1);
  texts.forEach(({ length }, row) => (offsets[row + 1] = offsets[row] + length));
  const name = { values: addView(model, Buffer.concat(texts)), stringOffsets: addView(model, bytesOf(offsets)) };

  const metadata = ((json.extensions ??= {})[METADATA] ??= {}) as { schema?: JsonObject; propertyTables?: object[] };
  metadata.schema ??= { id: 'onedraw' };
  setValueAt(metadata.schema, `classes/${PART_CLASS}`, { properties: { name: { type: 'STRING', required: true } } });
  declareExtension(json, METADATA, false);
  return (
    (metadata.propertyTables ??= []).push({
      name: 'Parts',
      class: PART_CLASS,
      count: names.length,
      properties: { name },
    }) - 1
  );
}

/** Where a primitive has part IDs: their attribute, and the name of each ID. */
export function readPartIds(
  model: Model,
  primitive: Primitive,
): { attribute: string; nameOf: (id: number) => string } | undefined {
  const tables = objectsAt(model.json.extensions, `${METADATA}/propertyTables/*`);
  const ids = featureIdsOf(primitive).find(({ propertyTable = -1 }) => tables[propertyTable]?.class === PART_CLASS);
  const [views] = objectsAt(tables[ids?.propertyTable ?? -1], 'properties/name');
  if (!ids || !isCount(views?.values) || !isCount(views.stringOffsets)) return undefined;
  const [text, offsets] = [viewBytes(model, views.values), viewBytes(model, views.stringOffsets)];
  const starts = new Uint32Array(Uint8Array.from(offsets).buffer, 0, offsets.length >> 2);
  const nameOf = (id: number): string => new TextDecoder().decode(text.subarray(starts[id] ?? 0, starts[id + 1] ?? 0));
  return { attribute: FEATURE_ID + ids.attribute, nameOf };
}

/** Feature IDs outlive the tables that they index. */
export function forgetPropertyTables(json: Gltf): void {
  const paths = [`meshes/*/primitives/*/extensions/${MESH_FEATURES}`, `nodes/*/extensions/${INSTANCE_FEATURES}`];
  for (const ids of paths.flatMap((path) => objectsAt(json, `${path}/featureIds/*`))) delete ids.propertyTable;
}
