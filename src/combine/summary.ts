import type { Draw } from '../scene/draws';
import { plural } from '../util/format';
import { batchesByReason, type BatchSummary, type Offer, type PlanSummary } from '../report/summary';
import { NO_NODE } from '../gltf/hierarchy';
import { labelOf, type Gltf } from '../gltf/model';
import { pageSize } from '../atlas/layout/placement';
import { best, groupBy } from '../util/collections';
import type { CombineOptions, Selection } from './options';
import type { Survey } from '../scene/survey';
import { planCombine } from './plan/plan';
import type { Batch, Plan } from './plan/types';

export function nodeName({ nodes, meshes }: Gltf, { node, mesh }: Draw): string {
  return nodes[node].name || labelOf(meshes[mesh], 'node', node);
}

/** The name of each batch's node in the result. New names repeat no other: engines find animated nodes by name. */
export function nameBatches(json: Gltf, batches: Batch[]): Map<Batch, string> {
  const taken = new Set(json.nodes.map(({ name }) => name));
  const counts = new Map<string, number>();
  return new Map(
    batches.map((batch) => {
      const [{ draw, frame }] = batch.parts;
      if (batch.inPlace) return [batch, nodeName(json, draw)];
      const owner = batch.rig ? draw.skeleton : frame;
      const stem = owner !== NO_NODE && json.nodes[owner].name ? `${json.nodes[owner].name}_combined` : 'Combined';
      let name: string;
      do {
        counts.set(stem, (counts.get(stem) ?? 0) + 1);
        name = counts.get(stem)! > 1 ? `${stem}_${counts.get(stem)}` : stem;
      } while (taken.has(name));
      return [batch, name];
    }),
  );
}

const drawsAfter = ({ batches, untouched }: Plan): number => batches.length + untouched.length;

function listBatches({ model: { json }, scene }: Survey, plan: Plan): BatchSummary[] {
  const drawsOfNode = plan.instanceSets.length ? groupBy(scene.draws, ({ node }) => node) : undefined;
  const instancesOf = new Map(plan.instanceSets.map(({ nodes }) => [nodes[0], nodes]));
  const indicesOf = (draw: Draw): number[] | number =>
    instancesOf.get(draw.node)?.map((node) => drawsOfNode!.get(node)![draw.slot].index) ?? draw.index;
  const names = nameBatches(json, plan.batches);
  const list: BatchSummary[] = [
    ...plan.batches.map((batch) => ({
      name: names.get(batch)!,
      draws: batch.parts.flatMap(({ draw }) => indicesOf(draw)),
      vertices: batch.vertices,
      reason: batch.reason,
    })),
    ...plan.untouched.map(({ draw, reason }) => ({
      name: nodeName(json, draw),
      draws: [indicesOf(draw)].flat(),
      vertices: draw.vertices,
      reason,
    })),
  ];
  return list.sort((a, b) => Number(!!a.reason) - Number(!!b.reason) || a.draws[0] - b.draws[0]);
}

function findOffers(
  survey: Survey,
  options: CombineOptions,
  selection: Selection | undefined,
  plan: Plan,
  batches: BatchSummary[],
): Offer[] {
  if (!options.merge) return [];
  const codes = new Set(batches.map(({ reason }) => reason?.code));
  const offer = (changes: Offer['options'], title: string): Offer[] => {
    const after = drawsAfter(planCombine(survey, { ...options, ...changes }, selection));
    const flags = Object.entries(changes)
      .map(([name, value]) => `--${name} ${value}`)
      .join(' ');
    return after < drawsAfter(plan) ? [{ options: changes, flags, title, drawsAfter: after }] : [];
  };
  const moving = options.moving === 'keep' && codes.has('moving') ? offer({ moving: 'fold' }, 'Fold moving parts') : [];
  const props = codes.has('attachment') ? offer({ attachments: 'fold' }, 'Fold props into the skin') : [];
  const both =
    moving.length && props.length ? offer({ moving: 'fold', attachments: 'fold' }, 'Fold moving parts and props') : [];
  const instances =
    options.repeats === 'auto' && codes.has('repeated')
      ? offer({ repeats: 'instance' }, 'Instance repeated meshes')
      : [];
  return [...both, ...moving, ...props, ...instances].sort((a, b) => a.drawsAfter - b.drawsAfter);
}

function whyNothing(batches: BatchSummary[]): string {
  if (batches.length < 2) return batches.length ? 'It is already one draw call.' : 'It has no meshes to draw.';
  const commonest = best(batchesByReason(batches).values(), ({ length }) => length);
  const example = commonest ? ` "${commonest[0].name}", for one: ${commonest[0].reason!.message}` : '';
  return `None of its ${plural(batches.length, 'draw call')} can be merged.${example}`;
}

export function summarize(
  survey: Survey,
  options: CombineOptions,
  selection: Selection | undefined,
  plan: Plan,
): PlanSummary {
  const batches = listBatches(survey, plan);
  const drawsBefore = survey.scene.draws.length;
  const changes =
    batches.length < drawsBefore ||
    plan.atlases.length > 0 ||
    options.compression !== 'source' ||
    options.dropExtension.length > 0;
  return {
    drawsBefore,
    drawsAfter: batches.length,
    before: plan.before,
    after: plan.after,
    batches,
    pages: plan.atlases.flatMap(({ layers, materials }) =>
      layers.flatMap((layer) =>
        layer.pages.map((page) => ({
          slot: page.slots[0].name,
          ...pageSize(layer, page),
          materials: materials.map(({ name }) => name),
        })),
      ),
    ),
    offers: findOffers(survey, options, selection, plan, batches),
    nothingToGain: changes ? undefined : whyNothing(batches),
  };
}
