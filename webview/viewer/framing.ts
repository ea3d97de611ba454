// Points are in the frame of a camera that looks down -z. `slope` is the tangent of half its view along the axis.
import type { Vector3 } from 'three';

type Axis = 'x' | 'y';

const CENTRING_STEPS = 3;

/** The nearest that the camera can stand with every point in view along one axis. */
export function distanceToFit(points: Vector3[], axis: Axis, slope: number): number {
  const reach = (sign: number): number =>
    points.reduce((most, point) => Math.max(most, sign * point[axis] + slope * point.z), -Infinity);
  return (reach(1) + reach(-1)) / 2 / slope;
}

/** Where along one axis a camera at this distance sees equal margins. Perspective shifts it towards the near points. */
export function middleAlong(points: Vector3[], axis: Axis, distance: number): number {
  if (!points.length) return 0;
  const nearness = ({ z }: Vector3): number => 1 / Math.max(distance - z, distance / 1000);
  let middle = 0;
  for (let step = 0; step < CENTRING_STEPS; step++) {
    const seenAt = (point: Vector3): number => (point[axis] - middle) * nearness(point);
    const [low, high] = [-1, 1].map((sign) =>
      points.reduce((edge, point) => (sign * seenAt(point) > sign * seenAt(edge) ? point : edge)),
    );
    middle += (seenAt(low) + seenAt(high)) / (nearness(low) + nearness(high));
  }
  return middle;
}
