import type { Attachment } from './combine/join/input';
import { checkAttachment } from './files/recipe';
import { pathToFileURL } from 'node:url';
import type { ReportSettings } from './report/report-types';
import type { CombineOptions } from './combine/options';
import { combineFiles, withPaths } from './files/combine';
import { disk } from './files/disk';
import { inspectFile } from './files/inspect';
import type { Workspace } from './files/open';
import type { CombineReport, Inspection, WritePolicy } from './files/results';

export { ExtensionError, InputError } from './gltf/errors';
export type { CombineOptions, CombineReport, Inspection, ReportSettings };

export interface CombineParameters extends Partial<CombineOptions>, WritePolicy {
  /** By default NAME.combined.glb beside the first input. */
  output?: string;
  /** Props to hang on bones. */
  attach?: Attachment[];
}

const workspace = (): Workspace => ({ storage: disk, roots: [pathToFileURL('.')] });
const hrefOf = (path: string): string => pathToFileURL(path).href;

/**
 * Does what `onedraw combine` does, and returns what it prints with `--json`. Rejects with an `InputError` on bad input.
 *
 *     const { drawsAfter } = await combine('level.glb', { output: 'build/level.glb', force: true });
 */
export async function combine(
  inputs: string | string[],
  { output, attach, force, dryRun, ...options }: CombineParameters = {},
): Promise<CombineReport> {
  attach?.forEach(checkAttachment);
  const job = {
    inputs: [inputs].flat().map(hrefOf),
    attachments: attach?.map((attachment) => ({ ...attachment, file: hrefOf(attachment.file) })),
    output: output && hrefOf(output),
    options,
  };
  return withPaths(await combineFiles(workspace(), job, { force, dryRun }));
}

/** Returns what `onedraw inspect --json` prints. */
export function inspect(input: string, settings: Partial<ReportSettings> = {}): Promise<Inspection> {
  return inspectFile(workspace(), pathToFileURL(input), settings);
}
