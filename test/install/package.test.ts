import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { UNBUNDLED } from '../../scripts/lib/packages.mjs';
import { openGlb, png, Raw } from '../unit/gltf/raw';

// npm passes its own settings, this project's folder among them, to the scripts that it runs.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/i.test(name)),
);
const run = (cwd: string, command: string) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

const TYPED_USE = `
import { combine, ExtensionError, inspect, InputError, type CombineReport } from 'onedraw';
export async function use(): Promise<number> {
  const report: CombineReport = await combine(['model.glb'], { moving: 'fold', force: true });
  // @ts-expect-error There is no such mode.
  await combine('model.glb', { moving: 'melt' });
  const error: InputError = new ExtensionError('message', 'name');
  return report.drawsAfter + report.nodes[0].batches.length + (await inspect('model.glb', { target: 'godot' })).draws + error.message.length;
}`;

const SCRIPT = `.then(async ({ combine, inspect, InputError }) => console.log(JSON.stringify([
  (await combine('model.glb', { output: 'api.glb', force: true })).drawsAfter,
  (await inspect('model.glb')).draws,
  await combine('missing.glb').catch((error) => error instanceof InputError && error.message),
])));`;

const TRANSFORM = `
import { NodeIO } from '@gltf-transform/core';
import { dedup, prune } from '@gltf-transform/functions';
import { combine } from 'onedraw/gltf-transform';
const io = new NodeIO();
const document = await io.read('model.glb');
await document.transform(dedup(), combine({ target: 'godot' }), prune({ keepSolidTextures: true }));
await io.write('transformed.glb', document);`;

describe('the npm package', () => {
  let scratch: string;
  let source: string;

  // A copy of the working tree, so that nothing is built in the checkout and uncommitted changes count.
  before(() => {
    scratch = mkdtempSync(join(tmpdir(), 'onedraw-install-'));
    source = join(scratch, 'source');
    const files = run('.', 'git ls-files -z --cached --others --exclude-standard')
      .split('\0')
      .filter((file) => file && existsSync(file));
    for (const file of files) cpSync(file, join(source, file));
    run(
      source,
      'git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q --no-verify -m Copy',
    );
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  const specifiers = {
    'a tarball': () => {
      symlinkSync(resolve('node_modules'), join(source, 'node_modules'), 'junction');
      run(source, 'npm pack');
      rmSync(join(source, 'node_modules'));
      return join(
        source,
        readdirSync(source).find((name) => name.endsWith('.tgz'))!,
      );
    },
    'a git URL': () => `git+${pathToFileURL(source)}`,
  };

  for (const [origin, specifier] of Object.entries(specifiers)) {
    describe(`installed from ${origin}`, () => {
      let user: string;
      const write = (name: string, data: string | Uint8Array) => writeFileSync(join(user, name), data);
      const read = (name: string) => readFileSync(join(user, name));

      before(async () => {
        mkdirSync((user = join(scratch, origin)));
        write('package.json', '{ "private": true }');
        run(user, `npm install --no-audit --no-fund --prefer-offline "${specifier()}"`);
        const raw = new Raw();
        raw.texturedPart('Red', await png([255, 0, 0]));
        raw.texturedPart('Green', await png([0, 255, 0]), { translation: [2, 0, 0] });
        for (const name of ['model.glb', 'other.glb']) write(name, raw.glb());
      });

      it('combines from the command line, in threads too', () => {
        assert.deepEqual(
          JSON.parse(run(user, 'npx --no onedraw combine --each model.glb other.glb --json')).map(
            ({ drawsAfter }) => drawsAfter,
          ),
          [1, 1],
        );
        assert.deepEqual(
          openGlb(read('model.combined.glb')).json.images.map(({ name }) => name),
          ['atlas.baseColor'],
        );
      });

      it('finds its codecs', () => {
        for (const [codec, extension] of [
          ['draco', 'KHR_draco_mesh_compression'],
          ['meshopt', 'EXT_meshopt_compression'],
        ]) {
          run(user, `npx --no onedraw combine model.glb --compression ${codec} --output ${codec}.glb`);
          assert.ok(openGlb(read(`${codec}.glb`)).json.extensionsRequired.includes(extension));
          assert.equal(JSON.parse(run(user, `npx --no onedraw inspect ${codec}.glb --json`)).drawsAfterCombine, 1);
        }
      });

      it('offers its API to import and to require', () => {
        write(
          'use.mjs',
          `import { combine, inspect, InputError } from 'onedraw';\nPromise.resolve({ combine, inspect, InputError })${SCRIPT}`,
        );
        write('use.cjs', `Promise.resolve(require('onedraw'))${SCRIPT}`);
        for (const script of ['use.mjs', 'use.cjs'])
          assert.deepEqual(JSON.parse(run(user, `node ${script}`)), [1, 2, 'missing.glb: there is no such file.']);
      });

      it('has types that need no other package', () => {
        for (const name of ['use.mts', 'use.cts']) write(name, TYPED_USE);
        const compilerOptions = {
          strict: true,
          noEmit: true,
          module: 'nodenext',
          lib: ['es2022'],
          types: [],
          skipLibCheck: false,
        };
        write('tsconfig.json', JSON.stringify({ compilerOptions, files: ['use.mts', 'use.cts'] }));
        assert.equal(run(user, `node "${resolve('node_modules/typescript/bin/tsc')}" -p .`), '');
      });

      it("runs among glTF-Transform's own functions, with the command line's result", () => {
        run(user, 'npm install --no-audit --no-fund --prefer-offline @gltf-transform/functions@4');
        write('transform.mjs', TRANSFORM);
        run(user, 'node transform.mjs');
        run(user, 'npx --no onedraw combine model.glb --target godot --output direct.glb');
        const [transformed, direct] = ['transformed.glb', 'direct.glb'].map((name) => {
          const { json, values, viewBytes } = openGlb(read(name));
          const [{ attributes }, ...others] = json.meshes.flatMap(({ primitives }) => primitives);
          return [
            others,
            values(attributes.POSITION),
            values(attributes.TEXCOORD_0),
            viewBytes(json.images[0].bufferView),
          ];
        });
        assert.deepEqual(transformed, direct);
      });

      it('ships its licence and those of all that it bundles or depends on', () => {
        assert.match(read('node_modules/onedraw/LICENSE').toString(), /^MIT License/);
        const notices = read('node_modules/onedraw/dist/THIRD-PARTY-NOTICES.txt').toString();
        const { inputs } = buildSync({
          entryPoints: ['src/cli/main.ts'],
          bundle: true,
          write: false,
          metafile: true,
          platform: 'node',
          external: UNBUNDLED,
        }).metafile;
        const bundled = Object.keys(inputs).flatMap(
          (path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
        );
        const { dependencies } = JSON.parse(read('node_modules/onedraw/package.json').toString());
        assert.ok(bundled.includes('commander'));
        assert.deepEqual(
          [...bundled, ...Object.keys(dependencies)].filter((name) => !notices.includes(`\n${name} `)),
          [],
        );
        assert.deepEqual(
          bundled.filter((name) => existsSync(join(user, 'node_modules', name))),
          [],
        );
      });
    });
  }
});
