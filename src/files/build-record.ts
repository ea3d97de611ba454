// What a recipe's last build read and wrote, kept beside it as .NAME.onedraw.lock. Paths are from the recipe.
import { isObject } from '../gltf/model';
import { sortBy } from '../util/collections';
import { digestOf } from '../util/digest';
import { type Job, type JobResult, runJob } from './job';
import { readFile, type Workspace } from './open';
import type { ResultFigures } from './recipe';
import { saveFiles } from './save';
import { fileName, sibling, type Storage } from './storage';

export interface JobRecord {
  /** A digest of the job and of OneDraw's version. */
  key: string;
  /** The digest of each file. It is empty for a file that was looked for and missing. */
  inputs: Record<string, string>;
  files: Record<string, string>;
  /** By output. */
  figures: Record<string, ResultFigures>;
}

/** By the job's first output. */
export type BuildRecord = Map<string, JobRecord>;

const RECORD_VERSION = 1;

const recordOf = (recipe: URL): URL => sibling(recipe, `.${fileName(recipe).replace(/json$/i, 'lock')}`);

/** A record that is missing or cannot be read is empty, and everything is built anew. */
export async function readRecord(storage: Storage, recipe: URL): Promise<BuildRecord> {
  try {
    const { version, jobs } = JSON.parse(new TextDecoder().decode(await readFile(storage, recordOf(recipe))));
    const isWhole = ([, job]: [string, JobRecord]): boolean => [job.inputs, job.files, job.figures].every(isObject);
    return new Map(version === RECORD_VERSION ? Object.entries<JobRecord>(jobs).filter(isWhole) : []);
  } catch {
    return new Map();
  }
}

export async function writeRecord(storage: Storage, recipe: URL, record: BuildRecord): Promise<void> {
  const jobs = Object.fromEntries(sortBy(record, ([output]) => output));
  const text = `${JSON.stringify({ version: RECORD_VERSION, jobs }, null, 1)}\n`;
  await saveFiles(storage, [{ url: recordOf(recipe).href, chunks: [Buffer.from(text)] }]);
}

export type DigestedResult = JobResult & { digests: Record<string, string> };

/** Runs a job, and notes each input as it was read: one that changes meanwhile must count as changed. */
export async function runDigested(workspace: Workspace, job: Job): Promise<DigestedResult> {
  const read = new Map<string, string>();
  const storage: Storage = {
    ...workspace.storage,
    async read(url) {
      const bytes = await workspace.storage.read(url);
      read.set(url.href, digestOf([bytes]));
      return bytes;
    },
  };
  const result = await runJob({ ...workspace, storage }, job);
  return { ...result, digests: Object.fromEntries(result.inputs.map((href) => [href, read.get(href) ?? ''])) };
}
