// A kit is planned as one model, and reported file by file.
import type { Atlas } from '../atlas/layout/types';
import type { Model } from '../gltf/model';
import { quoteNames } from '../report/phrases';
import { REASONS } from '../report/reasons';
import type { BatchSummary, NodeSummary, PageSummary, PlanSummary } from '../report/summary';
import { memoryOf, readScene, trianglesOf } from '../scene/draws';
import type { ResolvedMaterial } from '../scene/materials';
import { best, distinct, groupBy, groupSome, range } from '../util/collections';
import type { Memory } from '../util/memory';
import type { FreeDraw } from './constraints/parts';
import type { Planning } from './plan/plan';
import { mapNodes } from './report';
import { listPages } from './summary';

export interface ModelFigures {
  draws: number;
  triangles: number;
  memory: Memory;
}

export function figuresOfModel(model: Model): ModelFigures {
  const { draws } = readScene(model);
  const { geometryBytes, textureBytes } = memoryOf(model, draws);
  const memory = { geometryBytes, textureBytes: textureBytes + (model.downscaledBytes ?? 0) };
  return { draws: draws.length, triangles: trianglesOf(draws), memory };
}

/** What is known of a file before it is pooled. */
export interface KitSource extends ModelFigures, Required<Pick<Model, 'lost' | 'notes' | 'credits'>> {
  /** In the pool, where one more holds them. */
  nodes: number;
}

export function describeSource(model: Model): KitSource {
  const { lost = [], notes = [], credits = [] } = model;
  return { ...figuresOfModel(model), lost, notes, credits, nodes: model.json.nodes.length + 1 };
}

/** One file's part of the plan. Its draws and nodes are numbered as in that file. */
export interface KitShare {
  batches: BatchSummary[];
  nodes: NodeSummary[];
  materials: ResolvedMaterial[];
  pages: PageSummary[];
  materialNotes: string[];
}

/** For each draw or node of the pool, given how many each file has: its file, and its number there. */
function placesOf(counts: number[]): { file: number; index: number }[] {
  return counts.flatMap((count, file) => range(count).map((index) => ({ file, index })));
}

/** Returns whether a material is on the one that most draws are on. */
function findShared(
  parts: readonly FreeDraw[],
  atlasOf: Map<ResolvedMaterial, Atlas>,
): (material: ResolvedMaterial) => boolean {
  const ownerOf = (material: ResolvedMaterial): object => atlasOf.get(material) ?? material;
  const users = groupBy(parts, ({ material }) => ownerOf(material));
  const shared = best(users.keys(), (owner) => users.get(owner)!.length);
  return (material) => ownerOf(material) === shared;
}

function describeMissed(materials: ResolvedMaterial[]): string[] {
  const causes = 'They shade otherwise, are kept, or need a larger --atlas-size, --texture-budget or --padding';
  const names = distinct(materials, ({ name }) => name);
  return names.length ? [`Not on the one material: ${quoteNames(names)}. ${causes}.`] : [];
}

export function divideReport(sources: KitSource[], planning: Planning, whole: PlanSummary): KitShare[] {
  const { survey, free } = planning.chooser.candidates;
  const drawPlaces = placesOf(sources.map(({ draws }) => draws));
  const nodePlaces = placesOf(sources.map(({ nodes }) => nodes));
  const partsOf = groupBy(free, ({ draw }) => drawPlaces[draw.index].file);
  const batchesOf = groupBy(whole.batches, ({ draws }) => drawPlaces[draws[0]].file);
  const nodesOf = groupBy(mapNodes(survey, whole, planning.plan), ({ index }) => nodePlaces[index].file);
  const atlasOf = new Map(
    planning.plan.atlases.flatMap((atlas) => atlas.sources.map(({ material }) => [material, atlas])),
  );
  const isShared = findShared(free, atlasOf);
  return sources.map((_, file) => {
    const materials = distinct(partsOf.get(file) ?? [], ({ material }) => material);
    const batches = batchesOf.get(file) ?? [];
    return {
      batches: batches.map(({ draws, reason, ...batch }) => ({
        ...batch,
        draws: draws.map((draw) => drawPlaces[draw].index),
        reason: reason === REASONS.otherFile || batches.length === 1 ? undefined : reason,
      })),
      nodes: (nodesOf.get(file) ?? []).map((node) => ({ ...node, index: nodePlaces[node.index].index })),
      materials,
      pages: [...groupSome(materials, (material) => atlasOf.get(material))].flatMap(([atlas, own]) =>
        listPages(atlas, own),
      ),
      materialNotes: describeMissed(materials.filter((material) => !isShared(material))),
    };
  });
}
