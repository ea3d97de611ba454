import { padding, writeContainer } from './container';
import { findExtensions } from './extensions';
import { LIMITS } from './limits';
import { METADATA } from './metadata';
import {
  type BufferView,
  COLLECTIONS,
  type Gltf,
  type JsonObject,
  MESHOPT_EXTENSIONS,
  meshoptOf,
  type Model,
  modelError,
  QUANTIZATION,
} from './model';
import { KNOWN_EXTENSIONS } from './references';
import { detachShaderSettings } from './vrm-materials';

export interface NamedFile {
  name: string;
  chunks: Uint8Array[];
}

/** Property tables may hold 64-bit numbers. */
const alignmentOf = ({ extensions }: Gltf): number => (extensions?.[METADATA] ? 8 : 4);

/** Lays every view out in one buffer, as a list of chunks. Meshopt views also get places in a buffer that has no data. */
function layOut({ json, buffers }: Model): {
  bufferViews: BufferView[];
  buffers: Gltf['buffers'];
  chunks: Uint8Array[];
} {
  const stretches: { bytes: Uint8Array; start: number; end: number }[] = [];
  const alignment = alignmentOf(json);
  let length = 0;
  let fallbackLength = 0;
  // Joined files may bring both forms, which cannot share a fallback buffer. The later one covers the earlier.
  const meshoptName = MESHOPT_EXTENSIONS.findLast((name) => json.extensionsUsed?.includes(name))!;
  const place = <T extends Pick<BufferView, 'buffer' | 'byteOffset' | 'byteLength'>>(range: T): T => {
    const { buffer, byteOffset = 0, byteLength } = range;
    const moved = { ...range, buffer: 0, byteOffset: length };
    // Thousands of views that follow each other are written at once.
    const last = stretches.at(-1);
    if (last?.bytes === buffers[buffer] && last.end === byteOffset) last.end += byteLength;
    else stretches.push({ bytes: buffers[buffer], start: byteOffset, end: byteOffset + byteLength });
    const gap = padding(byteLength, alignment);
    if (gap) stretches.push({ bytes: new Uint8Array(gap), start: 0, end: gap });
    length += byteLength + gap;
    return moved;
  };
  const placeView = (view: BufferView): BufferView => {
    const meshopt = meshoptOf(view);
    if (!meshopt) return place(view);
    const byteOffset = fallbackLength;
    fallbackLength += view.byteLength + padding(view.byteLength);
    return { ...view, buffer: 1, byteOffset, extensions: { [meshoptName]: place(meshopt) } };
  };
  // One view may stand at several indices, to fill gaps; its bytes are written once.
  const placed = new Map([...new Set(json.bufferViews)].map((view) => [view, placeView(view)]));
  const bufferViews = json.bufferViews.map((view) => placed.get(view)!);
  const fallback = fallbackLength
    ? [{ byteLength: fallbackLength, extensions: { [meshoptName]: { fallback: true } } }]
    : [];
  const chunks = stretches.map(({ bytes, start, end }) => bytes.subarray(start, end));
  return { bufferViews, buffers: length ? [{ byteLength: length }, ...fallback] : [], chunks };
}

/** Declares the known extensions that are still there, and every unknown one as it was. */
function declarations(json: Gltf): Pick<Gltf, 'extensionsUsed' | 'extensionsRequired'> {
  if (!json.extensionsUsed?.length) return { extensionsUsed: undefined, extensionsRequired: undefined };
  const present = new Set(findExtensions(json).map(({ name }) => name));
  const used = [...new Set(json.extensionsUsed)].filter(
    (name) => present.has(name) || name === QUANTIZATION || !KNOWN_EXTENSIONS.has(name),
  );
  const required = used.filter((name) => json.extensionsRequired?.includes(name) || MESHOPT_EXTENSIONS.includes(name));
  return { extensionsUsed: used.length ? used : undefined, extensionsRequired: required.length ? required : undefined };
}

export const isGltfName = (name: string): boolean => /\.gltf$/i.test(name);

/** The model as files: one .glb or .vrm, or a .gltf and its .bin. The model is not changed. */
export function writeModel(model: Model, fileName: string): NamedFile[] {
  const { chunks, ...layout } = layOut(model);
  const laidOut = { ...model.json, ...detachShaderSettings(model.json), ...layout };
  const json: JsonObject = { ...laidOut, ...declarations(laidOut) };
  for (const name of COLLECTIONS) if (!laidOut[name].length) delete json[name];
  if (isGltfName(fileName)) {
    const name = fileName.replace(/\.gltf$/i, '.bin');
    if (chunks.length) layout.buffers[0].uri = encodeURIComponent(name);
    const text = { name: fileName, chunks: [Buffer.from(`${JSON.stringify(json, null, 2)}\n`)] };
    return chunks.length ? [text, { name, chunks }] : [text];
  }
  const file = { name: fileName, chunks: writeContainer(JSON.stringify(json), chunks, alignmentOf(laidOut)) };
  if (sizeOf([file]) > LIMITS.resultBytes)
    throw modelError(model, 'the result is too large for a GLB, which holds at most 4 GiB.');
  return [file];
}

export function sizeOf(files: NamedFile[]): number {
  return files.flatMap(({ chunks }) => chunks).reduce((sum, chunk) => sum + chunk.length, 0);
}
