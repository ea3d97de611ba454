import type { Progress } from '../combine/combine';
import type { Assembled, Input } from '../combine/join/assemble';
import type { Attachment, InputRules } from '../combine/join/input';
import { type CombineOptions, resolveOptions, type Selection } from '../combine/options';
import { InputError } from '../gltf/errors';
import type { PlanSummary } from '../report/summary';
import { unique } from '../util/collections';
import { dropsAvatar, MODEL_SUFFIX, resultSuffix } from './find';
import { openModel, type Workspace } from './open';
import type { Provenance } from './results';
import type { OutputFile } from './save';
import { fileName, sibling } from './storage';

/** One run of Combine. Files are given as URL text, so that a job can cross threads. */
export interface Job {
  inputs: string[];
  /** By input. */
  rules?: Record<string, InputRules>;
  attachments?: (Attachment & InputRules)[];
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

export interface OpenedJob extends Assembled {
  /** The job's, for the model as it is now numbered. */
  selection?: Selection;
  inputs: string[];
}

export async function openJob(workspace: Workspace, job: Job): Promise<OpenedJob> {
  const attachments = job.attachments ?? [];
  const bodies = unique(job.inputs).filter((input) => !attachments.some(({ file }) => file === input));
  const files = [...bodies.map((file) => ({ file })), ...attachments];
  const opened = await Promise.all(files.map(({ file }) => openModel(workspace, new URL(file))));
  const parts = opened.map(({ model }, i): Input => ({ ...job.rules?.[files[i].file], ...files[i], model }));
  const nodesAsRead = opened[0].model.json.nodes;
  const { prepareModel } = await import('../combine/join/prepare');
  const { model, rigs } = await prepareModel(parts, resolveOptions(job.options));

  const renumber = (nodes?: number[]): number[] | undefined =>
    nodes?.map((node) => model.json.nodes.indexOf(nodesAsRead[node]));
  const { keepNodes, onlyNodes } = job.selection ?? {};
  const isAsRead = model.json.nodes === nodesAsRead;
  const selection = isAsRead
    ? job.selection
    : { ...job.selection, keepNodes: renumber(keepNodes), onlyNodes: renumber(onlyNodes) };
  return { model, rigs, selection, inputs: opened.flatMap(({ sources }) => sources.map(({ href }) => href)) };
}

/** Where the job's model goes. */
export function outputOf(job: Job): URL {
  const dropped = job.options?.dropExtension ?? [];
  if (job.output) {
    const output = new URL(job.output);
    const name = fileName(output);
    if (!MODEL_SUFFIX.test(name)) throw new InputError(`${name}: the output must be a .glb, .gltf or .vrm file.`);
    if (/\.vrm$/i.test(name) && dropsAvatar(dropped))
      throw new InputError(`${name}: without its VRM extension the result is no avatar. Name it .glb.`);
    return output;
  }
  const inputs = job.inputs.map((input) => new URL(input));
  return sibling(
    inputs[0],
    fileName(inputs[0]).replace(MODEL_SUFFIX, '') + resultSuffix(inputs.map(fileName), dropped),
  );
}

export async function planJob(workspace: Workspace, job: Job): Promise<PlanSummary> {
  const { model, selection } = await openJob(workspace, job);
  const { previewCombine } = await import('../combine/preview');
  return previewCombine(model, resolveOptions(job.options), selection);
}

/** Does all the work in memory; `saveFiles` writes the result. */
export async function runJob(workspace: Workspace, job: Job, progress?: Progress): Promise<JobResult> {
  const output = outputOf(job);
  progress?.('Reading');
  const { model, selection, inputs } = await openJob(workspace, job);
  const { combineModel } = await import('../combine/combine');
  const { files, ...report } = await combineModel(model, resolveOptions(job.options), {
    fileName: fileName(output),
    selection,
    evenWithoutGain: job.output !== undefined || job.inputs.length + (job.attachments?.length ?? 0) > 1,
    progress,
  });
  return {
    ...report,
    inputs,
    files: files.map((file) => ({ url: sibling(output, file.name).href, chunks: file.chunks })),
  };
}
