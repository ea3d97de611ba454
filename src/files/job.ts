import type { Combined } from '../combine/combine';
import type { Assembled, Input } from '../combine/join/assemble';
import type { Attachment, InputRules } from '../combine/join/input';
import { type CombineOptions, resolveOptions, type Selection } from '../combine/options';
import type { NamedFile } from '../gltf/write';
import type { PlanSummary } from '../report/summary';
import { unique } from '../util/collections';
import { InputError } from '../util/errors';
import type { Progress } from '../util/progress';
import { dropsAvatar, MODEL_SUFFIX, resultSuffix } from './find';
import { openModel, withRoots, type Workspace } from './open';
import { placePages } from './pages';
import type { CombineReport } from './results';
import type { OutputFile } from './save';
import { fileName, relativePath, sibling } from './storage';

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
  /** Set where the inputs stay separate and share an atlas: each one's output, and what the pages are named after. */
  kit?: { outputs: string[]; atlas: string };
  /** Earlier results that are about to be removed, and so no longer need their pages. */
  retired?: string[];
}

export function withOptions(job: Job, options: Job['options']): Job {
  return { ...job, options: { ...job.options, ...options } };
}

export interface JobResult {
  /** One for each model that the job makes. */
  reports: CombineReport[];
  /** The models first, then their side files. Empty where there is nothing to gain and no output is needed. */
  files: OutputFile[];
  /** The pages of the earlier result, as it wrote them. */
  earlier: string[];
  /** Those of them that the new one does not have. */
  stale: string[];
  /** Every file that was read; none may be written over. */
  inputs: string[];
}

export interface JobControls {
  progress?: Progress;
  /** Plan only, where that is quicker. */
  dryRun?: boolean;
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
  const rooted = withRoots(workspace, job.options?.root);
  const opened = await Promise.all(files.map(({ file }) => openModel(rooted, new URL(file))));
  const parts = opened.map(({ model }, i): Input => ({ ...job.rules?.[files[i].file], ...files[i], model }));
  const nodesAsRead = opened[0].model.json.nodes;
  const { prepareModel } = await import('../combine/join/prepare');
  const { model, rigs } = await prepareModel(parts, resolveOptions(job.options));

  const renumber = (nodes?: number[]): number[] | undefined =>
    nodes?.map((node) => model.json.nodes.indexOf(nodesAsRead[node]));
  const { onlyNodes, groupNodes } = job.selection ?? {};
  const isAsRead = files.length > 1 || model.json.nodes === nodesAsRead;
  const selection = isAsRead
    ? job.selection
    : {
        ...job.selection,
        onlyNodes: renumber(onlyNodes),
        groupNodes: renumber(groupNodes),
      };
  return { model, rigs, selection, inputs: opened.flatMap(({ sources }) => sources.map(({ href }) => href)) };
}

/** Where the job's model goes. */
export function outputOf(job: Job): URL {
  const dropped = job.options?.dropExtension ?? [];
  if (job.output) {
    const output = new URL(job.output);
    const name = fileName(output);
    if (!name) throw new InputError('The output is a folder. Name a file in it, or use --each with --out-dir.');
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

/** The models that a job reads, props included. */
export const inputsOf = ({ inputs, attachments = [] }: Job): string[] => [
  ...inputs,
  ...attachments.map(({ file }) => file),
];

export const outputsOf = (job: Job): URL[] => job.kit?.outputs.map((href) => new URL(href)) ?? [outputOf(job)];

export async function planJob(workspace: Workspace, job: Job): Promise<PlanSummary> {
  const { model, selection } = await openJob(workspace, job);
  const { previewCombine } = await import('../combine/preview');
  return previewCombine(model, resolveOptions(job.options), selection);
}

type Made = Pick<JobResult, 'inputs'> & { members: Combined[]; images: NamedFile[] };

async function makeModel(workspace: Workspace, job: Job, atlas: URL, progress?: Progress): Promise<Made> {
  const output = outputOf(job);
  const { model, selection, inputs } = await openJob(workspace, job);
  // An earlier result would otherwise stay, out of date.
  const isNeeded = job.output !== undefined || inputsOf(job).length > 1 || !!(await workspace.storage.stat(output));
  const { combineModel } = await import('../combine/combine');
  const request = {
    fileName: fileName(output),
    atlasName: fileName(atlas),
    selection,
    evenWithoutGain: isNeeded,
    progress,
  };
  return { inputs, members: [await combineModel(model, resolveOptions(job.options), request)], images: [] };
}

async function makeKit(workspace: Workspace, job: Job, atlas: URL, progress?: Progress): Promise<Made> {
  const opened: OpenedJob[] = [];
  for (const input of job.inputs) opened.push(await openJob(workspace, { ...job, inputs: [input] }));
  const { combineKit } = await import('../combine/shared-atlas');
  const fileNames = outputsOf(job).map((output) => relativePath(atlas, output));
  const request = { fileNames, atlasName: fileName(atlas), selection: job.selection, progress };
  const kit = await combineKit(
    opened.map(({ model }) => model),
    resolveOptions(job.options),
    request,
  );
  return { ...kit, inputs: opened.flatMap(({ inputs }) => inputs) };
}

/** Does all the work in memory; `saveResult` writes it. */
export async function runJob(
  workspace: Workspace,
  job: Job,
  { progress, dryRun }: JobControls = {},
): Promise<JobResult> {
  const outputs = outputsOf(job);
  const nothing = { files: [], earlier: [], stale: [], inputs: [] };
  if (dryRun && !job.kit)
    return { ...nothing, reports: [{ ...(await planJob(workspace, job)), nodes: [], lost: [], written: [] }] };

  await progress?.('Reading');
  const wanted = job.kit
    ? new URL(job.kit.atlas)
    : sibling(outputs[0], fileName(outputs[0]).replace(/(\.combined)?\.\w+$/i, ''));
  const { atlas, own: earlier } = await placePages(workspace, wanted, outputs, job);
  const { members, images, inputs } = await (job.kit ? makeKit : makeModel)(workspace, job, atlas, progress);

  const place = ({ name, chunks }: NamedFile): OutputFile => ({ url: sibling(atlas, name).href, chunks });
  const reports = members.map(({ plan, nodes, lost, files }, i): CombineReport => {
    const written = dryRun ? [] : [...files, ...(i === members.length - 1 ? images : [])];
    return { ...plan, nodes, lost, written: written.map((file) => place(file).url) };
  });
  if (dryRun) return { ...nothing, reports };
  const files = [...members.flatMap((member) => member.files), ...images].map(place);
  const needed = new Set([...inputs, ...files.map(({ url }) => url)]);
  return { reports, files, earlier, stale: earlier.filter((page) => !needed.has(page)), inputs };
}
