// Packs tiles by the cells that they use, so that one may lie in another's empty room. All lengths are cells.
import { best, sortBy, sum } from '../../util/collections';
import { areaOf, type Rect, type Size } from '../../util/rects';
import { runsOf, type CellMask } from '../uv/cells';

/** The cells that a tile needs, within its bounds. */
export interface Outline extends Size {
  /** The longest first: those fit in fewest places. */
  readonly runs: Rect[];
  readonly area: number;
  /** Its corner must lie at multiples of this. */
  readonly align: number;
  /** The same with x and y swapped, where the tile may lie so. */
  readonly turned?: Outline;
}

export function outlineOf({ cells, width, height }: CellMask, align: number, mayTurn: boolean): Outline {
  const describe = (size: Size, isUsed: (x: number, y: number) => number): Outline => {
    const runs = runsOf(size, isUsed).sort((a, b) => b.width - a.width);
    return { ...size, runs, align, area: sum(runs, areaOf) };
  };
  const turned = mayTurn ? describe({ width: height, height: width }, (x, y) => cells[x * width + y]) : undefined;
  return { ...describe({ width, height }, (x, y) => cells[y * width + x]), turned };
}

/** A page that fills up. */
class Occupancy {
  /** For each cell, how many from it rightwards are free; or, negated, how many are taken. */
  private readonly stretches: Int16Array;

  constructor(private readonly size: Size) {
    this.stretches = new Int16Array(areaOf(size));
    for (let x = 0; x < size.width; x++) this.stretches[x] = size.width - x;
    for (let y = 1; y < size.height; y++) this.stretches.copyWithin(y * size.width, 0, size.width);
  }

  /** How far right an outline must move to clear the first thing in its way. Zero where it fits. */
  private clearance(runs: Rect[], x: number, y: number): number {
    for (const run of runs) {
      const at = (y + run.y) * this.size.width + x + run.x;
      const free = Math.max(0, this.stretches[at]);
      if (free < run.width) return free - this.stretches[at + free];
    }
    return 0;
  }

  /** The topmost place for an outline, and of those the leftmost. */
  find({ width, height, runs, align }: Outline): Rect | undefined {
    for (let y = 0; y + height <= this.size.height; y += align) {
      for (let x = 0, shift: number; x + width <= this.size.width; x += Math.ceil(shift / align) * align) {
        shift = this.clearance(runs, x, y);
        if (!shift) return { x, y, width, height };
      }
    }
    return undefined;
  }

  take({ runs }: Outline, place: Rect): void {
    const { stretches } = this;
    const { width } = this.size;
    for (const run of runs) {
      const start = (place.y + run.y) * width + place.x + run.x;
      stretches.fill(-1, start, start + run.width);
    }
    for (let y = place.y; y < place.y + place.height; y++) {
      for (let at = y * width + Math.min(width - 1, place.x + place.width) - 1; at >= y * width; at--) {
        const own = Math.sign(stretches[at]);
        stretches[at] = Math.sign(stretches[at + 1]) === own ? stretches[at + 1] + own : own;
      }
    }
  }
}

export interface NestedPlace extends Rect {
  readonly isTurned: boolean;
  readonly outline: Outline;
}

function nestInOrder(outlines: Outline[], order: number[], size: Size): NestedPlace[] | undefined {
  const page = new Occupancy(size);
  const places: NestedPlace[] = [];
  for (const index of order) {
    const upright = outlines[index];
    const found = [upright, upright.turned ?? []].flat().flatMap((outline) => {
      const place = page.find(outline);
      return place ? { ...place, outline, isTurned: outline !== upright } : [];
    });
    if (!found.length) return undefined;
    places[index] = best(found, ({ y, height }) => -y - height);
    page.take(places[index].outline, places[index]);
  }
  return places;
}

/** No one order packs best. */
const ORDERS: ((outline: Outline) => number)[] = [({ area }) => area, ({ width, height }) => Math.max(width, height)];

/** The place of each outline on a page of this size, if they fit. */
export function nest(outlines: Outline[], size: Size): NestedPlace[] | undefined {
  if (sum(outlines, ({ area }) => area) > areaOf(size)) return undefined;
  for (const keyOf of ORDERS) {
    const places = nestInOrder(
      outlines,
      sortBy(outlines.keys(), (index) => -keyOf(outlines[index])),
      size,
    );
    if (places) return places;
  }
  return undefined;
}

/** The cells that each tile paints: those that it needs, and those within its bounds that no other has. */
export function shareCells(places: NestedPlace[], { width, height }: Size): Rect[][] {
  const owners = new Int32Array(width * height);
  const claim = (owner: number, rect: Rect, from = { x: 0, y: 0 }): void => {
    for (let y = from.y + rect.y; y < from.y + rect.y + rect.height; y++)
      owners.fill(owner, y * width + from.x + rect.x, y * width + from.x + rect.x + rect.width);
  };
  for (const index of sortBy(places.keys(), (own) => -areaOf(places[own]))) claim(index, places[index]);
  places.forEach((place, index) => place.outline.runs.forEach((run) => claim(index, run, place)));
  return places.map((place, index) => runsOf(place, (x, y) => owners[(place.y + y) * width + place.x + x] === index));
}
