import { sharedBounds } from '../../gltf/accessors';
import { transformPoint } from '../../gltf/matrices';
import { best, max, min, sortBy, sum } from '../../util/collections';
import type { Part } from '../constraints/parts';

interface Placed {
  part: Part;
  centre: number[];
  vertices: number;
}

function bisect(placed: Placed[], limit: number): Placed[][] {
  const total = sum(placed, ({ vertices }) => vertices);
  if (total <= limit || placed.length === 1) return [placed];
  const axis = best(
    [0, 1, 2],
    (candidate) => max(placed, ({ centre }) => centre[candidate]) - min(placed, ({ centre }) => centre[candidate]),
  );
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

/** Divides parts into neighbourhoods of at most `limit` vertices. A part is never cut, even if it is larger. */
export function splitByPlace(
  parts: readonly Part[],
  limit: number,
  verticesOf: (part: Part) => number,
): (readonly Part[])[] {
  if (sum(parts, verticesOf) <= limit) return [parts];
  const placed = parts.map((part): Placed => {
    const { min: low, max: high } = sharedBounds(part.geometry.attributes.POSITION);
    const middle = low.map((value, axis) => (value + high[axis]) / 2);
    return { part, vertices: verticesOf(part), centre: transformPoint(part.draw.world, middle) };
  });
  return bisect(placed, limit).map((near) =>
    sortBy(
      near.map(({ part }) => part),
      ({ draw }) => draw.index,
    ),
  );
}
