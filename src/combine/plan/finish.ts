// What the writer needs to know of a batch, and its price does not depend on.
import { uvRemapsOf } from '../../atlas/layout/remap';
import type { Atlas, AtlasDesign } from '../../atlas/layout/types';
import { extentOf, middleOf } from '../../gltf/accessors';
import { nodeNamer } from '../../gltf/hierarchy';
import type { Gltf } from '../../gltf/model';
import type { Reason } from '../../report/summary';
import { nodeName } from '../../scene/draws';
import { max, min } from '../../util/collections';
import { repacksSecondUv } from './second-uv';
import type { Batch, BatchDraft } from './types';

/** This far out, 32-bit floats are half a millimetre apart. */
const FAR = 4096;

/** The middle of a rigid batch whose parts all lie far from its frame, as on a map. */
function farOrigin({ skin, inPlace, parts }: BatchDraft): number[] | undefined {
  if (skin || inPlace) return undefined;
  const translations = [12, 13, 14].map((at) => parts.map(({ matrix }) => matrix[at]));
  const bounds = { min: translations.map((own) => min(own, Number)), max: translations.map((own) => max(own, Number)) };
  return max(middleOf(bounds), Math.abs) > Math.max(FAR, extentOf(bounds)) ? middleOf(bounds) : undefined;
}

/** `atlases` has the packed form of each design. */
export function batchFinisher(
  json: Gltf,
  atlases: Map<AtlasDesign, Atlas>,
): (batch: BatchDraft, reason?: Reason) => Batch {
  const remaps = new Map([...atlases].map(([design, { layers }]) => [design, layers.map(uvRemapsOf)]));
  const uniqueName = nodeNamer(json);
  return (batch, reason) => {
    const { parts, inPlace, skin, atlas } = batch;
    const [{ draw, frame }] = parts;
    const owner = json.nodes[skin ? draw.skeleton : frame]?.name;
    const name = inPlace ? nodeName(json, draw) : uniqueName(owner ? `${owner}_combined` : 'Combined');
    const layers = remaps.get(atlas!) ?? [];
    const uvRemaps = layers.map(
      (layer) => new Map(parts.map((part) => [part, layer.get(part.material)!(part.geometry)])),
    );
    const finished = {
      name,
      reason,
      uvRemaps,
      origin: farOrigin(batch),
      repacksSecondUv: repacksSecondUv(json, batch),
    };
    return { ...batch, ...finished, atlas: atlases.get(atlas!) };
  };
}
