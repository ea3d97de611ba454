// Lossy encoding that is measured: the quality rises until the decoded image is close enough.
import { decodeBytes, encodeImage, type Encoding, type Pixels } from './codecs';

const HIGHER_QUALITIES = [90, 97];

/** The root mean square of the colour channels' errors, in steps of 255. Alpha is never lossy. */
function errorOf(was: Pixels, is: Pixels): number {
  const count = was.width * was.height;
  let squares = 0;
  for (let texel = 0; texel < count; texel++) {
    for (let channel = 0; channel < 3; channel++)
      squares += (was.data[texel * was.channels + channel] - is.data[texel * is.channels + channel]) ** 2;
  }
  return Math.sqrt(squares / (3 * count));
}

/** Lossy WebP halves the resolution of chroma at any quality, so its last resort is another mode. */
function betterEncodings(encoding: Encoding): Encoding[] {
  const higher = HIGHER_QUALITIES.filter((quality) => quality > encoding.quality!);
  const last = encoding.format === 'webp' ? { quality: undefined, isNearlyExact: true } : { quality: 100 };
  return [...higher.map((quality) => ({ quality })), last].map((change) => ({ ...encoding, ...change }));
}

/** Encodes within the encoding's tolerance, if it has one, and so that `isAlsoRight` holds for the decoded image. */
export async function encodeWithin(
  pixels: Pixels,
  encoding: Encoding,
  srgb: boolean,
  isAlsoRight: (decoded: Pixels) => boolean = () => true,
): Promise<Uint8Array> {
  const { format, tolerance } = encoding;
  let bytes = await encodeImage(pixels, encoding, srgb);
  if (tolerance === undefined) return bytes;
  for (const better of betterEncodings(encoding)) {
    const decoded = await decodeBytes(bytes, format);
    if (errorOf(pixels, decoded) <= tolerance && isAlsoRight(decoded)) break;
    bytes = await encodeImage(pixels, better, srgb);
  }
  return bytes;
}
