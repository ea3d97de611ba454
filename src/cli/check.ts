import { formatCount, plural } from '../util/format';
import type { BatchCounts, Finding, ReportSettings } from '../report/report-types';
import { findModels } from '../files/find';
import { inspectFile } from '../files/inspect';
import { InputError } from '../gltf/errors';
import { settingsOf, type RuleFlags } from './inspect';
import { findingLines } from './inspect-text';
import { causeOf, pathOf, plain, printJson, printLines, urlOf, workspace } from './terminal';

export interface CheckFlags extends RuleFlags {
  maxDraws?: number;
  format?: 'text' | 'json' | 'sarif';
}

export interface CheckFinding extends Omit<Finding, 'rule' | 'draws'> {
  rule: Finding['rule'] | 'max-draws';
}

export interface CheckedFile {
  /** From the working directory, with forward slashes. */
  file: string;
  /** Why it could not be checked. The figures are then absent. */
  error?: string;
  draws?: number;
  drawsAfterCombine?: number | null;
  cannotCombine?: string;
  batches?: BatchCounts;
  findings: CheckFinding[];
}

function failure(url: URL, error: unknown): CheckedFile {
  return { file: pathOf(url), error: causeOf(url, error), findings: [] };
}

function checkLimit(draws: number, after: number | null, limit = Infinity): CheckFinding[] {
  if (draws <= limit) return [];
  const saving = after !== null && after < draws ? ` Combine meshes would leave ${formatCount(after)}.` : '';
  const message = `${plural(draws, 'draw call')}, over the limit of ${formatCount(limit)}.${saving}`;
  return [
    { rule: 'max-draws', severity: 'error', message, pointer: '', fixedByCombine: after !== null && after <= limit },
  ];
}

async function checkModel(url: URL, settings: ReportSettings, maxDraws: number | undefined): Promise<CheckedFile> {
  try {
    const { draws, drawsAfterCombine, cannotCombine, batches, findings } = await inspectFile(workspace, url, settings);
    const all = [
      ...checkLimit(draws, drawsAfterCombine, maxDraws),
      ...findings.map(({ draws, ...finding }) => finding),
    ];
    return { file: pathOf(url), draws, drawsAfterCombine, cannotCombine, batches, findings: all };
  } catch (error) {
    return failure(url, error);
  }
}

/** Checks each model once. A path that yields none is a fault: a CI job must not pass by checking nothing. */
async function* checkPaths(
  paths: string[],
  settings: ReportSettings,
  maxDraws: number | undefined,
): AsyncGenerator<CheckedFile> {
  const seen = new Set<string>();
  for (const start of paths.map(urlOf)) {
    try {
      const urls = await findModels(workspace.storage, [start], { withResults: true });
      if (!urls.length) throw new InputError('there is no .glb, .gltf or .vrm file in this folder.');
      for (const url of urls.filter(({ href }) => !seen.has(href))) {
        seen.add(url.href);
        yield await checkModel(url, settings, maxDraws);
      }
    } catch (error) {
      yield failure(start, error);
    }
  }
}

function fileLines({ file, draws, cannotCombine, findings }: CheckedFile): string[] {
  const note = cannotCombine ? [`  It cannot be combined. ${cannotCombine}`] : [];
  return [`${file}: ${plural(draws!, 'draw call')}`, ...note, ...findingLines(findings), ''];
}

function summaryLine(files: CheckedFile[]): string {
  const findings = files.flatMap((file) => file.findings);
  const count = (severity: string): number => findings.filter((finding) => finding.severity === severity).length;
  const failed = files.filter(({ error }) => error).length;
  const tally = `${plural(count('error'), 'error')}, ${plural(count('warning'), 'warning')}, ${plural(count('info'), 'note')}`;
  return `${plural(files.length - failed, 'model')} checked: ${tally}.${failed ? ` ${plural(failed, 'path')} could not be checked.` : ''}`;
}

/** Returns the exit code: 2 where a path could not be checked, else 1 where there is an error finding. */
export async function runCheck(paths: string[], flags: CheckFlags): Promise<number> {
  const { format = 'text', maxDraws } = flags;
  const settings = settingsOf(flags);
  const files: CheckedFile[] = [];
  for await (const checked of checkPaths(paths, settings, maxDraws)) {
    files.push(checked);
    if (checked.error) process.stderr.write(`${plain(`${checked.file}: ${checked.error}`)}\n`);
    else if (format === 'text' && (checked.findings.length || checked.cannotCombine)) printLines(fileLines(checked));
  }
  if (format === 'text') printLines([summaryLine(files)]);
  else
    printJson(format === 'json' ? { target: settings.target, files } : await (await import('./sarif')).toSarif(files));
  if (files.some(({ error }) => error)) return 2;
  return files.some(({ findings }) => findings.some(({ severity }) => severity === 'error')) ? 1 : 0;
}
