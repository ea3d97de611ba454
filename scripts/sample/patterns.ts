import { Color } from 'three';
import type { Pattern } from './builder';

/** A fixed pseudo-random number from 0 to 1 for each pair of whole numbers. */
export function noise(a: number, b: number): number {
  const wave = Math.sin(a * 127.1 + b * 311.7) * 43758.5453;
  return wave - Math.floor(wave);
}

/** Rows of blocks with joints between them, each row shifted by half a block: bricks, slates, cobbles or planks. */
export function courses(colour: string, joint: string, columns: number, rows: number): Pattern {
  return (u, v) => {
    const y = v * rows;
    const x = u * columns + (Math.floor(y) % 2) / 2;
    const inJoint = y % 1 < 0.012 * rows || x % 1 < 0.012 * columns;
    return inJoint
      ? new Color(joint)
      : new Color(colour).multiplyScalar(0.72 + 0.3 * noise(Math.floor(x), Math.floor(y)) + 0.12 * (y % 1));
  };
}

export function stripes(first: string, second: string, count: number): Pattern {
  return (u) => new Color(Math.floor(u * count) % 2 ? first : second);
}

export function panes(glass: string, frame: string): Pattern {
  const onBar = (at: number): boolean => at < 0.1 || at > 0.9 || Math.abs(at - 0.5) < 0.04;
  return (u, v) => (onBar(u) || onBar(v) ? new Color(frame) : new Color(glass).multiplyScalar(0.6 + 0.4 * v));
}
