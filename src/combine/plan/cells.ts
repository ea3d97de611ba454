// --cells: still geometry is split by place, so that engines can cull it.
import { sharedBounds } from '../../gltf/accessors';
import { type Bounds, middleOf, transformBounds, unionOf } from '../../gltf/bounds';
import { INSTANCE_FEATURES } from '../../gltf/metadata';
import { objectsAt } from '../../gltf/model';
import { REASONS } from '../../report/reasons';
import type { InView } from '../../report/summary';
import { instanceMatricesOf, worldBoundsOf } from '../../scene/bounds';
import { isStill } from '../../scene/draws';
import { LEAST_LEVEL_TRIANGLES, looksLikeLevel, Views } from '../../scene/views';
import { cached, groupBy, sum } from '../../util/collections';
import type { Divider } from '../constraints/dividers';
import type { Inventory } from '../constraints/inventory';
import { type FreeDraw, isSolo, type Parts, trianglesDrawn } from '../constraints/parts';
import { cubeOf } from '../constraints/pieces';
import type { Candidates } from './candidates';
import type { Draft } from './draft';
import { partition, type Placed } from './partition';

export const BY_CELL: Divider = { keyOf: ({ cell }) => cell, explain: () => REASONS.cell };

export const cellName = (node: string, cell: number): string => `${node}_cell_${cell + 1}`;

export class Cells {
  private knownViews?: Views;
  private readonly numbers = new Map<unknown, number>();

  constructor(
    private readonly inventory: Inventory,
    /** "auto", metres, or empty for no cells. */
    private readonly setting: string | number,
  ) {}

  /** Of a part, or of each of its GPU instances. */
  boundsOf({ draw, geometry }: Pick<FreeDraw, 'draw' | 'geometry'>): Bounds[] {
    const { survey } = this.inventory;
    if (!draw.instances) return [worldBoundsOf(survey, draw, geometry)];
    const own = sharedBounds(geometry.attributes.POSITION);
    return instanceMatricesOf(survey.model, draw).map((matrix) => transformBounds(matrix, own));
  }

  get views(): Views {
    const still = (): FreeDraw[] => this.inventory.free.filter(isStill);
    return (this.knownViews ??= new Views(still().flatMap((part) => this.boundsOf(part).map(middleOf))));
  }

  /** Each cell's items, by something that is equal for one cell. */
  private sort<T extends Placed>(items: T[]): Map<unknown, T[]> {
    if (this.setting === 'auto') return new Map(partition(items, this.views).map((cell) => [cell, cell]));
    return groupBy(items, ({ bounds }) => cubeOf(middleOf(bounds), Number(this.setting)));
  }

  /** Divides parts that could be one draw, and gives each its cell. Each counts as so many triangles, if given. */
  divide(parts: Parts, triangles?: number): Parts[] {
    if (this.setting === '' || isSolo(parts[0]) || !parts.every(isStill)) return [parts];
    const placed = parts.map((part) => ({
      part,
      bounds: this.boundsOf(part)[0],
      triangles: triangles ?? trianglesDrawn(part),
    }));
    return [...this.sort(placed)].map(([key, own]) => {
      const cell = cached(this.numbers, key, () => this.numbers.size + 1);
      return own.map(({ part }) => ({ ...part, cell })).sort((a, b) => a.draw.index - b.draw.index);
    });
  }

  /** For each node whose own GPU instances fall in several cells: the instances of each. */
  divideInstances(): Map<number, number[][]> {
    const { free, constraints, survey } = this.inventory;
    const instanced = this.setting === '' ? [] : free.filter((part) => part.draw.instances && isStill(part));
    const divided = new Map<number, number[][]>();
    for (const [node, parts] of groupBy(instanced, ({ draw }) => draw.node)) {
      // A feature ID without an attribute is an instance's place in the list.
      const isCounted = objectsAt(survey.model.json.nodes[node].extensions, `${INSTANCE_FEATURES}/featureIds/*`).some(
        ({ attribute }) => attribute === undefined,
      );
      if (constraints.solo.get(node)?.code !== 'instanced' || parts[0].geometry.targets.length || isCounted) continue;
      const bounds = parts.map((part) => this.boundsOf(part));
      const triangles = sum(parts, ({ draw }) => draw.corners / 3);
      const placed = bounds[0].map((_, instance) => ({
        instance,
        triangles,
        bounds: unionOf(bounds, (own) => own[instance]),
      }));
      const cells = [...this.sort(placed).values()].map((cell) =>
        cell.map(({ instance }) => instance).sort((a, b) => a - b),
      );
      if (cells.length > 1) divided.set(node, cells);
    }
    return divided;
  }
}

/** What an engine would draw of a draft, on average over the views from inside. */
export function inViewOf({ cells, instanceCells, pinned, survey }: Candidates, { draws, instanceSets }: Draft): InView {
  const usesOf = new Map(instanceSets.map(({ uses }) => [uses[0].draw.node, uses]));
  const asPinned = pinned.flatMap(({ draw }) => (draw.vertices ? [[{ draw, geometry: survey.geometry(draw) }]] : []));
  const placed = [...asPinned, ...draws.map(({ parts }) => parts)].flatMap((parts): Placed[] => {
    const { node, instances } = parts[0].draw;
    const triangles = sum(parts, ({ geometry }) => geometry.indices.length / 3);
    const uses = usesOf.get(node);
    const boxes = (uses ?? parts).flatMap((part) => cells.boundsOf(part));
    const boxOf = (own: Bounds[]): Bounds => unionOf(own, (box) => box);
    const divided = instanceCells.get(node);
    if (divided)
      return divided.map((cell) => ({ bounds: boxOf(cell.map((i) => boxes[i])), triangles: triangles * cell.length }));
    return [{ bounds: boxOf(boxes), triangles: triangles * (uses?.length ?? instances ?? 1) }];
  });
  const shares = placed.map(({ bounds }) => cells.views.shareSeeing(bounds));
  const seen = sum(shares.keys(), (i) => shares[i] * placed[i].triangles);
  return { draws: Math.round(10 * sum(shares, Number)) / 10, triangles: Math.round(seen) };
}

/** Whether a model's still part is walked through, and holds enough for culling to matter. */
export function mayGainByCells({ free, cells }: Candidates): boolean {
  const still = free.filter(isStill);
  const triangles = sum(still, ({ draw }) => ((draw.instances ?? 1) * draw.corners) / 3);
  if (triangles < LEAST_LEVEL_TRIANGLES) return false;
  return looksLikeLevel(
    unionOf(
      still.flatMap((part) => cells.boundsOf(part)),
      (box) => box,
    ),
  );
}
