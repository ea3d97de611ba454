import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import sarifSchema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import { Command } from 'commander';
import { addInspectCommands } from '../../../src/cli/inspect-commands';
import { plain } from '../../../src/cli/terminal';
import { benches } from './fixtures';

/** Runs a command in this process, and returns what it printed. */
async function onedraw(...args: string[]) {
  const printed = { stdout: '', stderr: '' };
  const writers = [process.stdout.write, process.stderr.write];
  process.stdout.write = (text) => Boolean((printed.stdout += text));
  process.stderr.write = (text) => Boolean((printed.stderr += text));
  try {
    const program = new Command().exitOverride();
    addInspectCommands(program);
    await program.parseAsync(args, { from: 'user' });
    return { ...printed, code: process.exitCode };
  } finally {
    [process.stdout.write, process.stderr.write] = writers;
    process.exitCode = undefined;
  }
}

/** Three copies of a mesh of 600 vertices, all at the origin. */
function capsules(name = 'Capsule') {
  const sketch = benches(0, 600, ['POSITION']);
  Object.assign(sketch.json, { materials: [{ name: 'Plain' }], textures: [], images: [] });
  return sketch.copies(3, name, 0).text();
}

describe('inspect and check', () => {
  const start = process.cwd();
  let folder: string;

  before(() => {
    process.chdir((folder = mkdtempSync(join(tmpdir(), 'onedraw-'))));
    for (const name of ['good', 'mixed', 'empty']) mkdirSync(name);
    const untextured = benches(2, 550);
    untextured.json.images[0].uri = 'lost.png';
    writeFileSync('untextured.gltf', untextured.text());
    writeFileSync('escapes.gltf', capsules('\x1b[2Ja\x9b\n'));
    writeFileSync('good/three capsules.gltf', capsules());
    writeFileSync('mixed/a.glb', 'not a model');
    writeFileSync('mixed/b.gltf', capsules());
  });

  after(() => {
    process.chdir(start);
    rmSync(folder, { recursive: true });
  });

  it('prints the figures as JSON', async () => {
    const { stdout, code } = await onedraw('inspect', 'mixed/b.gltf', '--json');
    const { draws, drawsAfterCombine, batches, findings, meshes } = JSON.parse(stdout);
    assert.deepEqual([code, draws, drawsAfterCombine, batches], [0, 3, 1, { dynamic: 3, static: 1, instanced: 1 }]);
    assert.deepEqual(
      findings.map(({ rule, fixedByCombine }) => [rule, fixedByCombine]),
      [['dynamic-vertex-limit', true]],
    );
    assert.deepEqual(
      [meshes[2].vertexBytes, meshes[2].notes[1]],
      [7200, 'Combine meshes saves 2 draws here: 3 become 1.'],
    );
  });

  it('inspects a model that cannot be combined, and says why', async () => {
    const { stdout, code } = await onedraw('inspect', 'untextured.gltf');
    assert.equal(code, 0);
    assert.match(stdout, /After Combine +unknown\. .*lost\.png/);
    assert.match(stdout, /Batches \(estimate\) +2 dynamic, 1 static, 1 instanced/);
  });

  it('keeps names from steering the terminal', async () => {
    assert.equal(plain('a\x1b[31m\r\u202eb é'), 'a\\u001b[31m\\u000d\\u202eb é');
    for (const args of [['inspect'], ['check'], ['inspect', '--json']]) {
      const { stdout } = await onedraw(...args, 'escapes.gltf');
      assert.ok(stdout.includes('\\u001b[2Ja\\u009b') && !stdout.includes('\x1b') && !stdout.includes('\x9b'));
    }
  });

  it('fails only on errors and on more draws than the limit', async () => {
    assert.equal((await onedraw('check', 'good', '--max-draws', '3')).code, 0);
    assert.equal((await onedraw('check', 'good', '--rule', 'dynamic-vertex-limit=error')).code, 1);
    const { stdout, code } = await onedraw('check', 'good', '--max-draws', '2');
    assert.equal(code, 1);
    assert.match(stdout, /3 draw calls, over the limit of 2\. Combine meshes would leave 1\./);
  });

  it('goes on after a bad file and an empty folder, and checks a model once', async () => {
    const { stdout, stderr, code } = await onedraw('check', 'empty', 'mixed', 'mixed/b.gltf', '--format', 'json');
    assert.equal(code, 2);
    assert.deepEqual(
      JSON.parse(stdout).files.map(({ file, draws }) => [file, draws]),
      [
        ['empty', undefined],
        ['mixed/a.glb', undefined],
        ['mixed/b.gltf', 3],
      ],
    );
    assert.match(stderr, /^empty: there is no .*\nmixed\/a\.glb: it is not .*\n$/);
  });

  it('refuses an unknown rule or severity', async () => {
    await assert.rejects(onedraw('check', 'good', '--rule', 'vertices=off'), /There is no rule "vertices"/);
    await assert.rejects(onedraw('check', 'good', '--rule', 'lightmap=loud'), /There is no severity "loud"/);
  });

  it('writes SARIF that leads to the line concerned', async () => {
    const {
      version,
      runs: [run],
    } = JSON.parse((await onedraw('check', 'good', 'mixed/a.glb', '--format', 'sarif')).stdout);
    const [
      {
        ruleId,
        ruleIndex,
        level,
        locations: [{ physicalLocation }],
      },
    ] = run.results;
    assert.deepEqual(
      [version, ruleId, run.tool.driver.rules[ruleIndex].id, level],
      ['2.1.0', 'dynamic-vertex-limit', 'dynamic-vertex-limit', 'warning'],
    );
    assert.equal(physicalLocation.artifactLocation.uri, 'good/three%20capsules.gltf');
    assert.equal(capsules().split('\n')[physicalLocation.region.startLine - 2].trim(), '"primitives": [');
    assert.deepEqual(
      [run.invocations[0].executionSuccessful, run.invocations[0].toolExecutionNotifications.length],
      [false, 1],
    );
  });

  it("writes SARIF that fits its schema, with code scanning's fields and paths from the repository's root", async () => {
    mkdirSync('.git', { recursive: true });
    process.chdir('good');
    const { stdout } = await onedraw('check', '.', '../mixed/a.glb', '--format', 'sarif').finally(() =>
      process.chdir('..'),
    );
    const log = JSON.parse(stdout);
    const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(sarifSchema);
    assert.ok(validate(log), JSON.stringify(validate.errors));
    assert.ok(!validate({ ...log, runs: [{}] }));
    const [{ tool, results }] = log.runs;
    assert.deepEqual(
      tool.driver.rules.filter((rule) => !(rule.shortDescription.text && rule.fullDescription.text && rule.help.text)),
      [],
    );
    assert.equal(results[0].locations[0].physicalLocation.artifactLocation.uri, 'good/three%20capsules.gltf');
  });
});
