import { best, clamp } from '../util/collections';
import { InputError } from '../util/errors';
import { areaOf } from '../util/rects';
import { codecThreads, type LazyThread } from '../util/threads';

export interface RgbaImage {
  data: Uint8Array;
  width: number;
  height: number;
}

/** The part of the Basis Universal module that is used here. */
interface Basis {
  KTX2File: new (bytes: Uint8Array) => {
    isValid(): boolean;
    getLevels(): number;
    getWidth(): number;
    getHeight(): number;
    startTranscoding(): number;
    transcodeImage(
      target: Uint8Array,
      level: number,
      layer: number,
      face: number,
      format: number,
      alpha: number,
      first: number,
      second: number,
    ): number;
    close(): void;
    delete(): void;
  };
  BasisEncoder: new () => Record<`set${string}`, (...values: unknown[]) => void> & {
    encode(target: Uint8Array): number;
    delete(): void;
  };
}

const RGBA32 = 13;
const RAW_PIXELS = 0;
const DESCRIPTOR_OFFSET_AT = 48;
const PRIMARIES_AT = 13;
let basis: Promise<Basis> | undefined;

/** The package's own wrapper cannot decode, and lets the encoder print to standard output. */
function loadBasis(): Promise<Basis> {
  return (basis ??= import('ktx2-encoder').then((module) =>
    new (module as unknown as { NodeBasisEncoder: new () => { init(): Promise<Basis> } }).NodeBasisEncoder().init(),
  ));
}

/** With `wantedWidth`, the first mip level that is no wider, or else its last. */
export async function decodeKtx2(bytes: Uint8Array, wantedWidth = Infinity): Promise<RgbaImage> {
  const file = new (await loadBasis()).KTX2File(bytes);
  try {
    if (!file.isValid() || !file.startTranscoding()) throw new InputError('it is not a Basis Universal texture');
    const level = clamp(Math.ceil(Math.log2(file.getWidth() / wantedWidth)), 0, file.getLevels() - 1);
    const [width, height] = [file.getWidth(), file.getHeight()].map((side) => Math.max(1, side >> level));
    const data = new Uint8Array(width * height * 4);
    if (!file.transcodeImage(data, level, 0, 0, RGBA32, 0, -1, -1)) throw new InputError('its texture data is damaged');
    return { data, width, height };
  } finally {
    file.close();
    file.delete();
  }
}

/** As UASTC, which is close to lossless. */
async function encodeUastc({ data, width, height }: RgbaImage, { srgb }: { srgb: boolean }): Promise<Uint8Array> {
  const encoder = new (await loadBasis()).BasisEncoder();
  const settings = {
    StatusOutput: false,
    CreateKTX2File: true,
    MipGen: true,
    MipWrapping: false,
    Perceptual: srgb,
    MipSRGB: srgb,
    KTX2AndBasisSRGBTransferFunc: srgb,
    UASTC: true,
    KTX2UASTCSupercompression: true,
    PackUASTCFlags: 1,
  };
  try {
    for (const [name, value] of Object.entries(settings)) encoder[`set${name}`](value);
    encoder.setSliceSourceImage(0, data, width, height, RAW_PIXELS);
    const output = new Uint8Array(2 * width * height + 2 ** 16);
    const length = encoder.encode(output);
    if (!length) throw new Error('the KTX2 encoder failed');
    // glTF wants no colour primaries on data that is not colour, and the encoder always names some.
    if (!srgb) output[new DataView(output.buffer).getUint32(DESCRIPTOR_OFFSET_AT, true) + PRIMARIES_AT] = 0;
    return output.slice(0, length);
  } finally {
    encoder.delete();
  }
}

export const basisCodec = { encodeUastc };

/** The texels that each thread has still to encode. */
const waiting = new Map<LazyThread, number>();

/** An image takes seconds, so each goes to the thread that has least to do. */
export async function encodeKtx2(image: RgbaImage, space: { srgb: boolean }): Promise<Uint8Array> {
  if (!codecThreads.length) return encodeUastc(image, space);
  const thread = best(codecThreads, (own) => -(waiting.get(own) ?? 0));
  const add = (texels: number): unknown => waiting.set(thread, (waiting.get(thread) ?? 0) + texels);
  add(areaOf(image));
  return thread.run((codec: typeof basisCodec) => codec.encodeUastc(image, space)).finally(() => add(-areaOf(image)));
}
