// --each --shared-atlas: one result for each model, all on one atlas and one material.
import { ENCODINGS } from '../gltf/extensions';
import { imageBytes, pageFileName } from '../gltf/images';
import type { Model } from '../gltf/model';
import { findUnused, prune } from '../gltf/prune';
import { isGltfName, type NamedFile, writeModel } from '../gltf/write';
import type { PlanSummary } from '../report/summary';
import { Survey } from '../scene/survey';
import { cached, groupBy, varies } from '../util/collections';
import { digestOf } from '../util/digest';
import { InputError } from '../util/errors';
import type { Progress } from '../util/progress';
import type { Combined } from './combine';
import { pool, unpooler } from './join/pool';
import { describeSource, divideReport, figuresOfModel } from './kit-report';
import { importNotes } from './notes';
import type { CombineOptions, Selection } from './options';
import { planCombine } from './plan/plan';
import { listLosses } from './report';
import { summarize } from './summary';
import { attachPages, paintPages, referToFile } from './write/pages';
import { listTiles } from './write/tile-lists';
import { buildPlan } from './write/write';

export interface KitRequest {
  /** The results' names, as slash-separated paths from the folder of the atlas. All are of one form. */
  fileNames: string[];
  /** What the image files' names begin with. */
  atlasName: string;
  selection?: Selection;
  progress?: Progress;
}

export interface CombinedKit {
  /** One for each model, without the image files. */
  members: Combined[];
  images: NamedFile[];
}

/** One material is the whole point here, so by default it may cost as much as a page of a given shape may. */
const KIT_BUDGET = '6x';

const MIXED_NOTE =
  'The files were compressed in different ways, so the results are plain glTF. --compression sets one way for all.';

/** The results are all stored alike, and none may come to need a decoder that its source did not. */
function isMixed(models: Model[], { compression }: CombineOptions): boolean {
  const needsOf = ({ json }: Model): string =>
    ENCODINGS.filter((name) => json.extensionsRequired?.includes(name)).join();
  return compression === 'source' && varies(models, needsOf);
}

/** Results that are .gltf files refer to the pages, and to any other texture that several have. */
function shareImages(results: Model[], pages: NamedFile[], atlasName: string): NamedFile[] {
  const stored = results.flatMap((model) =>
    model.json.images.flatMap((image, index) =>
      image.bufferView === undefined ? [] : { model, image, bytes: imageBytes(model, index) },
    ),
  );
  const files: NamedFile[] = [];
  // Each result has a view onto the same pages, which are digested once.
  const digests = new Map<ArrayBufferLike, Map<number, string>>();
  const digestOfView = (bytes: Uint8Array): string =>
    cached(
      cached(digests, bytes.buffer, () => new Map()),
      bytes.byteOffset,
      () => digestOf([bytes]),
    );
  for (const [digest, uses] of groupBy(stored, ({ bytes }) => digestOfView(bytes))) {
    const [{ image, bytes }] = uses;
    const page = pages.find(({ chunks }) => Buffer.compare(chunks[0], bytes) === 0);
    if (!page && !varies(uses, ({ model }) => model)) continue;
    const file = page ?? { name: pageFileName(atlasName, `atlas.shared.${files.length + 1}`, image), chunks: [bytes] };
    if (!page) files.push(file);
    for (const use of uses) referToFile(use.image, file, digest);
  }
  return files;
}

function writeMember(model: Model, path: string): NamedFile[] {
  const folders = path.split('/');
  const name = folders.pop()!;
  prune(model, { removedNodes: new Set(), keep: findUnused(model.json), fixed: { any: [], textures: [] } });
  for (const image of model.json.images)
    if (image.uri && !image.uri.startsWith('data:')) image.uri = '../'.repeat(folders.length) + image.uri;
  return writeModel(model, name).map((file) => ({ ...file, name: [...folders, file.name].join('/') }));
}

/** The models are edited in place, and are not usable afterwards. */
export async function combineKit(models: Model[], given: CombineOptions, request: KitRequest): Promise<CombinedKit> {
  const { fileNames, atlasName, selection, progress } = request;
  if (given.partIds)
    throw new InputError('Part IDs name the nodes of one file, so they cannot be used with a shared atlas.');
  const goesPlain = isMixed(models, given);
  const options: CombineOptions = {
    ...given,
    compression: goesPlain ? 'none' : given.compression,
    textureBudget: given.textureBudget === 'auto' ? KIT_BUDGET : given.textureBudget,
  };
  const sources = models.map(describeSource);
  await progress?.('Planning');
  const { model, members } = await pool(models, options);
  const planning = await planCombine(await Survey.of(model, options.atlas, true), options, selection);
  const { survey, takes } = planning.chooser.candidates;
  await progress?.('Packing textures');
  const encodings = await paintPages(planning.plan, survey.images.decoder);
  const whole = summarize(planning);
  const notes = [...whole.notes, ...importNotes(takes, whole.pages, fileNames[0]), ...(goesPlain ? [MIXED_NOTE] : [])];
  const shares = divideReport(sources, planning, whole);
  const losses = listLosses(planning);

  const { pages } = await buildPlan(survey, planning.plan, encodings, progress);
  const images = attachPages(survey.model, pages, atlasName);
  const unpool = unpooler(survey.model);
  const results = members.map((member, i) => {
    // With every tile in every result, the results would grow with the square of their number.
    for (const page of pages) listTiles(page, shares[i].materials);
    return unpool(member);
  });
  const afters = results.map(figuresOfModel);
  if (isGltfName(fileNames[0])) images.push(...shareImages(results, images, atlasName));

  const combined = sources.map((source, i): Combined => {
    const [{ batches, nodes, materialNotes }, after] = [shares[i], afters[i]];
    // What concerns them all is said once.
    const plan: PlanSummary = {
      credits: source.credits,
      drawsBefore: source.draws,
      trianglesBefore: source.triangles,
      before: source.memory,
      drawsAfter: after.draws,
      trianglesAfter: after.triangles,
      after: after.memory,
      offers: [],
      notes: [...source.notes, ...(i ? [] : notes), ...materialNotes],
      batches,
      pages: shares[i].pages,
    };
    return { plan, nodes, lost: [...source.lost, ...(i ? [] : losses)], files: writeMember(results[i], fileNames[i]) };
  });
  return { members: combined, images };
}
