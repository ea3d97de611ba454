import type { Model } from '../gltf/model';
import { Pool } from '../util/collections';
import { analyse } from './analysis';
import { drawLines } from './draw-lines';
import { listFindings } from './findings';
import { listInventory } from './inventory';
import type { DrawRow, Report, ReportSettings, Verdict } from './report-types';
import { readStats } from './stats';
import { cellsByDraw, type PlanSummary } from './summary';
import { createJudge } from './verdicts';

/**
 * Explains a model's draw calls on one target. It reads only indices and image headers, so a first report can be
 * shown at once, and built again with the plan when the survey is done.
 */
export function buildReport(model: Model, settings: ReportSettings, plan?: PlanSummary): Report {
  const analysis = analyse(model, settings, plan);
  const judge = createJudge(analysis);
  const verdicts = new Pool<Verdict>();
  const texts = new Pool<string>();
  const addTexts = (lines: string[]): number[] => lines.map((line) => texts.indexOf(line, () => line));
  const draws = analysis.parts.map((part): DrawRow => {
    const { index, node, mesh, slot, primitive, vertices, skin, instances } = part.draw;
    const judgement = judge(part);
    return {
      node,
      mesh,
      primitive: slot,
      name: part.name,
      vertices,
      triangles: part.triangles,
      layout: part.format.index,
      material: primitive.material,
      skin,
      morphs: part.morphs,
      instances,
      verdict: verdicts.indexOf(judgement.verdict.label, () => judgement.verdict),
      batch: analysis.batchOf[index],
      lines: addTexts(drawLines(analysis, part, judgement)),
    };
  });
  return {
    target: settings.target,
    note: analysis.engine.note,
    stats: readStats(analysis),
    draws,
    layouts: analysis.formats.map(({ layout }) => layout),
    verdicts: verdicts.items,
    batches:
      plan?.batches.map(({ name, draws, vertices, reason, cell }) => ({
        name,
        draws: draws.length,
        vertices,
        reason,
        cell,
      })) ?? [],
    cells: plan?.offers.find(({ cells }) => cells)?.cells ?? cellsByDraw(plan?.batches ?? []),
    ...listInventory(analysis, addTexts),
    texts: texts.items,
    findings: listFindings(analysis, settings.severities),
  };
}
