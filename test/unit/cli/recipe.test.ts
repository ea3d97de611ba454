import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { formatRecipe, readRecipe } from '../../../src/files/recipe';
import { assertRefused, at, memoryWorkspace } from '../files/memory';
import { openGlb, Raw } from '../gltf/raw';
import { project } from './run';

/** Never edit this file: recipes that users have saved must go on working. */
const VERSION_1 = readFileSync('test/unit/cli/version-1.onedraw.json', 'utf8');

function wearing(...names: string[]) {
  const raw = new Raw();
  const hips = raw.node('Hips');
  const skin = raw.add('skins', { joints: [hips, raw.node('Hand', {}, hips)] });
  for (const name of names) raw.part(name, { skin, primitives: [raw.skinned(1)] });
  return raw.glb();
}

describe('a recipe', () => {
  it('of version 1 builds from paths relative to itself, and flags override it', () => {
    const sword = new Raw();
    sword.part('Sword');
    const { run, read } = project({
      'art/hero.onedraw.json': VERSION_1,
      'art/parts/body.glb': wearing('Body'),
      'art/parts/coat.glb': wearing('Coat', 'Cape'),
      'art/props/sword.glb': sword.glb(),
    });
    const batchesOf = (...flags: string[]) =>
      Object.fromEntries(
        JSON.parse(run('combine', 'art/hero.onedraw.json', '--json', ...flags).stdout).nodes.map(
          ({ node, batches }) => [node, batches.join()],
        ),
      );
    assert.deepEqual(batchesOf(), {
      Body: 'Hips_combined',
      Coat: 'Hips_combined',
      Sword: 'Hips_combined',
      Cape: 'Cape',
    });
    assert.equal(openGlb(read('art/build/hero.glb')).json.meshes.length, 2);
    assert.deepEqual(batchesOf('--force', '--attachments', 'keep'), {
      Body: 'Hips_combined',
      Coat: 'Hips_combined',
      Sword: 'Sword',
      Cape: 'Cape',
    });
  });

  const read = async (text: string) =>
    (await readRecipe(memoryWorkspace({ 'hero.onedraw.json': text }).storage, at('hero.onedraw.json'))).tasks[0].job;

  it('is written without its defaults', async () => {
    const written = JSON.parse(formatRecipe(await read(VERSION_1), at('hero.onedraw.json')));
    assert.deepEqual(written, {
      ...JSON.parse(VERSION_1),
      options: { keep: ['Cape*'], keepMaterial: ['Team'], attachments: 'fold', atlasSize: 2048, maxVertices: 65535 },
    });
  });

  it('may have a byte-order mark, comments and backslashes', async () => {
    const { inputs, output } = await read('\ufeff// The hero.\n{ "inputs": ["parts\\\\body.vrm",] }');
    assert.deepEqual([inputs, output], [[at('parts/body.vrm').href], at('hero.combined.vrm').href]);
  });

  const FAULTS = {
    '{ "version": 2 }': 'it has version 2; this OneDraw reads version 1.',
    '{\n"inputs" }': 'line 2 is not valid JSON (ColonExpected).',
    '{ "input": [] }': 'a recipe has no field "input".',
    '{ "inputs": ["a.glb"], "options": { "atlasSize": 1 } }':
      'The option atlas-size must be a whole number from 64 to 16384, not 1.',
    '{ "inputs": ["\\\\\\\\example.invalid\\\\a.glb"] }':
      'the path "\\\\example.invalid\\a.glb" is not relative to the recipe.',
  };
  for (const [text, cause] of Object.entries(FAULTS))
    it(`is refused: ${cause}`, () => assertRefused(read(text), `hero.onedraw.json: ${cause}`));
});
