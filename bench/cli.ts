// Times the command line as whole processes, taking turns with its peers so that all meet the same machine.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CACHE } from '../scripts/lib/places.mjs';
import { sum } from '../src/util/collections';
import { median, ONEDRAW, type Row, timeProcess } from './figures';

const RUNS = 5;
const SCRATCH = join(CACHE, 'bench-output');
const OUTPUT = join(SCRATCH, 'result.glb');

const PEERS: Record<string, (input: string) => string[]> = {
  'glTF-Transform': (input) => [process.execPath, 'bench/transform-peer.mjs', input, OUTPUT],
  'gltfpack (wasm)': (input) => [
    process.execPath,
    'node_modules/gltfpack/cli.js',
    '-i',
    input,
    '-o',
    OUTPUT,
    '-noq',
    '-mm',
  ],
  'gltfpack (native)': (input) => [process.env.GLTFPACK!, '-i', input, '-o', OUTPUT, '-noq', '-mm'],
};

function drawsOfOutput(): number {
  const bytes = readFileSync(OUTPUT);
  const { nodes = [], meshes } = JSON.parse(bytes.toString('utf8', 20, 20 + bytes.readUInt32LE(12)));
  return nodes.reduce(
    (draws: number, { mesh }: { mesh?: number }) => draws + (mesh === undefined ? 0 : meshes[mesh].primitives.length),
    0,
  );
}

function time(command: string[]): number {
  rmSync(SCRATCH, { recursive: true, force: true });
  mkdirSync(SCRATCH, { recursive: true });
  return timeProcess(command);
}

/** Whether a peer can read a file. */
function succeeds(command: string[]): boolean {
  try {
    return time(command) > 0;
  } catch {
    return false;
  }
}

/** A peer's `lead` is its time over OneDraw's. */
function race(input: string, flags: string[]): (Row & { lead?: number })[] {
  const peers = Object.entries(PEERS)
    .map(([name, command]) => ({ feature: name, command: command(input) }))
    .filter(({ command }) => succeeds(command));
  const own = {
    feature: ['combine', ...flags].join(' '),
    command: [...ONEDRAW, 'combine', input, '--output', OUTPUT, ...flags],
  };
  const entrants = [own, ...peers];
  const rounds = Array.from({ length: RUNS }, () =>
    entrants.map(({ command }) => ({ milliseconds: time(command), draws: drawsOfOutput() })),
  );
  return entrants.map(({ feature }, i) => {
    const milliseconds = median(rounds.map((round) => round[i].milliseconds));
    const lead = i ? median(rounds.map((round) => round[i].milliseconds / round[0].milliseconds)) : undefined;
    const relative = lead ? `, ${lead.toFixed(2)} x OneDraw's time` : '';
    const figure = `${Math.round(milliseconds)} ms, ${rounds[0][i].draws} draws${relative}`;
    return { feature, model: basename(input), figure, lead };
  });
}

/** Races the peers on the user's own models, and ends with the geometric mean of each lead. */
export function* benchModels(models: string[]): Generator<Row> {
  const rows: ReturnType<typeof race> = [];
  for (const model of models) {
    try {
      const own = race(model, []);
      rows.push(...own);
      yield* own;
    } catch (error) {
      yield { feature: 'combine', model: basename(model), figure: (error as Error).message.trim() };
    }
  }
  for (const feature of Object.keys(PEERS)) {
    const leads = rows.filter((row) => row.feature === feature).map(({ lead }) => lead!);
    const mean = Math.exp(sum(leads, Math.log) / leads.length);
    if (leads.length)
      yield { feature, model: `geometric mean of ${leads.length}`, figure: `${mean.toFixed(2)} x OneDraw's time` };
  }
}

function alone(feature: string, model: string, command: string[]): Row {
  return {
    feature,
    model: basename(model),
    figure: `${Math.round(median(Array.from({ length: RUNS }, () => time(command))))} ms`,
  };
}

export function* benchCli(models: Record<string, string>): Generator<Row> {
  const combine = (model: string, ...flags: string[]): Row =>
    alone(`combine ${flags.join(' ')}`, model, [...ONEDRAW, 'combine', model, '--output', OUTPUT, ...flags]);
  yield alone('node -e 0', '', [process.execPath, '-e', '0']);
  for (const [kind, model] of Object.entries(models)) {
    yield* race(model, kind === 'repeats' ? ['--repeats', 'instance'] : []);
    yield alone('inspect', model, [...ONEDRAW, 'inspect', model]);
  }
  yield combine(models.textures, '--no-atlas');
  yield combine(models.textures, '--no-merge');
  yield combine(models.textures, '--shrink', '--atlas-size', '1024');
  yield combine(models.parts, '--compression', 'meshopt');
  yield combine(models.parts, '--compression', 'draco');
  yield combine(models.parts, '--max-vertices', '65535');
  const folder = dirname(models.parts);
  yield alone('check', folder, [...ONEDRAW, 'check', folder]);
  yield alone('combine --each --dry-run', folder, [...ONEDRAW, 'combine', folder, '--each', '--dry-run']);
}
