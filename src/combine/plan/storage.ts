// How the result stores its data, whatever merges.
import { floats, type Format, formatOf, indexType, isCoreFormat } from '../../gltf/accessors';
import type { Geometry } from '../../gltf/geometry';
import { imageHeader, imageMemory, imagesOfTexture, textureMemory } from '../../gltf/images';
import { DRACO, type Gltf, MESHOPT_EXTENSIONS, type Model, type Primitive } from '../../gltf/model';
import { imagesNeededBeside } from '../../gltf/prune';
import { type AskedFormat, possibleFormat } from '../../image/formats';
import { offstagePrimitives, topologyOf } from '../../scene/draws';
import { findImageUses } from '../../scene/image-uses';
import type { Survey } from '../../scene/survey';
import { cached, sum } from '../../util/collections';
import type { Inventory } from '../constraints/inventory';
import { askedFormatOf, type CombineOptions } from '../options';

export type Codec = 'none' | 'draco' | 'meshopt';

export interface StoragePlan {
  readonly codec: Codec;
  /** Whether the primitives that are in no batch are stored anew, as --compression asks. */
  readonly recodes: boolean;
  /** Whether new UVs may be 16-bit integers where the source's were floats. */
  readonly shortUvs: boolean;
  /** The result is core glTF: no quantization, and PNG or JPEG. */
  readonly isPlain: boolean;
  /** The format of every texture, where the user asks for one. */
  readonly imageFormat?: AskedFormat;
  readonly quantizes: boolean;
  /** For meshopt and for plain glTF, each recoded accessor is stored once, in this format. */
  readonly formats: ReadonlyMap<number, Format>;
  /** Draco stores whole primitives. Those with the same data have the same object here. */
  readonly dracoGeometry: ReadonlyMap<Primitive, Geometry>;
  /** For each image, the memory that is freed once no free draw needs it. */
  readonly freeableBytes: readonly number[];
  /** The memory of the images that stay, whatever the plan does. */
  readonly stayingBytes: number;
}

function codecOf({ extensionsUsed = [], meshes, accessors, ...json }: Gltf, { compression }: CombineOptions): Codec {
  if (compression !== 'source') return compression;
  // A source that keeps plain data beside its compressed data does not need the extension, and so neither may the result.
  const needsDraco = ({ attributes, extensions }: Primitive): boolean =>
    !!extensions?.[DRACO] && accessors[attributes.POSITION]?.bufferView === undefined;
  if (extensionsUsed.includes(DRACO) && meshes.some(({ primitives }) => primitives.some(needsDraco))) return 'draco';
  return MESHOPT_EXTENSIONS.some((name) => json.extensionsRequired?.includes(name)) ? 'meshopt' : 'none';
}

function recodedFormats({ meshes, accessors }: Gltf, codec: Codec): Map<number, Format> {
  const formats = new Map<number, Format>();
  for (const { attributes, targets = [], indices } of meshes.flatMap(({ primitives }) => primitives)) {
    for (const set of [attributes, ...targets]) {
      for (const [name, index] of Object.entries(set)) {
        const format = formats.get(index) ?? formatOf(accessors[index]);
        const isAllowed = codec !== 'none' || isCoreFormat(name, format, set !== attributes);
        formats.set(index, isAllowed ? format : floats(format.size));
      }
    }
    if (indices === undefined) continue;
    // meshopt has no 8-bit indices, and decoded Draco data may have more vertices than its accessors declared.
    const needed = indexType(accessors[attributes.POSITION]?.count ?? 0);
    const componentType = Math.max(needed, accessors[indices].componentType);
    formats.set(indices, { componentType, normalized: false, size: 1 });
  }
  return formats;
}

function dracoGeometry(survey: Survey): Map<Primitive, Geometry> {
  const byData = new Map<string, Geometry>();
  const geometries = new Map<Primitive, Geometry>();
  survey.model.json.meshes.forEach(({ primitives }, mesh) => {
    for (const primitive of primitives) {
      const { attributes, targets, indices, mode = 4, extensions } = primitive;
      if (extensions?.[DRACO] || attributes.POSITION === undefined || topologyOf(mode) !== 'triangles') continue;
      const geometry = cached(byData, JSON.stringify([attributes, targets, indices, mode]), () =>
        survey.geometry({ primitive, mesh }),
      );
      if (geometry.indices.length) geometries.set(primitive, geometry);
    }
  });
  return geometries;
}

/** Each texture keeps one image: in the format that is asked for, or else as PNG or JPEG. */
function convertedImageBytes(model: Model, asked: AskedFormat = 'png'): number[] {
  const { json } = model;
  const uses = findImageUses(json);
  const dropped = new Set(json.textures.flatMap((_, texture) => imagesOfTexture(json, texture).slice(1)));
  const headers = json.images.map((_, image) => !dropped.has(image) && imageHeader(model, image));
  return headers.map((header, image) =>
    header ? textureMemory({ ...header, format: uses.has(image) ? possibleFormat(asked, header) : 'png' }) : 0,
  );
}

export function planStorage({ survey, pinned, takes }: Inventory, options: CombineOptions): StoragePlan {
  const { model, scene } = survey;
  const codec = codecOf(model.json, options);
  const [recodes, isPlain] = [options.compression !== 'source', options.compression === 'none'];
  const imageFormat = askedFormatOf(options);
  const bytes =
    isPlain || imageFormat
      ? convertedImageBytes(model, imageFormat)
      : model.json.images.map((_, image) => imageMemory(model, image));
  const kept = [...pinned.map(({ draw }) => draw.primitive), ...offstagePrimitives(model.json, scene)];
  const staying = imagesNeededBeside(model.json, kept);
  return {
    codec,
    recodes,
    isPlain,
    imageFormat,
    quantizes: options.quantize,
    shortUvs: takes.shortUvs,
    formats: recodes && codec !== 'draco' ? recodedFormats(model.json, codec) : new Map(),
    dracoGeometry: recodes && codec === 'draco' ? dracoGeometry(survey) : new Map(),
    freeableBytes: bytes.map((own, image) => (staying.has(image) ? 0 : own)),
    stayingBytes: sum(staying, (image) => bytes[image]),
  };
}
