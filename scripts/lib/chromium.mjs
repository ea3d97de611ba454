import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { findProgram } from './places.mjs';
import { run } from './shell.mjs';

const installed = () =>
  process.env.CHROMIUM ??
  findProgram('chromium', 'chromium-browser', 'google-chrome') ??
  [chromium.executablePath()].find(existsSync);

/** The path of a Chromium: the one that CHROMIUM names, one on the PATH, or else one that is installed now. */
export function ensureChromium() {
  if (installed()) return installed();
  if (process.getuid?.() === 0 && findProgram('apt-get')) {
    run('apt-get', ['update', '-qq']);
    run('apt-get', ['install', '-y', '-qq', 'chromium'], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  } else {
    run('npx', ['playwright-core', 'install', 'chromium']);
  }
  return installed();
}

/** WebGL runs in software, so that pictures are the same with or without a GPU. */
export function launchChromium(extraArgs = /** @type {string[]} */ ([])) {
  const offline = [
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({
    executablePath: ensureChromium(),
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', ...offline, ...extraArgs],
  });
}
