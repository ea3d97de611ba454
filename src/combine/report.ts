import { MESHOPT_EXTENSIONS } from '../gltf/model';
import type { PlanSummary } from '../report/summary';
import { nodeName } from '../scene/draws';
import type { Survey } from '../scene/survey';
import { plural } from '../util/format';
import type { Plan } from './plan/types';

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

/** What the source had and the result has not, besides the meshes and materials that were merged. */
export function listLosses({ model }: Survey, plan: Plan): string[] {
  const withoutTangents = plan.batches.flatMap(({ parts, layout }) =>
    layout.attributes.TANGENT ? [] : parts.filter(({ geometry }) => geometry.attributes.TANGENT),
  );
  const { extensionsUsed, extensionsRequired } = model.json;
  const dropsFallback =
    plan.storage.codec === 'meshopt' &&
    MESHOPT_EXTENSIONS.some((name) => extensionsUsed?.includes(name) && !extensionsRequired?.includes(name));
  return [
    ...(model.lost ?? []),
    ...(dropsFallback ? ['The uncompressed fallback of its meshopt data, so the result requires that extension.'] : []),
    ...(withoutTangents.length
      ? [
          `The unused tangents of ${plural(withoutTangents.length, 'mesh', 'meshes')}, merged with meshes that have none.`,
        ]
      : []),
    ...(plan.empty.length ? [`${plural(plan.empty.length, 'primitive')} that drew nothing.`] : []),
    ...(plan.atlases.some(({ scale }) => scale < 1) ? ['Texture resolution, to fit one page, as asked.'] : []),
  ];
}
