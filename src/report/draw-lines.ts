import type { Analysis } from './analysis';
import { formatBytes, plural } from '../util/format';
import { ALREADY_INSTANCED, DYNAMIC_ATTRIBUTES, DYNAMIC_VERTICES } from './methods';
import { describeOffer, lifts } from './offers';
import { vertexBytes, type InspectedPart } from './parts';
import { combineSaving } from './phrases';
import { describeOutcome, type Judgement } from './verdicts';

export const USUAL_BONES_PER_VERTEX = 4;
export const TWO_SIDED_BLEND = 'three.js draws a double-sided blended material twice, unless forceSinglePass is set.';

function combineLines({ plan, batchOf }: Analysis, { draw }: InspectedPart): string[] {
  const batch = plan?.batches[batchOf[draw.index] ?? -1];
  if (!plan || !batch) return [];
  const merges = batch.draws.length > 1;
  const saving = merges ? [combineSaving(batch.draws.length, 1)] : [];
  if (!batch.reason) return saving;
  const offers = plan.offers.filter((offer) => lifts(offer, batch)).map((offer) => describeOffer(offer, plan));
  return [
    ...saving,
    `${merges ? 'That batch stays apart from the rest' : 'Combine leaves it apart'}: ${batch.reason.message}`,
    ...offers,
  ];
}

function methodLines({ estimates, automatic }: Analysis, part: InspectedPart): string[] {
  const { index, vertices } = part.draw;
  const attributes = part.format.used.length;
  const lines: string[] = [];
  if (estimates.dynamic && !estimates.dynamic.obstacles[index]) {
    lines.push(
      `${vertices} vertices x ${plural(attributes, 'attribute')} = ${vertices * attributes}, within Unity's ${DYNAMIC_VERTICES} vertices and ${DYNAMIC_ATTRIBUTES} attributes.`,
    );
  }
  for (const other of Object.values(estimates)) {
    const obstacle = other.obstacles[index];
    // An obstacle that the verdict has named needs no repeating, nor does a method that has nothing to offer.
    if (other !== automatic && (obstacle ? obstacle !== automatic?.obstacles[index] : other.sizes[index] > 1))
      lines.push(describeOutcome(part, other));
  }
  return lines;
}

function materialLines({ materials, automatic }: Analysis, { material, draw }: InspectedPart): string[] {
  const lines: string[] = [];
  if (material.original !== material.index)
    lines.push(`The material "${material.name}" equals "${materials.get(material.original)!.name}".`);
  if (material.blended && automatic && automatic.sizes[draw.index] > 1)
    lines.push('Blended meshes batch only where they follow each other in depth order.');
  if (material.blended && material.doubleSided && !automatic) lines.push(TWO_SIDED_BLEND);
  return lines;
}

function costLines({ model }: Analysis, part: InspectedPart): string[] {
  const { draw, format } = part;
  const vertices = plural(draw.vertices, 'vertex', 'vertices');
  const shape = draw.topology === 'triangles' ? plural(part.triangles, 'triangle') : `drawn as ${draw.topology}`;
  const lines = [
    `${vertices}, ${shape}, ${formatBytes(vertexBytes(part))} of vertex data; material "${part.material.name}".`,
  ];
  if (format.unused.length)
    lines.push(
      `Its material does not read ${format.unused.join(', ')}: ${formatBytes(draw.vertices * format.unusedBytes)}.`,
    );
  if (draw.skin !== undefined) {
    const excess = format.bonesPerVertex > USUAL_BONES_PER_VERTEX ? `, over the usual ${USUAL_BONES_PER_VERTEX}` : '';
    lines.push(
      `Skinning: ${vertices} on ${plural(model.json.skins[draw.skin].joints.length, 'bone')}, up to ${format.bonesPerVertex} a vertex${excess}.`,
    );
  }
  return lines;
}

/** A draw's hover: the verdict, what Combine does about it, the other ways out, and then its costs. */
export function drawLines(analysis: Analysis, part: InspectedPart, { explanation, fix }: Judgement): string[] {
  const { engine, automatic } = analysis;
  const hasNote = automatic && !ALREADY_INSTANCED.applies(part) && part.draw.skin === undefined;
  return [
    explanation,
    ...combineLines(analysis, part),
    ...(fix ? [`Fix: ${fix}`] : []),
    ...methodLines(analysis, part),
    ...materialLines(analysis, part),
    ...costLines(analysis, part),
    ...(hasNote ? [engine.note] : []),
  ];
}
