import { setImmediate as nextTurn } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Attachment } from './combine/join/input';
import type { CombineOptions } from './combine/options';
import { combineFiles, onlyJobOf, withPaths } from './files/combine';
import { disk } from './files/disk';
import { inspectFile } from './files/inspect';
import { outputOf, runJob } from './files/job';
import { withFiles, withRoots, type Workspace } from './files/open';
import { checkAttachment } from './files/recipe-format';
import type { CombineReport, Inspection, WritePolicy } from './files/results';
import { fileName, sibling } from './files/storage';
import { InputError } from './util/errors';
import type { ReportSettings } from './report/report-types';
import { joinChunks } from './util/bytes';

export { ExtensionError, InputError } from './util/errors';
export type { CombineOptions, CombineReport, Inspection, ReportSettings };

// Lets the published types compile without those of Node or the DOM, with which this merges.
declare global {
  interface AbortSignal {
    readonly aborted: boolean;
  }
}

/** A model in memory. */
export interface ModelBytes {
  /** With its suffix, as messages and pages are to name it. */
  name: string;
  bytes: Uint8Array;
  /** The files that a .gltf refers to, by their paths from it. Nothing is read from the disk for it. */
  resources?: Record<string, Uint8Array>;
}

export type ModelSource = string | Uint8Array | ModelBytes;

export interface CombineParameters extends Partial<CombineOptions>, WritePolicy {
  /** By default NAME.combined.glb beside the first input. */
  output?: string;
  /** Props to hang on bones. */
  attach?: (Omit<Attachment, 'file'> & { file: ModelSource })[];
  /** False returns the result as `files`, and writes nothing. That is the default for bytes with no `output`. */
  write?: boolean;
  /** Heard between the stages of the work. Nothing is written after it. */
  signal?: AbortSignal;
  onProgress?: (stage: string) => void;
}

export interface CombineResult extends CombineReport {
  /** Where nothing was written: the model, then its side files. */
  files?: { name: string; bytes: Uint8Array }[];
}

const hrefOf = (path: string): string => pathToFileURL(path).href;

/** Gives each source a URL. Those in memory get folders of their own, under a scheme that no disk has. */
function locate(sources: ModelSource[]): { workspace: Workspace; hrefs: string[] } {
  const files = new Map<string, Uint8Array>();
  const hrefs = sources.map((source, index) => {
    if (typeof source === 'string') return hrefOf(source);
    const {
      name,
      bytes,
      resources = {},
    } = source instanceof Uint8Array ? { name: 'model.glb', bytes: source } : source;
    if (!(bytes instanceof Uint8Array) || typeof name !== 'string')
      throw new InputError('A model is a path, bytes, or a name with bytes.');
    const url = sibling(new URL(`memory:/${index}/models/`), name.replace(/^.*[/\\]/, ''));
    files.set(url.href, bytes);
    for (const [path, data] of Object.entries<Uint8Array>(resources)) files.set(sibling(url, path).href, data);
    return url.href;
  });
  const onDisk = ({ protocol }: URL): boolean => protocol === 'file:';
  const storage: typeof disk = {
    ...disk,
    stat: async (url) => (onDisk(url) ? disk.stat(url) : undefined),
    resolve: async (url) => (onDisk(url) ? disk.resolve(url) : url),
  };
  return { workspace: withFiles({ storage, roots: [pathToFileURL('.'), new URL('memory:/')] }, files), hrefs };
}

/**
 * Does what `onedraw combine` does, and returns what it prints with `--json`. Rejects with an `InputError` on bad input.
 *
 *     const { drawsAfter } = await combine('level.glb', { output: 'build/level.glb', force: true });
 *     const { files } = await combine(bytes, { target: 'web' });
 */
export async function combine(
  inputs: ModelSource | ModelSource[],
  parameters: CombineParameters = {},
): Promise<CombineResult> {
  const { output, attach = [], force, dryRun, write, signal, onProgress, ...options } = parameters;
  const models = [inputs].flat();
  const { workspace, hrefs } = locate([...models, ...attach.map(({ file }) => file)]);
  const attachments = attach.map((attachment, i) => ({ ...attachment, file: hrefs[models.length + i] }));
  attachments.forEach(checkAttachment);
  const given = { inputs: hrefs.slice(0, models.length), attachments, output: output && hrefOf(output), options };

  const progress = async (stage: string): Promise<void> => {
    onProgress?.(stage);
    // Lets a timer or an event abort the signal.
    if (signal) await nextTurn();
    signal?.throwIfAborted();
  };
  signal?.throwIfAborted();
  if (write ?? (output !== undefined || typeof models[0] === 'string' || !models.length))
    return withPaths(await combineFiles(workspace, given, { force, dryRun, signal, progress }));

  const job = await onlyJobOf(workspace, given);
  const { reports, files } = await runJob(workspace, { ...job, output: outputOf(job).href }, { dryRun, progress });
  signal?.throwIfAborted();
  const named = files.map(({ url, chunks }) => ({ name: fileName(new URL(url)), bytes: joinChunks(chunks) }));
  return { ...reports[0], written: [], files: named };
}

/** Returns what `onedraw inspect --json` prints. */
export async function inspect(
  input: ModelSource,
  { root, ...settings }: Partial<ReportSettings> & { root?: string[] } = {},
): Promise<Inspection> {
  const { workspace, hrefs } = locate([input]);
  return inspectFile(withRoots(workspace, root), new URL(hrefs[0]), settings);
}
