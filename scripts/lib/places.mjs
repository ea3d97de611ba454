// Paths are from the project's root, where npm runs every script.
import { accessSync, constants } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const CACHE = resolve('.cache');
/** The extension, unpacked, exactly as the .vsix holds it. */
export const STAGE = join(CACHE, 'extension');
export const VSIX = resolve('onedraw.vsix');

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The full path of the first of these programs that is installed. */
export function findProgram(...names) {
  const folders = process.env.PATH.split(delimiter);
  const suffixes = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => suffixes.map((suffix) => resolve(folder, name + suffix))))
    .find(isProgram);
}
