import { unique } from '../util/collections';
import { accessorBytes, bytesOf, elementBytes, readAccessor, restride } from './accessors';
import type { FixedIndices } from './extensions';
import { imagesOfTexture } from './images';
import { imagesOf } from './materials';
import type { CompressView } from './meshopt';
import { addView, type Collection, COLLECTIONS, type Gltf, meshoptOf, type Model, type Primitive } from './model';
import { referenceWalker, type Row, type Target, visitReferences } from './references';

export type Marks = Record<Collection, Uint8Array>;

function blankMarks(json: Gltf): Marks {
  return Object.fromEntries(COLLECTIONS.map((name) => [name, new Uint8Array(json[name].length)])) as Marks;
}

/** Items that a file may hold without using them, for a program to pick up: a material library, say. */
const LIBRARIES: Collection[] = ['cameras', 'skins', 'meshes', 'materials', 'textures', 'images'];

/** The items that nothing refers to. They were never Combine's to remove, unless they are empty, which glTF forbids. */
export function findUnused(json: Gltf): Set<object> {
  const used = blankMarks(json);
  visitReferences(
    json,
    (index, { target }) => void (used[target as Collection][index] = 1),
    ({ target }) => LIBRARIES.includes(target as Collection),
  );
  json.meshes.forEach(({ primitives }, index) => primitives.length || (used.meshes[index] = 1));
  json.images.forEach(({ bufferView }, index) => bufferView !== undefined || (used.images[index] = 1));
  return new Set(LIBRARIES.flatMap((name) => (json[name] as object[]).filter((_, index) => !used[name][index])));
}

export interface PruneRequest {
  /** Nodes that have left the hierarchy. Every other node stays. */
  removedNodes: Set<number>;
  /** Items that stay although nothing refers to them. */
  keep: Set<object>;
  /** These keep their items and their places. */
  fixed: FixedIndices;
}

const fixedIn = ({ any, textures }: FixedIndices, name: Collection): number[] =>
  name === 'textures' ? [...any, ...textures] : any;

function markLive(json: Gltf, { removedNodes, keep, fixed }: PruneRequest): Marks {
  const live = blankMarks(json);
  const walk = referenceWalker(json);
  const stack: [Collection, number][] = [];
  const mark = (index: number, { target }: { target: Target }): void => {
    const marks = live[target as Collection];
    if (marks?.[index] !== 0) return;
    marks[index] = 1;
    stack.push([target as Collection, index]);
  };
  walk('root', json, mark);
  for (const target of COLLECTIONS) {
    const always = target === 'scenes' || target === 'animations' || target === 'nodes';
    const row = { target };
    if (always || LIBRARIES.includes(target)) {
      json[target].forEach(
        (item, index) => (always ? target !== 'nodes' || !removedNodes.has(index) : keep.has(item)) && mark(index, row),
      );
    }
    for (const index of fixedIn(fixed, target)) mark(index, row);
  }
  while (stack.length) {
    const [owner, index] = stack.pop()!;
    walk(owner, json[owner][index], mark);
  }
  return live;
}

/** Moves the live accessors out of views that now hold mostly dead data. Returns whether any moved. */
function trimViews(model: Model, live: Marks, recompress: CompressView | undefined): boolean {
  const { accessors, bufferViews } = model.json;
  const deadBytes = new Float64Array(bufferViews.length);
  accessors.forEach((accessor, index) => {
    if (!live.accessors[index] && accessor.bufferView !== undefined)
      deadBytes[accessor.bufferView] += accessorBytes(accessor);
  });
  let moved = false;
  accessors.forEach((accessor, index) => {
    if (!live.accessors[index] || accessor.bufferView === undefined || accessor.sparse) return;
    const view = bufferViews[accessor.bufferView];
    if (deadBytes[accessor.bufferView] * 8 < view.byteLength) return;
    const stream = readAccessor(model, index);
    const meshopt = meshoptOf(view);
    const isPadded = view.byteStride !== undefined || meshopt?.mode === 'ATTRIBUTES';
    if (isPadded && view.byteStride === undefined && elementBytes(accessor) % 4) return;
    const stride = isPadded ? (elementBytes(accessor) + 3) & ~3 : elementBytes(accessor);
    const bytes = bytesOf(restride(stream, stride / stream.array.BYTES_PER_ELEMENT).array);
    accessor.bufferView = addView(model, bytes, { target: view.target, byteStride: view.byteStride && stride });
    delete accessor.byteOffset;
    if (meshopt) recompress?.(bufferViews[accessor.bufferView], bytes, stride, meshopt.mode);
    moved = true;
  });
  return moved;
}

/** New places for the live items: fixed ones stay, and the others close up around them. */
function arrange(live: Uint8Array, fixed: Set<number>): Int32Array {
  const places = new Int32Array(live.length).fill(-1);
  for (let index = 0, next = 0; index < live.length; index++) {
    while (fixed.has(next)) next++;
    if (live[index]) places[index] = fixed.has(index) ? index : next++;
  }
  return places;
}

const ONE_PIXEL =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACXBIWXMAAAPoAAAD6AG1e1JrAAAACklEQVQImWNgAAAAAgAB9HFkpgAAAABJRU5ErkJggg==';
/** The smallest valid item, for the kinds that have one which refers to nothing. */
const BLANKS: Partial<Record<Collection, object>> = {
  nodes: {},
  materials: {},
  textures: {},
  samplers: {},
  images: { uri: ONE_PIXEL },
};

/** Removes what nothing uses any more, and renumbers every reference. */
export function prune(model: Model, request: PruneRequest, recompress?: CompressView): void {
  const { json } = model;
  let live = markLive(json, request);
  if (trimViews(model, live, recompress)) live = markLive(json, request);
  const places = {} as Record<Target, Int32Array | undefined>;
  for (const name of COLLECTIONS) {
    places[name] = arrange(
      live[name],
      new Set(fixedIn(request.fixed, name).filter((index) => index < json[name].length)),
    );
    (json[name] as object[]) = json[name].filter((_, index) => live[name][index]);
  }
  visitReferences(json, (index, { target }) => places[target]?.[index]);
  const rearrange = <T>(items: T[], name: Collection): T[] => {
    const placed: T[] = [];
    places[name]!.filter((place) => place >= 0).forEach((place, index) => (placed[place] = items[index]));
    // A gap before a fixed item gets a blank, or the last item over again, which costs no data.
    return Array.from(placed, (item) => item ?? (BLANKS[name] ? ({ ...BLANKS[name] } as T) : placed.at(-1)!));
  };
  for (const name of COLLECTIONS) (json[name] as object[]) = rearrange<object>(json[name], name);
  model.buffers = rearrange(
    model.buffers.filter((_, index) => live.buffers[index]),
    'buffers',
  );
}

/** The images that `prune` would keep even if these were the only primitives left. */
export function imagesNeededBeside(json: Gltf, primitives: Primitive[]): Set<number> {
  if (!json.images.length) return new Set();
  const unused = findUnused(json);
  const unusedIn = (items: object[]): number[] => items.flatMap((item, index) => (unused.has(item) ? index : []));
  const needed = {
    images: unusedIn(json.images),
    textures: unusedIn(json.textures),
    materials: unusedIn(json.materials),
  };
  const isOutsidePrimitives = ({ owner, target, extension }: Row): boolean =>
    target in needed && (owner === 'root' || (!!extension && (target === 'materials' || owner === 'meshes')));
  visitReferences(
    json,
    (index, { target }) => void needed[target as keyof typeof needed].push(index),
    isOutsidePrimitives,
  );
  const materials = unique([...needed.materials, ...primitives.map(({ material = -1 }) => material)]);
  return new Set([
    ...needed.images,
    ...needed.textures.flatMap((texture) => imagesOfTexture(json, texture)),
    ...materials.flatMap((material) => imagesOf(json, json.materials[material])),
  ]);
}
