// What --textures asks of an image.
import type { ImageFormat } from '../gltf/image-header';
import type { Size } from '../util/rects';
import type { Encoding } from './codecs';

export type AskedFormat = 'png' | 'jpeg' | 'webp' | 'ktx2';

/** Pages that the Basis encoder finishes in seconds; it refuses 4096 x 4096 outright. */
const LONGEST_KTX2_SIDE = 2560;

/** The longest side that each format, or its encoder, takes. */
export const LONGEST_SIDES: Partial<Record<ImageFormat, number>> = { webp: 16383, ktx2: LONGEST_KTX2_SIDE };

export type Content = 'colour' | 'data' | 'directions';

/** Directions and roughness show an encoder's errors sooner than colour does. */
const FIRST_QUALITIES: Record<Content, number> = { colour: 80, data: 90, directions: 90 };
/** In steps of 255. A reflection magnifies a normal's error, and a step there is nearly half a degree. */
const TOLERANCES: Record<Content, number> = { colour: 3, data: 3, directions: 1.5 };

/** `isExact` is for flat colours and pixel art, where every texel is seen on its own. */
export function askedEncoding(format: AskedFormat, content: Content, hasAlpha: boolean, isExact: boolean): Encoding {
  if (format === 'png' || (format === 'jpeg' && hasAlpha)) return { format: 'png' };
  if (format === 'ktx2') return { format };
  if (isExact) return { format, quality: format === 'jpeg' ? 100 : undefined };
  return { format, quality: FIRST_QUALITIES[content], tolerance: TOLERANCES[content], isThorough: true };
}

/** The format that an image of this size can have. KTX2 comes in whole blocks. */
export function possibleFormat(format: AskedFormat, { width, height }: Size): AskedFormat {
  const isInBlocks = format !== 'ktx2' || (width % 4 === 0 && height % 4 === 0);
  return isInBlocks && Math.max(width, height) <= (LONGEST_SIDES[format] ?? Infinity) ? format : 'png';
}
