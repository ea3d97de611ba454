import type { PlanSummary } from '../report/summary';
import type { Input } from '../combine/join/assemble';
import type { Progress } from '../combine/combine';
import { resolveOptions, type CombineOptions, type Selection } from '../combine/options';
import { InputError } from '../gltf/errors';
import type { Model } from '../gltf/model';
import { MODEL_SUFFIX, resultSuffix } from './find';
import { openModel, type Workspace } from './open';
import type { Provenance } from './results';
import type { OutputFile } from './save';
import { fileName, sibling } from './storage';

/** One run of Combine. Files are given as URL text, so that a job can cross threads. */
export interface Job {
  inputs: string[];
  attachments?: { file: string; bone: string }[];
  options?: Partial<CombineOptions>;
  selection?: Selection;
  /** By default NAME.combined.glb beside the first input. */
  output?: string;
}

export interface JobResult extends Provenance {
  plan: PlanSummary;
  /** The model first, then its side files. Empty where there is nothing to gain and the job names no output. */
  files: OutputFile[];
  /** Every file that was read; none may be written over. */
  inputs: string[];
}

export async function openJob(workspace: Workspace, job: Job): Promise<{ model: Model; inputs: string[] }> {
  const attachments = job.attachments ?? [];
  const files: { file: string; bone?: string }[] = [
    ...[...new Set(job.inputs)]
      .filter((input) => !attachments.some(({ file }) => file === input))
      .map((file) => ({ file })),
    ...attachments,
  ];
  const opened = await Promise.all(files.map(({ file }) => openModel(workspace, new URL(file))));
  const parts: Input[] = opened.map(({ model }, i) => ({ model, bone: files[i].bone }));
  const { prepareModel } = await import('../combine/join/prepare');
  const model = await prepareModel(parts, resolveOptions(job.options));
  return { model, inputs: opened.flatMap(({ sources }) => sources.map(({ href }) => href)) };
}

/** Where the job's model goes. */
export function outputOf(job: Job): URL {
  if (job.output) {
    const output = new URL(job.output);
    if (!MODEL_SUFFIX.test(fileName(output)))
      throw new InputError(`${fileName(output)}: the output must be a .glb, .gltf or .vrm file.`);
    return output;
  }
  const inputs = job.inputs.map((input) => new URL(input));
  return sibling(inputs[0], fileName(inputs[0]).replace(MODEL_SUFFIX, '') + resultSuffix(inputs.map(fileName)));
}

export async function planJob(workspace: Workspace, job: Job): Promise<PlanSummary> {
  const { model } = await openJob(workspace, job);
  const { previewCombine } = await import('../combine/preview');
  return previewCombine(model, resolveOptions(job.options), job.selection);
}

/** Does all the work in memory; `saveFiles` writes the result. */
export async function runJob(workspace: Workspace, job: Job, progress?: Progress): Promise<JobResult> {
  const output = outputOf(job);
  const name = fileName(output);
  progress?.('Reading');
  const { model, inputs } = await openJob(workspace, job);
  const { combineModel } = await import('../combine/combine');
  const { files, ...report } = await combineModel(model, resolveOptions(job.options), {
    fileName: name,
    selection: job.selection,
    evenWithoutGain: job.output !== undefined || job.inputs.length + (job.attachments?.length ?? 0) > 1,
    progress,
  });
  return {
    ...report,
    inputs,
    files: files.map((file) => ({ url: sibling(output, file.name).href, chunks: file.chunks })),
  };
}
