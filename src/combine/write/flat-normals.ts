import { asFloats, floatStream } from '../../gltf/accessors';
import { countUp, gather, type Geometry } from '../../gltf/geometry';

/** Triangles without normals are shaded flat. This spells those normals out, so that they can join parts that have them. */
export function withFlatNormals(source: Geometry): Geometry {
  const geometry = gather(source, source.indices, countUp(source.indices.length));
  const { array: p } = asFloats(geometry.attributes.POSITION);
  const normals = new Float32Array(p.length);
  for (let at = 0; at < p.length; at += 9) {
    const [ax, ay, az] = [p[at + 3] - p[at], p[at + 4] - p[at + 1], p[at + 5] - p[at + 2]];
    const [bx, by, bz] = [p[at + 6] - p[at], p[at + 7] - p[at + 1], p[at + 8] - p[at + 2]];
    const normal = [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
    const length = Math.hypot(...normal) || 1;
    for (let i = 0; i < 9; i++) normals[at + i] = normal[i % 3] / length;
  }
  // glTF has tangents ignored where normals are missing.
  const { TANGENT, ...attributes } = geometry.attributes;
  return { ...geometry, attributes: { ...attributes, NORMAL: floatStream(normals, 3) } };
}
