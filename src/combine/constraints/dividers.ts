// What keeps parts in separate draws whatever the budgets are.
import { formatKey } from '../../gltf/accessors';
import { hasExtras, isObject, VARIANTS, type Gltf, type Material } from '../../gltf/model';
import type { Reason } from '../../report/summary';
import type { Draw } from '../../scene/draws';
import { shadingDifferences, shadingKey } from '../../scene/likeness';
import { groupBy, varies } from '../../util/collections';
import type { CombineOptions } from '../options';
import type { Constraints } from './constraints';
import { isSolo, type Part } from './parts';

/** Parts that are one draw. */
export interface PartSet {
  readonly parts: readonly Part[];
}

/** One way in which parts must agree to be one draw. */
export interface Divider {
  keyOf(part: Part): unknown;
  /** Of draws that this divides, the one that scores highest is the one that the others are said to be apart from. */
  ordinariness?(part: Part): number;
  /** Why a draw is apart from another, whose key differs. `otherName` is in quotes. */
  explain(own: PartSet, other: PartSet, otherName: string): Reason;
}

export function divide(groups: readonly (readonly Part[])[], dividers: Divider[]): (readonly Part[])[] {
  const divided: (readonly Part[])[] = [];
  const visit = (parts: readonly Part[], level: number): void => {
    if (parts.length === 1 || level === dividers.length) divided.push(parts);
    else for (const own of groupBy(parts, dividers[level].keyOf).values()) visit(own, level + 1);
  };
  for (const parts of groups) visit(parts, 0);
  return divided;
}

export const isSkinned = ({ draw }: Part): boolean => draw.skin !== undefined;

export function isOnOneNode(parts: readonly Part[]): boolean {
  return !varies(parts, ({ draw }) => draw.node);
}

function byPlace({ frames }: Constraints): Divider {
  return {
    keyOf: ({ place }) => place,
    ordinariness: ({ placeReason }) => Number(!placeReason),
    explain({ parts }, other, otherName) {
      const [skinned, otherSkinned] = [parts.find(isSkinned), other.parts.find(isSkinned)];
      if (skinned && !isSolo(skinned) && otherSkinned?.draw.skeleton === skinned.draw.skeleton) {
        const hidden = frames.get(skinned.scope) ?? frames.get(otherSkinned.scope);
        const difference = isSolo(otherSkinned) || hidden ? 'can be addressed or hidden on its own' : 'is mirrored';
        return { code: 'character', message: `It has the skeleton of ${otherName}, but one of the two ${difference}.` };
      }
      if (!skinned && !isSolo(parts[0]) && varies(parts, ({ frame }) => frame)) {
        return {
          code: 'moving',
          message: `Its moving parts are folded into a skin, which ${otherName} cannot be part of.`,
        };
      }
      return (skinned ?? parts[0]).placeReason ?? { code: 'moving', message: `It does not move with ${otherName}.` };
    },
  };
}

const BY_TOPOLOGY: Divider = {
  keyOf: ({ draw }) => draw.topology,
  ordinariness: ({ draw }) => Number(draw.topology === 'triangles'),
  explain: ({ parts: [{ draw }] }, _, otherName) => ({
    code: 'primitive-mode',
    message: `It is made of ${draw.topology}, and ${otherName} is not.`,
  }),
};

function whyFixed({ draw, material }: Part, { materials }: Constraints): Reason {
  const kept = materials.get(draw.primitive.material ?? -1);
  if (kept) return kept;
  if (draw.primitive.extensions?.[VARIANTS])
    return { code: 'variants', message: 'Material variants swap its material.' };
  if (draw.topology !== 'triangles')
    return { code: 'primitive-mode', message: 'Points and lines merge only with those of the same material.' };
  return { code: 'texture', message: `The material "${material.name}" ${material.fault}.` };
}

function byShading(json: Gltf, constraints: Constraints): Divider {
  const sourceOf = ({ material }: Part): Material => json.materials[material.index ?? -1] ?? {};
  const plain = shadingKey({});
  return {
    keyOf: ({ material }) => (material.isFixed ? material : material.shading),
    ordinariness: ({ material }) =>
      material.isFixed ? 0 : material.shading === plain ? 3 : material.isSeeThrough ? 1 : 2,
    explain({ parts: [own] }, { parts: [other] }) {
      if (own.material.isFixed) return whyFixed(own, constraints);
      const differences = shadingDifferences(sourceOf(own), sourceOf(other));
      return {
        code: differences.join() === 'extras' ? 'extras' : 'shading',
        message: `The materials "${own.material.name}" and "${other.material.name}" differ in what no texel can vary: ${differences.join(', ')}.`,
      };
    },
  };
}

function byOrder(ordered: Set<Draw>): Divider {
  return {
    keyOf: ({ draw }) => ordered.has(draw) && draw,
    ordinariness: ({ draw }) => Number(!ordered.has(draw)),
    explain: () => ({
      code: 'order',
      message: 'It is see-through, and merging would change the order in which such surfaces are drawn.',
    }),
  };
}

/** A mesh's own data, without the names of morph targets, which Combine rewrites. */
export function meshExtras({ meshes }: Gltf, mesh: number): unknown {
  const { extras } = meshes[mesh];
  if (!isObject(extras)) return extras;
  const { targetNames, ...rest } = extras;
  return hasExtras({ extras: rest }) ? rest : undefined;
}

function byExtras(json: Gltf): Divider {
  const keyOf = ({ draw: { mesh, primitive, skin } }: Part): string => {
    const skinExtras = json.skins[skin ?? -1]?.extras;
    if (!json.meshes[mesh].extras && !primitive.extras && !skinExtras) return '';
    const all = [meshExtras(json, mesh), primitive.extras, skinExtras].map((extras) =>
      hasExtras({ extras }) ? extras : null,
    );
    return all.every((extras) => extras === null) ? '' : JSON.stringify(all);
  };
  return {
    keyOf,
    ordinariness: (part) => Number(!keyOf(part)),
    explain: (_, __, otherName) => ({
      code: 'extras',
      message: `Its mesh or skin has other extras than ${otherName}, and a merged one can keep only one set.`,
    }),
  };
}

const HAS_NEUTRAL_VALUE = /^(POSITION|NORMAL|TANGENT|COLOR_0|(TEXCOORD|JOINTS|WEIGHTS)_\d+)$/;

function customAttributes({ geometry: { attributes } }: Part): string {
  const custom = Object.keys(attributes).filter((name) => !HAS_NEUTRAL_VALUE.test(name));
  return custom
    .sort()
    .map((name) => name + formatKey(attributes[name]))
    .join();
}

const BY_CUSTOM_ATTRIBUTES: Divider = {
  keyOf: customAttributes,
  ordinariness: (part) => Number(!customAttributes(part)),
  explain: (_, __, otherName) => ({
    code: 'attributes',
    message: `It has other custom attributes than ${otherName}, and those have no neutral value.`,
  }),
};

function byOption(keyOf: Divider['keyOf'], message: string): Divider {
  return { keyOf, explain: () => ({ code: 'option', message }) };
}

/** The coarsest first: a draw is explained by the first of these that sets it apart. */
export function constraintDividers(
  json: Gltf,
  constraints: Constraints,
  ordered: Set<Draw>,
  options: CombineOptions,
): Divider[] {
  if (!options.merge) return [byPlace(constraints), byOption((part) => part, 'Merging is turned off.')];
  return [
    byPlace(constraints),
    BY_TOPOLOGY,
    byShading(json, constraints),
    ...(options.atlas
      ? []
      : [byOption(({ material }) => material, 'It has a material of its own, and the atlas is turned off.')]),
    byOrder(ordered),
    byExtras(json),
    BY_CUSTOM_ATTRIBUTES,
  ];
}
