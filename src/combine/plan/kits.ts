// Parts that stay separate draws, and gain from one material all the same: engines batch or swap what shares one.
import { NO_NODE } from '../../gltf/hierarchy';
import type { Model } from '../../gltf/model';
import type { ReasonCode } from '../../report/summary';
import { groupBy } from '../../util/collections';
import { isSkinned, isSolo, type Parts } from '../constraints/parts';
import type { CombineOptions } from '../options';

/** Nodes that the user set apart from a level. */
const SET_APART: ReasonCode[] = ['kept', 'group'];

export interface Kits {
  readonly all: Parts[];
  /** Those that are to have exactly one material, though their sides or alpha modes differ. */
  readonly uniform: Parts[];
}

function findCharacters(parts: Parts): Parts[] {
  const worn = parts.filter(({ draw, material }) => draw.skeleton !== NO_NODE && !material.isSeeThrough);
  const characters = groupBy(worn, ({ draw, material }) => `${draw.skeleton} ${material.shading}`);
  return [...characters.values()].filter((own) => own.some((part) => isSolo(part) && !isSkinned(part)));
}

/** A character and its props; a level and its rooms, cells and doors; all the files of a shared atlas. */
export function findKits({ members }: Model, parts: Parts, { atlas, merge, cells }: CombineOptions): Kits {
  const byShading = (own: Parts): Parts[] => [...groupBy(own, ({ material }) => material.shading).values()];
  if (!atlas) return { all: [], uniform: [] };
  if (!merge && !members) return { all: byShading(parts), uniform: [] };
  const isLevel = cells !== '' || parts.some(({ placeReason }) => SET_APART.includes(placeReason?.code as ReasonCode));
  const uniform = members
    ? byShading(parts)
    : byShading(isLevel ? parts.filter(({ material }) => !material.isSeeThrough) : []);
  return { all: [...findCharacters(parts), ...uniform], uniform };
}
