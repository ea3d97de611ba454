import { sharedBounds } from '../../gltf/accessors';
import { transformPoint } from '../../gltf/matrices';
import type { Gltf } from '../../gltf/model';
import { best, max, min, sum } from '../../util/collections';
import type { Member } from './types';

interface Placed {
  member: Member;
  centre: number[];
  vertices: number;
}

function divide(parts: Placed[], limit: number): Placed[][] {
  const total = sum(parts, ({ vertices }) => vertices);
  if (total <= limit || parts.length === 1) return [parts];
  const axis = best(
    [0, 1, 2],
    (candidate) => max(parts, ({ centre }) => centre[candidate]) - min(parts, ({ centre }) => centre[candidate]),
  );
  const sorted = parts.toSorted((a, b) => a.centre[axis] - b.centre[axis]);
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
  members: Member[],
  limit: number,
  verticesOf: (member: Member) => number,
): Member[][] {
  if (sum(members, verticesOf) <= limit) return [members];
  const placed = members.map((member): Placed => {
    const { min: statedLow, max: statedHigh, normalized } = accessors[member.draw.primitive.attributes.POSITION];
    const isStated = statedLow && statedHigh && !normalized;
    const { min: low, max: high } = isStated
      ? { min: statedLow, max: statedHigh }
      : sharedBounds(member.geometry.attributes.POSITION);
    return {
      member,
      vertices: verticesOf(member),
      centre: transformPoint(
        member.draw.world,
        [0, 1, 2].map((axis) => (low[axis] + high[axis]) / 2),
      ),
    };
  });
  return divide(placed, limit).map((part) =>
    part.map(({ member }) => member).sort((a, b) => a.draw.index - b.draw.index),
  );
}
