// Tasks that start from files and keep nothing afterwards.
import { type DigestedResult, runDigested } from '../../files/build-record';
import { inputsOf, type Job, type JobResult, openJob, planJob, runJob, withOptions } from '../../files/job';
import { openModel } from '../../files/open';
import type { CombineReport } from '../../files/results';
import { mapValues } from '../../gltf/geometry';
import type { Model } from '../../gltf/model';
import { memoryOf, readScene, trianglesOf } from '../../scene/draws';
import { joinChunks } from '../../util/bytes';
import { unique } from '../../util/collections';
import { describeCredit } from '../../util/credit';
import { handOver } from '../../util/rpc';
import type { Figures, Rig } from '../protocol';
import { displayGlb } from './display/display';
import { displayImages } from './display/images';
import { host, jsonBytes } from './host';
import { currentWorkspace } from './workspace';

/** What came of one model, without the long lists, which would be slow for the host to receive. */
export type Made = Pick<
  CombineReport,
  'drawsBefore' | 'drawsAfter' | 'offers' | 'notes' | 'nothingToGain' | 'lost' | 'written'
>;

export interface Combined extends Omit<JobResult, 'reports'> {
  reports: Made[];
  /** The report for the output channel: where each node went, and what did not survive. */
  details: string;
}

interface DisplaySide extends Awaited<ReturnType<typeof displayImages>> {
  figures: Omit<Figures, 'name'>;
  glb: Uint8Array;
}

async function openOne(href: string): Promise<Model> {
  return (await openModel(await currentWorkspace(), new URL(href))).model;
}

function describe(sources: string[], report: CombineReport): string {
  const { drawsBefore, drawsAfter, written, nothingToGain, notes, credits, lost, nodes } = report;
  const names = (hrefs: string[]): string => hrefs.map((href) => decodeURIComponent(new URL(href).pathname)).join(', ');
  const lines = [
    `${names(sources)}: ${written.length ? `${drawsBefore} -> ${drawsAfter} draw calls, in ${names(written)}` : nothingToGain}`,
    ...notes,
    ...credits.map((credit) => `Credit: ${describeCredit(credit)}`),
    ...lost.map((sentence) => `Not carried over: ${sentence}`),
    ...(written.length ? nodes : []).map(({ node, batches }) => `${node} -> ${batches.join(', ')}`),
  ];
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n  ');
}

/** Hands a result's files over to the host, which writes them. */
function handOverFiles<T extends Pick<JobResult, 'files'>>(result: T): T {
  const files = result.files.map(({ url, chunks }) => ({ url, chunks: [joinChunks(chunks)] }));
  return handOver(
    { ...result, files },
    files.flatMap(({ chunks }) => chunks),
  );
}

function withAllScenes(job: Job): Job {
  return { ...withOptions(job, { scene: '' }), rules: mapValues(job.rules ?? {}, ({ scene, ...rules }) => rules) };
}

export const jobs = {
  /** For the editor, whose draws are those of the file's own default scene. */
  plan: async (job: Job): Promise<Uint8Array> => jsonBytes(await planJob(await currentWorkspace(), withAllScenes(job))),

  async combine(job: Job): Promise<Combined> {
    const { reports, ...result } = await runJob(await currentWorkspace(), job, {
      progress: (stage) => void host.progress(stage),
    });
    return handOverFiles({
      ...result,
      reports: reports.map(({ drawsBefore, drawsAfter, offers, notes, nothingToGain, lost, written }) => ({
        drawsBefore,
        drawsAfter,
        offers,
        notes,
        nothingToGain,
        lost,
        written,
      })),
      details: reports.map((report, i) => describe(job.kit ? [job.inputs[i]] : job.inputs, report)).join('\n'),
    });
  },

  build: async (job: Job): Promise<DigestedResult> => handOverFiles(await runDigested(await currentWorkspace(), job)),

  /** Also gives `base`, the file that names the result: the one with most clips, as a skeleton's file has. */
  async rig(job: Job): Promise<Rig & { base: string }> {
    const files = unique(inputsOf(job));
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

  async displaySide(job: Job): Promise<DisplaySide> {
    const isOneFile = inputsOf(job).length === 1 && !job.rules && !job.options;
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
    const { images, bytes } = await displayImages(model);
    return handOver({ figures, glb, images, bytes }, [glb, bytes]);
  },
};
