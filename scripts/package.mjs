// Builds, and writes onedraw.vsix from a staged folder that holds only what the extension needs.
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { manifestOf, SHARP_WASM, UNBUNDLED, withDependencies } from './lib/packages.mjs';
import { STAGE, VSIX } from './lib/places.mjs';

await import('./build.mjs');

const OWN_FILES = [
  'dist/extension.js',
  'dist/worker.js',
  'dist/webview',
  'dist/THIRD-PARTY-NOTICES.txt',
  'media',
  'docs',
  'README.md',
  'LICENSE',
];
const NOT_RUN = /(\.d\.[cm]?ts|\.map|\.test\.js|\.drc|\.cc|\.h|\.gyp)$/;

rmSync(STAGE, { recursive: true, force: true });
for (const path of OWN_FILES.filter(existsSync)) cpSync(path, `${STAGE}/${path}`, { recursive: true });
// Under dist/, where the worker finds them and where vsce does not ask npm about them.
for (const folder of withDependencies([...UNBUNDLED, SHARP_WASM])) {
  cpSync(folder, `${STAGE}/dist/${folder}`, { recursive: true, filter: (path) => !NOT_RUN.test(path) });
}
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
