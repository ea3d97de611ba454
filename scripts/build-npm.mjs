// Builds what the npm package holds: the bundles, their third-party notices, and the API's type declarations.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import ts from 'typescript';
import { metafile } from './build-cli.mjs';
import { writeNotices } from './licenses.mjs';

const TYPES = resolve('dist/types');

function emitDeclarations() {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
  const program = ts.createProgram(['src/index.ts', 'src/gltf-transform.ts'], {
    ...options,
    noEmit: false,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: 'src',
    outDir: TYPES,
  });
  const texts = new Map();
  program.emit(undefined, (path, text) => texts.set(resolve(path), text));
  return texts;
}

/** Only what the entry point reaches: the other declarations need development dependencies. */
function writeDeclarations(texts) {
  rmSync(TYPES, { recursive: true, force: true });
  const reached = new Set(['index.d.ts', 'gltf-transform.d.ts'].map((name) => resolve(TYPES, name)));
  for (const path of reached) {
    for (const { fileName } of ts.preProcessFile(texts.get(path)).importedFiles) {
      if (fileName === '@gltf-transform/core' && path.endsWith('gltf-transform.d.ts')) continue;
      if (!fileName.startsWith('.'))
        throw new Error(`The published types must stand alone, and ${path} imports ${fileName}.`);
      reached.add(resolve(dirname(path), `${fileName}.d.ts`));
    }
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, texts.get(path));
  }
}

writeNotices(Object.keys(metafile.inputs));
writeDeclarations(emitDeclarations());
