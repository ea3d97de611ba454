import { relative, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { disk } from '../files/disk';
import type { Workspace } from '../files/open';
import { holdingInterrupts } from './interrupts';

export const workspace: Workspace = { storage: holdingInterrupts(disk), roots: [urlOf('.')] };

export function urlOf(path: string): URL {
  return pathToFileURL(path);
}

/** From the working directory, with forward slashes. */
export function pathOf(url: URL): string {
  return relative('.', fileURLToPath(url)).replaceAll(sep, '/') || '.';
}

/** Characters that start escape sequences, break lines or turn the direction of text. */
// eslint-disable-next-line no-control-regex
const UNSAFE = /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** Makes one line of untrusted text safe to print, by spelling out the characters that a terminal would obey. */
export function plain(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function printLines(lines: string[]): void {
  process.stdout.write(`${lines.map(plain).join('\n')}\n`);
}

/** Indented for a terminal, compact for a pipe. `plain` writes the unsafe characters that are left as JSON escapes. */
export function printJson(value: unknown): void {
  printLines(JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0).split('\n'));
}

export function printError(message: string): void {
  process.stderr.write(`onedraw: ${plain(message)}\n`);
}
