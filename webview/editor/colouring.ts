import type { Report, Verdict } from '../../src/report/report-types';
import type { Palette } from '../viewer/paint';

export const COLOURINGS = [
  ['shaded', 'Shaded'],
  ['draw', 'Colour by draw call'],
  ['material', 'Colour by material'],
  ['batching', 'Colour by batchability'],
  ['batch', 'Colour by batch after Combine'],
  ['cell', 'Colour by cell after Combine'],
] as const;
export type Colouring = (typeof COLOURINGS)[number][0];

/** Blue, grey and vermilion stay apart in every kind of colour blindness. */
export const STATUS_LOOKS: Record<Verdict['status'], { colour: string; icon: string; legend: string }> = {
  batches: { colour: '#4f9ad8', icon: 'pass', legend: 'Batches' },
  alone: { colour: '#a0a4ab', icon: 'circle-large', legend: 'Nothing to batch with' },
  blocked: { colour: '#d96a5b', icon: 'warning', legend: 'Blocked by a rule' },
};

/** Steps of the golden angle keep neighbours far apart in hue. */
export function distinctColour(index: number | undefined): string {
  if (index === undefined) return STATUS_LOOKS.alone.colour;
  const step = index % 89;
  return `hsl(${Math.round(205 + step * 137.508) % 360}, 46%, ${[58, 48, 66][step % 3]}%)`;
}

export function paletteOf({ draws, verdicts, cells }: Report, colouring: Colouring): Palette | undefined {
  if (colouring === 'shaded') return undefined;
  return (draw) => {
    const row = draws[draw] as Report['draws'][number] | undefined;
    if (row && colouring === 'batching') return STATUS_LOOKS[verdicts[row.verdict].status].colour;
    if (colouring === 'cell') return distinctColour(cells[draw] ?? undefined);
    return distinctColour(colouring === 'draw' ? draw : colouring === 'material' ? row?.material : row?.batch);
  };
}
