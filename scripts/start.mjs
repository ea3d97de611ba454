// From a fresh clone to a combined model: installs, packages, makes a sample, combines it, and opens it in VS Code.
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCodeServer, workbenchUrl } from './lib/code-server.mjs';
import { manifestOf } from './lib/packages.mjs';
import { CACHE, findProgram, STAGE, VSIX } from './lib/places.mjs';
import { installDependencies, run } from './lib/shell.mjs';

const folder = join(CACHE, 'sample');
const sample = join(folder, 'village.glb');

installDependencies();
run('npm', ['run', '--silent', 'package'], { stdio: ['ignore', 'ignore', 'inherit'] });
console.log(`Packaged ${VSIX}\n`);

mkdirSync(folder, { recursive: true });
copyFileSync(join(STAGE, 'dist', 'village.glb'), sample);
run(process.execPath, [manifestOf('.').bin.onedraw, 'combine', sample, '--force']);

const desktop = findProgram('code', 'code-insiders', 'codium');
if (!process.stdout.isTTY) {
  console.log('\nRun this in a terminal to open the sample in VS Code.');
} else if (desktop) {
  run(desktop, [`--extensionDevelopmentPath=${STAGE}`, folder, sample]);
} else {
  const { url, config } = await startCodeServer(join(CACHE, 'code-server-home'), {
    settings: { 'security.workspace.trust.startupPrompt': 'never' },
  });
  const password = /^password: *(.*)$/m.exec(readFileSync(config, 'utf8'))[1];
  console.log(
    `\nOpen ${workbenchUrl(url, folder, { openFile: sample })}\nPassword: ${password}\nPress Ctrl+C to stop.`,
  );
}
