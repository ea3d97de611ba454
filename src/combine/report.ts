import type { Geometry } from '../gltf/geometry';
import { MESHOPT_EXTENSIONS } from '../gltf/model';
import { meshCount, quoteNames } from '../report/phrases';
import type { NodeSummary, PlanSummary, TriangleRange } from '../report/summary';
import { nodeName } from '../scene/draws';
import type { Survey } from '../scene/survey';
import { cached, distinct, unique } from '../util/collections';
import { plural } from '../util/format';
import type { Part } from './constraints/parts';
import { cornersOf } from './plan/layout';
import type { Planning } from './plan/plan';
import type { Plan } from './plan/types';
import { describeRequests } from './requests';

/** Each part's triangles in its merged mesh. Draco orders triangles as it likes, so there are none to give under it. */
function rangesOf({ batches, storage }: Plan): Map<number, TriangleRange[]> {
  const ranges = new Map<number, TriangleRange[]>();
  for (const batch of storage.codec === 'draco' ? [] : batches) {
    if (batch.inPlace || batch.parts[0].draw.topology !== 'triangles') continue;
    let first = 0;
    for (const part of batch.parts) {
      const count = cornersOf(part, batch) / 3;
      const own = cached(ranges, part.draw.node, () => []);
      const last = own.at(-1);
      if (last?.batch === batch.name && last.first + last.count === first) last.count += count;
      else own.push({ batch: batch.name, first, count });
      first += count;
    }
  }
  return ranges;
}

/** For each node that was drawn, the batches that it went into. */
export function mapNodes({ model, scene }: Survey, { batches }: PlanSummary, plan: Plan): NodeSummary[] {
  const batchesOf = new Map<number, string[]>();
  for (const { name, draws } of batches)
    for (const draw of draws) cached(batchesOf, scene.draws[draw].node, () => []).push(name);
  const ranges = rangesOf(plan);
  return scene.draws.flatMap((draw) => {
    if (draw.slot > 0) return [];
    const { node: index } = draw;
    return {
      node: nodeName(model.json, draw),
      index,
      batches: unique(batchesOf.get(index) ?? []),
      ranges: ranges.get(index),
    };
  });
}

const meshCountOf = (parts: Part[]): string => (parts.length ? meshCount(parts.length) : '');

/** What the user asked to give up, as far as the model had it. */
export function listRequestedLosses({ source, plan, chooser }: Planning): string[] {
  const { options } = chooser.candidates;
  const setsOf = ({ attributes }: Geometry): number => Object.keys(attributes).length;
  const withoutExtras = meshCountOf(plan.batches.flatMap(({ dropsExtras, parts }) => (dropsExtras ? parts : [])));
  const trimmed = options.secondUv === 'drop' ? plan.batches.flatMap(({ parts }) => parts) : [];
  const withoutSets = meshCountOf(
    trimmed.filter(({ draw, geometry }) => setsOf(geometry) < setsOf(source.geometry(draw))),
  );
  return [
    plan.removed.length
      ? `${quoteNames(distinct(plan.removed, (draw) => nodeName(source.model.json, draw)))}, as asked.`
      : '',
    ...describeRequests(source.model, options),
    options.quantize ? 'The full precision of its vertices and clips, as asked.' : '',
    withoutExtras && `The extras of ${withoutExtras}, as asked.`,
    withoutSets && `The UV sets that no texture samples, on ${withoutSets}, as asked.`,
  ].filter(Boolean);
}

/** What the source had and the result has not, besides the meshes and materials that were merged. */
export function listLosses(planning: Planning): string[] {
  const {
    source: { model },
    plan,
  } = planning;
  const withoutTangents = meshCountOf(
    plan.batches.flatMap(({ parts, layout }) =>
      layout.attributes.TANGENT ? [] : parts.filter(({ geometry }) => geometry.attributes.TANGENT),
    ),
  );
  const dropsMeshopt =
    plan.storage.codec !== 'meshopt' &&
    planning.chooser.candidates.options.compression === 'source' &&
    MESHOPT_EXTENSIONS.some((name) => model.json.extensionsUsed?.includes(name));
  return [
    ...(model.lost ?? []),
    ...listRequestedLosses(planning),
    plan.storage.imageFormat && plan.storage.imageFormat !== 'png' && model.json.images.length
      ? `The exact texels of its images, now ${plan.storage.imageFormat}, as asked.`
      : '',
    dropsMeshopt
      ? 'Its meshopt compression, which was optional. With --compression meshopt the result requires it.'
      : '',
    withoutTangents && `The unused tangents of ${withoutTangents}, merged with meshes that have none.`,
    plan.empty.length ? `${plural(plan.empty.length, 'primitive')} that drew nothing.` : '',
    plan.atlases.some(({ scale }) => scale < 1) ? 'Texture resolution, to fit one page, as asked.' : '',
  ].filter(Boolean);
}
