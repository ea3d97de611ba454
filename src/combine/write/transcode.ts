// Rewrites what Combine passes through, where --compression names a codec.
import { asFloats, FLOAT, packed, readAccessor, type Stream } from '../../gltf/accessors';
import { removeExtension } from '../../gltf/extensions';
import { IDENTITY } from '../../gltf/matrices';
import {
  addBuffer,
  DRACO,
  type Gltf,
  MESHOPT_EXTENSIONS,
  meshoptOf,
  type Model,
  type Primitive,
  QUANTIZATION,
  viewBytes,
} from '../../gltf/model';
import { offstagePrimitives, topologyOf } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { best, groupBy, groupSome, min, unique } from '../../util/collections';
import type { StoragePlan } from '../plan/storage';
import type { Plan } from '../plan/types';
import { attributeStep, positionStep, uvStep } from './precision';
import type { GeometryStore, StoreRequest, StoreSettings } from './store';

function settingsFor({ materials }: Gltf, { mode = 4, material }: Primitive, positions: Stream): StoreSettings {
  return {
    topology: topologyOf(mode),
    material,
    keepsOrder: materials[material ?? -1]?.alphaMode === 'BLEND',
    positionStep: () => positionStep([{ positions, matrix: IDENTITY }]),
  };
}

async function recodeAsDraco(
  json: Gltf,
  primitives: Primitive[],
  { dracoGeometry }: StoragePlan,
  store: GeometryStore,
): Promise<void> {
  const users = [...groupSome(primitives, (primitive) => dracoGeometry.get(primitive))];
  const requests = users.map(([geometry, own]): StoreRequest => {
    const settings = own.map((primitive) => settingsFor(json, primitive, geometry.attributes.POSITION));
    const finest = best(settings, ({ material }) => -uvStep(json, material));
    return { ...finest, geometry, keepsOrder: settings.some(({ keepsOrder }) => keepsOrder) };
  });
  for (const [i, stored] of (await store.addAll(requests)).entries()) {
    for (const primitive of users[i][1]) {
      const { extensions, ...data } = structuredClone(stored);
      Object.assign(
        primitive,
        { mode: undefined },
        data,
        extensions && { extensions: { ...primitive.extensions, ...extensions } },
      );
    }
  }
}

/** Each accessor is stored once, in its old place, so that primitives which shared it go on doing so. */
function recodeAccessors(model: Model, primitives: Primitive[], { formats }: StoragePlan, store: GeometryStore): void {
  const { json } = model;
  const uses = primitives.flatMap((primitive) => {
    const settings = settingsFor(json, primitive, readAccessor(model, primitive.attributes.POSITION));
    const steps = store.stepsOf(settings);
    const sets = [primitive.attributes, ...(primitive.targets ?? [])];
    const attributes = sets.flatMap((set) =>
      Object.entries(set).map(([name, accessor]) => ({
        accessor,
        name,
        step: steps ? attributeStep(name, steps) : 0,
        isTarget: set !== primitive.attributes,
        primitive,
      })),
    );
    const { indices } = primitive;
    return indices === undefined
      ? attributes
      : [...attributes, { accessor: indices, name: '', step: 0, isTarget: false, primitive }];
  });

  const recoded = [...groupBy(uses, ({ accessor }) => accessor)].map(([index, own]) => {
    const { name, isTarget } = own.find((use) => use.name === 'POSITION') ?? own[0];
    const [source, format] = [readAccessor(model, index), formats.get(index)!];
    if (!name) {
      const isTriangleList = source.count % 3 === 0 && own.every(({ primitive }) => (primitive.mode ?? 4) === 4);
      return [index, store.indexAccessor(packed(source), format.componentType, isTriangleList)] as const;
    }
    const stream = format.componentType === FLOAT ? asFloats(source) : source;
    return [
      index,
      store.attributeAccessor(
        name,
        stream,
        min(own, ({ step }) => step),
        isTarget,
      ),
    ] as const;
  });
  for (const [index, accessor] of recoded) {
    const { name, extras } = json.accessors[index];
    json.accessors[index] = { name, extras, ...accessor };
  }
  for (const primitive of primitives) removeExtension(primitive, DRACO);
}

/** Call it before the batches are built, while primitives are still the objects that the plan knows. */
export async function recodePrimitives({ model, scene }: Survey, plan: Plan, store: GeometryStore): Promise<void> {
  const { json } = model;
  const remaining = unique([...plan.untouched.map(({ draw }) => draw.primitive), ...offstagePrimitives(json, scene)]);
  const primitives = remaining.filter(({ attributes }) => attributes.POSITION !== undefined);
  if (plan.storage.codec === 'draco') await recodeAsDraco(json, primitives, plan.storage, store);
  else recodeAccessors(model, primitives, plan.storage, store);
  if (plan.storage.codec === 'none') json.extensionsUsed = json.extensionsUsed?.filter((name) => name !== QUANTIZATION);
}

/** Decompresses the views that meshopt still holds: key frames and the like. */
export function expandViews(model: Model): void {
  model.json.bufferViews.forEach((view, index) => {
    if (!meshoptOf(view)) return;
    Object.assign(view, { buffer: addBuffer(model, viewBytes(model, index)), byteOffset: 0 });
    MESHOPT_EXTENSIONS.forEach((name) => removeExtension(view, name));
  });
}
