import { InputError, messageOf } from '../util/errors';
import { LIMITS } from './limits';

const GLB_MAGIC = 0x46546c67;
const JSON_CHUNK = 0x4e4f534a;
const BIN_CHUNK = 0x004e4942;

export interface Container {
  text: string;
  binary?: Uint8Array;
}

/** Files that get a model's suffix by mistake, by how they begin. */
const IMPOSTORS: [RegExp, string][] = [
  [/^$/, 'the file is empty'],
  [/^version https:\/\/git-lfs/, 'it is a Git LFS pointer, not the file itself; run "git lfs pull"'],
  [/^(Kaydara FBX|; FBX)/, 'it is an FBX file, not glTF; export it as glTF 2.0'],
  [/^BLENDER/, 'it is a Blender file, not glTF; export it as glTF 2.0'],
  [/^PK/, 'it is a ZIP archive; unpack it first'],
  [/^\s*<(!doctype|html)/i, 'it is a web page, probably from a failed download'],
  [/^(\xff\xfe|\xfe\xff)/, 'it is saved as UTF-16, and glTF must be UTF-8'],
];

export function impostorCause(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 32));
  return IMPOSTORS.find(([pattern]) => pattern.test(start))?.[1];
}

function textOf(bytes: Uint8Array): string {
  if (bytes.length > LIMITS.jsonBytes)
    throw new InputError('its JSON is larger than the limit of 500 MiB; export it as a .glb');
  return new TextDecoder().decode(bytes);
}

/** Splits a .glb into its chunks, or takes the text of a .gltf. The bytes decide which it is, not the suffix. */
export function readContainer(bytes: Uint8Array): Container {
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < 4 || data.getUint32(0, true) !== GLB_MAGIC) {
    const cause = impostorCause(bytes);
    if (cause) throw new InputError(cause);
    return { text: textOf(bytes) };
  }
  if (bytes.length < 20) throw new InputError('the file is truncated');
  const version = data.getUint32(4, true);
  if (version !== 2) throw new InputError(`it is glTF ${version}.0, and only glTF 2.0 is supported`);
  const end = Math.min(data.getUint32(8, true), bytes.length);
  const chunks = new Map<number, Uint8Array>();
  for (let at = 12; at + 8 <= end && !chunks.has(BIN_CHUNK);) {
    const next = at + 8 + data.getUint32(at, true);
    if (next > bytes.length)
      throw new InputError(
        `the file is truncated: it has ${bytes.length} of ${Math.max(next, data.getUint32(8, true))} bytes`,
      );
    chunks.set(data.getUint32(at + 4, true), bytes.subarray(at + 8, next));
    at = next;
  }
  const json = chunks.get(JSON_CHUNK);
  if (!json) throw new InputError('it has no JSON chunk');
  // Some exporters pad the chunk with zeros instead of spaces.
  const text = textOf(json.subarray(0, json.findLastIndex((byte) => byte !== 0) + 1));
  return { text, binary: chunks.get(BIN_CHUNK) };
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(
      /^\s*\{/.test(text) ? `its JSON is broken or truncated (${messageOf(error)})` : 'it is not a glTF file',
    );
  }
}

export function padding(length: number, alignment = 4): number {
  return -length & (alignment - 1);
}

/** The file's header, and those of its two chunks. */
const HEADER_BYTES = 28;

/** A .glb as a list of chunks, so that large buffers are never copied. `binary` must total a multiple of 4. */
export function writeContainer(text: string, binary: Uint8Array[], alignment = 4): Uint8Array[] {
  const words = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
  const json = Buffer.from(text + ' '.repeat(padding(HEADER_BYTES + Buffer.byteLength(text), alignment)));
  const binaryLength = binary.reduce((sum, chunk) => sum + chunk.length, 0);
  const tail = binaryLength ? [words(binaryLength, BIN_CHUNK), ...binary] : [];
  const total = 20 + json.length + (binaryLength && binaryLength + 8);
  return [words(GLB_MAGIC, 2, total, json.length, JSON_CHUNK), json, ...tail];
}
