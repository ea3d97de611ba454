import type { Geometry } from '../gltf/geometry';
import { MESHOPT_EXTENSIONS } from '../gltf/model';
import { meshCount, quoteNames } from '../report/phrases';
import type { PlanSummary } from '../report/summary';
import { nodeName } from '../scene/draws';
import type { Survey } from '../scene/survey';
import { distinct } from '../util/collections';
import { plural } from '../util/format';
import type { Part } from './constraints/parts';
import type { Planning } from './plan/plan';
import { describeRequests } from './requests';

/** For each node that was drawn, the batches that it went into. */
export function mapNodes({ model, scene }: Survey, { batches }: PlanSummary): { node: string; batches: string[] }[] {
  const batchOf = new Array<string | undefined>(scene.draws.length);
  for (const { name, draws } of batches) for (const draw of draws) batchOf[draw] = name;
  const nodes: { node: string; batches: string[] }[] = [];
  for (const draw of scene.draws) {
    if (draw.slot === 0) nodes.push({ node: nodeName(model.json, draw), batches: [] });
    const own = nodes.at(-1)!.batches;
    const name = batchOf[draw.index];
    if (name !== undefined && !own.includes(name)) own.push(name);
  }
  return nodes;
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
    dropsMeshopt
      ? 'Its meshopt compression, which was optional. With --compression meshopt the result requires it.'
      : '',
    withoutTangents && `The unused tangents of ${withoutTangents}, merged with meshes that have none.`,
    plan.empty.length ? `${plural(plan.empty.length, 'primitive')} that drew nothing.` : '',
    plan.atlases.some(({ scale }) => scale < 1) ? 'Texture resolution, to fit one page, as asked.' : '',
  ].filter(Boolean);
}
