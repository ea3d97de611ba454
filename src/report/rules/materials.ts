// Rules about materials and the attributes that they read, for every target.
import { varying } from '../analysis';
import { formatBytes, plural } from '../../util/format';
import { distinct, groupBy, sum } from '../../util/collections';
import { quoteNames } from '../phrases';
import { NEAR_MISSES } from '../verdicts';
import { alike, nameParts, observe, type Rule } from './rule';

export const duplicateMaterial: Rule = ({ mergeable, splitBy, materials }) => {
  const sets = [
    ...splitBy.material,
    ...varying(
      alike(mergeable, ({ material }) => material.original),
      ({ material }) => material,
    ),
  ];
  const concerned = [...new Set(sets.flat())];
  const copies = concerned.filter(({ material }) => material.index !== material.original);
  const count = distinct(copies, ({ material }) => material).length;
  return observe(copies, ({ material }) => {
    const example = `"${material.name}" equals "${materials.get(material.original)!.name}"`;
    return {
      subject: 'material',
      problem: `${count > 1 ? `${plural(count, 'material')} are copies of others: ${example}` : `The material ${example}`} in all but name. Meshes share a draw call only with the very same material.`,
      fix: NEAR_MISSES.material.fix,
    };
  });
};

export const atlasCandidate: Rule = ({ mergeable }) => {
  const sets = varying(mergeable, ({ material }) => material.original);
  const parts = sets.flat();
  const names = distinct(parts, ({ material }) => material).map(({ name }) => name);
  return observe(parts, () => ({
    subject: 'material',
    problem: `${plural(names.length, 'material')} (${quoteNames(names)}) take separate draw calls but could share an atlas.`,
    fix: 'Pack their textures and colours into one material.',
  }));
};

export const unusedAttribute: Rule = (analysis) => {
  const parts = analysis.parts.filter(({ format }) => format.unused.length);
  const stored = [...groupBy(parts, ({ geometry }) => geometry).values()].map(([first]) => first);
  const names = new Set(stored.flatMap(({ format }) => format.unused));
  const bytes = sum(stored, ({ draw, format }) => draw.vertices * format.unusedBytes);
  return observe(parts, () => ({
    subject: 'primitive',
    problem: `${nameParts(parts)}: ${formatBytes(bytes)} of vertex data that the material does not read (${[...names].join(', ')}).`,
    fix: "Leave it out of the export, unless the game's own shaders read it.",
    beyondCombine: true,
  }));
};
