// What keeps parts in separate draws whatever the budgets are.
import { formatKey } from '../../gltf/accessors';
import { FEATURE_ID, hasMetadata, metadataKey } from '../../gltf/metadata';
import { type Gltf, hasExtras, isAvatar, meshExtras, VARIANTS } from '../../gltf/model';
import { firstPersonFlagOf } from '../../gltf/vrm';
import { REASONS } from '../../report/reasons';
import type { Reason } from '../../report/summary';
import type { Draw } from '../../scene/draws';
import { shadingDifferences, shadingKey } from '../../scene/likeness';
import type { Survey } from '../../scene/survey';
import { groupBy, unique, varies } from '../../util/collections';
import type { CombineOptions } from '../options';
import type { Constraints } from './constraints';
import { byDistance } from './distance';
import type { Inventory } from './inventory';
import { isSkinned, isSolo, type Part, type Parts } from './parts';

/** One way in which parts must agree to be one draw. */
export interface Divider {
  keyOf(part: Part): unknown;
  /** Of the draws that this divides, the others are said to be apart from the one that scores highest. */
  ordinariness?(part: Part): number;
  /** Why a draw is apart from another, whose key differs. */
  explain(otherName: string, own: Parts, other: Parts): Reason;
}

export function divide(groups: readonly Parts[], dividers: readonly Divider[]): Parts[] {
  const divided: Parts[] = [];
  const visit = (parts: Parts, level: number): void => {
    if (parts.length === 1 || level === dividers.length) divided.push(parts);
    else for (const own of groupBy(parts, dividers[level].keyOf).values()) visit(own, level + 1);
  };
  for (const parts of groups) visit(parts, 0);
  return divided;
}

/** A divider for which the ordinary parts are those with a falsy key. */
export function byKey(keyOf: Divider['keyOf'], explain: Divider['explain']): Divider {
  return { keyOf, explain, ordinariness: (part) => Number(!keyOf(part)) };
}

const BY_PLACE: Divider = {
  keyOf: ({ place }) => place,
  ordinariness: ({ placeReason }) => Number(!placeReason),
  explain(otherName, own, other) {
    const [skinned, otherSkinned] = [own.find(isSkinned), other.find(isSkinned)];
    if (skinned && !isSolo(skinned) && otherSkinned?.draw.skeleton === skinned.draw.skeleton) {
      return REASONS.sameSkeleton(otherName, skinned.draw.mirrored !== otherSkinned.draw.mirrored);
    }
    if (!skinned && varies(own, ({ frame }) => frame)) return REASONS.folded(otherName);
    return (skinned ?? own[0]).placeReason ?? REASONS.movesApart(otherName);
  },
};

const BY_TOPOLOGY = byKey(
  ({ draw }) => draw.topology !== 'triangles' && draw.topology,
  (otherName, [{ draw }]) => REASONS.topology(draw.topology, otherName),
);

function whyFixed({ draw, material }: Part, { materials }: Constraints): Reason {
  const kept = materials.get(draw.primitive.material ?? -1);
  if (kept) return kept;
  if (draw.primitive.extensions?.[VARIANTS]) return REASONS.variants;
  return draw.topology === 'triangles' ? REASONS.materialFault(material.name, material.fault!) : REASONS.notASurface;
}

function byShading(constraints: Constraints): Divider {
  const plain = shadingKey({});
  return {
    keyOf: ({ material }) => (material.isFixed ? material : material.shading),
    ordinariness: ({ material: { isFixed, shading, isSeeThrough } }) =>
      isFixed ? -2 : +(shading === plain) - +isSeeThrough,
    explain(_, [own], [other]) {
      if (own.material.isFixed) return whyFixed(own, constraints);
      const differences = shadingDifferences(own.material.shading, other.material.shading);
      return REASONS.shading(own.material.name, other.material.name, differences);
    },
  };
}

export function extrasKey(json: Gltf, { mesh, primitive, skin }: Draw): string {
  const skinExtras = json.skins[skin ?? -1]?.extras;
  if (!json.meshes[mesh].extras && !primitive.extras && !skinExtras) return '';
  const all = [meshExtras(json.meshes[mesh]), meshExtras(primitive), skinExtras];
  const present = all.map((extras) => (hasExtras({ extras }) ? extras : null));
  return present.every((extras) => extras === null) ? '' : JSON.stringify(present);
}

const HAS_NEUTRAL_VALUE = /^(POSITION|NORMAL|TANGENT|COLOR_0|(TEXCOORD|JOINTS|WEIGHTS)_\d+)$/;

const customAttributesOf = ({ geometry: { attributes } }: Part): string[] =>
  Object.keys(attributes).filter((name) => !HAS_NEUTRAL_VALUE.test(name));

/** Floats hold the feature IDs of any format. */
const formatIn = ({ geometry: { attributes } }: Part, name: string): string =>
  attributes[name] && (name.startsWith(FEATURE_ID) ? ' ID' : formatKey(attributes[name]));

const BY_CUSTOM_ATTRIBUTES = byKey(
  (part) =>
    customAttributesOf(part)
      .sort()
      .map((name) => name + formatIn(part, name))
      .join(),
  (otherName, [own], [other]) => {
    const names = unique([own, other].flatMap(customAttributesOf));
    return REASONS.customAttributes(
      otherName,
      names.filter((name) => formatIn(own, name) !== formatIn(other, name)),
    );
  },
);

function byFirstPersonFlag({ model, links }: Survey): Divider {
  const flagOf = ({ draw }: Part): string => firstPersonFlagOf(model.json, links, draw.node);
  return byKey((part) => flagOf(part) !== 'auto' && flagOf(part), REASONS.firstPerson);
}

/** The coarsest first: a draw is explained by the first of these that sets it apart. */
export function constraintDividers(inventory: Inventory, options: CombineOptions): Divider[] {
  const { survey, constraints, ordered } = inventory;
  const { json } = survey.model;
  if (!options.merge) return [BY_PLACE, { keyOf: (part) => part, explain: () => REASONS.noMerge }];
  const byMaterial: Divider = { keyOf: ({ material }) => !options.atlas && material, explain: () => REASONS.noAtlas };
  const orderKey = ({ draw }: Part): unknown => ordered.has(draw) && draw;
  return [
    BY_PLACE,
    byDistance(inventory),
    BY_TOPOLOGY,
    ...(isAvatar(json) ? [byFirstPersonFlag(survey)] : []),
    byShading(constraints),
    byMaterial,
    byKey(orderKey, () => REASONS.ordered),
    byKey(({ draw }) => !options.dropExtras && extrasKey(json, draw), REASONS.extras),
    BY_CUSTOM_ATTRIBUTES,
    ...(hasMetadata(json) ? [byKey(({ draw }) => metadataKey(draw.primitive), REASONS.metadata)] : []),
    ...(constraints.hints.size
      ? [byKey(({ hint, material }) => !!hint && material.doubleSided, REASONS.colliderSides)]
      : []),
  ];
}
