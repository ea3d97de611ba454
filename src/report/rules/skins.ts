// Rules about characters, for every target.
import { varying } from '../analysis';
import { USUAL_BONES_PER_VERTEX } from '../draw-lines';
import { formatCount, plural } from '../../util/format';
import { distinct, groupBy, sum } from '../../util/collections';
import type { InspectedPart } from '../parts';
import { quoteNames } from '../phrases';
import { boneCount } from '../stats';
import { nameParts, observe, type Rule } from './rule';

/** The top of the range that Unity's manual calls typical for a desktop game. */
const USUAL_BONES = 60;

const isSkinned = ({ draw }: InspectedPart): boolean => draw.skin !== undefined;

export const splitCharacter: Rule = ({ mergeable }) => {
  const parts = varying(
    mergeable.map((set) => set.filter(isSkinned)),
    ({ draw }) => draw.node,
  ).flat();
  const characters = distinct(parts, ({ draw }) => draw.skeleton).length;
  const meshes = `${formatCount(parts.length)} skinned meshes (${quoteNames(parts.map(({ name }) => name))})`;
  return observe(parts, () => ({
    subject: 'node',
    problem: `${characters > 1 ? `${formatCount(characters)} characters are` : 'One character is'} split into ${meshes}. Each is skinned and drawn on its own.`,
    fix: 'Merge them into one skinned mesh.',
  }));
};

export const boneInfluences: Rule = (analysis) => {
  const parts = analysis.parts.filter(({ format }) => format.bonesPerVertex > USUAL_BONES_PER_VERTEX);
  return observe(parts, ({ format }) => ({
    subject: 'primitive',
    problem: `${nameParts(parts)}: Up to ${format.bonesPerVertex} bones a vertex, over the usual ${USUAL_BONES_PER_VERTEX}. Engines drop the rest or skin more slowly.`,
    fix: `Limit the weights to ${USUAL_BONES_PER_VERTEX} on export.`,
    beyondCombine: true,
  }));
};

export const skinningCost: Rule = ({ model, parts }) => {
  const characters = [...groupBy(parts.filter(isSkinned), ({ draw }) => draw.skeleton).values()];
  const costly = characters.filter((character) => boneCount(model.json, character) > USUAL_BONES);
  return observe(costly.flat(), (first) => {
    const vertices = plural(
      sum(costly[0], ({ draw }) => draw.vertices),
      'skinned vertex',
      'skinned vertices',
    );
    const others = costly.length > 1 ? ` ${formatCount(costly.length)} characters are over it.` : '';
    return {
      subject: 'node',
      problem: `The skeleton of "${first.name}" moves ${vertices} with ${formatCount(boneCount(model.json, costly[0]))} bones, over the usual ${USUAL_BONES}.${others}`,
      fix: 'Remove bones that deform nothing.',
      beyondCombine: true,
    };
  });
};
