import { fileURLToPath } from 'node:url';
import { resolveOptions, type CombineOptions } from '../combine/options';
import { combineFiles, withPaths } from '../files/combine';
import { findModels } from '../files/find';
import type { WritePolicy } from '../files/results';
import { fileName } from '../files/storage';
import { InputError } from '../gltf/errors';
import { describeResult } from './combine-text';
import { pathOf, printError, printJson, printLines, urlOf, workspace } from './terminal';

export interface CombineFlags extends WritePolicy {
  output?: string;
  json?: boolean;
  each?: boolean;
  attach?: { file: string; bone: string }[];
}

async function runEach(
  paths: string[],
  { force, dryRun, json }: CombineFlags,
  options: Partial<CombineOptions>,
): Promise<number> {
  const models = await findModels(workspace.storage, paths.map(urlOf));
  if (!models.length) throw new InputError(`There are no models in ${paths.join(', ')}.`);
  const { combineEach } = await import('./each');
  const results: object[] = [];
  let failed = false;
  for await (const { input, report, error } of combineEach(models, { options, policy: { force, dryRun } })) {
    failed ||= !report;
    if (json) results.push({ file: fileURLToPath(input), ...(report ? withPaths(report) : { error }) });
    else if (report) printLines(describeResult(pathOf(new URL(input)), withPaths(report), !!dryRun));
    if (error) printError(error);
  }
  if (json) printJson(results);
  return failed ? 2 : 0;
}

export async function runCombine(
  paths: string[],
  flags: CombineFlags,
  options: Partial<CombineOptions>,
): Promise<number> {
  resolveOptions(options);
  if (flags.each) return runEach(paths, flags, options);
  for (const path of paths) {
    if ((await workspace.storage.stat(urlOf(path)))?.kind === 'folder')
      throw new InputError(`${path}: it is a folder. Use --each to combine each model below it.`);
  }
  const job = {
    inputs: paths.map((path) => urlOf(path).href),
    attachments: flags.attach?.map(({ file, bone }) => ({ file: urlOf(file).href, bone })),
    output: flags.output === undefined ? undefined : urlOf(flags.output).href,
    options,
  };
  const report = withPaths(await combineFiles(workspace, job, flags));
  if (flags.json) printJson(report);
  else
    printLines(
      describeResult(
        fileName(urlOf(paths[0])) + (paths.length > 1 ? ` and ${paths.length - 1} more` : ''),
        report,
        !!flags.dryRun,
      ),
    );
  return 0;
}
