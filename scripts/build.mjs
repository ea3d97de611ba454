// Bundles every entry point into dist/.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { metafile as cliFiles } from './build-cli.mjs';
import { UNBUNDLED, VALIDATOR } from './lib/packages.mjs';
import { writeNotices } from './licenses.mjs';

const shared = { bundle: true, metafile: true, logLevel: 'warning' };

// Chunks are named by their content, so old ones would pile up in the package.
rmSync('dist/webview', { recursive: true, force: true });

const bundles = await Promise.all([
  build({
    ...shared,
    entryPoints: { extension: 'src/extension/extension.ts', worker: 'src/extension/worker/main.ts' },
    outdir: 'dist',
    platform: 'node',
    target: 'node20',
    minify: true,
    mainFields: ['module', 'main'],
    external: ['vscode', VALIDATOR, ...UNBUNDLED],
  }),
  build({
    ...shared,
    entryPoints: Object.fromEntries(['editor', 'compare', 'options'].map((page) => [page, `webview/${page}/main.tsx`])),
    outdir: 'dist/webview',
    format: 'esm',
    // MToon is a chunk of its own, which only avatars load.
    splitting: true,
    target: 'es2022',
    minify: true,
    loader: { '.ttf': 'file' },
  }),
]);
writeNotices([cliFiles, ...bundles.map(({ metafile }) => metafile)].flatMap(({ inputs }) => Object.keys(inputs)));
