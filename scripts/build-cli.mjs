// Bundles the command line and the package's API into dist/.
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { UNBUNDLED } from './lib/packages.mjs';

const shared = {
  outdir: 'dist',
  bundle: true,
  metafile: true,
  // ONEDRAW_READABLE=1 keeps the names, for a profile.
  minify: !process.env.ONEDRAW_READABLE,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: UNBUNDLED,
  logLevel: 'warning',
};

// The commands are one function, which src/cli/launch.ts compiles and calls.
const commands = await build({ ...shared, entryPoints: ['src/cli/main.ts'], write: false });
const body = commands.outputFiles[0].text.replaceAll('import("', 'importPackage("');
mkdirSync('dist', { recursive: true });
writeFileSync('dist/commands.js', `(function (require, __dirname, importPackage) {${body}})`);
for (const name of readdirSync('dist')) if (name.endsWith('.cache')) rmSync(`dist/${name}`);

const others = await build({
  ...shared,
  entryPoints: { cli: 'src/cli/launch.ts', index: 'src/index.ts' },
  define: { BUNDLE_DIGEST: JSON.stringify(hash('sha256', body).slice(0, 12)) },
});
export const metafile = { inputs: { ...commands.metafile.inputs, ...others.metafile.inputs } };

// The transform comes in both module forms, since it must meet the same copy of glTF-Transform as its user's script.
const useIndex = {
  name: 'index',
  setup: ({ onResolve }) => onResolve({ filter: /^\.\/index$/ }, () => ({ path: './index.js', external: true })),
};
await Promise.all(
  Object.entries({ esm: 'mjs', cjs: 'js' }).map(([format, suffix]) =>
    build({
      entryPoints: ['src/gltf-transform.ts'],
      outfile: `dist/gltf-transform.${suffix}`,
      bundle: true,
      format,
      platform: 'node',
      packages: 'external',
      plugins: [useIndex],
      logLevel: 'warning',
    }),
  ),
);
