// --quantize: the narrowest formats whose error stays within what docs/builds.md states.
import { BYTE, FLOAT, type Format, sharedBounds, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT } from '../../gltf/accessors';
import { type Bounds, extentOf, transformBounds, unionOf } from '../../gltf/bounds';
import { mapValues } from '../../gltf/geometry';
import { DIFFUSE, METALLIC_ROUGHNESS } from '../../gltf/slots';
import type { ResolvedMaterial } from '../../scene/materials';
import { max, min } from '../../util/collections';
import type { Part } from '../constraints/parts';
import { bakedMatrix, FEWEST_STEPS, SHORT_STEPS, units } from './layout';
import type { BatchContents, VertexLayout } from './types';

/** The largest part of a batch has this many steps along its longest side, as tools that quantize give each mesh. */
const STEPS_OF_LARGEST = 2 ** 14;

const bakedBounds = (batch: BatchContents, part: Part): Bounds =>
  transformBounds(bakedMatrix(batch, part), sharedBounds(part.geometry.attributes.POSITION));

/** For each part, the grid that its positions may be rounded to, in the units of the batch's node. */
export function quantizedSteps(batch: BatchContents): number[] {
  const extents = batch.parts.map((part) => extentOf(bakedBounds(batch, part)));
  const common = max(extents, Number) / STEPS_OF_LARGEST || 1;
  return extents.map((extent) => Math.min(common, extent / FEWEST_STEPS || common));
}

/** Whether 16 bits span a batch at that step, with its morph targets. A mesh that stays on its node cannot be rescaled. */
function spansInShorts(batch: BatchContents): boolean {
  if (batch.inPlace || batch.morphTargets.length || batch.parts.some(({ material }) => material.isThick)) return false;
  const bounds = unionOf(batch.parts, (part) => bakedBounds(batch, part));
  return extentOf(bounds) / SHORT_STEPS <= min(quantizedSteps(batch), Number);
}

/** Sixteen bits put a coordinate within a sixteenth of a texel of the largest page. Unfiltered texels need exact borders. */
function hasUnitUvs({ parts, atlas }: BatchContents, name: string): boolean {
  const isPlain = ({ material }: Part): boolean =>
    !material.isFixed &&
    material.textures.every(
      ({ nearest, mapping }) => !nearest && (!!atlas || max(mapping.transform.slice(0, 4), Math.abs) <= 1),
    );
  const layer = atlas?.layers.find(({ texCoord }) => name === `TEXCOORD_${texCoord}`);
  const isInside = ({ geometry: { attributes } }: Part): boolean => {
    const { min: low = [0], max: high = [0] } = attributes[name] ? sharedBounds(attributes[name]) : {};
    return Math.min(...low) >= 0 && Math.max(...high) <= 1;
  };
  return parts.every(isPlain) && ((!!layer && !layer.inlay) || parts.every(isInside));
}

/** From this roughness on, a reflection is blurred by more than 8-bit normals would move it. */
const BLURRING_ROUGHNESS = 0.3;

function mayMirror({ slots }: ResolvedMaterial): boolean {
  const { texture, value = [1, 1] } = slots.get(METALLIC_ROUGHNESS) ?? {};
  return !!texture || value[1] < BLURRING_ROUGHNESS || slots.has(DIFFUSE);
}

/** Under meshopt, positions and UVs stay floats: its filter stores only the bits that each needs. */
export function quantizeLayout(batch: BatchContents, layout: VertexLayout, isFiltered: boolean): VertexLayout {
  const { attributes, targets, rescalesPositions } = layout;
  const rescales =
    !isFiltered && !rescalesPositions && attributes.POSITION.componentType === FLOAT && spansInShorts(batch);
  const narrowed = (format: Format, name: string): Format => {
    if (format.componentType !== FLOAT) return format;
    if (name === 'POSITION') return rescales ? units(SHORT, 3) : format;
    if (name === 'NORMAL' && batch.materials.some(mayMirror)) return units(SHORT, 3);
    if (name === 'NORMAL' || name === 'TANGENT') return units(BYTE, format.size);
    if (name.startsWith('WEIGHTS_')) return units(UNSIGNED_BYTE, 4);
    const isInRange =
      name === 'COLOR_0'
        ? batch.parts.every(
            ({ geometry }) =>
              !geometry.attributes[name] || Math.max(...sharedBounds(geometry.attributes[name]).max) <= 1,
          )
        : !isFiltered && name.startsWith('TEXCOORD_') && hasUnitUvs(batch, name);
    return isInRange ? units(UNSIGNED_SHORT, format.size) : format;
  };
  return { attributes: mapValues(attributes, narrowed), targets, rescalesPositions: rescalesPositions || rescales };
}
