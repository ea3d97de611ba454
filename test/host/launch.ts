// Runs the mocha suite inside an extension host: desktop VS Code where there is a screen, else code-server.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { buildSync } from 'esbuild';
import { CACHE, STAGE } from '../../scripts/lib/places.mjs';
import { Workbench } from '../browser/workbench';
import { writeHostModels } from './models';

// Inside the extension's folder, so that the tests and the extension share one `vscode` object.
const SUITE = join(STAGE, 'test/suite.js');
const RESULT = join(STAGE, 'test/result.json');
const GIVE_UP_MS = 300_000;

function buildSuite() {
  const files = readdirSync(__dirname).filter((name) => name.endsWith('.test.ts'));
  const contents = `import { runMocha } from './run-mocha';
    export const run = () => runMocha(${JSON.stringify(RESULT)}, () => { ${files.map((name) => `require('./${name}');`).join('')} });`;
  buildSync({
    stdin: { contents, resolveDir: __dirname },
    outfile: SUITE,
    bundle: true,
    platform: 'node',
    external: ['vscode', 'mocha'],
  });
  writeFileSync(
    RESULT,
    JSON.stringify({ passes: 0, failures: 0, lines: ['The extension host ended before the suite did.'] }),
  );
}

async function inDesktop() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'onedraw-')));
  await writeHostModels(folder);
  await runTests({
    cachePath: join(CACHE, 'vscode'),
    extensionDevelopmentPath: STAGE,
    extensionTestsPath: SUITE,
    launchArgs: [folder, '--disable-extensions'],
  });
  rmSync(folder, { recursive: true });
}

async function inCodeServer() {
  let finish!: () => void;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const workbench = await Workbench.start({
    install: false,
    prepare: writeHostModels,
    payload: { extensionDevelopmentPath: STAGE, extensionTestsPath: SUITE },
    onPage: (page) =>
      Promise.all([
        page.exposeFunction('codeAutomationExit', finish),
        page.exposeFunction('codeAutomationLog', () => {}),
      ]),
  });
  setTimeout(finish, GIVE_UP_MS).unref();
  await finished;
  await workbench.stop();
}

async function main() {
  buildSuite();
  const hasScreen = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  await (hasScreen && !process.env.CODE_SERVER ? inDesktop() : inCodeServer());
  // A host that dies in a test still exits with 0, so only the suite's own counts are believed.
  const { passes, failures, lines } = JSON.parse(readFileSync(RESULT, 'utf8'));
  console.log(`${lines.join('\n')}\n\n  ${passes} passing, ${failures} failing`);
  assert.ok(passes > 0 && failures === 0, 'The extension-host suite failed.');
}

void main();
