import { promisify } from 'node:util';
import { constants, crc32, deflate } from 'node:zlib';
import type { Pixels } from './codecs';

// A page is most of Combine's work, and a palette should not cost loading an image library. One filter and
// run-length deflate give half the size of the library's fastest setting, in the same time.

const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const FILTER_UP = 2;
const HIGH_BITS = 0x80808080 | 0;

function words(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}

function chunk(type: string, data: Uint8Array): Uint8Array[] {
  return [words(data.length), Buffer.from(type), data, words(crc32(data, crc32(type)))];
}

/** Subtracts the row above, four bytes at a time: the high bit of each byte is handled apart, so that no borrow crosses. */
function subtractRow(source: DataView, from: number, length: number, target: DataView, to: number): void {
  let i = 0;
  for (; i + 4 <= length; i += 4) {
    const here = source.getInt32(from + i, true);
    const above = source.getInt32(from + i - length, true);
    target.setInt32(to + i, (((here | HIGH_BITS) - (above & ~HIGH_BITS)) | 0) ^ (~(here ^ above) & HIGH_BITS), true);
  }
  for (; i < length; i++) target.setUint8(to + i, source.getUint8(from + i) - source.getUint8(from + i - length));
}

export async function encodePng({ data, width, height, channels }: Pixels): Promise<Uint8Array> {
  const length = width * channels;
  const filtered = new Uint8Array((length + 1) * height);
  const [source, target] = [new DataView(data.buffer, data.byteOffset), new DataView(filtered.buffer)];
  filtered.set(data.subarray(0, length), 1);
  for (let y = 1; y < height; y++) {
    filtered[y * (length + 1)] = FILTER_UP;
    subtractRow(source, y * length, length, target, y * (length + 1) + 1);
  }
  // One output chunk, so that the thread pool never waits for this thread to take the last.
  const deflated = await promisify(deflate)(filtered, {
    level: 1,
    memLevel: 9,
    strategy: constants.Z_RLE,
    chunkSize: filtered.length + 1024,
  });
  const header = Buffer.concat([words(width, height), Uint8Array.of(8, channels === 4 ? 6 : 2, 0, 0, 0)]);
  return Buffer.concat([
    SIGNATURE,
    ...chunk('IHDR', header),
    ...chunk('IDAT', deflated),
    ...chunk('IEND', Buffer.alloc(0)),
  ]);
}
