// One result for each of many models: where each goes.
import { range } from '../util/collections';
import { findSources, MODEL_SUFFIX, resultSuffix } from './find';
import { type Job, outputsOf } from './job';
import { asFolder, commonFolder, fileName, relativePath, sibling, type Storage } from './storage';

export interface EachSettings {
  /** A folder that gets the results under their sources' names, in their tree. */
  outDir?: URL;
  format?: 'glb' | 'gltf';
  sharedAtlas?: boolean;
}

/** A job, or why a model cannot have one. */
export interface Task {
  job: Job;
  fault?: string;
}

function outputFor(model: URL, base: URL, { outDir, format }: EachSettings, options: Job['options']): URL {
  const usual = resultSuffix([fileName(model)], options?.dropExtension);
  const suffix = format === 'gltf' && !usual.endsWith('.vrm') ? '.combined.gltf' : usual;
  if (!outDir) return sibling(model, fileName(model).replace(MODEL_SUFFIX, suffix));
  return sibling(asFolder(outDir), relativePath(base, model).replace(MODEL_SUFFIX, suffix.replace('.combined', '')));
}

/** Gives a fault to each task whose output another has, or is an input. Case is ignored, as many disks ignore it. */
export function markClashes(tasks: Task[]): Task[] {
  const keyOf = (url: URL | string): string => url.toString().toLowerCase();
  const owners = new Map<string, string>();
  return tasks.map((task) => {
    if (task.fault) return task;
    const { job } = task;
    const faults = outputsOf(job).map((output, i) => {
      // a.glb and a.vrm would share their pages.
      const stem = keyOf(output).replace(MODEL_SUFFIX, '');
      const owner = owners.get(stem);
      if (owner)
        return `its result would have the same name as that of ${relativePath(new URL(job.inputs[i]), owner)}. Combine it with --output.`;
      owners.set(stem, job.inputs[i]);
      return undefined;
    });
    return { job, fault: faults.find(Boolean) };
  });
}

/** `base` is the folder that the models' tree starts from, and `name` what a shared atlas is called. */
export function tasksForEach(
  models: URL[],
  base: URL,
  name: string,
  settings: EachSettings,
  shared: Omit<Job, 'inputs'>,
): Task[] {
  const outputs = models.map((model) => outputFor(model, base, settings, shared.options));
  const inputs = new Set(models.map(({ href }) => href));
  const faultAt = (i: number): string | undefined =>
    inputs.has(outputs[i].href)
      ? `its result would replace ${fileName(outputs[i])}, which is an input. Combine it with --output.`
      : undefined;
  if (settings.sharedAtlas) {
    const kit = {
      outputs: outputs.map(({ href }) => href),
      atlas: sibling(commonFolder(outputs), `${name}.shared`).href,
    };
    return markClashes([
      { job: { ...shared, inputs: [...inputs], kit }, fault: range(models.length).map(faultAt).find(Boolean) },
    ]);
  }
  // Without an output, a model with nothing to gain is not written.
  const isUsual = !settings.outDir && settings.format !== 'gltf';
  const jobs = models.map(({ href }, i): Job => ({
    ...shared,
    inputs: [href],
    output: isUsual ? undefined : outputs[i].href,
  }));
  return markClashes(jobs.map((job, i) => ({ job, fault: faultAt(i) })));
}

/** The tasks for some models and folders, and the files there that are models in other formats. */
export async function findTasks(
  storage: Storage,
  urls: URL[],
  settings: EachSettings,
  shared: Omit<Job, 'inputs'>,
): Promise<{ tasks: Task[]; foreign: URL[] }> {
  const isResult = ({ href }: URL): boolean => !!settings.outDir && href.startsWith(asFolder(settings.outDir).href);
  const kinds = await Promise.all(urls.map((url) => storage.stat(url)));
  const starts = urls.map((url, i) => (kinds[i]?.kind === 'folder' ? asFolder(url) : url));
  const found = await findSources(storage, urls);
  // The output folder may lie inside a searched one.
  const isWanted = (url: URL): boolean => !isResult(url) || starts.some(isResult);
  const [models, foreign] = [found.models.filter(isWanted), found.foreign.filter(isWanted)];
  if (!models.length) return { tasks: [], foreign };
  const name = fileName(new URL(urls[0].href.replace(/\/$/, ''))).replace(MODEL_SUFFIX, '');
  return { tasks: tasksForEach(models, commonFolder(starts), name, settings, shared), foreign };
}
