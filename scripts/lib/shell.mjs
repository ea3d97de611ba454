import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';

/** Runs a program in view, and ends this script if it fails. */
export function run(program, args, options = {}) {
  // Windows starts npm and VS Code through batch files, which need a shell, which needs quotes.
  const shell = process.platform === 'win32' && !program.endsWith('.exe');
  const quote = (word) => (shell && word.includes(' ') ? `"${word}"` : word);
  const { status, error } = spawnSync(quote(program), args.map(quote), { stdio: 'inherit', shell, ...options });
  if (status === 0) return;
  console.error(`Failed: ${[program, ...args].join(' ')}${error ? ` (${error.message})` : ''}`);
  process.exit(status || 1);
}

/** Installs the dependencies unless they are newer than the lock file. */
export function installDependencies() {
  const marker = 'node_modules/.package-lock.json';
  if (!existsSync(marker) || statSync(marker).mtimeMs < statSync('package-lock.json').mtimeMs)
    run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
}
