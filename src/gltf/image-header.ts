// The reader needs these too: a file that a model names as an image must prove to be one.

export type ImageFormat = 'png' | 'jpeg' | 'webp' | 'avif' | 'ktx2';

export interface ImageHeader {
  format: ImageFormat;
  width: number;
  height: number;
  lossless: boolean;
  /** False only where the header rules transparency out. */
  mayHaveAlpha: boolean;
}

function pngHeader(data: Buffer): ImageHeader {
  const hasAlphaChannel = (data[25] & 4) !== 0;
  const mayHaveAlpha = hasAlphaChannel || data.subarray(0, data.indexOf('IDAT')).includes('tRNS');
  return { format: 'png', width: data.readUInt32BE(16), height: data.readUInt32BE(20), lossless: true, mayHaveAlpha };
}

function jpegHeader(data: Buffer): ImageHeader {
  const isFrame = (marker: number): boolean => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
  let at = 2;
  while (!isFrame(data[at + 1])) at += data[at + 1] === 0xff ? 1 : 2 + data.readUInt16BE(at + 2);
  return {
    format: 'jpeg',
    width: data.readUInt16BE(at + 7),
    height: data.readUInt16BE(at + 5),
    lossless: false,
    mayHaveAlpha: false,
  };
}

/** Where a WebP file's picture begins: at its chunk "VP8 " if it is lossy, and "VP8L" if not. */
export function webpImageChunk(data: Buffer): number {
  let at = 12;
  while (!/^VP8[ L]/.test(data.toString('latin1', at, at + 4))) at += 8 + Math.ceil(data.readUInt32LE(at + 4) / 2) * 2;
  return at;
}

function webpHeader(data: Buffer): ImageHeader {
  const at = webpImageChunk(data);
  if (data.toString('latin1', at, at + 4) === 'VP8L') {
    const bits = data.readUInt32LE(at + 9);
    return {
      format: 'webp',
      width: (bits & 0x3fff) + 1,
      height: ((bits >> 14) & 0x3fff) + 1,
      lossless: true,
      mayHaveAlpha: (bits & (1 << 28)) !== 0,
    };
  }
  const [width, height] = [data.readUInt16LE(at + 14) & 0x3fff, data.readUInt16LE(at + 16) & 0x3fff];
  return { format: 'webp', width, height, lossless: false, mayHaveAlpha: at > 12 && (data[20] & 0x10) !== 0 };
}

function avifHeader(data: Buffer): ImageHeader {
  const at = data.indexOf('ispe');
  // Only lossless encoders keep RGB, which is the colour box's matrix 0.
  const colour = data.subarray(0, data.indexOf('mdat')).indexOf('nclx');
  return {
    format: 'avif',
    width: data.readUInt32BE(at + 8),
    height: data.readUInt32BE(at + 12),
    lossless: colour > 0 && data.readUInt16BE(colour + 8) === 0,
    mayHaveAlpha: true,
  };
}

function ktx2Header(data: Buffer): ImageHeader {
  return {
    format: 'ktx2',
    width: data.readUInt32LE(20),
    height: data.readUInt32LE(24),
    lossless: false,
    mayHaveAlpha: true,
  };
}

const READERS: [RegExp, (data: Buffer) => ImageHeader][] = [
  [/^\x89PNG/, pngHeader],
  [/^\xff\xd8\xff/, jpegHeader],
  [/^RIFF.{4}WEBP/s, webpHeader],
  [/^.{4}ftypavif/s, avifHeader],
  [/^\xabKTX 20/, ktx2Header],
];

/** Reads what planning needs without loading a decoder. The bytes decide the format, not the declared MIME type. */
export function readImageHeader(bytes: Uint8Array): ImageHeader | undefined {
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const start = data.toString('latin1', 0, 12);
  try {
    const header = READERS.find(([signature]) => signature.test(start))?.[1](data);
    return header?.width && header.height ? header : undefined;
  } catch {
    return undefined;
  }
}
