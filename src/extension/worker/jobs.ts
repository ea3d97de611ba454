// Tasks that start from files and keep nothing afterwards.
import { RigError } from '../../combine/join/rigs';
import { resolveOptions } from '../../combine/options';
import { previewCurves } from '../../combine/preview';
import { type Job, type JobResult, openJob, planJob, runJob } from '../../files/job';
import { openModel } from '../../files/open';
import { formatRecipe, readRecipe } from '../../files/recipe';
import { fileName } from '../../files/storage';
import { type Model, modelError } from '../../gltf/model';
import type { Curve, PlanSummary, RigSummary } from '../../report/summary';
import { memoryOf, readScene, trianglesOf } from '../../scene/draws';
import { describeCredit } from '../../util/credit';
import type { Figures, PlanOutline, Rig } from '../protocol';
import { handOver } from '../rpc';
import { displayGlb } from './display/display';
import { host, joinChunks, jsonBytes } from './host';
import { outlinePlan } from './plan-outline';
import { currentWorkspace } from './workspace';

/** A job's result without its long lists, which would be slow for the host to receive. */
export interface Combined
  extends
    Pick<JobResult, 'files' | 'inputs' | 'lost'>,
    Pick<PlanSummary, 'drawsBefore' | 'drawsAfter' | 'offers' | 'notes' | 'nothingToGain'> {
  /** The report for the output channel: where each node went, and what did not survive. */
  details: string;
}

async function openOne(href: string): Promise<Model> {
  return (await openModel(await currentWorkspace(), new URL(href))).model;
}

function describe(job: Job, { plan, files, nodes, lost }: JobResult): string {
  const names = (hrefs: string[]): string => hrefs.map((href) => fileName(new URL(href))).join(', ');
  const lines = [
    `${names(job.inputs)}: ${files.length ? `${plan.drawsBefore} -> ${plan.drawsAfter} draw calls, in ${names(files.map(({ url }) => url))}` : plan.nothingToGain}`,
    ...plan.notes,
    ...plan.credits.map((credit) => `Credit: ${describeCredit(credit)}`),
    ...lost.map((sentence) => `Not carried over: ${sentence}`),
    ...(files.length ? nodes : []).map(({ node, batches }) => `${node} -> ${batches.join(', ')}`),
  ];
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n  ');
}

export const jobs = {
  /** For the editor, whose draws are those of the file's own default scene. */
  plan: async (job: Job): Promise<Uint8Array> =>
    jsonBytes(await planJob(await currentWorkspace(), { ...job, options: { ...job.options, scene: '' } })),

  planOutline: async (job: Job): Promise<PlanOutline> => outlinePlan(await planJob(await currentWorkspace(), job)),

  async curves(job: Job): Promise<Curve[]> {
    const { model, selection } = await openJob(await currentWorkspace(), job);
    return previewCurves(model, resolveOptions(job.options), selection);
  },

  /** What becomes of each file's bones, even where the files cannot be joined. */
  async bones(job: Job): Promise<RigSummary[]> {
    return openJob(await currentWorkspace(), job).then(
      ({ rigs }) => rigs,
      (error: unknown) => (error instanceof RigError ? error.rigs : []),
    );
  },

  async combine(job: Job): Promise<Combined> {
    const result = await runJob(await currentWorkspace(), job, (stage) => void host.progress(stage));
    const {
      inputs,
      lost,
      plan: { drawsBefore, drawsAfter, offers, notes, nothingToGain },
    } = result;
    const files = result.files.map(({ url, chunks }) => ({ url, chunks: [joinChunks(chunks)] }));
    const combined = {
      files,
      inputs,
      lost,
      drawsBefore,
      drawsAfter,
      offers,
      notes,
      nothingToGain,
      details: describe(job, result),
    };
    return handOver(
      combined,
      files.flatMap(({ chunks }) => chunks),
    );
  },

  /** Also gives `base`, the file that names the result: the one with most clips, as a skeleton's file has. */
  async rig(job: Job): Promise<Rig & { base: string }> {
    const files = [...new Set([...job.inputs, ...(job.attachments ?? []).map(({ file }) => file)])];
    const opened = await Promise.all(files.map(async (file) => ({ file, ...(await openOne(file)) })));
    const bones = new Set<string>();
    const rigged = opened.filter(({ json }) => json.skins.length || !json.meshes.length);
    rigged.sort((a, b) => b.json.animations.length - a.json.animations.length);
    for (const { json } of rigged) {
      // A skeleton's file may have no skin; then every node is a bone.
      const nodes =
        json.skins.length && json.meshes.length
          ? json.skins.flatMap(({ joints }) => joints.map((joint) => json.nodes[joint]))
          : json.nodes;
      for (const { name } of nodes) if (name) bones.add(name);
    }
    const props = bones.size
      ? opened.filter((model) => !rigged.includes(model)).map(({ file, name }) => ({ file, name }))
      : [];
    return { bones: [...bones], props, base: (rigged[0] ?? opened[0]).file };
  },

  readRecipe: async (href: string): Promise<Job> => readRecipe((await currentWorkspace()).storage, new URL(href)),

  /** A recipe outlives node indices, so nodes that are marked to stay separate are saved by name. */
  async recipeText(job: Job, href: string): Promise<string> {
    const keep = [...(job.options?.keep ?? [])];
    if (job.selection?.keepNodes?.length) {
      const model = await openOne(job.inputs[0]);
      for (const node of job.selection.keepNodes) {
        const { name } = model.json.nodes[node];
        if (!name)
          throw modelError(model, `node ${node} is kept separate but has no name, and a recipe knows nodes by name.`);
        keep.push(name);
      }
    }
    return formatRecipe({ ...job, options: { ...job.options, keep } }, new URL(href));
  },

  async displaySide(job: Job): Promise<{ glb: Uint8Array; figures: Omit<Figures, 'name'> }> {
    const isOneFile = job.inputs.length === 1 && !job.attachments?.length && !job.rules && !job.options;
    const model = isOneFile ? await openOne(job.inputs[0]) : (await openJob(await currentWorkspace(), job)).model;
    const { draws } = readScene(model);
    const figures = {
      ...memoryOf(model, draws),
      draws: draws.length,
      materials: new Set(draws.map(({ primitive }) => primitive.material)).size,
      triangles: trianglesOf(draws),
      fileBytes: model.fileBytes,
    };
    const glb = await displayGlb(model);
    return handOver({ glb, figures }, [glb]);
  },
};
