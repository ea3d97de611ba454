// What the user should know of a result, though nothing was lost.
import { isGltfName } from '../gltf/write';
import { quoteNames } from '../report/phrases';
import { BUDGET_NAMES } from '../report/reasons';
import type { BudgetName, PageSummary } from '../report/summary';
import type { Takes } from '../report/targets';
import { distinct, groupSome, max, sum, unique } from '../util/collections';
import { formatBytes, plural } from '../util/format';
import type { Memory } from '../util/memory';
import { findUnmatched } from './patterns';
import { MEMORY_OF } from './plan/budget';
import type { Candidates } from './plan/candidates';
import type { Planning } from './plan/plan';
import type { Plan } from './plan/types';

const SECOND_UV_NOTES = {
  repacked: 'is repacked, so that no charts overlap. Bake its lightmap again, or use --second-uv keep.',
  overlapping:
    'keeps its values, since some parts hold other data there. Its charts overlap: to bake a lightmap, use --second-uv repack.',
};

function secondUvNotes({ batches }: Plan): string[] {
  return [...groupSome(batches, ({ secondUv }) => secondUv)].map(
    ([state, own]) => `The second UV set of ${quoteNames(own.map(({ name }) => name))} ${SECOND_UV_NOTES[state]}`,
  );
}

/** A skin lists a node once, so a joint that is bound twice needs a stand-in. */
function extraJointsNote({ batches }: Plan): string {
  const skins = unique(batches.flatMap(({ skin }) => skin ?? []));
  const extra = sum(skins, ({ joints }) => joints.length - distinct(joints, ({ node }) => node).length);
  const cause = 'some parts were bound to the same bones in another pose';
  return extra ? `The skeleton gains ${plural(extra, 'joint')} named like "BONE_bind1", since ${cause}.` : '';
}

function refusalNotes({ takes }: Candidates, { storage, instanceSets }: Plan): string[] {
  const refused = [
    takes.refusedCodecs.includes(storage.codec) && `${storage.codec} compression. Use --compression none.`,
    takes.refusedFormats.includes(storage.imageFormat!) && `${storage.imageFormat} images. Use --textures source.`,
    takes.refusedFormats.includes('quantized') &&
      storage.quantizes &&
      !storage.isPlain &&
      'quantized meshes. Leave out --quantize.',
    takes.instancing === 'refused' && instanceSets.length && 'GPU instances. Use --repeats auto or copy.',
  ];
  return refused.flatMap((what) => (what ? `Importers for ${takes.name} do not read ${what}` : []));
}

function overrunNotes({ after }: Plan, limits: Memory): string[] {
  return (Object.keys(MEMORY_OF) as BudgetName[]).flatMap((budget) => {
    const [spent, limit] = [after, limits].map((memory) => memory[MEMORY_OF[budget]]);
    const figures = `${formatBytes(spent)}, over the ${BUDGET_NAMES[budget]} of ${formatBytes(limit)}`;
    return spent > limit ? `With this --compression the model takes ${figures}, before any merge.` : [];
  });
}

export function listNotes({ source, plan, limits, chooser: { candidates } }: Planning): string[] {
  const unmatched = findUnmatched(source.model.json, candidates.options).map(({ sentence }) => sentence);
  return [
    ...(source.model.notes ?? []),
    ...unmatched,
    ...secondUvNotes(plan),
    extraJointsNote(plan),
    ...refusalNotes(candidates, plan),
    ...overrunNotes(plan, limits),
  ].filter(Boolean);
}

/** A .gltf refers to its pages as files, which Unity imports by its own settings. */
export function importNotes({ importedImageSide: most }: Takes, pages: PageSummary[], fileName: string): string[] {
  if (!most || !isGltfName(fileName)) return [];
  const sides = pages.flatMap(({ width, height }) => [width, height]);
  const settings = [
    max(sides, (side) => side) > most && `Max Size to ${2 ** Math.ceil(Math.log2(Math.max(...sides)))}`,
    sides.some((side) => !Number.isInteger(Math.log2(side))) && 'Non-Power of 2 to None',
  ].filter(Boolean);
  return settings.length
    ? [
        `Unity rescales the atlas images on import. In their import settings, set ${settings.join(' and ')}; or write a .glb.`,
      ]
    : [];
}
