import { findFiles, FOREIGN_ADVICE, FOREIGN_SUFFIX, MODEL_SUFFIX } from '../files/find';
import { inspectFile, inspectJob } from '../files/inspect';
import { inputsOf, outputsOf } from '../files/job';
import { withRoots, type Workspace } from '../files/open';
import { findOverruns, readRecipe } from '../files/recipe';
import { type Limits, RECIPE_SUFFIX } from '../files/recipe-format';
import type { Inspection } from '../files/results';
import { causeOf } from '../files/storage';
import type { BatchCounts, Finding, ReportSettings } from '../report/report-types';
import { sortBy } from '../util/collections';
import { InputError, messageOf } from '../util/errors';
import { formatCount, plural } from '../util/format';
import { type RuleFlags, settingsOf } from './inspect';
import { findingLines } from './inspect-text';
import { pathOf, plain, printError, printJson, printLines, urlOf, workspace } from './terminal';

export interface CheckFlags extends RuleFlags {
  maxDraws?: number;
  format?: 'text' | 'json' | 'sarif';
}

export interface CheckFinding extends Omit<Finding, 'rule' | 'draws'> {
  rule: Finding['rule'] | 'max-draws' | 'recipe-limit';
}

export interface CheckedFile {
  /** From the working directory, with forward slashes. */
  file: string;
  /** The recipe that makes it. Such a result is made in memory, and need not be on the disk. */
  recipe?: string;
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

function toChecked(url: URL, inspection: Inspection, maxDraws: number | undefined, limits: Limits = {}): CheckedFile {
  const { draws, drawsAfterCombine, cannotCombine, batches, findings } = inspection;
  const overruns = findOverruns(inspection, limits).map((message): CheckFinding => ({
    rule: 'recipe-limit',
    severity: 'error',
    message,
    pointer: '',
    fixedByCombine: false,
  }));
  const all = [
    ...overruns,
    ...checkLimit(draws, drawsAfterCombine, maxDraws),
    ...findings.map(({ draws, ...finding }) => finding),
  ];
  return { file: pathOf(url), draws, drawsAfterCombine, cannotCombine, batches, findings: all };
}

interface Checker {
  workspace: Workspace;
  settings: ReportSettings;
  maxDraws: number | undefined;
  /** The files that need no further check: those done, and the inputs and results of recipes. */
  seen: Set<string>;
}

async function* checkRecipeFile(
  url: URL,
  { workspace: own, settings, maxDraws, seen }: Checker,
): AsyncGenerator<CheckedFile> {
  const { tasks, limits } = await readRecipe(own.storage, url, { root: own.roots.map(({ href }) => href) });
  for (const { job, fault } of tasks) {
    for (const file of [...inputsOf(job), ...outputsOf(job).map(({ href }) => href)]) seen.add(file);
    try {
      if (fault) throw new InputError(fault);
      for (const [output, inspection] of await inspectJob(own, job, settings))
        yield { ...toChecked(new URL(output), inspection, maxDraws, limits), recipe: pathOf(url) };
    } catch (error) {
      yield failure(job.inputs.length === 1 ? new URL(job.inputs[0]) : url, error);
    }
  }
}

/** Checks each model once. A path that yields none is a fault: a CI job must not pass by checking nothing. */
async function* checkPaths(paths: string[], checker: Checker): AsyncGenerator<CheckedFile> {
  const { settings, maxDraws, seen } = checker;
  const isRecipe = ({ pathname }: URL): boolean => RECIPE_SUFFIX.test(pathname);
  for (const start of paths.map(urlOf)) {
    const isWanted = (name: string): boolean =>
      [MODEL_SUFFIX, RECIPE_SUFFIX, FOREIGN_SUFFIX].some((suffix) => suffix.test(name));
    const found = await findFiles(workspace.storage, [start], isWanted).catch(
      (error: unknown) => new InputError(messageOf(error)),
    );
    const isForeign = (url: URL): boolean => url !== start && FOREIGN_SUFFIX.test(url.pathname);
    if (found instanceof InputError || found.every(isForeign)) {
      yield failure(
        start,
        found instanceof InputError ? found : new InputError('there is no .glb, .gltf or .vrm file in this folder.'),
      );
      continue;
    }
    for (const url of sortBy(found, (own) => Number(!isRecipe(own)))) {
      if (seen.size === seen.add(url.href).size) continue;
      try {
        if (isForeign(url)) printError(`${pathOf(url)}: ${FOREIGN_ADVICE}`);
        else if (isRecipe(url)) yield* checkRecipeFile(url, checker);
        else yield toChecked(url, await inspectFile(checker.workspace, url, settings), maxDraws);
      } catch (error) {
        yield failure(url, error);
      }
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
  for await (const checked of checkPaths(paths, {
    workspace: withRoots(workspace, flags.root),
    settings,
    maxDraws,
    seen: new Set(),
  })) {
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
