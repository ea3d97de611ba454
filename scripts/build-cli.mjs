// Bundles the command line and the package's API into dist/.
import { build } from 'esbuild';
import { UNBUNDLED } from './lib/packages.mjs';

export const { metafile } = await build({
  entryPoints: { cli: 'src/cli/main.ts', 'each-worker': 'src/cli/each-worker.ts', index: 'src/index.ts' },
  outdir: 'dist',
  bundle: true,
  metafile: true,
  // Node parses the whole bundle at every start. ONEDRAW_READABLE=1 keeps the names, for a profile.
  minify: !process.env.ONEDRAW_READABLE,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: UNBUNDLED,
  logLevel: 'warning',
});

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
