// What quality a lossy image was encoded at, on the scale from 0 to 100 that its encoder takes.
import { webpImageChunk, type ImageFormat } from '../gltf/image-header';
import { max, sum } from '../util/collections';

const [JPEG_TABLES, JPEG_SCAN] = [0xdb, 0xda];
/** The sum of the luminance table in annex K of the JPEG standard, which encoders scale by their quality. */
const STANDARD_TABLE_SUM = 3688;

function jpegQuality(data: Buffer): number | undefined {
  let at = 2;
  while (at + 4 < data.length && data[at + 1] !== JPEG_TABLES && data[at + 1] !== JPEG_SCAN) {
    at += data[at + 1] === 0xff ? 1 : 2 + data.readUInt16BE(at + 2);
  }
  const isLuminanceInBytes = data[at + 1] === JPEG_TABLES && data[at + 4] === 0;
  if (!isLuminanceInBytes) return undefined;
  const percent = (100 * sum(data.subarray(at + 5, at + 69), (step) => step)) / STANDARD_TABLE_SUM;
  return percent <= 100 ? 100 - percent / 2 : 5000 / percent;
}

/** Reads numbers from a VP8 frame header, whose bits all have even odds (RFC 6386, section 7). */
function vp8Reader(data: Buffer, start: number): (bits: number) => number {
  let [value, range, at, shifted] = [(data[start] << 8) | data[start + 1], 255, start + 2, 0];
  const readBit = (): number => {
    const split = 1 + ((range - 1) >> 1);
    const bit = Number(value >= split << 8);
    [value, range] = bit ? [value - (split << 8), range - split] : [value, split];
    for (; range < 128; range <<= 1) value = (value << 1) | (++shifted % 8 ? 0 : data[at++]);
    return bit;
  };
  return (bits) => Array.from({ length: bits }, readBit).reduce((number, bit) => 2 * number + bit, 0);
}

/** The chunk's name and length, the frame tag, the start code and the size. */
const VP8_PREAMBLE_BYTES = 18;

/** The mean quantizer index of the frame's segments (RFC 6386, section 19.2), from 0, the finest, to 127. */
function vp8Quantizer(data: Buffer): number {
  const read = vp8Reader(data, webpImageChunk(data) + VP8_PREAMBLE_BYTES);
  const optional = (count: number, bits: number): number[] =>
    Array.from({ length: count }, () => read(1) && read(bits));
  read(2);
  if (read(1)) {
    const [hasMap, hasData] = [read(1), read(1)];
    const isAbsolute = hasData && read(1);
    // Each value ends in its sign.
    const segments = hasData ? optional(4, 8).map((signed) => signed >> 1) : [];
    if (isAbsolute) return sum(segments, (index) => index) / segments.length;
    optional(hasData ? 4 : 0, 7);
    optional(hasMap ? 3 : 0, 8);
  }
  read(10);
  if (read(1) && read(1)) optional(8, 7);
  read(2);
  return read(7);
}

/** Undoes the curve by which libwebp turns a quality into a quantizer index. */
function webpQuality(data: Buffer): number {
  const compression = (1 - vp8Quantizer(data) / 127) ** 3;
  return 100 * (compression < 0.5 ? 1.5 * compression : (compression + 1) / 2);
}

export function qualityOf(bytes: Uint8Array, format: ImageFormat): number | undefined {
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (format === 'jpeg') return jpegQuality(data);
  return format === 'webp' ? webpQuality(data) : undefined;
}

/** Taken for a source whose bytes do not tell. Few exporters go higher. */
const USUAL_QUALITY = 80;

/** Halfway from the best source's quality to 100, so that encoding again adds far less error than the first time did. */
export function reencodingQuality(sources: (number | undefined)[]): number {
  return Math.ceil((max(sources, (quality = USUAL_QUALITY) => quality) + 100) / 2);
}
