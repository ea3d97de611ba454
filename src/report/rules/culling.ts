// Engines cull a draw as a whole, so a level in one draw is drawn whole from everywhere.
import { extentOf } from '../../gltf/bounds';
import { isStill, statedBounds } from '../../scene/draws';
import { LEAST_LEVEL_TRIANGLES, looksLikeLevel } from '../../scene/views';
import { formatCount, plural } from '../../util/format';
import { describeOutcomeOf } from '../offers';
import { nameParts, observe, type Rule } from './rule';

export const defeatsCulling: Rule = ({ model, parts, plan }) => {
  const heavy = parts.filter((part) => part.triangles >= LEAST_LEVEL_TRIANGLES && isStill(part));
  const wide = heavy.filter(({ draw }) => {
    const bounds = statedBounds(model.json, draw);
    return bounds && looksLikeLevel(bounds);
  });
  const offer = plan?.offers.find(({ inView }) => inView);
  const fix = offer
    ? `${offer.title} (${offer.flags}) would leave ${describeOutcomeOf(offer)}.`
    : 'Split it by place, with --cells auto.';
  if (!wide.length) {
    return observe(offer ? parts.slice(0, 1) : [], () => ({
      subject: 'node',
      problem: 'Combine would weld this level into batches that are too large to cull.',
      fix,
      beyondCombine: true,
    }));
  }
  return observe(wide, ({ draw, triangles }) => ({
    subject: 'node',
    problem: `${nameParts(wide)}: ${plural(triangles, 'triangle')} over ${formatCount(extentOf(statedBounds(model.json, draw)!))} m are one draw, so from inside none of them is culled.`,
    fix,
    beyondCombine: true,
  }));
};
