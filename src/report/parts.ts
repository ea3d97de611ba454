import { labelOf, type Gltf, type Primitive } from '../gltf/model';
import type { VertexFormat, VertexFormats } from './attributes';
import type { Draw } from '../scene/draws';
import { NO_MATERIAL, type MaterialTraits } from './material-traits';

/** A draw, with the facts that the rules ask about. */
export interface InspectedPart {
  draw: Draw;
  name: string;
  /** Equal for the uses of one primitive. */
  geometry: number;
  material: MaterialTraits;
  format: VertexFormat;
  triangles: number;
  morphs: number;
  /** A skinned mesh ignores its node's transform, mirror included. */
  mirrored: boolean;
}

export function readParts(
  json: Gltf,
  draws: Draw[],
  materials: Map<number, MaterialTraits>,
  formats: VertexFormats,
): InspectedPart[] {
  const firstUses = new Map<Primitive, InspectedPart>();
  return draws.map((draw) => {
    const { node, mesh, slot, primitive, skin } = draw;
    const first = firstUses.get(primitive);
    const name = json.nodes[node].name || json.meshes[mesh].name || labelOf(undefined, 'node', node);
    const part: InspectedPart = {
      draw,
      name: json.meshes[mesh].primitives.length > 1 ? `${name} [${slot}]` : name,
      geometry: first?.geometry ?? draw.index,
      material: materials.get(primitive.material ?? NO_MATERIAL)!,
      format: first && first.draw.skin === skin ? first.format : formats.of(draw),
      triangles: draw.topology === 'triangles' ? draw.corners / 3 : 0,
      morphs: primitive.targets?.length ?? 0,
      mirrored: draw.mirrored && skin === undefined,
    };
    if (!first) firstUses.set(primitive, part);
    return part;
  });
}

export function vertexBytes({ draw, format }: InspectedPart): number {
  return draw.vertices * format.layout.bytesPerVertex;
}
