// A plan as the user reads it.
import { pageSize } from '../atlas/layout/pages';
import type { Atlas } from '../atlas/layout/types';
import { batchesByReason, type BatchSummary, type PageSummary, type PlanSummary } from '../report/summary';
import { type Draw, nodeName, trianglesOf } from '../scene/draws';
import type { Survey } from '../scene/survey';
import { usedVertices } from '../scene/used-vertices';
import { best, groupBy, unique } from '../util/collections';
import { plural } from '../util/format';
import { listNotes } from './notes';
import { findOffers } from './offers';
import { cellName } from './plan/cells';
import type { Planning } from './plan/plan';
import type { Plan } from './plan/types';
import { listRequestedLosses } from './report';

function listBatches({ model, scene }: Survey, plan: Plan): BatchSummary[] {
  const drawsOfNode = plan.instanceSets.length ? groupBy(scene.draws, ({ node }) => node) : undefined;
  const usesOf = new Map(plan.instanceSets.map(({ uses }) => [uses[0].draw.node, uses]));
  const indicesOf = ({ draw: { node, slot, index } }: { draw: Draw }): number[] =>
    usesOf.get(node)?.map(({ draw }) => drawsOfNode!.get(draw.node)![slot].index) ?? [index];
  const list: BatchSummary[] = [];
  for (const { name, parts, vertices, reason } of plan.batches)
    list.push({ name, draws: unique(parts.flatMap(indicesOf)), vertices, reason, cell: parts[0].cell });
  for (const { draw, reason } of plan.untouched)
    list.push({
      name: nodeName(model.json, draw),
      draws: indicesOf({ draw }),
      vertices: usedVertices(model, draw),
      reason,
    });
  const inCells = (batch: BatchSummary): BatchSummary[] =>
    plan.instanceCells
      .get(scene.draws[batch.draws[0]].node)
      ?.map((_, cell) => ({ ...batch, name: cellName(batch.name, cell) })) ?? [batch];
  return list.flatMap(inCells).sort((a, b) => Number(!!a.reason) - Number(!!b.reason) || a.draws[0] - b.draws[0]);
}

/** An atlas's pages, with some of its materials, by default all. */
export function listPages(atlas: Atlas, users = atlas.sources.map(({ material }) => material)): PageSummary[] {
  const materials = users.map(({ name }) => name);
  return atlas.layers.flatMap((layer) =>
    layer.pages.map((page) => ({
      slot: page.slots[0].name,
      ...pageSize(layer, page),
      format: page.format,
      quality: page.quality,
      materials,
    })),
  );
}

function whyNothing(batches: BatchSummary[]): string {
  if (batches.length < 2) return batches.length ? 'It is already one draw call.' : 'It has no meshes to draw.';
  const commonest = best(batchesByReason(batches).values(), ({ length }) => length);
  const example = commonest ? ` "${commonest[0].name}", for one: ${commonest[0].reason!.message}` : '';
  return `None of its ${plural(batches.length, 'draw call')} can be merged.${example}`;
}

export function summarize(planning: Planning): PlanSummary {
  const { plan, before } = planning;
  const { survey, options } = planning.chooser.candidates;
  const { draws } = survey.scene;
  const batches = listBatches(survey, plan);
  const changes =
    batches.length !== draws.length ||
    plan.batches.length > 0 ||
    plan.storage.recodes ||
    (!!plan.storage.imageFormat && survey.model.json.images.length > 0) ||
    options.dropExtension.length > 0 ||
    options.scene !== '' ||
    !!survey.model.removed ||
    !!survey.model.downscaledBytes ||
    listRequestedLosses(planning).length > 0;
  return {
    drawsBefore: draws.length,
    drawsAfter: batches.length,
    trianglesBefore: trianglesOf(draws),
    trianglesAfter: plan.trianglesAfter,
    before: { ...before, textureBytes: before.textureBytes + (survey.model.downscaledBytes ?? 0) },
    after: plan.after,
    batches,
    inView: plan.inView,
    pages: plan.atlases.flatMap((atlas) => listPages(atlas)),
    offers: findOffers(planning),
    notes: listNotes(planning),
    credits: survey.model.credits ?? [],
    nothingToGain: changes ? undefined : whyNothing(batches),
  };
}
