/* eslint-disable @typescript-eslint/no-require-imports -- --require takes only CommonJS. */
// Runs Node with the given arguments, and writes what that process used to descriptor 3.
// On Linux a process starts with its parent's peak memory, so the parent must be as small as this one.
const { spawnSync } = require('node:child_process');
const { writeSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

if (require.main === module) {
  const command = ['--require', __filename, ...process.argv.slice(2)];
  process.exitCode = spawnSync(process.execPath, command, { stdio: [0, 1, 2, 3] }).status ?? 1;
} else if (isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));
