// Builds, and writes onedraw.vsix from a staged folder that holds only what the extension needs.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createVSIX, listFiles, PackageManager } from '@vscode/vsce';
import { manifestOf, SHARP_WASM, UNBUNDLED, VALIDATOR, withDependencies } from './lib/packages.mjs';
import { STAGE, VSIX } from './lib/places.mjs';
import { writeSample } from './lib/sample.mjs';

await import('./build.mjs');

const NOT_RUN = /(\.d\.[cm]?ts|\.map|\.test\.js|\.drc|\.cc|\.h|\.gyp)$/;

rmSync(STAGE, { recursive: true, force: true });
// vsce lists what .vscodeignore lets through.
for (const path of await listFiles({ packageManager: PackageManager.None })) cpSync(path, `${STAGE}/${path}`);
// Under dist/, where the worker finds them and where vsce does not ask npm about them.
for (const folder of withDependencies([...UNBUNDLED, SHARP_WASM, VALIDATOR])) {
  cpSync(folder, `${STAGE}/dist/${folder}`, { recursive: true, filter: (path) => !NOT_RUN.test(path) });
}
await writeSample(`${STAGE}/dist/village.glb`);
const { bin, exports, types, files, scripts, dependencies, devDependencies, ...manifest } = manifestOf('.');
writeFileSync(`${STAGE}/package.json`, JSON.stringify({ ...manifest, files: ['**'] }, null, 2));

await createVSIX({
  cwd: STAGE,
  packagePath: resolve(VSIX),
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
  skipLicense: true,
});
