// npm run bench -- [--seed N] [--scale N] [--only PART]... [--models FOLDER]
// GLTFPACK may name a native gltfpack to race as well.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { CACHE } from '../scripts/lib/places.mjs';
import { disk } from '../src/files/disk';
import { findSources } from '../src/files/find';
import { benchCli, benchModels } from './cli';
import { benchEditor } from './editor';
import { benchEditorFeatures } from './editor-features';
import { benchFeatures, makeFeatures } from './features';
import type { Row } from './figures';
import { benchGrowth } from './growth';
import { makeModels } from './models';

type Parts = Record<string, () => AsyncIterable<Row> | Iterable<Row>>;

const SMALL = 0.01;

function madeParts(seed: number, scale: number): Parts {
  const folder = (name: string): string => join(CACHE, 'bench-models', `seed-${seed}-${name}`);
  const models = (size: number): ReturnType<typeof makeModels> => makeModels(folder(`scale-${size}`), seed, size);
  return {
    async *cli() {
      for (const size of [SMALL, scale]) yield* benchCli(await models(size));
    },
    growth: () => benchGrowth(folder('growth'), seed),
    async *editor() {
      const [small, large] = [await models(SMALL), await models(scale)];
      yield* await benchEditor([small.textures, large.parts, large.textures]);
    },
    async *features() {
      const features = await makeFeatures(folder('features'), seed);
      yield* benchFeatures(features);
      yield* benchEditorFeatures(features, [(await models(SMALL)).puppets, (await models(scale)).textures]);
    },
  };
}

async function givenParts(folders: string[]): Promise<Parts> {
  const found = await findSources(
    disk,
    folders.map((folder) => pathToFileURL(folder)),
  );
  const models = found.models.map((url) => fileURLToPath(url));
  if (!models.length) throw new Error(`There is no model in ${folders.join(' or ')}.`);
  return {
    cli: () => benchModels(models),
    async *editor() {
      // Each is copied on its own, which a .gltf would not survive.
      yield* await benchEditor(models.filter((path) => path.endsWith('.glb')));
    },
  };
}

async function main(): Promise<void> {
  const { seed, scale, only, models } = parseArgs({
    options: {
      seed: { type: 'string', default: '1' },
      scale: { type: 'string', default: '1' },
      only: { type: 'string', multiple: true },
      models: { type: 'string', multiple: true },
    },
  }).values;
  const parts = models ? await givenParts(models) : madeParts(Number(seed), Number(scale));
  const unknown = only?.find((name) => !Object.hasOwn(parts, name));
  if (unknown) throw new Error(`--only takes ${Object.keys(parts).join(', ')}, and not ${unknown}.`);

  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}\n`);
  console.log('| model | feature | figure |\n|---|---|---|');
  for (const name of only ?? Object.keys(parts))
    for await (const { model, feature, figure } of parts[name]()) console.log(`| ${model} | ${feature} | ${figure} |`);
}

void main();
