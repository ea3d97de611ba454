import { spawnSync } from 'node:child_process';

export interface Row {
  feature: string;
  model: string;
  figure: string;
}

export const ONEDRAW = [process.execPath, 'dist/cli.js'];

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The milliseconds that a whole process takes. */
export function timeProcess([program, ...parameters]: string[]): number {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, parameters, { stdio: ['ignore', 'ignore', 'pipe'] });
  if (status !== 0) throw new Error(`${[program, ...parameters].join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}
