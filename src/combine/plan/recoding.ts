// How geometry is compressed: that of the batches, and that of the primitives which pass through.
import { floats, formatOf, indexType, isCoreFormat, type Format } from '../../gltf/accessors';
import type { Geometry } from '../../gltf/geometry';
import { DRACO, MESHOPT_EXTENSIONS, type Gltf, type Primitive } from '../../gltf/model';
import { topologyOf } from '../../scene/draws';
import type { Survey } from '../../scene/survey';
import { cached } from '../../util/collections';
import type { CombineOptions } from '../options';
import type { Codec, Recoding } from './types';

export function codecOf({ extensionsUsed = [], meshes, accessors }: Gltf, { compression }: CombineOptions): Codec {
  if (compression !== 'source') return compression;
  // A source that keeps plain data beside its Draco data does not need the extension, and so neither may the result.
  const needsDraco = ({ attributes, extensions }: Primitive): boolean =>
    !!extensions?.[DRACO] && accessors[attributes.POSITION]?.bufferView === undefined;
  if (extensionsUsed.includes(DRACO) && meshes.some(({ primitives }) => primitives.some(needsDraco))) return 'draco';
  return MESHOPT_EXTENSIONS.some((name) => extensionsUsed.includes(name)) ? 'meshopt' : 'none';
}

function recodedFormats({ meshes, accessors }: Gltf, codec: Codec): Map<number, Format> {
  const formats = new Map<number, Format>();
  for (const { attributes, targets = [], indices } of meshes.flatMap(({ primitives }) => primitives)) {
    for (const set of [attributes, ...targets]) {
      for (const [name, index] of Object.entries(set)) {
        const format = formats.get(index) ?? formatOf(accessors[index]);
        formats.set(
          index,
          codec === 'none' && !isCoreFormat(name, format, set !== attributes) ? floats(format.size) : format,
        );
      }
    }
    if (indices === undefined) continue;
    // meshopt has no 8-bit indices, and decoded Draco data may have more vertices than its accessors declared.
    const needed = indexType(accessors[attributes.POSITION]?.count ?? 0);
    formats.set(indices, {
      componentType: Math.max(needed, accessors[indices].componentType),
      normalized: false,
      size: 1,
    });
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

export function planRecoding(survey: Survey, codec: Codec): Recoding {
  if (codec === 'draco') return { formats: new Map(), dracoGeometry: dracoGeometry(survey) };
  return { formats: recodedFormats(survey.model.json, codec), dracoGeometry: new Map() };
}
