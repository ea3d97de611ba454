// The primitive of each batch.
import { valueAt } from '../../gltf/materials';
import { meshExtras, type Primitive, VARIANTS } from '../../gltf/model';
import { groupBy, min } from '../../util/collections';
import { bakedMatrix } from '../plan/layout';
import { sharingKey } from '../plan/memory';
import { quantizedSteps } from '../plan/quantize';
import type { Batch } from '../plan/types';
import { bakeBatch, type BakedBatch } from './bake';
import type { FeatureStore } from './features';
import type { MaterialStore } from './materials';
import { positionStep, quantizedGrids } from './precision';
import { reorder } from './reorder';
import type { GeometryStore, StoreRequest } from './store';

export interface Stores {
  geometry: GeometryStore;
  materials: MaterialStore;
  features: FeatureStore;
}

export const targetNamesOf = ({ morphTargets }: Batch): string[] =>
  morphTargets.map(({ name }, i) => name ?? String(i));

/** Unity's exporters put the names of morph targets on each primitive, and its importers look for them there. */
function primitiveExtras(batch: Batch): Primitive['extras'] {
  const { parts, dropsExtras, morphTargets } = batch;
  const own = dropsExtras ? undefined : (meshExtras(parts[0].draw.primitive) as Primitive['extras']);
  const hasNames = morphTargets.length && parts.some(({ draw }) => valueAt(draw.primitive.extras, 'targetNames'));
  return hasNames ? { ...own, targetNames: targetNamesOf(batch) } : (own ?? undefined);
}

export interface BuiltPrimitive extends Pick<BakedBatch, 'dequantize'> {
  primitive: Primitive;
}

type BatchRequest = StoreRequest & Pick<BakedBatch, 'dequantize'>;

function requestFor(batch: Batch, { geometry: store, materials }: Stores): BatchRequest {
  const material = materials.materialOf(batch);
  const [{ draw, material: resolved }] = batch.parts;
  const { geometry: baked, dequantize, pieces } = bakeBatch(batch);
  const mayReorder = draw.topology === 'triangles' && !resolved.isSeeThrough;
  const geometry = store.quantizes && store.compressor && mayReorder ? reorder(baked, pieces, store.compressor) : baked;
  return {
    geometry,
    dequantize,
    topology: draw.topology,
    material,
    gridOf: store.quantizes && !batch.layout.rescalesPositions ? quantizedGrids(batch, pieces) : undefined,
    keepsOrder: resolved.isSeeThrough,
    positionStep: () => {
      if (store.quantizes) return min(quantizedSteps(batch), Number) / (dequantize?.[0] ?? 1);
      const placed = batch.parts.map((part) => ({
        positions: part.geometry.attributes.POSITION,
        matrix: bakedMatrix(batch, part),
      }));
      // The grid applies to the positions as they are stored.
      return positionStep(placed) / (dequantize?.[0] ?? 1);
    },
  };
}

function describePrimitive(batch: Batch, stored: Primitive, request: BatchRequest, { features }: Stores): Primitive {
  const variants = batch.parts[0].draw.primitive.extensions?.[VARIANTS];
  const extensions = { ...stored.extensions, ...features.extensionsOf(batch, request.geometry.attributes) };
  if (variants) extensions[VARIANTS] = structuredClone(variants);
  if (Object.keys(extensions).length) stored.extensions = extensions;
  return { ...stored, material: request.material, extras: primitiveExtras(batch) };
}

/** Bakes and stores the batches. Those that rewrite one mesh for several nodes share a primitive. */
export async function buildPrimitives(batches: readonly Batch[], stores: Stores): Promise<Map<Batch, BuiltPrimitive>> {
  const sharers = [...groupBy(batches, sharingKey).values()];
  const requests = sharers.map(([batch]) => requestFor(batch, stores));
  const stored = await stores.geometry.addAll(requests);
  return new Map(
    sharers.flatMap((own, i) => {
      const built = {
        primitive: describePrimitive(own[0], stored[i], requests[i], stores),
        dequantize: requests[i].dequantize,
      };
      return own.map((batch) => [batch, built]);
    }),
  );
}
