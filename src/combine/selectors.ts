// How options name nodes: by a glob, or by name and place, as in "slice @ 0.120 0.400 -0.035".
// A place outlives a re-export that reorders the nodes, and never passes to another mesh as a number would.
import { type Bounds, boundsOfPoints, extentOf, middleOf, unionOf } from '../gltf/bounds';
import { NO_NODE, parentsOf, readHierarchy } from '../gltf/hierarchy';
import { positionOf } from '../gltf/matrices';
import type { Gltf } from '../gltf/model';
import { statedBounds } from '../scene/draws';
import { cached, clamp, groupBy, lastPassing, range, unique } from '../util/collections';
import { literalPattern, nameMatcher } from './globs';

/** A name, which may be empty; a place; and a count, where several nodes of that name are there. */
const PLACED = /^(?:(.*) )?@ (-?[\d.]+) (-?[\d.]+) (-?[\d.]+)(?: #(\d+))?$/s;
/** A place is written to about this share of the model's size: far above the noise of an export. */
const PRECISION = 1e-4;
const MOST_DECIMALS = 12;

/** Each node's place in the world: the middle of all that is drawn below it, or else its origin. */
function findPlaces(json: Gltf): number[][] {
  const parents = parentsOf(json);
  const roots = range(json.nodes.length).filter((node) => parents[node] === NO_NODE);
  const { order, world } = readHierarchy(json, roots);
  const below: Bounds[][] = json.nodes.map(() => []);
  const places: number[][] = [];
  for (const node of order.reverse()) {
    for (const primitive of json.meshes[json.nodes[node].mesh ?? -1]?.primitives ?? []) {
      const bounds = statedBounds(json, { primitive, world: world[node] });
      if (bounds) below[node].push(bounds);
    }
    const whole = below[node].length ? unionOf(below[node], (bounds) => bounds) : undefined;
    if (whole) below[parents[node]]?.push(whole);
    places[node] = whole ? middleOf(whole) : positionOf(world[node]);
  }
  return places;
}

/** Adding zero keeps "-0.0" out. */
function formatPlace(place: number[], decimals: number): string {
  return place.map((value) => (Number(value.toFixed(decimals)) + 0).toFixed(decimals)).join(' ');
}

/** Goes from a model's nodes to the patterns that name them, and back. */
export class NodeSelectors {
  private readonly byName: Map<string, number[]>;
  private readonly byPlace = new Map<string, Map<string, number[]>>();
  private knownPlaces?: number[][];
  private knownDecimals?: number;

  constructor(private readonly json: Gltf) {
    this.byName = groupBy(json.nodes.keys(), (node) => json.nodes[node].name ?? '');
  }

  private get places(): number[][] {
    return (this.knownPlaces ??= findPlaces(this.json));
  }

  private get decimals(): number {
    return (this.knownDecimals ??= clamp(
      Math.round(-Math.log10((extentOf(boundsOfPoints(this.places)) || 1) * PRECISION)),
      0,
      MOST_DECIMALS,
    ));
  }

  private nodesAt(name: string, place: number[], decimals: number): number[] {
    const namesakes = this.byName.get(name) ?? [];
    const groups = cached(this.byPlace, `${decimals} ${name}`, () =>
      groupBy(namesakes, (node) => formatPlace(this.places[node], decimals)),
    );
    // Noise may tip a last digit.
    const isNear = (node: number): boolean =>
      this.places[node].every((value, axis) => Math.abs(value - place[axis]) < 10 ** -decimals);
    return groups.get(formatPlace(place, decimals)) ?? namesakes.filter(isNear);
  }

  /** The pattern that names this node and no other. */
  selectorOf(node: number): string {
    const name = this.json.nodes[node].name ?? '';
    if (name && this.byName.get(name)!.length === 1) return literalPattern(name);
    const place = this.places[node];
    const there = this.nodesAt(name, place, this.decimals);
    // They are in order, and thousands may share a place.
    const count = there.length > 1 ? ` #${lastPassing(there.length, (count) => there[count - 1] <= node)}` : '';
    return `${name && `${name} `}@ ${formatPlace(place, this.decimals)}${count}`;
  }

  find(pattern: string): number[] {
    const named = (name: string): number[] => this.byName.get(name) ?? [];
    const placed = PLACED.exec(pattern);
    if (placed && !this.byName.has(pattern)) {
      const [, name = '', x, y, z, count] = placed;
      const decimals = Math.min(MOST_DECIMALS, x.split('.')[1]?.length ?? 0);
      const there = this.nodesAt(name, [x, y, z].map(Number), decimals);
      return count ? there.slice(Number(count) - 1, Number(count)) : there;
    }
    const plain = pattern.replace(/\\(.)/gs, '$1');
    const isLiteral = literalPattern(plain) === pattern;
    return (isLiteral ? unique([plain, pattern]) : [...this.byName.keys()].filter(nameMatcher([pattern]))).flatMap(
      named,
    );
  }
}

export const isPlaced = (pattern: string): boolean => PLACED.test(pattern);

/** The nodes that any of the patterns names. */
export function findNodes(json: Gltf, patterns: string[]): Set<number> {
  if (!patterns.length) return new Set();
  const selectors = new NodeSelectors(json);
  return new Set(patterns.flatMap((pattern) => selectors.find(pattern)));
}
