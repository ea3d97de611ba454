import { existsSync, readFileSync } from 'node:fs';

/** Native code and WebAssembly find their files from their own folders, so they stay unbundled. */
export const UNBUNDLED = ['sharp', 'draco3dgltf', 'meshoptimizer', 'ktx2-encoder'];

/** Only the editor loads it, and only once it has nothing else to do. */
export const VALIDATOR = 'gltf-validator';

/** The .vsix ships this build of sharp alone: one package serves every platform, and native sharp can abort Electron on Linux. */
export const SHARP_WASM = '@img/sharp-wasm32';

export function manifestOf(folder) {
  return JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
}

/** The folders of the named packages and of all that they depend on. Optional dependencies are left out. */
export function withDependencies(names) {
  const folders = new Set(names.map((name) => `node_modules/${name}`));
  for (const folder of folders) {
    for (const name of Object.keys(manifestOf(folder).dependencies ?? {})) {
      const nested = `${folder}/node_modules/${name}`;
      folders.add(existsSync(nested) ? nested : `node_modules/${name}`);
    }
  }
  return [...folders];
}
