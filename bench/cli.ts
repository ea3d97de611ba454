// Times the command line as whole processes, taking turns with its peers so that all meet the same machine.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CACHE } from '../scripts/lib/places.mjs';
import { median, type Row } from './figures';

const RUNS = 5;
const SCRATCH = join(CACHE, 'bench-output');
const OUTPUT = join(SCRATCH, 'result.glb');
const ONEDRAW = [process.execPath, 'dist/cli.js'];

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
  const { nodes, meshes } = JSON.parse(bytes.toString('utf8', 20, 20 + bytes.readUInt32LE(12)));
  return nodes.reduce(
    (draws: number, { mesh }: { mesh?: number }) => draws + (mesh === undefined ? 0 : meshes[mesh].primitives.length),
    0,
  );
}

function time([program, ...parameters]: string[]): number {
  rmSync(SCRATCH, { recursive: true, force: true });
  mkdirSync(SCRATCH, { recursive: true });
  const start = performance.now();
  const { status, stderr } = spawnSync(program, parameters, { stdio: ['ignore', 'ignore', 'pipe'] });
  if (status !== 0) throw new Error(`${[program, ...parameters].join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}

function race(input: string, flags: string[]): Row[] {
  const peers = Object.entries(PEERS)
    .map(([name, command]) => [name, command(input)] as const)
    .filter(([, [program]]) => program);
  const entrants = [
    [['combine', ...flags].join(' '), [...ONEDRAW, 'combine', input, '--output', OUTPUT, ...flags]] as const,
    ...peers,
  ];
  const rounds = Array.from({ length: RUNS }, () =>
    entrants.map(([, command]) => ({ milliseconds: time([...command]), draws: drawsOfOutput() })),
  );
  return entrants.map(([feature], i) => {
    const lead = i
      ? `, ${median(rounds.map((round) => round[i].milliseconds / round[0].milliseconds)).toFixed(1)} x OneDraw's time`
      : '';
    return {
      feature,
      model: basename(input),
      figure: `${Math.round(median(rounds.map((round) => round[i].milliseconds)))} ms, ${rounds[0][i].draws} draws${lead}`,
    };
  });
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
