// What the writer needs to know of a batch, and its price does not depend on.
import { uvRemapsOf } from '../../atlas/layout/remap';
import type { Atlas, AtlasDesign } from '../../atlas/layout/types';
import { boundsOfPoints } from '../../gltf/bounds';
import { nodeNamer } from '../../gltf/hierarchy';
import type { Reason } from '../../report/summary';
import { nodeName } from '../../scene/draws';
import { varies } from '../../util/collections';
import { originAmong } from '../constraints/distance';
import { extrasKey } from '../constraints/dividers';
import type { Candidates } from './candidates';
import { secondUvOf } from './second-uv';
import type { Batch, BatchDraft } from './types';

function farOrigin({ skin, inPlace, parts }: BatchDraft): number[] | undefined {
  return skin || inPlace ? undefined : originAmong(boundsOfPoints(parts.map(({ matrix }) => matrix.slice(12, 15))));
}

/** `atlases` has the packed form of each design. */
export function batchFinisher(
  { survey, options }: Candidates,
  atlases: Map<AtlasDesign, Atlas>,
): (batch: BatchDraft, reason?: Reason) => Batch {
  const { json } = survey.model;
  const remaps = new Map([...atlases].map(([design, { layers }]) => [design, layers.map(uvRemapsOf)]));
  const uniqueName = nodeNamer(json);
  return (batch, reason) => {
    const { parts, inPlace, skin, atlas } = batch;
    const [{ draw, frame, cell, hint }] = parts;
    const owner = json.nodes[skin ? draw.skeleton : frame]?.name;
    const stem = cell === undefined ? 'Combined' : `Cell_${cell}`;
    const name = inPlace
      ? nodeName(json, draw)
      : uniqueName(owner ? `${owner}_${stem.toLowerCase()}` : stem) + (hint ? `-${hint}` : '');
    const layers = remaps.get(atlas!) ?? [];
    const uvRemaps = layers.map(
      (layer) => new Map(parts.map((part) => [part, layer.get(part.material)!(part.geometry)])),
    );
    const dropsExtras = options.dropExtras && varies(parts, (part) => extrasKey(json, part.draw));
    const finished = {
      name,
      reason,
      uvRemaps,
      dropsExtras,
      origin: farOrigin(batch),
      secondUv: secondUvOf(json, batch, options.secondUv),
    };
    return { ...batch, ...finished, atlas: atlases.get(atlas!) };
  };
}
