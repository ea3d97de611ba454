import { sharedBounds } from '../../gltf/accessors';
import { middleOf } from '../../gltf/bounds';
import { transformPoint } from '../../gltf/matrices';
import { best, groupBy, max, min, range, sum } from '../../util/collections';
import type { Part, Parts } from '../constraints/parts';
import { additionsOf, verticesOf } from './layout';

interface Placed {
  part: Part;
  centre: number[];
  vertices: number;
}

function bisect(placed: Placed[], limit: number): Placed[][] {
  const total = sum(placed, ({ vertices }) => vertices);
  if (total <= limit || placed.length === 1) return [placed];
  const lengthAlong = (along: number): number =>
    max(placed, ({ centre }) => centre[along]) - min(placed, ({ centre }) => centre[along]);
  const axis = best(range(3), lengthAlong);
  const sorted = placed.toSorted((a, b) => a.centre[axis] - b.centre[axis]);
  // The cut falls between whole batches' worth of vertices, so that three batches' worth do not become four.
  const batches = Math.ceil(total / limit);
  const share = (total * Math.floor(batches / 2)) / batches;
  let count = 1;
  for (
    let taken = sorted[0].vertices;
    count < sorted.length - 1 && taken + sorted[count].vertices / 2 <= share;
    count++
  )
    taken += sorted[count].vertices;
  return [...bisect(sorted.slice(0, count), limit), ...bisect(sorted.slice(count), limit)];
}

function neighbourhoodsOf(parts: Parts, limit: number): Parts[] {
  const additions = additionsOf(parts);
  if (sum(parts, (part) => verticesOf(part, additions)) <= limit) return [parts];
  const placed = parts.map((part): Placed => {
    const centre = transformPoint(part.draw.world, middleOf(sharedBounds(part.geometry.attributes.POSITION)));
    return { part, centre, vertices: verticesOf(part, additions) };
  });
  return bisect(placed, limit).map((near) => near.map(({ part }) => part).sort((a, b) => a.draw.index - b.draw.index));
}

/** Divides parts into neighbourhoods of at most `limit` vertices. A part is never cut, even if it is larger. */
export function splitByPlace(parts: Parts, limit: number): Parts[] {
  const together = neighbourhoodsOf(parts, limit);
  if (together.length === 1) return together;
  // Back faces and flat normals add vertices, which may make more batches than they save.
  const formats = groupBy(parts, ({ material, geometry }) => `${material.doubleSided} ${!geometry.attributes.NORMAL}`);
  const apart = formats.size > 1 ? [...formats.values()].flatMap((own) => neighbourhoodsOf(own, limit)) : together;
  return apart.length < together.length ? apart : together;
}
