import { asFolder, sibling, type Storage } from './storage';

export const MODEL_SUFFIX = /\.(glb|gltf|vrm)$/i;
const RESULT_SUFFIX = /\.combined\.(glb|gltf|vrm)$/i;

export const dropsAvatar = (dropped: string[]): boolean => dropped.includes('VRM') || dropped.includes('VRMC_vrm');

/** How the name of a result ends. An avatar stays one, whatever is combined with it, unless its extension is dropped. */
export function resultSuffix(inputs: string[], droppedExtensions: string[] = []): string {
  const isAvatar = inputs.some((name) => /\.vrm$/i.test(name)) && !dropsAvatar(droppedExtensions);
  return isAvatar ? '.combined.vrm' : '.combined.glb';
}

/** Replaces each folder by the models below it, in a fixed order. Hidden folders and node_modules are passed over. */
export async function findModels(storage: Storage, urls: URL[], { withResults = false } = {}): Promise<URL[]> {
  const found = new Map<string, URL>();
  const walk = async (folder: URL): Promise<void> => {
    const entries = (await storage.list(folder)).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const { name, kind } of entries) {
      if (name.startsWith('.') || name === 'node_modules') continue;
      const url = sibling(asFolder(folder), name);
      if (kind === 'folder') await walk(url);
      else if (MODEL_SUFFIX.test(name) && (withResults || !RESULT_SUFFIX.test(name))) found.set(url.href, url);
    }
  };
  for (const url of urls) {
    if ((await storage.stat(url))?.kind === 'folder') await walk(url);
    else found.set(url.href, url);
  }
  return [...found.values()];
}
