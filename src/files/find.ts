import { asFolder, sibling, type Storage } from './storage';

export const MODEL_SUFFIX = /\.(glb|gltf|vrm)$/i;
const RESULT_SUFFIX = /\.combined\.(glb|gltf|vrm)$/i;

export const dropsAvatar = (dropped: string[]): boolean => dropped.includes('VRM') || dropped.includes('VRMC_vrm');

/** How the name of a result ends. An avatar stays one, whatever is combined with it, unless its extension is dropped. */
export function resultSuffix(inputs: string[], droppedExtensions: string[] = []): string {
  const isAvatar = inputs.some((name) => /\.vrm$/i.test(name)) && !dropsAvatar(droppedExtensions);
  return isAvatar ? '.combined.vrm' : '.combined.glb';
}

/** Models that users expect to be read, and must export as glTF first. */
export const FOREIGN_SUFFIX = /\.(fbx|obj|dae|stl|ply|usd[acz]?)$/i;
export const FOREIGN_ADVICE = 'it is not glTF, and was passed over. Export it as glTF 2.0.';

export const isSourceName = (name: string): boolean => MODEL_SUFFIX.test(name) && !RESULT_SUFFIX.test(name);

/** Replaces each folder by the wanted files below it, in a fixed order. Hidden folders and node_modules are passed over. */
export async function findFiles(storage: Storage, urls: URL[], isWanted: (name: string) => boolean): Promise<URL[]> {
  const found = new Map<string, URL>();
  const walk = async (folder: URL): Promise<void> => {
    const entries = (await storage.list(folder)).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const { name, kind } of entries) {
      if (name.startsWith('.') || name === 'node_modules') continue;
      const url = sibling(asFolder(folder), name);
      if (kind === 'folder') await walk(url);
      else if (isWanted(name)) found.set(url.href, url);
    }
  };
  for (const url of urls) {
    if ((await storage.stat(url))?.kind === 'folder') await walk(url);
    else found.set(url.href, url);
  }
  return [...found.values()];
}

/** The models to combine, and the files beside them that are models in other formats. One that is named is always tried. */
export async function findSources(storage: Storage, urls: URL[]): Promise<{ models: URL[]; foreign: URL[] }> {
  const found = await findFiles(storage, urls, (name) => isSourceName(name) || FOREIGN_SUFFIX.test(name));
  const isForeign = (url: URL): boolean => FOREIGN_SUFFIX.test(url.pathname) && !urls.includes(url);
  return { models: found.filter((url) => !isForeign(url)), foreign: found.filter(isForeign) };
}
