// --each --shared-atlas: one result for each model, all on one atlas and one material.
import { ENCODINGS } from '../gltf/extensions';
import { imageBytes, pageFileName } from '../gltf/images';
import type { Model } from '../gltf/model';
import { findUnused, prune } from '../gltf/prune';
import { isGltfName, type NamedFile, writeModel } from '../gltf/write';
import { quoteNames } from '../report/phrases';
import { REASONS } from '../report/reasons';
import { memoryOf, readScene, trianglesOf } from '../scene/draws';
import { Survey } from '../scene/survey';
import { best, cached, groupBy, unique, varies } from '../util/collections';
import { digestOf } from '../util/digest';
import { InputError } from '../util/errors';
import type { Progress } from '../util/progress';
import type { Combined } from './combine';
import { pool, unpooler } from './join/pool';
import { importNotes } from './notes';
import type { CombineOptions, Selection } from './options';
import { planCombine, type Planning } from './plan/plan';
import { listLosses, mapNodes } from './report';
import { summarize } from './summary';
import { attachPages, paintPages, referToFile } from './write/pages';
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

/** Returns a function that says which materials of some draws missed the one that most draws are on. */
function materialNotes({ chooser, plan }: Planning): (isOwn: (draw: number) => boolean) => string[] {
  const { free } = chooser.candidates;
  const atlasOf = new Map(plan.atlases.flatMap((atlas) => atlas.sources.map(({ material }) => [material, atlas])));
  const shares = [...groupBy(free, ({ material }) => atlasOf.get(material) ?? material).values()];
  const shared = shares.length ? best(shares, ({ length }) => length) : [];
  const missed = shares.filter((parts) => parts !== shared).flat();
  const causes = 'They shade otherwise, are kept, or need a larger --atlas-size, --texture-budget or --padding';
  return (isOwn) => {
    const names = unique(missed.flatMap(({ draw, material }) => (isOwn(draw.index) ? material.name : [])));
    return names.length ? [`Not on the one material: ${quoteNames(names)}. ${causes}.`] : [];
  };
}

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
  const sources = models.map((model) => {
    const { draws } = readScene(model);
    const { lost = [], notes = [], credits = [], downscaledBytes = 0 } = model;
    const memory = memoryOf(model, draws);
    return {
      lost,
      notes,
      credits,
      nodeCount: model.json.nodes.length + 1,
      drawsBefore: draws.length,
      trianglesBefore: trianglesOf(draws),
      before: { ...memory, textureBytes: memory.textureBytes + downscaledBytes },
    };
  });

  await progress?.('Planning');
  const { model, members } = await pool(models, options);
  const planning = await planCombine(await Survey.of(model, options.atlas, true), options, selection);
  const { survey, takes } = planning.chooser.candidates;
  await progress?.('Packing textures');
  const encodings = await paintPages(planning.plan, survey.images.decoder);
  const whole = summarize(planning);
  const notes = [...whole.notes, ...importNotes(takes, whole.pages, fileNames[0]), ...(goesPlain ? [MIXED_NOTE] : [])];
  const describeMaterials = materialNotes(planning);
  const [nodes, losses] = [mapNodes(survey, whole, planning.plan), listLosses(planning)];

  const { pages } = await buildPlan(survey, planning.plan, encodings, progress);
  const images = attachPages(survey.model, pages, atlasName);
  const results = members.map(unpooler(survey.model));
  const afters = results.map((result) => {
    const { draws } = readScene(result);
    return { drawsAfter: draws.length, trianglesAfter: trianglesOf(draws), after: memoryOf(result, draws) };
  });
  if (isGltfName(fileNames[0])) images.push(...shareImages(results, images, atlasName));

  let [firstDraw, firstNode] = [0, 0];
  const combined = sources.map(({ lost, nodeCount, ...source }, i): Combined => {
    const isOwn = (draw: number): boolean => draw >= firstDraw && draw < firstDraw + source.drawsBefore;
    const batches = whole.batches
      .filter(({ draws }) => isOwn(draws[0]))
      .map(({ draws, reason, ...batch }, _, all) => ({
        ...batch,
        draws: draws.map((draw) => draw - firstDraw),
        reason: reason === REASONS.otherFile || all.length === 1 ? undefined : reason,
      }));
    const own = nodes
      .filter(({ index }) => index >= firstNode && index < firstNode + nodeCount)
      .map((node) => ({ ...node, index: node.index - firstNode }));
    // What concerns them all is said once.
    const ownNotes = [...source.notes, ...(i ? [] : notes), ...describeMaterials(isOwn)];
    [firstDraw, firstNode] = [firstDraw + source.drawsBefore, firstNode + nodeCount];
    const plan = { ...source, ...afters[i], offers: [], notes: ownNotes, batches, pages: whole.pages };
    return { plan, nodes: own, lost: i ? lost : [...lost, ...losses], files: writeMember(results[i], fileNames[i]) };
  });
  return { members: combined, images };
}
