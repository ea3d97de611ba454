import type { Draw } from '../../scene/draws';
import { formatBytes } from '../../util/format';
import type { Reason } from '../../report/summary';
import { hasExtras, isObject, type Gltf } from '../../gltf/model';
import type { AtlasPlan } from './atlas-plan';
import type { GeometryBudget } from './budget';
import { cached, groupBy, sum } from '../../util/collections';
import type { CombineOptions } from '../options';
import type { Survey } from '../../scene/survey';
import { mergedBytes } from './repeats';
import { splitByShapes } from './morphs';
import { because, regroup, split, type Explain } from './split';
import type { Group, Part } from './types';

/** A mesh's own data, without the blend shape names that Combine rewrites. */
export function meshExtras({ meshes }: Gltf, mesh: number): unknown {
  const { extras } = meshes[mesh];
  if (!isObject(extras)) return extras;
  const { targetNames, ...rest } = extras;
  return hasExtras({ extras: rest }) ? rest : undefined;
}

function extrasKey(json: Gltf, { mesh, primitive, skin }: Draw): string {
  const skinExtras = skin === undefined ? undefined : json.skins[skin].extras;
  if (!json.meshes[mesh].extras && !primitive.extras && !skinExtras) return '';
  const all = [meshExtras(json, mesh), primitive.extras, skinExtras].map((extras) =>
    hasExtras({ extras }) ? extras : null,
  );
  return all.every((extras) => extras === null) ? '' : JSON.stringify(all);
}

const HAS_NEUTRAL_VALUE = /^(POSITION|NORMAL|TANGENT|COLOR_0|(TEXCOORD|JOINTS|WEIGHTS)_\d+)$/;

/** The attributes that parts must agree on. With `strict`, that is all of them, so that no vertex grows. */
function attributeKeys(strict: boolean): (part: Part) => string {
  const isFree = new Map<string, boolean>();
  return ({ geometry: { attributes } }) => {
    const keys: string[] = [];
    for (const name in attributes) {
      if (cached(isFree, name, () => !strict && HAS_NEUTRAL_VALUE.test(name))) continue;
      const { componentType, normalized, size } = attributes[name];
      keys.push([name, componentType, normalized, size].join());
    }
    return keys.sort().join();
  };
}

/** Gives flat normals to the parts that lack them, where they are rigid and the wallet pays; the others stay apart. */
function splitByNormals(groups: Group[], geometryBudget: GeometryBudget): Group[] {
  for (const { parts } of groups) {
    const flat = parts.filter(({ geometry }) => !geometry.attributes.NORMAL);
    // Only a shader can keep normals flat while a mesh deforms; and points and lines without normals are unlit.
    const isRigid = ({ draw, geometry }: Part): boolean =>
      draw.topology === 'triangles' && draw.skin === undefined && !geometry.targets.length;
    const canUnweld = flat.length > 0 && flat.length < parts.length && flat.every(isRigid);
    const unwelds =
      canUnweld &&
      geometryBudget.trySpend(
        sum(flat, ({ geometry }) => (mergedBytes(geometry) * geometry.indices.length) / geometry.count),
      );
    for (const part of flat) part.unwelds = unwelds;
  }
  return split(
    groups,
    ({ geometry, unwelds }) => !!geometry.attributes.NORMAL || !!unwelds,
    ([{ geometry }]) =>
      geometry.attributes.NORMAL
        ? undefined
        : { code: 'attributes', message: 'It has no normals, and the other parts have.' },
  );
}

/** One material is either single- or double-sided. Double-sided parts can join single-sided ones with back faces of their own. */
function splitBySides(groups: Group[], geometryBudget: GeometryBudget): Group[] {
  const costOf = ({ parts }: Group): number => {
    const doubled = parts.filter(({ material }) => material.doubleSided);
    if (doubled.length === parts.length) return 0;
    // Renderers draw a blended double-sided mesh in two passes, and disagree on derived tangents for its back.
    if (
      doubled.some(
        ({ material }) =>
          material.derivesTangents || material.alphaMode === 'BLEND' || material.constants.KHR_materials_transmission,
      )
    )
      return Infinity;
    return sum(doubled, ({ geometry }) => mergedBytes(geometry));
  };
  const costs = new Map(groups.map((group) => [group, costOf(group)]));
  const refused = new Set(
    [...costs]
      .filter(([, cost]) => cost)
      .sort((a, b) => a[1] - b[1])
      .flatMap(([group, cost]) => (geometryBudget.trySpend(cost) ? [] : [group])),
  );
  return groups.flatMap((group) => {
    if (!refused.has(group)) return group;
    const cost =
      costs.get(group)! < Infinity
        ? ` Back faces to even that out would cost ${formatBytes(costs.get(group)!)}, more than the budget has left.`
        : '';
    return regroup(
      group,
      [...groupBy(group.parts, ({ material }) => material.doubleSided).values()],
      ([{ material }]) => ({
        code: 'sides',
        message: `It is ${material.doubleSided ? 'double' : 'single'}-sided, and the other parts are not.${cost}`,
      }),
    );
  });
}

function shadingReason([{ material }]: Part[]): Reason | undefined {
  if (material.fixed) return material.fixed;
  const features = [...(material.alphaMode === 'BLEND' ? ['blending'] : []), ...Object.keys(material.constants)];
  if (features.length)
    return {
      code: 'shading',
      message: `The material "${material.name}" shades differently from the others (${features.join(', ')}).`,
    };
  return material.shading.endsWith(',null]')
    ? undefined
    : { code: 'extras', message: `The material "${material.name}" has extras that the others have not.` };
}

export interface GroupRequest {
  survey: Survey;
  options: CombineOptions;
  geometryBudget: GeometryBudget;
  /** See-through draws whose order shows. */
  ordered: Set<Draw>;
  strict: boolean;
  /** Known on the second pass, which spends nothing on parts that their materials keep apart anyway. */
  atlases?: AtlasPlan;
}

const NO_SHARED_ATLAS: Reason = { code: 'texture', message: 'Its material cannot share an atlas with the others.' };

export function splitByAtlas(groups: Group[], { atlasOf, reasons }: AtlasPlan): Group[] {
  const explain: Explain = (parts) =>
    parts.map(({ material }) => reasons.get(material)).find(Boolean) ?? parts[0].triedApart;
  return split(groups, ({ material }) => atlasOf.get(material) ?? material, explain, NO_SHARED_ATLAS);
}

/** Divides members into the groups that would each be one draw, if all their looks shared an atlas. */
export function groupParts(
  parts: Part[],
  { survey, options, geometryBudget, ordered, strict, atlases }: GroupRequest,
): Group[] {
  const { json } = survey.model;
  if (!parts.length) return [];
  let groups = split(
    [{ parts }],
    ({ place }) => place,
    ([{ reason }]) => reason,
  );
  if (!options.merge) return split(groups, ({ draw }) => draw, because('option', 'Merging is turned off.'));
  groups = split(
    groups,
    ({ draw }) => draw.topology,
    ([{ draw }]) =>
      draw.topology === 'triangles'
        ? undefined
        : { code: 'primitive-mode', message: `It is made of ${draw.topology}.` },
  );
  groups = split(
    groups,
    ({ material }) =>
      material.fixed ? material : material.alphaMode === 'BLEND' ? `${material.shading} blended` : material.shading,
    shadingReason,
  );
  if (!options.atlas)
    groups = split(
      groups,
      ({ material }) => material,
      because('option', 'It has a material of its own, and the atlas is turned off.'),
    );
  if (ordered.size) {
    groups = split(
      groups,
      ({ draw }) => ordered.has(draw) && draw,
      ([{ draw }]) =>
        ordered.has(draw)
          ? {
              code: 'order',
              message: 'It is see-through, and merging would change the order in which such surfaces are drawn.',
            }
          : undefined,
    );
  }
  groups = split(
    groups,
    ({ draw }) => extrasKey(json, draw),
    because('extras', 'Its mesh has other extras than the rest, and they would be lost.'),
  );
  groups = split(
    groups,
    attributeKeys(strict),
    strict
      ? because(
          'geometry-budget',
          'It has other attributes than the rest, and filling in the missing ones would pass the geometry budget.',
        )
      : because('attributes', 'It has other custom attributes than the rest, and those have no neutral value.'),
  );
  if (atlases) groups = splitByAtlas(groups, atlases);
  const unaffected = new Set(groups.map(({ reason }) => reason));
  groups = splitBySides(splitByNormals(splitByShapes(groups, survey, geometryBudget), geometryBudget), geometryBudget);
  for (const { parts: own, reason } of groups)
    if (!unaffected.has(reason)) for (const part of own) part.triedApart = reason;
  return groups;
}
