// The plan's own reasons for leaving draws apart, where an option would lift them.
import { plural } from '../../util/format';
import { describeOffer, lifts } from '../offers';
import { observe, type Rule } from './rule';

export const leftApart: Rule = ({ plan, parts }) =>
  plan?.offers.flatMap((offer) => {
    const batches = plan.batches.filter((batch) => lifts(offer, batch));
    return observe(
      batches.flatMap(({ draws }) => draws.map((draw) => parts[draw])),
      ({ name }) => ({
        subject: 'node',
        problem: `Combine leaves ${batches.length > 1 ? `${plural(batches.length, 'draw')} apart, such as "${name}"` : `"${name}" apart`}: ${batches[0].reason!.message}`,
        fix: describeOffer(offer, plan),
        beyondCombine: true,
      }),
    );
  }) ?? [];
