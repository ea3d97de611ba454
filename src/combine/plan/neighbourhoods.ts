import { sharedBounds } from '../../gltf/accessors';
import { transformPoint } from '../../gltf/matrices';
import type { Gltf } from '../../gltf/model';
import { best, max, min, sum } from '../../util/collections';
import type { Part } from './types';

interface Placed {
  part: Part;
  centre: number[];
  vertices: number;
}

function divide(subsets: Placed[], limit: number): Placed[][] {
  const total = sum(subsets, ({ vertices }) => vertices);
  if (total <= limit || subsets.length === 1) return [subsets];
  const axis = best(
    [0, 1, 2],
    (candidate) => max(subsets, ({ centre }) => centre[candidate]) - min(subsets, ({ centre }) => centre[candidate]),
  );
  const sorted = subsets.toSorted((a, b) => a.centre[axis] - b.centre[axis]);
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
  return [...divide(sorted.slice(0, count), limit), ...divide(sorted.slice(count), limit)];
}

/** Divides members into neighbourhoods of at most `limit` vertices. A member is never cut, even if it is larger. */
export function splitByPlace(
  { accessors }: Gltf,
  parts: Part[],
  limit: number,
  verticesOf: (part: Part) => number,
): Part[][] {
  if (sum(parts, verticesOf) <= limit) return [parts];
  const placed = parts.map((part): Placed => {
    const { min: statedLow, max: statedHigh, normalized } = accessors[part.draw.primitive.attributes.POSITION];
    const isStated = statedLow && statedHigh && !normalized;
    const { min: low, max: high } = isStated
      ? { min: statedLow, max: statedHigh }
      : sharedBounds(part.geometry.attributes.POSITION);
    return {
      part,
      vertices: verticesOf(part),
      centre: transformPoint(
        part.draw.world,
        [0, 1, 2].map((axis) => (low[axis] + high[axis]) / 2),
      ),
    };
  });
  return divide(placed, limit).map((subset) =>
    subset.map(({ part }) => part).sort((a, b) => a.draw.index - b.draw.index),
  );
}
