// npm run bench -- [--seed N] [--scale N] [--only cli|editor]. GLTFPACK may name a native gltfpack to race as well.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CACHE } from '../scripts/lib/places.mjs';
import { benchCli } from './cli';
import { benchEditor } from './editor';
import type { Row } from './figures';
import { makeModels } from './models';

const SMALL = 0.01;

function print(rows: Iterable<Row>): void {
  for (const { model, feature, figure } of rows) console.log(`| ${model} | ${feature} | ${figure} |`);
}

async function main(): Promise<void> {
  const { seed, scale, only } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      scale: { type: 'string', default: '1' },
      only: { type: 'string' },
    },
  }).values;
  const make = (size: number): ReturnType<typeof makeModels> =>
    makeModels(join(CACHE, 'bench-models', `seed-${seed}-scale-${size}`), Number(seed), size);
  const [small, large] = [await make(SMALL), await make(Number(scale))];
  console.log(
    `${cpus().length} x ${cpus()[0].model}, Node ${process.version}\n\n| model | feature | figure |\n|---|---|---|`,
  );
  if (only !== 'editor') for (const models of [small, large]) print(benchCli(models));
  if (only !== 'cli') print(await benchEditor([small.textures, large.parts, large.textures]));
}

void main();
