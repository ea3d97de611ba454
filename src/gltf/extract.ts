import { cached } from '../util/collections';
import { type Animation, type Collection, COLLECTIONS, type Gltf, type Model } from './model';
import { EXTENSION_LISTS, listOf, openList, referenceWalker, type Row } from './references';

/** What one model had of its own, before it was put with others. Its items are those of the whole. */
export interface Share {
  name: string;
  /** Its asset, extras, default scene and top-level extensions, without their lists. */
  root: Partial<Gltf>;
  scenes: Gltf['scenes'];
  animations: Animation[];
  /** Items that nothing refers to. */
  unused: object[];
}

/**
 * Returns the function that copies some scenes and clips out of a model, with all that they refer to. It takes time for
 * what it copies, however large the rest is.
 */
export function extractor(whole: Model): (share: Share) => Model {
  const walk = referenceWalker(whole.json);
  const addresses = new Map<object, [Collection, number]>(
    COLLECTIONS.flatMap((name) =>
      (whole.json[name] as object[]).map((item, index) => [item, [name, index]] as [object, [Collection, number]]),
    ),
  );
  return ({ name, root, scenes, animations, unused }) => {
    const { extensionsUsed, extensionsRequired } = whole.json;
    const lists = Object.fromEntries(COLLECTIONS.map((collection) => [collection, []]));
    const json = { ...structuredClone(root), ...lists, extensionsUsed, extensionsRequired } as Gltf;
    const model: Model = { name, json, buffers: [], missingImages: new Map(), fileBytes: 0 };
    const places = new Map<string, number>();
    const queue: [Row['owner'], unknown][] = [];

    const copy = (index: number, { target }: Pick<Row, 'target'>): number =>
      cached(places, `${target} ${index}`, () => {
        const item = structuredClone(listOf(whole.json, target)[index]);
        if (target === 'buffers') model.buffers.push(whole.buffers[index]);
        if (target in EXTENSION_LISTS)
          return openList(json, target as keyof typeof EXTENSION_LISTS).push(item as object) - 1;
        queue.push([target as Collection, item]);
        return listOf(json, target).push(item) - 1;
      });
    Object.assign(json, structuredClone({ scenes, animations }));
    for (const owner of ['scenes', 'animations'] as const) for (const item of json[owner]) queue.push([owner, item]);
    for (const [target, index] of unused.flatMap((item) => (addresses.has(item) ? [addresses.get(item)!] : [])))
      copy(index, { target });
    for (const [owner, item] of queue) walk(owner, item, copy);
    return model;
  };
}
