import { execFileSync, spawnSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';

export const CLI = resolve('dist/cli.js');
let isBuilt = false;
let scratch: string | undefined;

/** A fresh folder with the given files, in which the built command line runs as a process of its own. */
export function project(files: Record<string, Uint8Array | string> = {}) {
  if (!isBuilt) execFileSync(process.execPath, ['scripts/build-cli.mjs']);
  isBuilt = true;
  if (!scratch) process.on('exit', () => rmSync(scratch!, { recursive: true, force: true }));
  scratch ??= realpathSync(mkdtempSync(join(tmpdir(), 'onedraw-')));
  const folder = join(mkdtempSync(join(scratch, 'case-')), 'project');
  const path = (name: string) => join(folder, name);
  mkdirSync(folder);
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), data);
  }
  const runWith = (nodeFlags: string[], ...args: string[]) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [...nodeFlags, CLI, ...args], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      timeout: 55_000,
    });
    return { status, stdout, stderr };
  };
  return {
    folder,
    path,
    runWith,
    run: (...args: string[]) => runWith([], ...args),
    read: (name: string) => readFileSync(path(name)),
    list: () =>
      (readdirSync(folder, { recursive: true }) as string[])
        .filter((name) => statSync(path(name)).isFile())
        .map((name) => name.replaceAll(sep, '/'))
        .sort(),
  };
}

export const refusal = (message: string) => ({ status: 2, stdout: '', stderr: `onedraw: ${message}\n` });
