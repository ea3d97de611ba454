import type { Report } from '../../src/report/report-types';
import type { Tip } from '../ui/tooltip';

export function tipOf({ texts }: Report, { name, lines }: { name: string; lines: number[] }): Tip {
  return { title: name, lines: lines.map((line) => texts[line]) };
}
