import { createHash } from 'node:crypto';

/** Tells whether some data has changed. */
export function digestOf(chunks: (Uint8Array | string)[]): string {
  return chunks
    .reduce((hash, chunk) => hash.update(chunk), createHash('sha256'))
    .digest('hex')
    .slice(0, 32);
}
