// Whether ten times as much of one thing takes at most about ten times the CPU time and memory.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { seeded, times } from '../test/unit/combine/support/fixture';
import { median, type Row } from './figures';
import { Maker } from './maker';

const RUNS = 3;

interface Load {
  /** The smaller of the two amounts. */
  count: number;
  /** Fills one model, or with `files` each of so many. */
  fill: (maker: Maker, count: number) => Promise<void> | void;
  files?: true;
  flags?: string[];
}

function addShapes(maker: Maker, mesh: ReturnType<Maker['ring']>, names: string[]): void {
  const [primitive] = mesh.listPrimitives();
  const { length } = primitive.getAttribute('POSITION')!.getArray()!;
  for (const name of names) {
    const deltas = new Float32Array(length).fill(maker.random.between(0, 1), 0, 30);
    primitive.addTarget(
      maker.document.createPrimitiveTarget(name).setAttribute('POSITION', maker.accessor('VEC3', deltas)),
    );
  }
}

const prop: Load['fill'] = async (maker) =>
  maker.strew((await maker.surfaces(2, [32])).map((own) => maker.ring(8, own)));

const LOADS: Record<string, Load> = {
  nodes: {
    count: 5000,
    fill(maker, count) {
      const materials = maker.colours(20);
      maker.strew(times(count, () => maker.ring(3, maker.random.pick(materials))));
    },
  },
  'materials, plain': {
    count: 1000,
    fill: (maker, count) => maker.strew(maker.colours(count).map((material) => maker.ring(3, material))),
  },
  'materials, on one texture': {
    count: 1000,
    async fill(maker, count) {
      const [surface] = await maker.surfaces(1, [64]);
      maker.strew(times(count, (i: number) => maker.ring(3, surface.clone().setRoughnessFactor((i + 1) / count))));
    },
  },
  textures: {
    count: 200,
    fill: async (maker, count) => maker.strew((await maker.surfaces(count, [32, 64])).map((own) => maker.ring(4, own))),
  },
  'blend shapes, on one mesh': {
    count: 60,
    fill(maker, count) {
      const meshes = maker.colours(4).map((material) => maker.ring(50, material));
      for (const mesh of meshes)
        addShapes(
          maker,
          mesh,
          times(count, (i: number) => `Shape ${i}`),
        );
      maker.strew(meshes);
    },
  },
  'blend shapes, each on its own mesh': {
    count: 60,
    fill(maker, count) {
      const [material] = maker.colours(1);
      const meshes = times(count, () => maker.ring(20, material));
      meshes.forEach((mesh, i) => addShapes(maker, mesh, [`Shape ${i}`]));
      maker.strew(meshes);
    },
  },
  extras: {
    count: 2000,
    fill(maker, count) {
      const materials = maker.colours(20);
      maker.strew(times(count, (id: number) => maker.ring(3, maker.random.pick(materials)).setExtras({ id })));
    },
  },
  'files, each on its own': { count: 50, fill: prop, files: true, flags: ['--each'] },
  // As .glb files, each would hold a copy of the whole atlas.
  'files, on one atlas': {
    count: 50,
    fill: prop,
    files: true,
    flags: ['--each', '--shared-atlas', '--format', 'gltf'],
  },
  'files, into one model': { count: 50, fill: prop, files: true },
};

async function makeInputs(folder: string, { fill, files }: Load, count: number, seed: number): Promise<string[]> {
  const paths: string[] = times(files ? count : 1, (i: number) => join(folder, `${i}.glb`));
  if (existsSync(paths.at(-1)!)) return paths;
  mkdirSync(folder, { recursive: true });
  const random = seeded(seed);
  for (const path of paths) {
    const maker = new Maker(random);
    await fill(maker, count);
    await maker.write(path);
  }
  return paths;
}

function measure(inputs: string[], { flags = [] }: Load, output: string): { seconds: number; mebibytes: number } {
  const place = flags.includes('--each') ? ['--out-dir', output] : ['--output', join(output, 'result.glb')];
  const runs = times(RUNS, (): NodeJS.ResourceUsage => {
    rmSync(output, { recursive: true, force: true });
    const command = ['bench/usage.cjs', 'dist/cli.js', 'combine', ...inputs, ...flags, ...place];
    const {
      status,
      stderr,
      output: streams,
    } = spawnSync(process.execPath, command, { stdio: ['ignore', 'ignore', 'pipe', 'pipe'] });
    if (status !== 0) throw new Error(`${inputs[0]} failed: ${stderr}`);
    return JSON.parse(String(streams[3]));
  });
  return {
    seconds: median(runs.map((run) => run.userCPUTime + run.systemCPUTime)) / 1e6,
    mebibytes: median(runs.map((run) => run.maxRSS)) / 1024,
  };
}

export async function* benchGrowth(folder: string, seed: number): AsyncGenerator<Row> {
  for (const [name, load] of Object.entries(LOADS)) {
    const usages = [];
    for (const count of [load.count, 10 * load.count]) {
      const inputs = await makeInputs(join(folder, `${name.replace(/\W+/g, '-')}-${count}`), load, count, seed);
      usages.push(measure(inputs, load, join(folder, 'output')));
    }
    const [few, many] = usages;
    const growth = (key: keyof typeof few, digits: number, unit: string): string =>
      `${few[key].toFixed(digits)} to ${many[key].toFixed(digits)} ${unit} (${(many[key] / few[key]).toFixed(1)} x)`;
    yield {
      model: name,
      feature: `${load.count} to ${10 * load.count}`,
      figure: `CPU ${growth('seconds', 2, 's')}, memory ${growth('mebibytes', 0, 'MiB')}`,
    };
  }
}
