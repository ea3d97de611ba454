import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, findProgram, VSIX } from './places.mjs';
import { run } from './shell.mjs';

/** The newest release that runs on Node 20. */
const NPM_RELEASE = 'code-server@4.100.3';

function fromConda(prefix) {
  // Its wrapper script would take whichever node is on the PATH.
  return [join(prefix, 'bin/node'), join(prefix, 'share/code-server/out/node/entry.js')];
}

function installFromNpm(folder) {
  const home = join(folder, 'node_modules/code-server');
  const install = (cwd, ...args) =>
    run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', ...args], { cwd });
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'package.json'),
    JSON.stringify({ private: true, allowScripts: { argon2: true, '@parcel/watcher': true } }),
  );
  install(folder, NPM_RELEASE);
  for (const part of ['lib/vscode', 'lib/vscode/extensions']) install(join(home, part), '--omit=dev');
  run('npm', ['rebuild', 'argon2'], { cwd: folder });
}

/** The command that starts code-server. It is installed into .cache/ on first use, unless CODE_SERVER names a program. */
export function ensureCodeServer() {
  if (process.env.CODE_SERVER) return [process.env.CODE_SERVER];
  const micromamba = findProgram('micromamba');
  const folder = join(CACHE, micromamba ? 'code-server-conda' : 'code-server-npm');
  const done = join(folder, '.installed');
  if (!existsSync(done)) {
    console.log('Installing code-server, once.');
    rmSync(folder, { recursive: true, force: true });
    if (micromamba)
      run(micromamba, ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', 'code-server']);
    else installFromNpm(folder);
    writeFileSync(done, '');
  }
  return micromamba
    ? fromConda(folder)
    : [process.execPath, join(folder, 'node_modules/code-server/out/node/entry.js')];
}

/**
 * Starts a code-server of its own on a free local port, with all its state under `home`.
 * With `install`, it has onedraw.vsix installed. It asks for the password in `config` unless `args` say otherwise.
 */
export async function startCodeServer(
  home,
  { install = true, args = /** @type {string[]} */ ([]), settings = {} } = {},
) {
  const [program, ...entry] = ensureCodeServer();
  const config = join(home, 'config.yaml');
  const own = [
    ...entry,
    '--config',
    config,
    '--user-data-dir',
    join(home, 'data'),
    '--extensions-dir',
    join(home, 'extensions'),
  ];
  // Started from VS Code's terminal, it would otherwise hand its arguments to that window.
  const { VSCODE_IPC_HOOK_CLI, ...inherited } = process.env;
  const env = { ...inherited, EXTENSIONS_GALLERY: '{}', XDG_DATA_HOME: home };
  mkdirSync(join(home, 'data/User'), { recursive: true });
  writeFileSync(
    join(home, 'data/User/settings.json'),
    JSON.stringify({ 'workbench.startupEditor': 'none', ...settings }),
  );
  if (install) execFileSync(program, [...own, '--install-extension', VSIX, '--force'], { env, stdio: 'pipe' });
  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--ignore-last-opened'];
  // In a process group of its own, so that its extension hosts end with it.
  const server = spawn(program, [...own, '--bind-addr', '127.0.0.1:0', ...quiet, ...args], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(server, 'exit');
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid, 'SIGKILL');
  process.once('exit', kill);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));
  let output = '';
  const url = await new Promise((resolve, reject) => {
    const read = (text) => {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec((output += text));
      if (address) resolve(address[0]);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    exited.then(() => reject(new Error(`code-server did not start:\n${output}`)), reject);
  });
  const stop = async () => {
    kill();
    await exited;
  };
  return { url: String(url), config, stop };
}

/** The address that opens a folder, with what the workbench reads from its `payload`. */
export function workbenchUrl(url, folder, payload = {}) {
  const remote = (path) => `vscode-remote://${new URL(url).host}${path}`;
  const entries = Object.entries(payload).map(([key, path]) => [key, remote(path)]);
  return `${url}/?${new URLSearchParams({ folder, ...(entries.length && { payload: JSON.stringify(entries) }) })}`;
}
