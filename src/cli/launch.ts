#!/usr/bin/env node
// Runs the command line's bundle from bytecode that its first run saved. Compiling takes a quarter of a small job's
// time, and Node has a cache of its own only from version 22.
import { accessSync, constants, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

/** Set by the build. V8 itself would take the bytecode of any source of the same length. */
declare const BUNDLE_DIGEST: string;

const filename = join(__dirname, 'commands.js');
const source = readFileSync(filename, 'utf8');
// Beside the bundle, only those who could change the code can change its bytecode.
const cache = join(__dirname, `commands.${BUNDLE_DIGEST}.${cachedDataVersionTag()}.cache`);

// V8 crashes on damaged bytecode, so the file ends in a checksum. It also tells a file that another run is writing.
const CHECKSUM_BYTES = 4;
const checksumOf = (bytes: Buffer): Buffer => Buffer.from(Uint32Array.of(crc32(bytes)).buffer);

function readBytecode(): Buffer | undefined {
  if (!existsSync(cache)) return undefined;
  const file = readFileSync(cache);
  const bytes = file.subarray(0, -CHECKSUM_BYTES);
  return checksumOf(bytes).equals(file.subarray(-CHECKSUM_BYTES)) ? bytes : undefined;
}

function saveBytecode(): Buffer {
  accessSync(__dirname, constants.W_OK);
  // Otherwise it would hold only the functions that have run.
  setFlagsFromString('--no-lazy');
  const whole = new Script(source, { filename });
  setFlagsFromString('--lazy');
  const bytes = whole.createCachedData();
  writeFileSync(cache, Buffer.concat([bytes, checksumOf(bytes)]));
  return bytes;
}

function bytecode(): Buffer | undefined {
  try {
    return readBytecode() ?? saveBytecode();
  } catch {
    // A read-only install compiles at every start.
    return undefined;
  }
}

// A script has no module loader, and borrows this file's.
const run = new Script(source, { filename, cachedData: bytecode() }).runInThisContext();
run(require, __dirname, (name: string) => import(name));
