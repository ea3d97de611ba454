// Which page files belong to which result. A result says so itself: a .glb holds a copy of each, and a .gltf its digest.
import { readContainer } from '../gltf/container';
import { pageFileName } from '../gltf/images';
import type { Gltf } from '../gltf/model';
import { isGltfName } from '../gltf/write';
import { cached } from '../util/collections';
import { digestOf } from '../util/digest';
import { findFiles } from './find';
import { digestOfFile, readFile, type Workspace } from './open';
import { fileName, isRelative, sibling, type Storage } from './storage';

/** For each page file of a folder, the .gltf files there that refer to it. */
export type PageUsers = Map<string, string[]>;

interface StoredImage {
  name?: string;
  uri?: string;
  mimeType?: string;
  bufferView?: number;
  extras?: { atlasDigest?: string };
}

/** The page files that a result names, each with the digest that it was written with, where that is known. */
async function pagesNamedBy(storage: Storage, url: URL, stems: URL[]): Promise<[href: string, digest?: string][]> {
  try {
    const { text, binary } = readContainer(await readFile(storage, url));
    const { images = [], bufferViews } = JSON.parse(text.includes('atlas.') ? text : '{}') as Gltf;
    return (images as StoredImage[]).flatMap(
      ({ name = '', uri, mimeType, bufferView, extras }): [string, string?][] => {
        if (uri)
          return uri.includes('.atlas.') && isRelative(uri)
            ? [[sibling(url, decodeURIComponent(uri)).href, extras?.atlasDigest]]
            : [];
        if (!binary || !/^atlas(\.\w+)+$/.test(name)) return [];
        const { byteOffset = 0, byteLength } = bufferViews[bufferView!];
        const digest = digestOf([binary.subarray(byteOffset, byteOffset + byteLength)]);
        return stems.map((stem) => [sibling(stem, pageFileName(fileName(stem), name, { mimeType })).href, digest]);
      },
    );
  } catch {
    // A file that is missing, or is no model, names none.
    return [];
  }
}

/** A shared atlas also has users in the folders below its own. */
async function findPageUsers(storage: Storage, folder: URL, isShared: boolean): Promise<PageUsers> {
  const names = (await storage.list(folder).catch(() => [])).map(({ name }) => name);
  const users: PageUsers = new Map();
  if (!names.some((name) => name.includes('.atlas.'))) return users;
  const models = isShared
    ? await findFiles(storage, [folder], isGltfName)
    : names.filter(isGltfName).map((name) => sibling(folder, name));
  for (const user of models)
    for (const [page] of await pagesNamedBy(storage, user, [])) cached(users, page, () => []).push(user.href);
  return users;
}

export interface PagePlace {
  /** What the names of the new pages begin with. */
  atlas: URL;
  /** The earlier results' pages that are as they were written, and that no other result uses. */
  own: string[];
}

/** Names the pages of some outputs after `wanted`, unless another result's pages have that name. */
export async function placePages(
  { storage, pageUsers }: Workspace,
  wanted: URL,
  outputs: URL[],
  { kit, retired = [] }: { kit?: object; retired?: string[] },
): Promise<PagePlace> {
  const folder = sibling(wanted, '.');
  const users = await cached(pageUsers ?? new Map<string, Promise<PageUsers>>(), `${!!kit} ${folder.href}`, () =>
    findPageUsers(storage, folder, !!kit),
  );
  const ours = new Set([...outputs.map(({ href }) => href), ...retired]);
  const inUse = new Set([...users].flatMap(([page, own]) => (own.some((user) => !ours.has(user)) ? page : [])));
  const isFree = (stem: URL): boolean => ![...inUse].some((page) => page.startsWith(`${stem.href}.atlas.`));

  const form = fileName(outputs[0]).replace(/^.*\./, '');
  const stemAt = (count: number): URL =>
    sibling(wanted, fileName(wanted) + (count ? `.${form}${count > 1 ? count : ''}` : ''));
  const stems = [stemAt(0)];
  while (!isFree(stems.at(-1)!)) stems.push(stemAt(stems.length));

  const named = await Promise.all(
    outputs.map((output) => pagesNamedBy(storage, output, [...stems, stemAt(stems.length)])),
  );
  const own: string[] = [];
  for (const [page, digest] of new Map(named.flat() as [string, string | undefined][])) {
    if (!digest || inUse.has(page) || !page.startsWith(`${wanted.href}.`)) continue;
    if ((await digestOfFile(storage, new URL(page))) === digest) own.push(page);
  }
  return { atlas: stems.at(-1)!, own };
}
