import { fileURLToPath } from 'node:url';
import { type CombineOptions, flagName, patternsOf, resolveOptions } from '../combine/options';
import { expandRecipe, runAndSave, withPaths } from '../files/combine';
import { findTasks, type Task } from '../files/each';
import { FOREIGN_ADVICE } from '../files/find';
import { figuresOf, findOverruns } from '../files/recipe';
import type { Limits } from '../files/recipe-format';
import type { CombineReport, WritePolicy } from '../files/results';
import { fileName } from '../files/storage';
import { InputError } from '../util/errors';
import { useCodecThreads } from '../util/threads';
import { describeResult } from './combine-text';
import { pathOf, printError, printJson, printLines, urlOf, workspace } from './terminal';
import { THREAD_SCRIPT } from './threads';

export interface CombineFlags extends WritePolicy {
  output?: string;
  json?: boolean;
  each?: boolean;
  outDir?: string;
  format?: 'glb' | 'gltf';
  sharedAtlas?: boolean;
  attach?: { file: string; bone: string }[];
}

/** Returns the exit code. */
async function runTasks(tasks: Task[], { force, dryRun, json }: CombineFlags, limits: Limits = {}): Promise<number> {
  const { combineEach } = await import('./each');
  const results: object[] = [];
  let code = 0;
  for await (const { input, report, error } of combineEach(tasks, { force, dryRun })) {
    const path = pathOf(new URL(input));
    if (json) results.push({ file: fileURLToPath(input), ...(report ? withPaths(report) : { error }) });
    else if (report) printLines(describeResult(path, withPaths(report), !!dryRun));
    if (error) printError(error);
    code = Math.max(code, report ? judge(path, report, limits) : 2);
  }
  if (json) printJson(results);
  return code;
}

/** Returns the exit code: 1 where a result passes its recipe's limits. */
function judge(name: string, report: CombineReport, limits: Limits): number {
  const overruns = findOverruns(figuresOf(report), limits);
  for (const overrun of overruns) printError(`${name}: ${overrun}`);
  return Number(overruns.length > 0);
}

async function runEach(paths: string[], flags: CombineFlags, options: Partial<CombineOptions>): Promise<number> {
  const settings = { ...flags, outDir: flags.outDir === undefined ? undefined : urlOf(flags.outDir) };
  const shared = { options, selection: { sharedPatterns: patternsOf(options) } };
  const { tasks, foreign } = await findTasks(workspace.storage, paths.map(urlOf), settings, shared);
  for (const url of foreign) printError(`${pathOf(url)}: ${FOREIGN_ADVICE}`);
  if (!tasks.length) throw new InputError(`There are no models in ${paths.join(', ')}.`);
  return runTasks(tasks, flags);
}

export async function runCombine(
  paths: string[],
  flags: CombineFlags,
  options: Partial<CombineOptions>,
): Promise<number> {
  resolveOptions(options);
  if (flags.each) return runEach(paths, flags, options);
  const forEach = (['outDir', 'format', 'sharedAtlas'] as const).find((key) => flags[key]);
  if (forEach) throw new InputError(`--${flagName(forEach)} needs --each.`);
  for (const path of paths) {
    if ((await workspace.storage.stat(urlOf(path)))?.kind === 'folder')
      throw new InputError(`${path}: it is a folder. Use --each to combine each model below it.`);
  }
  const { tasks, each, limits } = await expandRecipe(workspace, {
    inputs: paths.map((path) => urlOf(path).href),
    attachments: flags.attach?.map(({ file, bone }) => ({ file: urlOf(file).href, bone })),
    output: flags.output === undefined ? undefined : urlOf(flags.output).href,
    options,
  });
  if (each) return runTasks(tasks, flags, limits);
  useCodecThreads(THREAD_SCRIPT);
  const report = withPaths((await runAndSave(workspace, tasks[0].job, flags))[0]);
  const name = fileName(urlOf(paths[0])) + (paths.length > 1 ? ` and ${paths.length - 1} more` : '');
  if (flags.json) printJson(report);
  else printLines(describeResult(name, report, !!flags.dryRun));
  return judge(name, report, limits);
}
