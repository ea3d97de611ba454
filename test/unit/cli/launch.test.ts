import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI, project } from './run';

/** A copy of the command line that has run once. */
function install() {
  const { folder, path } = project();
  for (const name of ['cli.js', 'commands.js']) cpSync(join(dirname(CLI), name), path(name));
  const help = () => execFileSync(process.execPath, [path('cli.js'), 'combine', '--help'], { encoding: 'utf8' });
  const first = help();
  const [cache, ...more] = readdirSync(folder).filter((name) => name.includes('.cache'));
  assert.deepEqual(more, []);
  return { path, help, first, cache: path(cache) };
}

describe('the saved bytecode', () => {
  it('is what later runs use', () => {
    const { path, help, first } = install();
    const source = readFileSync(path('commands.js'), 'utf8');
    assert.ok(source.includes('Print JSON.'));
    writeFileSync(path('commands.js'), source.replaceAll('Print JSON.', 'Print YAML.'));
    assert.equal(help(), first);
  });

  it('is made again where it is cut short', () => {
    const { help, first, cache } = install();
    for (const length of [100_000, 10, 0]) {
      truncateSync(cache, length);
      assert.equal(help(), first);
      assert.ok(readFileSync(cache).includes('Print JSON.'));
    }
  });

  it('is not run where it is damaged', () => {
    const { help, first, cache } = install();
    const bytes = readFileSync(cache);
    bytes.write('Print YAML.', bytes.indexOf('Print JSON.'));
    writeFileSync(cache, bytes);
    assert.equal(help(), first);
  });

  it('is not needed', () => {
    const { help, first, cache } = install();
    rmSync(cache);
    mkdirSync(cache);
    assert.equal(help(), first);
  });
});
