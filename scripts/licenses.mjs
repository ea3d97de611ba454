import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { manifestOf, SHARP_WASM, withDependencies } from './lib/packages.mjs';

const LICENCE_FILE = /^(licen[sc]e|copying|notice|third.?party)/i;

function noticeOf(folder) {
  const { name, version, license, homepage } = manifestOf(folder);
  // That package's README is where the libraries that are compiled into it are listed, with their licences.
  const files = readdirSync(folder).filter(
    (file) => LICENCE_FILE.test(file) || (name === SHARP_WASM && file === 'README.md'),
  );
  const texts = files.sort().map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
  const missing = `This package has no licence file of its own. Its terms are the standard ${license} text${homepage ? `; see ${homepage}` : ''}.`;
  return [`${name} ${version} (${license})`, ...(texts.length ? texts : [missing])].join('\n\n');
}

/** Lists every package that ships: those whose files were bundled, and the run-time dependencies. */
export function writeNotices(bundledFiles) {
  const bundled = bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const folders = new Set([
    ...bundled,
    ...withDependencies([...Object.keys(manifestOf('.').dependencies), SHARP_WASM]),
  ]);
  const notices = ['OneDraw contains or depends on the following software.', ...[...folders].sort().map(noticeOf)];
  writeFileSync('dist/THIRD-PARTY-NOTICES.txt', `${notices.join(`\n\n${'='.repeat(80)}\n`)}\n`);
}
