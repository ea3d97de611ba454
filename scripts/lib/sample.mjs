import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { CACHE } from './places.mjs';

/** Makes the village that the walkthrough and `npm start` open. */
export async function writeSample(path) {
  const maker = join(CACHE, 'village.mjs');
  buildSync({
    entryPoints: ['scripts/sample/village.ts'],
    outfile: maker,
    bundle: true,
    format: 'esm',
    packages: 'external',
  });
  await (await import(pathToFileURL(maker))).writeVillage(path);
}
