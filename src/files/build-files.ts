// What a build may replace and remove: only what it wrote, as it wrote it.
import { readContainer } from '../gltf/container';
import { isGltfName } from '../gltf/write';
import { InputError } from '../util/errors';
import { MODEL_SUFFIX } from './find';
import { digestOfFile, readFile } from './open';
import { filesIn, type OpenRecipe } from './recipe-chain';
import { fileName, relativePath, type Storage } from './storage';

/** A record comes with the project, and is not trusted to name any other kind of file. */
const WRITTEN_NAME = /\.(glb|gltf|vrm|bin)$|\.atlas\.[^/]*$/i;

/** A result has atlas tiles, or a node of merged meshes. */
const RESULT_MARKS = /"atlasTiles"|(_c|"C)ombined(_\d+)?"/;

async function isCombineResult(storage: Storage, url: URL): Promise<boolean> {
  try {
    return RESULT_MARKS.test(readContainer(await readFile(storage, url)).text);
  } catch {
    return false;
  }
}

/**
 * Throws where saving would replace someone's work. `knownDigests` gives a file's new digest, and its recorded one.
 * A model that is plainly a result may be replaced with its buffer, but for text that was edited since its record.
 */
export async function checkReplaceable(
  storage: Storage,
  replaced: URL[],
  earlierPages: string[],
  knownDigests: (href: string) => [made: string, recorded?: string],
): Promise<void> {
  const ours = new Set(earlierPages);
  for (const url of replaced) {
    const [made, recorded] = knownDigests(url.href);
    const isOurs =
      ours.has(url.href) ||
      [made, recorded].includes(await digestOfFile(storage, url)) ||
      (MODEL_SUFFIX.test(url.href) && !(recorded && isGltfName(url.href)) && (await isCombineResult(storage, url)));
    const change = MODEL_SUFFIX.test(url.href) ? 'edited' : 'repainted';
    if (!isOurs)
      throw new InputError(
        `${fileName(url)} was ${change}, or is not OneDraw's. Move it away, or use --force to replace it.`,
      );
    ours.add(url.href.replace(/\.gltf$/i, '.bin'));
  }
}

/** The files of a recipe's last build that nothing needs now, and that are as they were written. */
export async function findOrphans(
  storage: Storage,
  { url, earlier }: OpenRecipe,
  isNeeded: (href: string) => boolean,
): Promise<string[]> {
  const orphans: string[] = [];
  for (const { files } of earlier.values()) {
    const unchanged: string[] = [];
    let keepsModel = false;
    for (const href of filesIn(url, files).filter((own) => !isNeeded(own) && WRITTEN_NAME.test(own))) {
      const digest = await digestOfFile(storage, new URL(href));
      if (digest === files[relativePath(url, href)]) unchanged.push(href);
      else keepsModel ||= !!digest && isGltfName(href);
    }
    // An edited model stays, and still needs its buffer and pages.
    for (const href of unchanged) if (!keepsModel || MODEL_SUFFIX.test(href)) orphans.push(href);
  }
  return orphans;
}

/** A link is the user's; the file that it leads to is what was written. */
export async function removeWritten(storage: Storage, href: string): Promise<void> {
  const target = await storage.resolve(new URL(href));
  if (WRITTEN_NAME.test(target.href)) await storage.remove(target);
}
