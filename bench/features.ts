// Each feature as a folder with a recipe, small and large, so that every interface is given the same work.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { seeded, times } from '../test/unit/combine/support/fixture';
import { SIX_MATERIALS, toonAvatar } from '../test/unit/gltf/toon-avatar';
import { median, ONEDRAW, type Row, timeProcess } from './figures';
import { Maker } from './maker';

const RUNS = 3;
const RECIPE = 'feature.onedraw.json';

interface Feature {
  counts: [small: number, large: number];
  /** The recipe's fields. */
  recipe: { each?: true; [field: string]: unknown };
  fill: (folder: string, count: number, random: Maker['random']) => Promise<void>;
}

const eachFile =
  (fill: (maker: Maker) => Promise<void>): Feature['fill'] =>
  async (folder, count, random) => {
    for (let file = 0; file < count; file++) {
      const maker = new Maker(random);
      await fill(maker);
      await maker.write(join(folder, `${file}.glb`));
    }
  };

const props = eachFile(async (maker) =>
  maker.strew((await maker.surfaces(3, [64, 128])).map((own) => maker.ring(16, own))),
);

const FEATURES: Record<string, Feature> = {
  outfit: {
    counts: [3, 30],
    recipe: { output: 'build/outfit.glb' },
    fill: eachFile(async (maker) => maker.puppet('Bone', await maker.surfaces(2, [256]), [0, 0, 0])),
  },
  avatar: {
    counts: [6, 120],
    recipe: { output: 'build/avatar.vrm' },
    async fill(folder, count) {
      const parts = times(count, (i: number) => ({ ...SIX_MATERIALS[i % SIX_MATERIALS.length], name: `Part ${i}` }));
      writeFileSync(join(folder, 'avatar.vrm'), (await toonAvatar('1.0', parts)).glb());
    },
  },
  cells: {
    counts: [500, 10_000],
    recipe: { output: 'build/level.glb', options: { cells: 'auto' } },
    async fill(folder, count, random) {
      const maker = new Maker(random);
      const materials = maker.colours(30);
      maker.strew(times(count, () => maker.ring(9, random.pick(materials))));
      for (const node of maker.document.getRoot().listNodes())
        node.setTranslation(node.getTranslation().with(1, 0) as never);
      await maker.write(join(folder, 'level.glb'));
    },
  },
  'shared-atlas': {
    counts: [10, 200],
    recipe: { each: true, sharedAtlas: true, format: 'gltf', outDir: 'build' },
    fill: props,
  },
  build: { counts: [10, 200], recipe: { each: true, outDir: 'build' }, fill: props },
};

export interface FeatureFolder {
  folder: string;
  /** The API makes one model at a time. */
  isOneModel: boolean;
}

export async function makeFeatures(root: string, seed: number): Promise<FeatureFolder[]> {
  const made: FeatureFolder[] = [];
  for (const [name, { counts, recipe, fill }] of Object.entries(FEATURES)) {
    for (const count of counts) {
      const folder = join(root, `${name}-${count}`);
      made.push({ folder, isOneModel: !recipe.each });
      if (existsSync(join(folder, RECIPE))) continue;
      mkdirSync(join(folder, 'models'), { recursive: true });
      await fill(join(folder, 'models'), count, seeded(seed));
      writeFileSync(join(folder, RECIPE), JSON.stringify({ version: 1, inputs: ['models'], ...recipe }));
    }
  }
  return made;
}

/** Removes what a build left. */
export function clearResults(folder: string): void {
  for (const name of readdirSync(folder))
    if (name !== 'models' && name !== RECIPE) rmSync(join(folder, name), { recursive: true });
}

export async function* benchFeatures(features: FeatureFolder[]): AsyncGenerator<Row> {
  const { combine } = await import(resolve('dist/index.js'));
  for (const { folder, isOneModel } of features) {
    const ways: Record<string, () => Promise<number> | number> = {
      'onedraw build': () => timeProcess([...ONEDRAW, 'build', folder]),
      'onedraw build, unchanged': () => {
        timeProcess([...ONEDRAW, 'build', folder]);
        return timeProcess([...ONEDRAW, 'build', folder]);
      },
    };
    if (isOneModel)
      ways['API, in a running program'] = async () => {
        const start = performance.now();
        await combine(join(folder, RECIPE));
        return performance.now() - start;
      };
    for (const [feature, time] of Object.entries(ways)) {
      const taken: number[] = [];
      for (let run = 0; run < RUNS; run++) {
        taken.push(await time());
        clearResults(folder);
      }
      yield { feature, model: basename(folder), figure: `${Math.round(median(taken))} ms` };
    }
  }
}
