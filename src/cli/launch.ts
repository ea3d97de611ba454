#!/usr/bin/env node
// Runs the command line's bundle from bytecode that its first run saved. Compiling takes a quarter of a small job's
// time, and Node has a cache of its own only from version 22.
import { accessSync, constants, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/** Set by the build. V8 itself would take the bytecode of any source of the same length. */
declare const BUNDLE_DIGEST: string;

const filename = join(__dirname, 'commands.js');
const source = readFileSync(filename, 'utf8');
// Beside the bundle, only those who could change the code can change its bytecode.
const cache = join(__dirname, `commands.${BUNDLE_DIGEST}.${cachedDataVersionTag()}.cache`);

function saveBytecode(): void {
  accessSync(__dirname, constants.W_OK);
  // Otherwise it would hold only the functions that have run.
  setFlagsFromString('--no-lazy');
  const whole = new Script(source, { filename });
  setFlagsFromString('--lazy');
  const temporary = `${cache}.${process.pid}`;
  // V8 does not check the bytes, so they must be on the disk before they have the name.
  writeFileSync(temporary, whole.createCachedData(), { flush: true });
  renameSync(temporary, cache);
}

function bytecode(): Buffer | undefined {
  try {
    if (!existsSync(cache)) saveBytecode();
    return readFileSync(cache);
  } catch {
    // A read-only install compiles at every start.
    return undefined;
  }
}

// A script has no module loader, and borrows this file's.
const run = new Script(source, { filename, cachedData: bytecode() }).runInThisContext();
run(require, __dirname, (name: string) => import(name));
